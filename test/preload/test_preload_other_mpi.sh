#!/usr/bin/env bash
# The build's preload in programs of other MPIs: by default those of its own age, or else the ones
# that the arguments name. `abi` is MPI 5's standard interface, from MPICH 5.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
[[ -z $DART_TEST_SANITIZE ]] || skip "it needs a plain build"
need_namespaces
own=$DART_TEST_MPI
[[ $DART_TEST_MPICC != *_abi ]] || own=abi
if (($# > 0)); then
  names=("$@")
elif [[ $DART_TEST_MPICC == /usr/bin/* ]]; then
  names=(mpich openmpi)
else
  names=(mpich5 openmpi5 abi)
fi

for name in "${names[@]}"; do
  with_mpi=(with-mpi "${name/abi/mpich5}")
  "${with_mpi[@]}" true || continue
  # The program is a library, so that its MPI is loaded after anything that the preload needs.
  # shellcheck disable=SC2016 # the inner shell expands it
  "${with_mpi[@]}" bash -c '"$DART_TEST_MPICC$0" "$@"' "$([[ $name != abi ]] || echo _abi)" -w \
    -shared -fPIC -D_GNU_SOURCE -I "$DART_TEST_SOURCE/test" -o "lib$name.so" \
    "$DART_TEST_SOURCE"/test/{preload/cart_checks.c,mpi/cart_support.c}
  run=("${with_mpi[@]}" launch --hosts "a:1,b:2,c:1" -n 4 with-preload DART_NODEMAP=collectives)
  if [[ ${name%5} == "$own" ]]; then
    expect_equal "$("${run[@]}" load_late "./lib$name.so" world:2x2:00:1 2>&1)" "cut 3 moved"
    continue
  fi
  cc -o "$name" "-l$name" -L. "-Wl,-rpath,$PWD,--allow-shlib-undefined"
  for program in "./$name" "load_late ./lib$name.so"; do
    # shellcheck disable=SC2086 # it is one word or two
    expect_equal "$("${run[@]}" $program world:2x2:00:1 2>warning)" "cut 4 unmoved"
    expect_equal "$(wc -l <warning)" 1
    expect_contains "$(<warning)" "the preload passes all calls through"
  done
done
