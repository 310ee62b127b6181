#!/usr/bin/env bash
# Under the real Slurm, the scripts and commands of seeded plans give the planned hosts and CPUs.
# shellcheck source=test/tools/slurm_support.sh
source "$DART_TEST_SOURCE/test/tools/slurm_support.sh"
on_clusters 3 "pack:2 [numa] core:4 pu:2(indexes=2*8:1*2)" "pack:2 [numa] core:3 pu:1"

cat >job <<'END'
#!/bin/sh
dart-plan "$@" --emit json >plan.json && dart-plan "$@" --emit command -- print_mask >command.sh &&
  sh command.sh
END

launched=0
for ((round = 0; round < ${PLAN_ROUNDS:-5}; round++)); do
  pick 1 2 3 && nodes=$picked
  pick 1 2 3 4 && tasks=$picked
  draw $((nodes * tasks)) && size=$((drawn + 1))
  pick "n[1-$nodes]" "n[1-$nodes]" "n[1-$nodes]:$tasks" "n3:$tasks,n1:$size"
  hosts=$picked flags=()
  add_flags "--threads $tasks" "--threads $tasks -n $size" "--threads 1 -n $size --map-by node" \
    "--threads 2 --map-by socket" "--threads $tasks --bind-to hwthread" "-n $size" \
    "-n $size --map-by socket:PE=2" "--launcher hydra -n $size -bind-to core" \
    "--launcher hydra -n $((size * 5))" "--launcher srun -n $size -c3"
  if dart-plan --hosts "$hosts" "${flags[@]}" --emit json >plan.json 2>plan.err &&
    dart-plan --hosts "$hosts" "${flags[@]}" --emit slurm >script.sh 2>plan.err; then
    # A script for hosts that are alike names none, and takes any.
    used=$(jq -r '[.ranks[].host] | unique | join(",")' plan.json)
    [[ $(batch --nodelist="$used" script.sh print_mask | ranks_seen) == "$(ranks_planned plan.json)" ]] ||
      fail "the script for $hosts ${flags[*]}: $(cat script.sh batch.* plan.json)"
    launched=$((launched + 1))
  fi

  # Inside an allocation, the command must get past the flags that the step inherits.
  draw_srun_flags "$nodes" "$tasks"
  pick 0 1 && ((picked == 0)) || flags=(--threads "$tasks")
  pick "-N$nodes --exclusive" "-N$nodes --exclusive -c2 -m cyclic:block" \
    "-N$nodes --exclusive --hint=nomultithread" "-N1 --ntasks-per-node=2 -c2"
  read -ra allocation <<<"$picked"
  rm -f command.sh
  seen=$(batch "${allocation[@]}" job --launcher srun "${flags[@]}" | ranks_seen)
  [[ -s command.sh ]] || continue
  [[ $seen == "$(ranks_planned plan.json)" ]] ||
    fail "in sbatch $picked, the command for ${flags[*]}: $(cat command.sh batch.* plan.json)"
  launched=$((launched + 1))
done
((launched >= round)) || fail "only $launched forms were launched in $round rounds"
