# shellcheck shell=bash
# What the tests under the real Slurm share. PLAN_SEED and PLAN_ROUNDS vary the seeded ones.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"

# on_clusters COUNT NODE...: runs the rest of the calling script on a cluster of each kind of node.
on_clusters() {
  local count=$1 node
  shift
  if [[ -z ${cluster_node-} ]]; then
    need_program jq
    for node in "$@"; do cluster_node=$node with-slurm "$node" "$count" bash "$0" </dev/null || exit; done
    exit
  fi
  local conf=$SLURM_CONF
  # shellcheck source=test/tools/plan_support.sh
  source "$DART_TEST_SOURCE/test/tools/plan_support.sh"
  export SLURM_CONF=$conf
  # shellcheck disable=SC2034 # for the tests
  num_cpus=$(hwloc-calc -N pu all) num_cores=$(hwloc-calc -N core all)
}

# batch SBATCH-ARGUMENT...: runs a job to its end, and prints its output. The nodes are idle then.
batch() {
  rm -f batch.out
  sbatch -Q -o batch.out -e batch.err "$@"
  while [[ -n $(squeue -h) ]]; do
    ((SECONDS < 280)) || fail "a job does not end: $(squeue)"
    sleep 0.05
  done
  cat batch.out
}

# Turns print_mask's lines into "RANK HOST CPU,CPU,...", by rank.
ranks_seen() {
  sort -n | cut -d' ' -f1-3
}

# ranks_planned FILE: the same from dart-plan's JSON, with the GPUs if it has them. An empty file is a
# refusal, with no ranks.
ranks_planned() {
  jq -r 'def spelt: split(",") | map(split("-") | map(tonumber) | range(.[0]; .[-1] + 1) | tostring) | join(",");
    .ranks[] | "\(.rank) \(.host) " + ([.cpus, .gpus // empty | spelt] | join(" "))' "$1"
}

# Sets `flags` to seeded flags for srun, for about `tasks` tasks on each of `nodes` nodes.
draw_srun_flags() {
  local nodes=$1 tasks=$2
  flags=()
  draw $((nodes * tasks))
  add_flags "-n$((drawn + 1))" "--ntasks $((drawn + 1))" "--ntasks-per-node=$tasks" \
    "-N1 -n $tasks" "-N $nodes --ntasks-per-node $tasks" "-n$tasks -w n$nodes"
  draw $((num_cpus / tasks + 1))
  add_flags "" "" -c2 "-c $((drawn + 1))" "--cpus-per-task=$((num_cpus / tasks))" \
    "-c$(((num_cores + tasks - 1) / tasks))"
  add_flags "" "" "" --cpu-bind=cores --cpu-bind=threads --cpu-bind=sockets --cpu-bind=none \
    --cpu-bind=map_cpu:1,0 --cpu-bind=mask_cpu:0x6*2,1
  add_flags "" "" "" "" --hint=nomultithread --threads-per-core=1 --hint=compute_bound
  add_flags "" "" "" -mcyclic "-m block:block" "-m cyclic:block" "-m block:fcyclic" "-m plane=2"
  add_flags "" "" "" "" "" --exact --whole --exclusive --overcommit --ntasks-per-core=1
}
