#!/usr/bin/env bash
# The shared libraries export what exports.txt lists, which is what the headers declare.
# After adding a public call, rewrite the list with: UPDATE_EXPORTS=1 ctest -R test_exports
# shellcheck source=test/install/support.sh
source "$DART_TEST_SOURCE/test/install/support.sh"
export LC_ALL=C
lib=$DART_TEST_BUILD/lib
list=$DART_TEST_SOURCE/test/install/exports.txt
[[ -e $lib/libdart-locality.so ]] || skip "the build is static"

for name in dart-locality-core dart-locality dart-nodemap; do
  nm --dynamic --defined-only --format=posix "$lib/lib$name.so" | cut -d ' ' -f 1 | sort >$name
  expect_contains "$(readelf --dynamic "$lib/lib$name.so")" "soname: [lib$name.so.${version%%.*}]"
done
expect_equal "$(comm -23 dart-locality-core dart-locality)" ""
[[ $(readelf --dynamic "$lib/libdart-locality-core.so") != *libmpi* ]] || fail "the core needs MPI"
expect_equal "$(grep -vi ^mpi_ dart-nodemap)" ""

cat "$DART_TEST_SOURCE"/dart-if/include/dash/dart/if/*.h | tr '\n' ' ' |
  grep -oP '\bDART_API [^(;#]*\b\Kdart_\w+(?=\()' | sort >declared
diff declared dart-locality || fail "the headers declare (<) other calls than the library has (>)"

{
  echo '# Both libraries export what is marked core. Within a major version, this list only grows.'
  sed 's/^/core /' dart-locality-core
  comm -13 dart-locality-core dart-locality | sed 's/^/mpi /'
  # Of the preload, the calls that change something. Those that only count depend on MPI's version.
  grep -Ei '^mpi_(init|cart_|(dist_)?graph_create|(bcast|reduce|allreduce|allgather)$)' dart-nodemap |
    sed 's/^/preload /'
} >exports.txt
[[ -z ${UPDATE_EXPORTS-} ]] || cp exports.txt "$list"
diff "$list" exports.txt ||
  fail "the exports have changed. If that is meant: UPDATE_EXPORTS=1 ctest -R test_exports"

# A static library shows its inner names too, which must not meet a program's.
nm --extern-only --defined-only --format=posix "$lib"/libdart_{core,mpi}_internal.a >inner
expect_equal "$(grep -vE '^(dart_|__|DW\.)|:$' inner)" ""

# Each call links from C++ too, so none lies outside DART_BEGIN_DECLS.
if command -v c++ >/dev/null; then
  {
    printf '#include <dash/dart/if/%s.h>\n' dart_mpi dart_fortran
    sed 's/.*/auto *use_& = &;/' declared
  } >calls.cpp
  c++ -c calls.cpp -I "$DART_TEST_SOURCE/dart-if/include" "${mpi_flags[@]}"
  nm --undefined-only --format=posix calls.o | cut -d ' ' -f 1 | sort | diff declared -
fi
