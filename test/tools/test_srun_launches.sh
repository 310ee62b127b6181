#!/usr/bin/env bash
# Seeded steps under the real Slurm go as predicted, on a login node and inside allocations.
# shellcheck source=test/tools/slurm_support.sh
source "$DART_TEST_SOURCE/test/tools/slurm_support.sh"
on_clusters 3 "pack:2 [numa] core:3 pu:2(indexes=2*6:1*2)" "pack:3 [numa] core:4 pu:1"

cat >job <<'END'
#!/bin/sh
dart-plan --emit json -- srun "$@" ./app >inside.json 2>inside.err
srun -I5 "$@" print_mask >step.out && cat step.out
END

for ((round = 0; round < ${PLAN_ROUNDS:-8}; round++)); do
  pick 1 2 3 && nodes=$picked
  pick 1 2 2 3 4 6 && tasks=$picked
  draw_srun_flags "$nodes" "$tasks"
  pick "-N$nodes --exclusive" "-N$nodes --exclusive" "-N$nodes --exclusive -c2" \
    "-N$nodes --exclusive --hint=nomultithread" "-N1 --ntasks-per-node=2 -c2"
  read -ra allocation <<<"$picked"
  seen=$(batch "${allocation[@]}" job "${flags[@]}" | ranks_seen)
  [[ $seen == "$(ranks_planned inside.json)" ]] ||
    fail "in sbatch $picked, srun ${flags[*]} gave: $seen $(cat batch.err inside.*)"

  # A login node's prediction is for today's Slurm, and warns if an old one differs.
  [[ $picked == *--exclusive ]] || continue
  dart-plan --hosts "n[1-$nodes]" --emit json -- srun "${flags[@]}" ./app >login.json 2>login.err || true
  [[ $seen == "$(ranks_planned login.json)" ]] || grep -q "Slurm 22.05" login.err ||
    fail "on $nodes nodes, srun ${flags[*]} gave: $seen $(cat batch.err login.*)"
done
