#!/usr/bin/env bash
# The tree of real launches.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_two_cpus
both=$first_cpu,$second_cpu
leaves='[.. | objects | select(.scope == "unit")]'
nodes='[.root.children[] | [.host, .unit_ids]]'

# Unbound, alone and with more ranks than CPUs.
launch -n 1 taskset -c "$both" dart-domain-dump --json >alone.json
expect_json alone.json "$leaves | map([.thread_limit, .weight])" '[[2,1]]'
DART_CPU_MHZ=1000 launch -n 5 taskset -c "$both" dart-domain-dump --json >crowd.json
expect_json crowd.json "$leaves | map([.thread_limit, .dmhz]) | unique" '[[1,400]]'
expect_json crowd.json '[.root.unit_ids, .root.mhz_source]' '[[0,1,2,3,4],"setting"]'

# Bound: the first and last share a CPU. A saved job gives the same dump, offline and live.
dump=(dart-domain-dump --json --levels cache)
launch -n 1 taskset -c "$first_cpu" "${dump[@]}" --save job.json : \
  -n 1 taskset -c "$second_cpu" "${dump[@]}" : -n 1 taskset -c "$first_cpu" "${dump[@]}" >bound.json
expect_json bound.json "$leaves | sort_by(.unit_ids) | map(.cpus)" \
  "[\"$first_cpu\",\"$second_cpu\",\"$first_cpu\"]"
expect_json bound.json "$leaves | sort_by(.unit_ids) | .[0].weight / .[1].weight" 0.5
"${dump[@]}" --job job.json | cmp - bound.json
DART_JOB_FILE=$PWD/job.json launch -n 3 "${dump[@]}" | cmp - bound.json
DART_JOB_FILE=$PWD/job.json expect_refusal "has 3 units" launch -n 2 dart-domain-dump

# A described machine, and a cap that holds for a job file too.
HWLOC_SYNTHETIC="pack:2 numa:1 core:4 pu:2" launch -n 2 dart-domain-dump --json --save big.json >big.out
expect_json big.out "$leaves | map([.thread_limit, .num_numa, .dmhz]) | unique" '[[8,2,null]]'
DART_MAX_UNIT_THREADS=3 DART_JOB_FILE=$PWD/big.json launch -n 2 dart-domain-dump --json >capped.json
expect_json capped.json "$leaves | map(.thread_limit)" '[3,3]'

if command -v openmp_mask >/dev/null; then
  expect_equal "$(OMP_PROC_BIND=true OMP_PLACES=threads launch -n 1 taskset -c "$both" openmp_mask)" "2 1"
fi

need_namespaces
launch --hosts node1:1,node10:3,node1-mic0:2 -n 6 dart-domain-dump --json >hosts.json
expect_json hosts.json "$nodes" '[["node1",[0,4,5]],["node10",[1,2,3]]]'
expect_json hosts.json '.root.children[0].children[-1] | [.host, [.children[].scope]]' \
  '["node1-mic0",["unit","unit"]]'
launch --hosts twin--a:1,twin--b:2 -n 3 dart-domain-dump --json >twins.json
expect_json twins.json "$nodes" '[["twin",[0]],["twin",[1,2]]]'
