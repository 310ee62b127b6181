#!/usr/bin/env bash
# The preload under each of Fortran's three MPI bindings.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_namespaces
compiler=$(dirname "$DART_TEST_MPICC")/$(basename "$DART_TEST_MPICC" | sed s/mpicc/mpif90/)
need_program "$compiler"
"$compiler" --version >/dev/null 2>&1 || skip "$compiler has no Fortran compiler behind it"

# The hosts alternate between two switches, so the map must bring each switch's ranks together.
printf 'SwitchName=s1 Nodes=a,c\nSwitchName=s2 Nodes=b,d\nSwitchName=t Switches=s[1-2]\n' >tree.conf
for binding in MPIF_H USE_MPI USE_MPI_F08; do
  "$compiler" "-D$binding" -w -o "$binding" "$DART_TEST_SOURCE/test/preload/cart_checks.F90"
  for start in "" thread; do
    ranks=$(launch --hosts a:1,b:1,c:1,d:1 -n 4 with-preload "DART_NETWORK=$PWD/tree.conf" \
      "./$binding" $start)
    switches=$(tr 0123 1212 <<<"$ranks")
    [[ $switches$switches == *1122* ]] || fail "$binding $start: the mesh holds $ranks"
  done
done
