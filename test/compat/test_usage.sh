#!/usr/bin/env bash
# test_usage.sh TABLE: each release's flags, or its variables, do what they did.
# shellcheck source=test/compat/observe.sh
source "$DART_TEST_SOURCE/test/compat/observe.sh"
prepare_mpi

# A row of corrected.txt takes the place of the release's row for the same command.
holds() {
  diff <(awk -F ' => ' 'NR == FNR { row[$1] = $0; next } { print $1 in row ? row[$1] : $0 }' \
    "$compat/corrected.txt" "$1") <(observe_table "$1")
}

for release in "$compat"/*/; do
  enter "$release"
  holds "$1" || fail "the build (>) differs from $release$1 (<)"
done

# expect_noticed SED-SCRIPT: the rows that this edits fail, as if the build had lost something.
expect_noticed() {
  sed -n "$1p" flags.txt variables.txt >edited.txt
  ! holds edited.txt >/dev/null || fail "this edit went unnoticed: $1"
}
expect_noticed 's/|--hostlist>/|--host-list>/'
expect_noticed 's/^DART_BIND=spread/DART_BINDING=spread/'
