#!/usr/bin/env bash
# Under the real Slurm, each printed fix launches in its allocation and clears its finding.
# shellcheck source=test/tools/slurm_support.sh
source "$DART_TEST_SOURCE/test/tools/slurm_support.sh"
[[ $DART_TEST_MPI == mpich ]] || skip "only MPICH starts under srun --mpi=pmi2"
on_clusters 2 "pack:2 [numa] core:4 pu:2(indexes=2*8:1*2)" "pack:2 [numa] core:6 pu:1"

# job FLAG...: checks a step, and then the same with each of its distinct fixes.
cat >job <<'END'
#!/bin/bash
dump() {
  preloading "$DART_TEST_BUILD/test/lib/libyield_when_idle.so" \
    srun -I30 --mpi=pmi2 "$@" dart-domain-dump --json
}
dump "$@" >before.json || exit 0
jq -r '.findings | group_by(.fix.slurm)[] | "\(map(.id) | join(",")) \(.[0].fix.slurm)"' before.json |
  while read -ra words; do
    dump "${words[@]:1}" </dev/null >after.json || echo "REFUSED ${words[*]}"
    # On nodes that differ, no flags may be able to, and then the advice must say so.
    jq -r --arg ids "${words[0]}" --slurpfile before before.json '.findings[].id | select(IN($ids | split(",")[])) |
      . as $id | ($before[0].findings[] | select(.id == $id).advice) as $advice |
      if $advice | test("leaves [^.]*\($id)|made for nodes like") then "foretold" else "LEFT" end + " \(.)"' after.json
    echo "tried ${words[*]}"
  done
END

# expect_cures THREADS SBATCH-FLAGS SRUN-FLAGS
expect_cures() {
  local allocation step
  read -ra allocation <<<"$2"
  read -ra step <<<"$3"
  report=$(OMP_NUM_THREADS=$1 batch "${allocation[@]}" job "${step[@]}")
  [[ $report != *REFUSED* && $report != *LEFT* ]] || fail "$*: $report $(<batch.err)"
}

while IFS='|' read -r threads allocation step; do
  expect_cures "$threads" "$allocation" "$step"
  [[ $report == tried* && $report != *foretold* ]] || fail "$allocation, $step: $report"
done <<'END'
20|-N2 --exclusive|--ntasks-per-node=2 --cpu-bind=none
2|-N1 --exclusive -c2|-n3 --cpu-bind=map_cpu:0
4|-N1 --exclusive --hint=nomultithread|-n2 -c1
8|-N1 -n2 -c2 --hint=nomultithread|--cpu-bind=none
2|-n5 -c4|--cpu-bind=none
END

for ((round = 0; round < ${PLAN_ROUNDS:-0}; round++)); do
  pick 1 2 && nodes=$picked
  pick 1 2 2 3 4 && tasks=$picked
  draw_srun_flags "$nodes" "$tasks"
  pick 1 2 3 4 8 20 && threads=$picked
  pick "-N$nodes --exclusive" "-N$nodes --exclusive -c2" "-N$nodes --exclusive --hint=nomultithread" \
    "-N$nodes --ntasks-per-node=$tasks -c2" "-N$nodes --ntasks-per-node=3 -c2 --hint=nomultithread" \
    "-n5 -c4"
  expect_cures "$threads" "$picked" "${flags[*]}"
done

# Under srun, the report has no other launcher's fix.
report=$(salloc -Q -N1 --exclusive srun --mpi=pmi2 -n1 -c1 dart-domain-dump --check 2>&1) || true
expect_equal "$(grep -oE '^    [A-Za-z 0-9]+: ' <<<"$report" | sort -u | xargs)" "Anywhere: Slurm:"
