#!/usr/bin/env bash
# dart-nodemap map, as a user runs it.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_program jq
need_program xmllint
examples=$DART_TEST_SOURCE/doc/examples

map_json() {
  dart-nodemap map "$@" --json >map.json
}

expect_equal "$(dart-nodemap map --dims 4x4 --nodes '4*4')" "mesh     4x4
ranks    16 on 4 nodes
network  flat

                                mapped  rank order  lower bound
edges between nodes (cut)            8          12            8

The node at each position:
0 0 1 1
0 0 1 1
2 2 3 3
2 2 3 3"

# Every key of version 1.
expect_equal "$(dart-nodemap map --dims 2x4 --nodes 2x4 --network mesh:2 --json | jq -c .)" \
  '{"format":"dart-map","version":1,"dims":[2,4],"periodic":[false,false],"weights":[1,1],'\
'"num_ranks":8,"num_nodes":2,"network":"mesh","cut":2,"hops":2,"switch_cut":0,"numa_cut":0,'\
'"rank_order_cut":4,"rank_order_hops":4,"rank_order_switch_cut":0,"rank_order_numa_cut":0,'\
'"lower_bound":2,"node_at":[0,0,1,1,0,0,1,1],"rank_at":[0,1,4,5,2,3,6,7]}'

# The cut, counted from rank_at alone.
map_json --dims 13x17 --nodes '9*24,5'
expect_json map.json '.rank_at | sort == [range(221)]' true
# shellcheck disable=SC2016 # jq's variables
expect_json map.json '(.rank_at | map(. / 24 | floor)) as $node | .cut == ([range(221) as $p |
  ($p + 1 | select(. % 17 > 0)), ($p + 17 | select(. < 221)) | select($node[.] != $node[$p])] | length)' true

map_json --dims 4x6 --nodes '24*1' --periodic
expect_json map.json '[.cut, .periodic]' '[48,[true,true]]'
map_json --dims ' 4, 6' --periodic 0,1 --nodes '24 * 1'
expect_json map.json '.cut' 42
map_json --dims 4X6 --periodic=1,0 --weights 3,1 --nodes '24*1' --effort max
expect_json map.json '.cut' 92
map_json --domain 100x1600 --nodes '4*16'
expect_json map.json '[.dims, .weights]' '[[2,32],[1,1]]'
map_json --domain 1000x900x800 --dims 2x4x5 --nodes '4*10'
expect_json map.json '.weights' '[9,20,28]'
map_json --dims 0x2x0 --nodes '4*8'
expect_json map.json '.dims' '[4,2,4]'
expect_contains "$(dart-nodemap map --dims 3x3 --nodes 4,9)" "13 on 2 nodes, with 4 left out"

# Host files, with the network's names in another order. Hosts 0 and 2 share a switch.
printf '\xef\xbb\xbfnode01:2\r\nnode05 slots=4\r\n\r\nidle slots=0\r\nnode02 4\r\nnode06:4\r\nnode01:2' >"my hosts"
map_json --dims 8x2 --hostfile "my hosts" --network "$examples/topology.conf"
expect_json map.json '[.hosts, .cut, .switch_cut, .rank_order_switch_cut]' \
  '[["node01","node05","node02","node06"],6,2,6]'
map_json --dims 8x2 --nodes '8*2' --network "$examples/topology.conf"
expect_json map.json '[.hosts[7], .switch_cut]' '["node08",2]'

cat >job.json <<'EOF'
{"format": "dart-job", "version": 1, "layouts": {"h": {"cores": 8, "packages": 2}},
 "nodes": [{"hosts": ["a<b>&", "c", "d", "e"], "layout": "h", "units": "core"}], "network": "mesh:4"}
EOF
map_json --dims 4x8 --job job.json
expect_json map.json '[.network, .hops, .numa_cut]' '["mesh",12,8]'
map_json --dims 4x8 --job job.json --network flat
expect_json map.json '[.network, .hops]' '["flat",24]'

count_in() {
  xmllint --xpath "count(//*[local-name()='$2'])" "$1"
}
dart-nodemap map --dims 4x8 --job job.json --svg >plane.svg
expect_equal "$(count_in plane.svg title)" 32
expect_contains "$(xmllint --xpath 'string(/*)' plane.svg)" "rank 0 on a<b>&"
map_json --dims 3x4x5 --nodes '5*12' --svg "some layers.svg"
expect_equal "$(count_in "some layers.svg" title)" 60
dart-nodemap map --dims 200x100 --nodes '200*100' --svg=large.svg >/dev/null
expect_equal "$(count_in large.svg rect)" $((1 + 200 * 10))

expect_contains "$(dart-nodemap map --help)" --weights
expect_refusal "needs --dims" dart-nodemap map --nodes 4
expect_refusal "exactly one of" dart-nodemap map --dims 4
expect_refusal "exactly one of" dart-nodemap map --dims 4 --nodes 4 --job job.json
expect_refusal "not '4x'" dart-nodemap map --dims 4x --nodes 4
expect_refusal "not '-4'" dart-nodemap map --dims -4 --nodes 4
expect_refusal "not '2*'" dart-nodemap map --dims 4 --nodes '2*'
expect_refusal "1 or more" dart-nodemap map --dims 4 --nodes '4,0*2'
expect_refusal "16 positions, but there are only 4 ranks" dart-nodemap map --dims 4x4 --nodes 4
expect_refusal "has 3 numbers" dart-nodemap map --dims 2x2 --nodes 4 --weights 1,2,3
expect_refusal "default or max" dart-nodemap map --dims 4 --nodes 4 --effort more
expect_refusal "unexpected argument" dart-nodemap map --dims 4 --nodes 4 extra
expect_refusal "needs a file" dart-nodemap map --dims 4 --nodes 4 --svg --json
expect_refusal "missing/a.svg" dart-nodemap map --dims 4 --nodes 4 --svg missing/a.svg
expect_refusal "no mesh of 7 positions" dart-nodemap map --domain 4x4 --nodes 7
expect_refusal "5" dart-nodemap map --dims 5 --nodes '5*1' --network torus:2x2
expect_refusal "only 16 hosts" dart-nodemap map --dims 17 --nodes '17*1' --network "$examples/topology.conf"
echo stranger:4 >hosts
expect_refusal stranger dart-nodemap map --dims 4 --hostfile hosts --network "$examples/topology.conf"
echo 'idle slots=0' >hosts
expect_refusal "no host has a slot" dart-nodemap map --dims 1 --hostfile hosts

expect_refusal "limit of 16777216 positions" dart-nodemap map --dims 65536x65536x65536x65536 --nodes 4
expect_refusal "limit of 16777216" dart-nodemap map --dims 99999999999999999999999 --nodes 4
expect_refusal "limit of 64 dimensions" dart-nodemap map --dims "$(printf '1x%.0s' {1..64})1" --nodes 4
expect_refusal "limit of 16777216 ranks" dart-nodemap map --dims 4 --nodes '65536*65536'
expect_refusal "limit of 1048576 nodes" dart-nodemap map --dims 4 --nodes '9223372036854775807*2'
expect_refusal "limit of 1000000" dart-nodemap map --dims 4 --nodes 4 --weights 1000001
expect_refusal "limit of 1048576 positions" dart-nodemap map --dims 1048577 --nodes 1048577 --svg
