#!/usr/bin/env bash
# Discovery over an allgather gives the job file of dart_init.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"

expect_same() {
  rm -f ./{init,allgather,broadcast}.json
  launch "$@"
  cmp init.json allgather.json
  cmp init.json broadcast.json
}

# The real machine, where the units' masks differ.
need_two_cpus
expect_same -n 2 taskset -c "$first_cpu" both_discoveries : -n 1 both_discoveries

need_namespaces
export DART_TEST_HOSTS_APART=1
small='HWLOC_SYNTHETIC=core:2 pu:1'
large='HWLOC_SYNTHETIC=pack:2 numa:1 core:3 pu:2'
# A long variable makes a unit's facts outgrow their usual slot.
places=OMP_PLACES=$(printf '{0},%.0s' {1..80})'{1}'
expect_same --hosts first:1,twin--a:2,twin--b:2 \
  -n 1 env "$small" SLURM_TOPOLOGY_ADDR=top.left.first DART_BIND=spread both_discoveries : \
  -n 2 env "$large" SLURM_TOPOLOGY_ADDR=top.left.a DART_CPU_MHZ=900 both_discoveries : \
  -n 2 env "$small" SLURM_TOPOLOGY_ADDR=top.right.b "$places" both_discoveries
dart-domain-dump --job allgather.json --json >tree.json
expect_json tree.json '[.. | objects | select(.scope == "node") | [.host, .num_units]]' \
  '[["first",1],["twin",2],["twin",2]]'
expect_json allgather.json 'has("network")' true
