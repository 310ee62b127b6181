#!/usr/bin/env bash
# bench_plan.sh DART-PLAN
# Plans 100,000 and 1,000,000 ranks, and prints how instructions (callgrind) and peak resident
# memory (GNU time) grow. Exits with 1 if either grows more than 12 times.
set -euo pipefail
program=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export HWLOC_PLUGINS_PATH=/nonexistent

# measure RANKS LINE OPTION...: prints instructions and KiB. Each host has a LINE of the file, in
# which N is a count from 1 to 7 that averages 4.
measure() {
  local ranks=$1 line=$2
  shift 2
  awk -v ranks="$ranks" -v line="$line" 'BEGIN {
    for (host = 0; 4 * host < ranks + 28; host++) {
      text = line; sub(/N/, 1 + host % 7, text); printf "n%07d%s\n", host, text
    }
  }' >hosts
  local command=("$program" --hostfile hosts -n "$ranks" --local login
    --topology "package:2 numa:2 l3:1 core:14 pu:2" "$@")
  valgrind --tool=callgrind --callgrind-out-file=counts "${command[@]}" >/dev/null 2>log ||
    { cat log >&2 && return 1; }
  env time -f %M -o memory "${command[@]}" >/dev/null 2>&1
  echo "$(sed -n 's/^summary: //p' counts) $(<memory)"
}

status=0
compare() {
  local title=$1 small large
  shift
  small=$(measure 100000 "$@")
  large=$(measure 1000000 "$@")
  awk -v title="$title" '{
    printf "%-22s %8.0f %8.0f %6.1f %8.1f %8.1f %6.1f\n", title, $1 / 1e6, $3 / 1e6, $3 / $1,
           $2 / 1024, $4 / 1024, $4 / $2
    exit $3 > 12 * $1 || $4 > 12 * $2
  }' <<<"$small $large" || status=1
}

printf '%-22s %24s %24s\n' "" "million instructions" "MiB"
printf '%-22s %8s %8s %6s %8s %8s %6s\n' plan 100k 1M ratio 100k 1M ratio
compare "by slot, table" " slots=N"
compare "by node, hosts" " slots=N" --map-by node --emit hosts
compare "hydra, json" :N -bind-to core --emit json
compare "threads, rankfile" "" --threads 14 --emit rankfile
compare "threads, saved job" "" --threads 14 --save job.json
exit $status
