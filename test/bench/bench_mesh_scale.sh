#!/usr/bin/env bash
# bench_mesh_scale.sh DART-NODEMAP
# Maps 100,000 and 1,000,000 ranks, and prints how the mapper's instructions (callgrind) grow.
# Exits with 1 if they grow more than 12 times.
set -euo pipefail
program=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# instructions DIMS SIZE OPTION...: on nodes of SIZE ranks, of which the last may be partly filled.
instructions() {
  local dims=$1 size=$2 ranks=$((${1//x/*}))
  shift 2
  local nodes="$((ranks / size))*$size"
  ((ranks % size == 0)) || nodes+=",$((ranks % size))"
  valgrind --tool=callgrind --toggle-collect=dart_mesh_map_ranks \
    --callgrind-out-file="$scratch/counts" "$program" map --dims "$dims" --nodes "$nodes" "$@" \
    >/dev/null 2>"$scratch/log" || { cat "$scratch/log" >&2 && return 1; }
  awk '/^summary:/ { print $2 }' "$scratch/counts"
}

status=0
# compare SMALL LARGE SIZE [SMALL-NETWORK LARGE-NETWORK]
compare() {
  local small large
  small=$(instructions "$1" "$3" --network "${4:-flat}")
  large=$(instructions "$2" "$3" --network "${5:-flat}")
  printf '%-9s %-12s %4d %-15s %11d %11d %3d.%d\n' "$1" "$2" "$3" "${5:-flat}" "$small" "$large" \
    $((large / small)) $((10 * large / small % 10))
  ((large <= 12 * small)) || status=1
}

printf '%-9s %-12s %4s %-15s %11s %11s %5s\n' small large node network small large ratio
compare 400x250 1000x1000 50
compare 400x250 1000x1000 56
compare 50x50x40 100x100x100 100
compare 50x50x40 100x100x100 128
compare 50x50x40 100x100x100 125 torus:10x10x8 torus:20x20x20
compare 50x50x40 100x100x100 128 torus:10x10x8 torus:20x20x20
exit "$status"
