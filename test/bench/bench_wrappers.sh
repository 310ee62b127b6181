#!/usr/bin/env bash
# bench_wrappers.sh BUILD-FOLDER [PART...]
# What dart-run and dart-watch cost, and how true they are. It fails if a target is missed.
#   start     64 ranks of dart-run against 64 runs of hwloc-bind, on $TOPOLOGY or a node of 384 CPUs
#   watcher   the watcher's share of a core and its memory, on 128 threads
#   folder    the instructions and the heap that reading 4,000 hosts takes, against 400
#   losses    lost_fraction against the program's run time. The quota needs root
#   cures     three programs as they are, before and after their fix. It needs LAMMPS, and NumPy
#             on OpenBLAS
#   sound     twenty sound runs
# The last three need two cores that are otherwise idle.
# shellcheck disable=SC2317 # the parts are called by their names
set -euo pipefail
DART_TEST_BUILD=$(readlink -f "$1")
DART_TEST_SOURCE=$(readlink -f "$(dirname "$0")/../..")
export DART_TEST_BUILD DART_TEST_SOURCE DART_TEST_MPI=mpich DART_TEST_MPIEXEC=mpiexec.mpich
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
shift
[[ -z ${TOPOLOGY-} ]] || TOPOLOGY=$(readlink -f "$TOPOLOGY")
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
unset "${!OMP_@}"
read -r one two _ < <(hwloc-calc --no-smt --po -I pu --sep ' ' "$(hwloc-bind --get)")
status=0

# report TITLE FORMULA TARGET: the target is a condition on x, the formula's value.
report() {
  awk -v title="$1" "BEGIN { x = $2; printf \"%-72s %7.3f  %s\n\", title, x, \"$3\"; exit !($3) }" || status=1
}

# cpu_seconds COMMAND...: of 64 ranks, five times over.
cpu_seconds() {
  local TIMEFORMAT='%3U + %3S' round rank
  { time for ((round = 0; round < 5; round++)); do
    for ((rank = 0; rank < 64; rank++)); do
      PALS_APID=$$ PALS_RANKID=$rank PALS_LOCAL_RANKID=$rank PALS_LOCAL_SIZE=64 "$@" /bin/true 2>/dev/null &
    done
    wait
  done; } 2>&1
}

part_start() {
  lstopo-no-graphics -i "${TOPOLOGY:-pack:2 [numa] l3:12 l2:8 l1d:1 core:1 pu:2}" node.xml
  local plugins bare ours theirs setting=("HWLOC_XMLFILE=${TOPOLOGY:-node.xml}")
  bare=$(cpu_seconds)
  for plugins in "as installed" none; do
    [[ $plugins != none ]] || setting+=(HWLOC_PLUGINS_PATH=/nonexistent)
    ours=$(export "${setting[@]}" && cpu_seconds dart-run)
    theirs=$(export "${setting[@]}" && cpu_seconds hwloc-bind core:0 --)
    report "dart-run / hwloc-bind, each less the program; hwloc's plugins: $plugins" \
      "($ours - ($bare)) / ($theirs - ($bare))" "x <= 0.25"
    echo "  CPU seconds of 320 ranks: $ours / $theirs, and $bare for the program"
  done
}

# watcher_cost TITLE RANKS THREADS: sleeping threads cost the watcher as much as busy ones.
watcher_cost() {
  local pids=() rank watcher early
  for ((rank = 0; rank < $2; rank++)); do
    python3 -S -c "import threading as t, time
for _ in range($3 - 1): t.Thread(target=time.sleep, args=(70,)).start()
time.sleep(70)" &
    pids+=($!)
  done
  sleep 5
  dart-watch --pid "${pids[*]}" --seconds 100 --save cost &
  watcher=$!
  sleep 10
  early=$(awk '/^RssAnon/ { print $2 }' "/proc/$watcher/status")
  sleep 50
  report "$1: % of a core in the first minute" "$(cut -d ' ' -f 1 "/proc/$watcher/schedstat") / 60e7" "x <= 0.5"
  report "$1: memory at 60 s / at 10 s ($early KiB)" "$(awk '/^RssAnon/ { print $2 }' "/proc/$watcher/status") / $early" "x <= 1.1"
  wait
}

part_watcher() {
  watcher_cost "4 ranks of 32 threads" 4 32
  watcher_cost "128 ranks of 1 thread" 128 1
}

part_folder() {
  local hosts instructions=() bytes=()
  for hosts in 400 4000; do
    mkdir "$hosts"
    jq -c --argjson hosts "$hosts" 'range($hosts) as $host | .nodes[0].hosts = "n\($host)"
      | .watch += {hosts: "n[0-\($hosts - 1)]", ranks: (2 * $hosts)}
      | .watch.units |= map(.rank += 2 * $host | .seconds += $host / 100)' \
      "$DART_TEST_SOURCE/doc/examples/watched/n1.json" | split -l 1 -d -a 4 --additional-suffix=.json - "$hosts/n"
    local dump=(dart-domain-dump --job "$hosts" --check)
    valgrind -q --tool=callgrind --callgrind-out-file=calls "${dump[@]}" >/dev/null || (($? == 1))
    valgrind -q --tool=massif --massif-out-file=heap "${dump[@]}" >/dev/null || (($? == 1))
    instructions+=("$(awk '/^summary/ { print $2 }' calls)")
    bytes+=("$(sed -n 's/^mem_heap_B=//p' heap | sort -n | tail -n 1)")
  done
  report "instructions for 4,000 / 400 hosts" "${instructions[1]} / ${instructions[0]}" "x <= 12"
  report "peak heap for 4,000 / 400 hosts" "${bytes[1]} / ${bytes[0]}" "x <= 12"
}

