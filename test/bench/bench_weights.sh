#!/usr/bin/env bash
# bench_weights.sh BUILD-FOLDER
# What weights gain over an even split on two cores: with three ranks, of which two share a core,
# and with two ranks and a busy process. Fails if weights that can see the cause reach less than 90%
# of the ideal gain. The machine must be otherwise idle.
set -euo pipefail
DART_TEST_BUILD=$(readlink -f "$1")
DART_TEST_MPIEXEC=$(sed -n 's/^MPIEXEC_EXECUTABLE:[A-Z]*=//p' "$DART_TEST_BUILD/CMakeCache.txt")
DART_TEST_MPI=mpich
[[ $("$DART_TEST_MPIEXEC" --version) != *Open* ]] || DART_TEST_MPI=openmpi
export DART_TEST_BUILD DART_TEST_MPIEXEC DART_TEST_MPI LAUNCH_TIMEOUT=600
PATH=$DART_TEST_BUILD/test/bin:$(dirname "$(readlink -f "$0")")/../bed:$PATH

read -r shared alone _ < <(hwloc-calc --no-smt --po -I pu --sep ' ' "$(hwloc-bind --get)")
[[ -n $alone ]] || { echo "this needs two cores" >&2 && exit 2; }
# The test bed makes waiting ranks yield. Linux repays that with less CPU in the step that follows,
# so here they spin, as they do by default.
on_cpu=(env -u LD_PRELOAD OMPI_MCA_mpi_yield_when_idle=0 taskset -c)
status=0
row='%-11s %6s %7s %8s %7s  %s\n'

# compare TITLE RANKS-ON-THE-SHARED-CORE TARGET METHODS-THAT-CANNOT-REACH-IT
compare() {
  local rows method gain lowest highest weights target
  rows=$(launch -n "$2" "${on_cpu[@]}" "$shared" bench_weights : \
    -n 1 "${on_cpu[@]}" "$alone" bench_weights)
  # shellcheck disable=SC2059
  printf "%s\n$row" "$1" weights gain lowest highest target "last weights"
  while read -r method gain lowest highest weights; do
    target=$3
    [[ $4 != *$method* ]] || target=
    # shellcheck disable=SC2059
    printf "$row" "$method" "$gain" "$lowest" "$highest" "$target" "$weights"
    awk "BEGIN { exit !($gain >= ${target:-0}) }" || status=1
  done <<<"$rows"
}

compare "3 ranks, two of them on one core: the ideal gain is 1.33" 2 1.20 even

taskset -c "$shared" bash -c 'while :; do :; done' &
busy=$!
trap 'kill "$busy"' EXIT
echo
compare "2 ranks, and a busy process on one core: the ideal gain is 1.5" 1 1.35 "even dmhz"
exit $status
