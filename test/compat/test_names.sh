#!/usr/bin/env bash
# What programs compile against and abidiff cannot see: headers, constants, and Fortran's names.
# shellcheck source=test/compat/observe.sh
source "$DART_TEST_SOURCE/test/compat/observe.sh"

has_constants() {
  diff "$1" <(observe_constants "$1")
}

for release in "$compat"/*/; do
  enter "$release"
  expect_equal "$(comm -23 headers.txt <(list_headers))" ""
  has_constants constants.txt || fail "the headers (>) differ from ${release}constants.txt (<)"
done
for edit in 's/DART_TREE_CACHE/&S/' '/HOST_MAX_SIZE/s/$/0/'; do
  sed "$edit" constants.txt >edited.txt
  ! has_constants edited.txt &>/dev/null || fail "this edit went unnoticed: $edit"
done

has_fortran_names() {
  { sed 's/^/use dart_locality, only: /' "$@" && echo end; } >names.f90
  gfortran -fsyntax-only names.f90
}

need_program gfortran
gfortran -fsyntax-only "$module"
has_fortran_names "$compat"/*/fortran.txt || fail "the Fortran module has lost a name"
! has_fortran_names <<<partition_32 2>/dev/null || fail "a private name went unnoticed"
