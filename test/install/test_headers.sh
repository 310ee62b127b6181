#!/usr/bin/env bash
# Each public header compiles alone and twice, as C11 and as C++14, with no warning. Only those
# named for MPI need mpi.h, and dart_mpi.h brings in all the rest that a C program can use.
# shellcheck source=test/install/support.sh
source "$DART_TEST_SOURCE/test/install/support.sh"
include=$DART_TEST_SOURCE/dart-if/include
flags=(-fsyntax-only -I "$include" -Wall -Wextra -Wconversion -Wshadow -Wundef -pedantic-errors -Werror)
mpi_flags=("${mpi_flags[@]/#-I/-isystem}")

mkdir plain mpi
for header in "$include"/dash/dart/if/*.h; do
  name=$(basename "$header" .h)
  folder=plain
  [[ $name != dart_mpi* ]] || folder=mpi
  printf '#include <dash/dart/if/%s.h>\n' "$name" "$name" >"$folder/$name"
done

tried=0
for compiler in "gcc -xc -std=c11 -Wstrict-prototypes" "clang -xc -std=c11 -Wstrict-prototypes" \
  "g++ -xc++ -std=c++14" "clang++ -xc++ -std=c++14"; do
  read -ra command <<<"$compiler"
  echo 'int declared;' | "${command[@]}" -fsyntax-only - 2>/dev/null || continue
  "${command[@]}" "${flags[@]}" plain/*
  "${command[@]}" "${flags[@]}" "${mpi_flags[@]}" mpi/*
  tried=$((tried + 1))
done
((tried > 0)) || skip "neither gcc nor clang is installed"

included=$(cc -M -I "$include" "${mpi_flags[@]}" -xc mpi/dart_mpi)
for header in "$include"/dash/dart/if/*.h; do
  [[ $header == */dart_fortran.h ]] || expect_contains "${included//\\ / }" "$header"
done
