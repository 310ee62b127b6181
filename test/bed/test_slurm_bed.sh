#!/usr/bin/env bash
# On a pretended node, programs see the masks that srun sets.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
node="pack:2 [numa] core:20 pu:2(indexes=2*40:1*2)"

if [[ ${1-} != --inside ]]; then
  with-slurm "$node" 2 bash "$0" --inside || exit
  exit
fi

# With hyperthreads numbered 40 apart, a mask of two cores also has CPUs beyond the first 64.
step=(timeout 120 srun -I60 --cpu-bind=cores --distribution=block:cyclic -c4)
expect_equal "$("${step[@]}" --exclusive -N2 --ntasks-per-node=2 print_mask | sort -n)" "0 n1 0,1,40,41 -
1 n1 20,21,60,61 -
2 n2 0,1,40,41 -
3 n2 20,21,60,61 -"

cat >views <<'END'
hwloc-calc --po -I pu "$(hwloc-bind --get)"
taskset -c -p $$ | sed 's/.*: //'
taskset -c 79,80 print_mask
getconf _NPROCESSORS_ONLN
END
expect_equal "$("${step[@]}" -n1 sh views)" $'0,40,1,41\n0,1,40,41\n0 n1 79 -\n80'
if command -v print_thread_masks >/dev/null; then
  expect_equal "$(OMP_NUM_THREADS=2 OMP_PLACES=cores "${step[@]}" -n1 print_thread_masks | sort)" \
    $'0 0\n0 40\n1 1\n1 41'
fi

if [[ $DART_TEST_MPI == mpich ]]; then
  preloading "$DART_TEST_BUILD/test/lib/libyield_when_idle.so" \
    "${step[@]}" --mpi=pmi2 --exclusive -N2 --ntasks-per-node=2 dart-domain-dump --json >job.json
  expect_json job.json '[.. | objects | select(.scope == "unit") | "\(.host) \(.cpus)"]' \
    '["n1 0-1,40-41","n1 20-21,60-61","n2 0-1,40-41","n2 20-21,60-61"]'
fi
