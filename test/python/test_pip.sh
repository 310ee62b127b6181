#!/usr/bin/env bash
# pip installs the package from a git URL into a fresh virtual environment, with no package index.
# shellcheck source=test/install/support.sh
source "$DART_TEST_SOURCE/test/install/support.sh"
need_program git
need_python pip

unpack_source_archive
mv "dart-locality-$version" repository
git -C repository init -q
git -C repository add -A
git -C repository -c user.name=test -c user.email=test@localhost commit -qm test
"$python" -m venv --without-pip --system-site-packages environment
CMAKE_ARGS=-DCMAKE_C_FLAGS_RELEASE=-O0 quietly environment/bin/python -m pip install --no-index \
  --disable-pip-version-check --no-cache-dir "git+file://${PWD// /%20}/repository"
rm -rf repository

manual_block python 'dart_locality.discover(' >rows.py
expect_contains "$(environment/bin/python -c 'import dart_locality as d; print(d.__file__)')" \
  "$PWD/environment/"
expect_equal "$(environment/bin/python -c 'import importlib.metadata as m
print(m.version("dart-locality"))')" "$version"
[[ $(ldd environment/lib/*/site-packages/dart_locality/*.so) != *libmpi* ]] || fail "it needs MPI"

# Debian's mpi4py is for Open MPI, whichever MPI this build has.
"$python" -c 'import mpi4py' 2>/dev/null || skip "mpi4py is not installed"
output=$(DART_JOB_FILE=$DART_TEST_SOURCE/test/install/job.json \
  with-mpi openmpi launch -n 2 environment/bin/python rows.py | sort)
expect_equal "$output" $'unit 0: threads 6, rows 0 to 5999\nunit 1: threads 4, rows 6000 to 7999'
