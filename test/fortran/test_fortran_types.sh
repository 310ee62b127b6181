#!/usr/bin/env bash
# The module repeats C's constants and structs. The C compiler checks that they still agree.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
gfortran=$1
module=$DART_TEST_SOURCE/dart-if/fortran/dart_locality.f90

"$gfortran" -fsyntax-only -fc-prototypes "$module" >as_c.h
{
  echo '#include <dash/dart/if/dart.h>'
  echo '#define SAME(a, b) _Static_assert((a) == (b), #a);'
  echo '#define FIELD(T, f) SAME(offsetof(T, f), offsetof(f_##T, f))' \
    'SAME(sizeof((T *)0)->f, sizeof((f_##T *)0)->f)'
  sed -n '/^contains/q; s/!.*//; p' "$module" | grep -oP '\bDART_\w+ = -?\d+' |
    sed -E 's/(.*) = (.*)/SAME(\1, \2)/'
  awk '/^typedef struct dart_/, /^}/ {
    if (/^typedef/) type = $3
    else if (/^}/) checks = checks "SAME(sizeof(" type "), sizeof(f_" type "))\n"
    else {
      field = $NF
      gsub(/^\*|[[;].*/, "", field)
      checks = checks "FIELD(" type ", " field ")\n"
    }
    if (!/^ /) sub(/dart_/, "f_dart_")
    print
  } END { printf "%s", checks }' as_c.h
} >checks.c
expect_contains "$(<checks.c)" 'SAME(DART_ERR_OTHER, 999)'
expect_contains "$(<checks.c)" 'FIELD(dart_domain_locality_t, dmhz)'
cc -std=c11 -fsyntax-only -I "$DART_TEST_SOURCE/dart-if/include" checks.c

# Programs that widen the default kinds compile the module with their own flags.
"$gfortran" -fsyntax-only -std=f2018 -fdefault-integer-8 -fdefault-real-8 "$module"
