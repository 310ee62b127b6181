#!/usr/bin/env bash
# On hosts with several NUMA nodes a socket, dart-plan binds as Open MPI's --display-map shows.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
# shellcheck source=test/tools/plan_support.sh
source "$DART_TEST_SOURCE/test/tools/plan_support.sh"
need_real_launchers
need_program lstopo-no-graphics
[[ $(mpiexec.openmpi --version) == *" 4."* ]] || skip "the rules are those of Open MPI 4"

# Turns each "rank: 0 Bound: ...:[BB/..][../..]" into "0 login 0-1". No mask here has a gap.
displayed() {
  in_bed env HWLOC_XMLFILE=node.xml HWLOC_THISSYSTEM=1 mpiexec.openmpi --display-map "$@" true \
    >map.out 2>&1 || true
  awk -v cpus="$(hwloc-calc -i node.xml -N pu all)" '/Process rank:/ {
    rank = $0; sub(/.*Process rank: /, "", rank); sub(/ .*/, "", rank)
    first = 0; last = cpus - 1
    if (sub(/.*:\[/, "")) {
      gsub(/[^B.]/, ""); match($0, /B+/); first = RSTART - 1; last = first + RLENGTH - 1
    }
    print rank, "login", first (last > first ? "-" last : "")
  }' map.out | sort -n | grep . || echo refused
}

num_mapped=0
rounds=${PLAN_ROUNDS:-20}
for ((round = 0; round < rounds; round++)); do
  pick "package:2 numa:2 l3:2 core:2 pu:2" "package:2 l3:1 numa:4 core:3 pu:1" \
    "package:3 numa:2 l3:1 core:4 pu:2"
  topology=$picked
  lstopo-no-graphics -f -i "$topology" node.xml 2>/dev/null
  pick 2 3 5 8 13
  flags=(-n "$picked")
  add_flags "" "" "--map-by "{slot,socket,numa,l3cache,core,ppr:4:socket,ppr:2:numa,socket:PE=2}
  add_flags "" "" "" "" "--bind-to "{none,hwthread,core,l3cache,numa,socket}
  add_flags "" "" "" "--rank-by "{core,socket}
  real=$(displayed "${flags[@]}")
  ours=$(planned --strict --topology "$topology" "${flags[@]}")
  [[ $ours == "$real" ]] || fail "${flags[*]} on $topology gave"$'\n'"$(<map.out)"$'\n'"$real" \
    $'\n'"and the plan"$'\n'"$ours $(<plan.err)"
  [[ $real == refused ]] || ((++num_mapped))
done
((2 * num_mapped > rounds)) || fail "only $num_mapped maps were shown: $(<map.out)"
echo "$rounds maps agree, $num_mapped of which were no refusal"
