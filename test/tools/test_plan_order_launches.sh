#!/usr/bin/env bash
# The command that dart-plan writes for an order, run for real, gives each rank its host and CPUs.
# The argument is openmpi, openmpi5, mpich5 or srun.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_program jq
need_namespaces
unset "${!SLURM_@}"
node="pack:2 numa:1 core:4 pu:1"
cp "$DART_TEST_SOURCE/doc/examples/traffic.json" .

if [[ $1 == srun ]]; then
  with-slurm "$node" 1 true || exit
  bed=(with-slurm "$node" 3 salloc -Q -N 3 --exclusive)
  cases=("--launcher srun -n 16 --cpu-bind=cores --traffic traffic.json"
    "--launcher srun -N 2 -n 16 --cpu-bind=none --dims 2x8")
else
  need_mpi "$1"
  mkdir bin
  [[ $1 != openmpi ]] || ln -s /usr/bin/mpiexec.openmpi bin/mpirun
  PATH=$PWD/bin:$PATH
  [[ $1 != openmpi ]] || export OMPI_MCA_oob_tcp_if_include=lo
  bed=(with-mpi "$1" with-node "$node" with-hosts n1 n2 n3 --)
  cases=("--launcher ${1/mpich5/hydra} --hosts n1:8,n2:5,n3:3 --bind-to core --traffic traffic.json"
    "--launcher ${1/mpich5/hydra} --hosts n2:8,n1:8 --bind-to none --dims 2x8")
fi

cat >run <<'END'
set -e
number=0
for flags; do
  number=$((number + 1))
  case $flags in *srun*) hosts="--hosts n[1-3]:8" ;; *) hosts= ;; esac
  dart-plan $flags $hosts --topology "$layout" --emit json >plan$number.json
  dart-plan $flags $hosts --topology "$layout" --emit command -- print_mask | tee command$number |
    timeout -k 5 100 sh >launched$number
done
END
layout=$node "${bed[@]}" sh -f run "${cases[@]}" </dev/null
for number in 1 2; do
  expect_json "plan$number.json" '.order.cut < .order.rank_order_cut' true
  expect_equal "$(sort -n "launched$number" | cut -d' ' -f1-3)" "$(jq -r \
    '.ranks[] | "\(.rank) \(.host) \(.cpus | sub("0-7"; "0,1,2,3,4,5,6,7"))"' "plan$number.json")"
done
