#!/usr/bin/env bash
# The default effort against the recorded results of other methods.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_program jq
meshes=$DART_TEST_SOURCE/test/map/meshes

# expect_at_most NAME ACTUAL LIMIT...
expect_at_most() {
  local name=$1 actual=$2 limit
  shift 2
  for limit in "$@"; do
    ((actual <= limit)) || fail "$name: $actual is above $limit"
  done
}

# Ratios are in millionths.
sum=0 count=0
while IFS=$'\t' read -r name dims periodic nodes in_order _ geometric scotch _ _ bound; do
  dart-nodemap map --dims "$dims" --periodic="$periodic" --nodes "$nodes" --json >map.json
  expect_json map.json '[.rank_order_cut, .lower_bound]' "[$in_order,$bound]"
  cut=$(jq .cut map.json)
  expect_at_most "$name" "$cut" "$geometric" "$scotch"
  sum=$((sum + cut * 1000000 / bound)) count=$((count + 1))
done < <(tail -n +2 "$meshes/nodes.tsv")
expect_at_most "the mean cut" $((sum / count)) 1015000

sum=0 count=0
kinds=(mesh torus)
while IFS=$'\t' read -r name dims periodic shape wraps size in_order scotch best; do
  dart-nodemap map --dims "$dims" --periodic="$periodic" --nodes "$((${shape//x/*}))*$size" \
    --network "${kinds[wraps]}:$shape" --json >map.json
  expect_json map.json .rank_order_hops "$in_order"
  hops=$(jq .hops map.json)
  expect_at_most "$name" "$hops" "$in_order" "$scotch"
  sum=$((sum + hops * 1000000 / best)) count=$((count + 1))
done < <(tail -n +2 "$meshes/torus.tsv")
expect_at_most "the mean hops" $((sum / count)) 1050000
