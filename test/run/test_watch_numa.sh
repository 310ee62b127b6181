#!/usr/bin/env bash
# On two real NUMA nodes, with cgroup v2: remote memory and a quota are found, and the fixes cure.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_qemu
# shellcheck source=test/run/five_ranks.sh
source "$DART_TEST_SOURCE/test/run/five_ranks.sh"

# units_with ID FILE
units_with() {
  jq -r --arg id "$1" '.findings[] | select(.id == $id) | .units' "$2"
}

dart-watch --pid "${ranks[*]}" --seconds 10 --json >five.json || (($? == 1))
expect_equal "$(units_with threads-stacked five.json)" 0
expect_equal "$(units_with remote-memory five.json)" 1
expect_equal "$(units_with throttled five.json)" 2
expect_equal "$(units_with cpu-contention five.json)" 3
kill -STOP "${ranks[@]}" "$neighbour"
cleanups=("kill -CONT ${ranks[*]} $neighbour" "${cleanups[@]}")

dart-watch --save far far_memory 0 8 20
dart-domain-dump --job far --json >far.json
fix=$(jq -r '.findings[] | select(.id == "remote-memory") | .fix.hydra' far.json)
expect_equal "$fix" "numactl --preferred=1"
if command -v numactl >/dev/null; then
  # shellcheck disable=SC2086 # the fix is words
  dart-watch --save near $fix far_memory 0 8 20
  dart-domain-dump --job near --json >near.json
  expect_json near.json '.root.num_units' 1
  expect_equal "$(units_with remote-memory near.json)" ""
fi
