#!/usr/bin/env bash
# dart-nodemap map --graph: its text, JSON and picture, and what it refuses.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_program jq
need_program xmllint
traffic=$DART_TEST_SOURCE/doc/examples/traffic.json

dart-nodemap map --graph "$traffic" --nodes '4*4' --json --svg small.svg >map.json
expect_json map.json '[.cut, .rank_order_cut, .weight, .grid.dims, .grid.weight]' \
  '[16000096,24000096,48000120,[4,4],48000016]'
expect_json map.json '[(.rank_at | sort) == [range(16)], (.rank_at | map(. / 4 | floor)) == .node_at]' \
  '[true,true]'

# cells FILE MATRIX CLASS: how many cells of that class the matrix has, counted from 1.
cells() {
  xmllint --xpath "(//*[local-name()='g'])[$2]//*[@class='$3']/@d" "$1" | grep -o h1v1 | wc -l
}
expect_equal "$(cells small.svg 1 between) $(cells small.svg 2 between)" "46 40"
expect_equal "$(cells small.svg 1 within) $(cells small.svg 2 within)" "28 34"
expect_equal "$(grep -c 'class="node"' small.svg)" 8

printf '%s slots=8\n' 'a<b' 'c&d' >hosts
dart-nodemap map --graph "$traffic" --hostfile hosts --svg >named.svg
expect_equal "$(xmllint --xpath 'string(//*[@class="node"])' named.svg)" 'a<b'

# A chain of 100,000 ranks, whose neighbours are half the job apart.
awk 'function name(i) { return i % 2 * 50000 + int(i / 2) + 1 }
     BEGIN { print "%%MatrixMarket matrix coordinate pattern general\n100000 100000 99999"
             for (i = 1; i < 100000; i++) print name(i - 1), name(i) }' >chain.mtx
dart-nodemap map --graph chain.mtx --nodes '800*125' --svg large.svg >text
expect_contains "$(<text)" "a chain of 100000, with 100% of the weight"
expect_contains "$(tr -s ' ' <text)" "(cut) 799 99999 799"
expect_equal "$(cells large.svg 1 within) $(cells large.svg 2 between)" "0 398"
expect_equal "$(grep -c 'class="node"' large.svg)" $((2 * (800 + 6)))
(($(wc -c <large.svg) < 1000000)) || fail "the picture is too large"

printf '4 6\n2 3 4\n1 3 4\n1 2 4\n1 2 3\n' >dense.graph
expect_contains "$(dart-nodemap map --graph dense.graph --nodes '2*2')" \
  "No order gains, so rank order is kept."

expect_refusal "dense.graph has 4 ranks, but the nodes have 6" \
  dart-nodemap map --graph dense.graph --nodes '2*3'
head -8 "$traffic" >short.json
expect_refusal "short.json:8: the file is cut short" dart-nodemap map --graph short.json --nodes '4*4'
expect_refusal "cannot go with --dims" dart-nodemap map --graph dense.graph --dims 2x2 --nodes 4
truncate -s 513M huge.graph
expect_refusal "limit of 512 MiB" dart-nodemap map --graph huge.graph --nodes 4
