#!/usr/bin/env bash
# Every function and struct of each release is still there, with the same binary interface.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
compat=$DART_TEST_SOURCE/test/compat
lib=$DART_TEST_BUILD/lib
need_program abidw
[[ -e $lib/libdart-locality.so ]] || skip "the build is static"
[[ $(readelf --sections "$lib/libdart-locality.so") == *.debug_info* ]] || skip "the build lacks -g"
[[ $DART_TEST_MPI == mpich && $(getconf LONG_BIT) == 64 ]] ||
  skip "the releases are described for MPICH on a 64-bit machine"

is_compatible() {
  abidiff --no-default-suppression --no-added-syms "$1" "$2"
}

for name in libdart-locality libdart-locality-core; do
  "$compat/describe-abi" "$DART_TEST_SOURCE/dart-if/include" "$lib/$name.so" >$name.abi
  for released in "$compat"/*/"$name.abi"; do
    is_compatible "$released" $name.abi || fail "$name breaks programs built against $released"
  done
done

# expect_noticed SED-SCRIPT: the comparison fails once the description is edited in this way.
expect_noticed() {
  sed "$1" libdart-locality.abi >edited.abi
  ! cmp -s libdart-locality.abi edited.abi || fail "this edit changes nothing: $1"
  ! is_compatible libdart-locality.abi edited.abi >/dev/null || fail "this edit went unnoticed: $1"
}
expect_noticed "s/'dart_job_size'/'dart_job_length'/g"
expect_noticed "/<function-decl name='dart_job_size'/{n;d}"
expect_noticed "/<class-decl name='dart_device_t'/s/size-in-bits='/&1/"
expect_noticed "/<class-decl name='dart_finding_t'/,/<\/class-decl>/s/offset-in-bits='64'/offset-in-bits='96'/"
expect_noticed "/name='DART_ERR_NOMEM'/s/value='/&1/"