# field FOLDER ID KEY: of that finding, or null.
field() {
  dart-domain-dump --job "$1" --json | jq -r "[.findings[] | select(.id == \"$2\")][0] | $3"
}

# compare_loss ID SOUND-SECONDS COMMAND...: the command watches into the folder ID.
compare_loss() {
  local seconds lost
  seconds=$("${@:3}")
  lost=$(field "$1" "$1" '.lost_fraction // 0')
  report "$1: lost_fraction $lost - the loss of $seconds s against $2 s" "$lost - (1 - $2 / $seconds)" "x * x <= 0.05 ^ 2"
}

part_losses() {
  local program=(taskset -c "$one,$two" busy 0 100) sound group
  export OMP_NUM_THREADS=2 OMP_PLACES=threads OMP_PROC_BIND=close
  sound=$("${program[@]}")
  compare_loss threads-stacked "$sound" env OMP_PROC_BIND=master OMP_WAIT_POLICY=passive \
    dart-watch --save threads-stacked "${program[@]}"
  OMP_NUM_THREADS=1 taskset -c "$two" busy 600 &
  compare_loss cpu-contention "$sound" dart-watch --save cpu-contention "${program[@]}"
  kill $!
  group=/sys/fs/cgroup/dart-bench-$$
  [[ ! -d /sys/fs/cgroup/cpu ]] || group=/sys/fs/cgroup/cpu$(sed -nE 's/^[0-9]+:cpu(,cpuacct)?://p' /proc/self/cgroup)/dart-bench-$$
  if mkdir "$group" 2>/dev/null; then
    cleanups+=("rmdir $group")
    if [[ -e $group/cpu.max ]]; then echo 80000 >"$group/cpu.max"; else echo 80000 >"$group/cpu.cfs_quota_us"; fi
    # shellcheck disable=SC2016 # the inner shell expands them
    compare_loss throttled "$sound" sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' "$group" \
      dart-watch --save throttled "${program[@]}"
  fi
  unset "${!OMP_@}"
}

# cure TITLE ID LAUNCHER PROGRAM...: the program's last line starts with its seconds.
cure() {
  local launcher fix before after
  read -ra launcher <<<"taskset -c $one,$two timeout 300 $3"
  before=$("${launcher[@]}" dart-watch --save before "${@:4}" | tail -n 1)
  read -ra fix < <(field before "$2" '.fix["dart-run"]')
  [[ ${fix[0]} != null ]] || fail "$1 has no $2 that dart-run cures"
  after=$("${launcher[@]}" dart-watch --save after "${fix[@]}" "${@:4}" | tail -n 1)
  report "$1: $before s / $after s with ${fix[*]}" "$before / $after" "x > 1"
  dart-domain-dump --job after --check >check || { sed -n '/^[a-z-]*: unit/,+2p' check && status=1; }
  rm -r before after
}

part_cures() {
  OMP_PROC_BIND=master cure "OpenMP, bound to its master" threads-stacked "" busy 0 100
  cure "NumPy, 2 ranks" threads-exceed-cpus "mpiexec.mpich -n 2" /usr/bin/python3 -c 'import numpy, time
a = numpy.random.rand(500, 500)
start = time.time()
for _ in range(500): numpy.linalg.solve(a, a[0])
print(round(time.time() - start, 3))'
  # Debian's LAMMPS lacks the OPENMP package, so only the FFTs of PPPM run in threads.
  printf '%s\n' "atom_style charge" "lattice fcc 0.8442" "region box block 0 6 0 6 0 6" "create_box 1 box" \
    "create_atoms 1 box" "mass 1 1" "set atom 1*432 charge 1" "set atom 433*864 charge -1" \
    "pair_style lj/cut/coul/long 2.5" "pair_coeff 1 1 1 1" "kspace_style pppm 1e-4" \
    "kspace_modify mesh 128 128 128 gewald 1" "run 30" >melt
  # shellcheck disable=SC2016 # it is awk's
  OMP_NUM_THREADS=2 cure "LAMMPS, 2 threads" idle-cores "mpirun.openmpi -n 1" \
    sh -c 'lmp -in melt -log none | awk "/^Loop time/ { print \$4 }"'
}

part_sound() {
  local run faults=0 launches=("env OMP_NUM_THREADS=1" "env OMP_NUM_THREADS=2" "env OMP_PROC_BIND=spread"
    "mpiexec.mpich -n 2 dart-run" "env OMP_NUM_THREADS=1 mpirun.openmpi -n 2")
  for ((run = 0; run < 20; run++)); do
    # shellcheck disable=SC2086 # a launch is words
    taskset -c "$one,$two" timeout 60 ${launches[run % 5]} dart-watch --save "sound$run" busy 2.2 >/dev/null
    dart-domain-dump --job "sound$run" --check >check || { grep -A 2 ': unit' check && ((++faults)); }
  done
  report "sound runs with a fault, of 20" "$faults" "x == 0"
}

(($# > 0)) || set -- start watcher folder losses cures sound
for part in "$@"; do "part_$part"; done
exit $status
