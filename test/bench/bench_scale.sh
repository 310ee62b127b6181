#!/usr/bin/env bash
# bench_scale.sh [OPTION...] BUILD-FOLDER [PART...]
# Prints what locality costs, as Markdown tables, and exits with 1 if a target is missed.
# The parts, of which all are the default:
#   init      dart_init under MPICH and SimGrid, beside the baseline (needs an idle machine)
#   sizes     bytes received, in the job description, and in the tree
#   tree      the time to build the tree (needs an idle machine)
#   sharing   the memory of one tree in 16 processes
#   queries   the instructions of single calls
#   library   how the library's operations grow
#   dump      how the forms of dart-domain-dump grow, and their memory
# The options:
#   --units N        the largest job (1048576)
#   --counted N      the larger of the two jobs whose instructions are compared (51200)
#   --job 'N ORDER LAYOUTS'  just this kind of job, such as '128 shuffled 16'
#   --only TEXT      just the operations and forms with TEXT in their names
#   --topology FILE  the hwloc XML for init, in place of sgi-uv-24numa.xml or a likeness of it
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")

refuse() {
  echo "bench_scale.sh: $1; the top of this script has the usage" >&2
  exit 2
}

units=1048576 counted=51200 only='' topology=''
# Every order, size of node and number of layouts. The last costs most for each unit.
main_jobs=("56 blocks 16" "128 nodes 1" "56 sockets 1" "128 shuffled 1" "56 shuffled 16")
all_jobs=({128,56}" "{blocks,nodes,sockets,shuffled}" "{1,16})
while [[ ${1-} == -* ]]; do
  (($# > 1)) || refuse "$1 needs a value"
  case $1 in
  --units) units=$2 ;;
  --counted) counted=$2 ;;
  --job) main_jobs=("$2") all_jobs=("$2") ;;
  --only) only=$2 ;;
  --topology) topology=$(readlink -f "$2") ;;
  *) refuse "there is no option $1" ;;
  esac
  shift 2
