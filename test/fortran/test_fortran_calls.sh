#!/usr/bin/env bash
# The Fortran module, beside each of MPI's modules that the arguments name.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
version=$(dart-plan --version)

for binding in "$@"; do
  output=$(DART_JOB_FILE=$DART_TEST_SOURCE/test/fortran/job.json DART_NETWORK=flat \
    launch -n 4 "calls_with_$binding" pair)
  expect_equal "$output" "${version##* }"
done
output=$(launch -n 2 "calls_with_$1" live)
expect_equal "$output" "${version##* }"

for name in $(sed -n 's/^ *public :: //p' "$DART_TEST_SOURCE/dart-if/fortran/dart_locality.f90" | tr -d ,); do
  grep -q "\b$name(" "$DART_TEST_SOURCE/test/fortran/calls.F90" || fail "no test calls $name"
  grep -qw "$name" "$DART_TEST_SOURCE/doc/fortran.md" || fail "doc/fortran.md omits $name"
done
