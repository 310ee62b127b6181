#!/usr/bin/env bash
# The probe on SimGrid's networks.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_program jq
need_program simulated-nodemap.smpi

simulate --shuffle fat-tree 1 simulated-nodemap probe --json >tree.json
expect_json tree.json '[.groups[] | select(.parent == 0) | .hosts | map(.[1:] | tonumber / 8 | floor)]
  | [length, (map(unique | length) | max)]' '[8,1]'
expect_json tree.json '[.groups | length]' '[9]'
expect_json tree.json '.probe.pairs <= 64 * 6' true

simulate --shuffle torus 2 simulated-nodemap probe --json --save torus.json >shown.json
expect_json shown.json '[.kind, .dims, .periodic]' '["torus",[4,4,4],[true,true,true]]'
for host in {0..63}; do
  expect_equal "$(dart-nodemap distance --network torus.json n22 "n$host")" \
    "$(dart-nodemap distance --network torus:4x4x4 22 "$host")"
done

expect_contains "$(simulate flat 1 simulated-nodemap probe --progress 2>progress)" \
  "64 hosts on a flat network"
expect_contains "$(<progress)" "of 64 nodes placed"