done
[[ $units$counted =~ ^[0-9]+$ ]] || refuse "a number of units is malformed"
[[ -x ${1-}/test/bin/bench_scale ]] || refuse "name a folder in which the tests were built"
build=$(readlink -f "$1")
shift
(($# > 0)) || set -- init sizes tree sharing queries library dump

setting() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }
DART_TEST_MPIEXEC=$(setting MPIEXEC_EXECUTABLE)
export DART_TEST_BUILD=$build DART_TEST_MPI=mpich DART_TEST_MPIEXEC HWLOC_PLUGINS_PATH=/nonexistent
PATH=$build/bin:$build/test/bin:$here/../bed:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Each measurement is a line of the file `figures`, whose fields scale_tables.awk explains.
record() { awk -v OFS='\t' -v first="$(printf '%s\t' "$@")" '{ print first $0 }' >>"$scratch/figures"; }

# for_jobs AT-ONCE FUNCTION JOB... calls it with the words of each job, in a folder of its own.
for_jobs() {
  local at_once=$1 function=$2 job words running=()
  shift 2
  for job; do
    read -ra words <<<"$job"
    (
      cd "$(mktemp -d -p .)"
      "$function" "${words[@]}"
    ) &
    running+=($!)
    ((${#running[@]} < at_once)) || { wait "${running[0]}" && running=("${running[@]:1}"); } || exit 2
  done
  for job in "${running[@]}"; do wait "$job" || exit 2; done
}

# count_with TOOL ARGUMENT... leaves its instructions in the file `counts`. Symbols are bound at
# once, or a call would be charged with finding the functions that it uses. Valgrind would also count
# x86's string instructions once for each byte, so glibc is told to avoid them.
count_with() {
  local tool=$1 never=_threshold=0x7fffffff
  shift
  LD_BIND_NOW=1 GLIBC_TUNABLES=glibc.cpu.x86_rep_stosb$never:glibc.cpu.x86_rep_movsb$never \
    valgrind --log-file=log --tool="$tool" --cache-sim=no "--$tool-out-file=counts" "$@"
}

callgrind() { count_with callgrind --combine-dumps=yes --instr-atstart=no "$@"; }

# The name and the instructions of each profile that the program asked for.
read_counts() {
  awk '/^desc: Trigger: / { name = sub(/.*Client Request: /, "") ? $0 : "" }
       /^summary: / && name != "" { print name "\t" $2 }' counts
}

part_init() {
  local ranks way real
  real=$(setting DART_SHARED_DATA)/machines/sgi-uv-24numa.xml
  [[ -n $topology || ! -e $real ]] || topology=$real
  if [[ -z $topology ]]; then
    topology=$scratch/synthetic-24numa.xml
    lstopo-no-graphics -i 'group:12 pack:2 numa:1 l3:1 l2:8 l1d:1 core:1 pu:2' "$topology"
  fi
  echo "${topology##*/}" | record topology
  # Left to itself, SimGrid has all ranks send to one, which no MPI would do.
  export SIMULATE_OPTIONS="--cfg=smpi/allreduce:rdb --cfg=smpi/allgather:rdb"
  SIMULATE_OPTIONS+=" --cfg=smpi/reduce:binomial --cfg=smpi/gather:ompi_binomial"
  for ranks in 8 32 32 32 32 64; do
    for way in dart baseline; do
      launch -n "$ranks" init_costs "$way" "$topology" | record init MPICH "$ranks" "$way"
    done
  done
  for way in dart baseline; do
    simulate fat-tree 16 simulated_init_costs "$way" | record init SimGrid 1024 "$way"
  done
}

sizes_of() {
  local size
  for size in 1024 32768 "$units"; do bench_scale sizes "$size" "$@" | record sizes "$*" "$size"; done
}
part_sizes() { for_jobs "$(nproc)" sizes_of "${all_jobs[@]}"; }

tree_of() { bench_scale tree "$units" "$@" | record tree "$*"; }
part_tree() { for_jobs 1 tree_of "${main_jobs[@]}"; }

sharing_of() { bench_scale sharing 65536 "$@" | record sharing "$*"; }
part_sharing() { for_jobs 1 sharing_of "${main_jobs[@]}"; }

queries_of() {
  local size
  for size in 1024 "$units"; do
    callgrind --toggle-collect=dart_{domain_find,units_share_memory} \
      --toggle-collect=dart_unit_{thread_limit,weight} bench_scale queries "$size" "$@"
    read_counts | record query "$*" "$size"
  done
}
part_queries() { for_jobs "$(nproc)" queries_of "${main_jobs[@]}"; }

count_library() {
  local size
  for size in $((counted / 10)) "$counted"; do
    callgrind bench_scale operations "$size" "$@" job.json "$only" >/dev/null
    read_counts | record count "$*" "$size"
  done
}

time_library() {
  local size
  for size in $((units / 10)) "$units"; do
    bench_scale operations "$size" "$@" job.json "$only" | record cost "$*" "$size"
  done
}

part_library() {
  for_jobs "$(nproc)" count_library "${main_jobs[@]}"
  for_jobs 2 time_library "${main_jobs[@]}"
}

# for_forms FUNCTION SIZE JOB-WORD... calls it with the command of each form, and records its line.
for_forms() {
  local function=$1 size=$2 form words
  shift 2
  bench_scale save "$size" "$@" job.json
  for form in '' '--tag .1.0.1.2' --all --json --svg --html --check; do
    [[ "Dump $form" == *"$only"* ]] || continue
    read -ra words <<<"$form"
    "$function" dart-domain-dump --job job.json "${words[@]}" |
      record "${function%_*}" "$*" "$size" "Dump${form:+ \`${words[0]}\`}"
  done
}

# Cachegrind counts a whole process, five times as fast. The status 1 is for --check's findings.
count_process() {
  count_with cachegrind "$@" >/dev/null || (($? == 1)) || exit 2
  sed -n 's/^summary: //p' counts
}

count_form() {
  local count
  count=$(count_process "$@")
  echo $((count - start_count))
}

cost_form() {
  env time -q -f '%M %U %S' -o cost "$@" >/dev/null || (($? == 1))
  awk '{ printf "%.0f\t%s\n", $1 * 1024, $2 + $3 }' cost
}

count_dump() {
  for_forms count_form $((counted / 10)) "$@"
  for_forms count_form "$counted" "$@"
}

time_dump() {
  for_forms cost_form $((units / 10)) "$@"
  for_forms cost_form "$units" "$@"
  bench_scale sizes "$units" "$@" | cut -f 5 | record whole "$*"
}

part_dump() {
  start_count=$(count_process dart-domain-dump --version)
  for_jobs "$(nproc)" count_dump "${main_jobs[@]}"
  for_jobs 2 time_dump "${main_jobs[@]}"
}

for part; do
  declare -F "part_$part" >/dev/null || refuse "there is no part '$part'"
done
: >figures
for part; do
  echo "$part, at $SECONDS s" >&2
  "part_$part"
done
awk -F '\t' -v units="$units" -v counted="$counted" -f "$here/scale_tables.awk" figures
