#!/usr/bin/env bash
# bench_halo.sh BUILD-FOLDER [KIB-A-MESSAGE]
# A halo exchange of 1,024 ranks on SimGrid's networks, in rank order and mapped. The mapped runs
# know either the nodes alone, or also the network that the probe found. Fails if a gain misses its
# target.
set -euo pipefail
PATH=$(readlink -f "$1")/test/bin:$(dirname "$(readlink -f "$0")")/../bed:$PATH
files=$(mktemp -d)
trap 'rm -rf "$files"' EXIT

status=0
row='%-10s %-8s %15s %11s %5s %7s\n'
# shellcheck disable=SC2059
printf "$row" platform network "rank order, us" "mapped, us" gain target
for case in fat-tree:1.7 torus:3 dragonfly:1.9; do
  platform=${case%:*}
  target=${case#*:}
  simulate "$platform" 1 simulated-nodemap probe --save "$files/probed" >/dev/null
  for network in none "$files/probed"; do
    result=$(DART_NETWORK=$network simulate "$platform" 16 simulated_halo "${2:-256}")
    read -r plain mapped gain <<<"$result"
    # shellcheck disable=SC2059
    printf "$row" "$platform" "${network##*/}" "$plain" "$mapped" "$gain" "$target"
  done
  awk "BEGIN { exit !($gain >= $target) }" || status=1
done
exit $status
