#!/usr/bin/env bash
# Real launches of Open MPI 4 and Hydra on seeded host files put each rank where dart-plan says.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
# shellcheck source=test/tools/plan_support.sh
source "$DART_TEST_SOURCE/test/tools/plan_support.sh"
need_real_launchers
[[ $(mpiexec.openmpi --version) == *" 4."* ]] || skip "the rules are those of Open MPI 4"

# write_hosts FORMAT...: a file of one to five lines. N in a format is a count.
write_hosts() {
  local lines first line count
  draw 5 && lines=$((drawn + 1))
  draw 6 && first=$drawn
  for ((line = 0; line < lines; line++)); do
    draw 4 && count=$((drawn + 1))
    draw 8
    if ((drawn == 0)); then # a host that came before
      echo "${test_hosts[first]}"
    else
      pick "$@"
      echo "${test_hosts[(first + 5 * line) % 6]}${picked//N/$count}"
    fi
  done >hosts
  pick login login "${test_hosts[(first + 5) % 6]}"
  local_host=$picked
  draw 10
  flags=(-np $((drawn + 1)))
}

num_launched=0
compare() {
  local launcher=$1 real ours
  real=$(observed "mpiexec.$launcher" -machinefile hosts "${flags[@]}")
  ours=$(planned --strict --launcher "$launcher" -machinefile hosts "${flags[@]}")
  [[ $ours == "$real" ]] || fail "$launcher ${flags[*]} from $local_host on"$'\n'"$(<hosts)" \
    $'\n'"gave"$'\n'"$real $(<launch.err)"$'\n'"and the plan"$'\n'"$ours $(<plan.err)"
  [[ $real == refused ]] || ((++num_launched))
}

rounds=${PLAN_ROUNDS:-14}
for ((round = 0; round < rounds; round++)); do
  write_hosts "" " slots=N" " slots=N" " slots=N max_slots=4"
  add_flags "" --byslot --bynode "--map-by node" "--map-by node" "--map-by core" "--map-by seq" \
    "--map-by ppr:2:node" "--npernode 1"
  add_flags "" "" "" "--rank-by node" "--rank-by slot"
  add_flags "" --oversubscribe
  add_flags "" "" "" --nolocal
  add_flags "" "" "--bind-to none" "--bind-to core:overload-allowed"
  compare openmpi

  write_hosts "" :N :N ":N binding=user:$second_cpu,$first_cpu"
  add_flags "" "" "-ppn 1" "-ppn 3"
  add_flags "" "" -skip-launch-node
  add_flags "" "-bind-to core"
  compare hydra
done
((num_launched > rounds)) || fail "only $num_launched launches started: $(<launch.err)"
echo "$((2 * rounds)) launches agree, $num_launched of which started"
