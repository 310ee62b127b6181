#!/usr/bin/env bash
# A C++ project with GoogleTest that uses an install as DASH does.
# shellcheck source=test/install/support.sh
source "$DART_TEST_SOURCE/test/install/support.sh"
need_program c++
pkg-config --exists gtest || skip "GoogleTest is not installed"

quietly cmake --install "$DART_TEST_BUILD" --prefix "$PWD/prefix"
build_project "$DART_TEST_SOURCE/test/install/dash" build -DCMAKE_PREFIX_PATH="$PWD/prefix"
export DART_LEAF_SCOPE=core GTEST_COLOR=no
quietly launch -n 4 build/dash_usage
expect_contains "$(<output)" '[  PASSED  ] 6 tests'
DART_JOB_FILE=$DART_TEST_SOURCE/test/fortran/job.json quietly launch -n 4 build/dash_usage
