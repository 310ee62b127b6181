#!/usr/bin/env bash
# dart-nodemap show and distance, as a user runs them.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_program jq
data=$DART_TEST_SOURCE/test/network/data
tree=$DART_TEST_SOURCE/doc/examples/topology.conf

expect_equal "$(dart-nodemap show --network "$tree")" "16 hosts on 7 switches (source: topology.conf)
core: 16 hosts
  rack1: 8 hosts
    leaf1: node[01-04]
    leaf2: node[05-08]
  rack2: 8 hosts
    leaf3: node[09-12]
    leaf4: gpu[1-2],node[13-14]"
expect_equal "$(dart-nodemap distance --network "$tree" node01 node04)" 2
expect_equal "$(dart-nodemap distance node01.lab.example gpu2 --network "$tree")" 6
expect_equal "$(dart-nodemap distance --network torus:8x8x8 0 511)" 3
expect_equal "$(dart-nodemap show --network flat)" "any hosts on a flat network (source: stated)"
expect_contains "$(dart-nodemap show --network "$data/torus-v1.json")" "open along axis 1"
expect_contains "$(dart-nodemap show --network "$data/torus-v1.json")" "(7, 0): n2"

dart-nodemap show --network "$data/fabric.ibnetdiscover" --json --save "a b.json" >shown.json
expect_json shown.json '.hosts | sort' '["ash","birch","cedar","elm.lab.example"]'
expect_json shown.json '[.switches[] | select(.level == 2) | .name]' '["Spine \"one\"","Spine two"]'
expect_json shown.json '[.groups[] | .parent]' '[null,0,0,0]'
dart-nodemap show --network "a b.json" --json >again.json
cmp shown.json again.json
dart-nodemap show --network "$data/fabric.ports" --save ports.conf >/dev/null
expect_equal "$(dart-nodemap distance --network ports.conf ash elm)" 4
dart-nodemap show --network mesh:2x3 --json >mesh.json
expect_json mesh.json '[.kind, .dims, .periodic, .hosts[4], .coordinates[4]]' \
  '["mesh",[2,3],[false,false],"4",[1,1]]'

# Names stay text.
printf 'SwitchName=s\033[31m Nodes=a"b\n' >odd.conf
expect_contains "$(dart-nodemap show --network odd.conf)" 's\x1b[31m: a"b'
dart-nodemap show --network odd.conf --json >odd.json
expect_json odd.json .hosts '["a\"b"]'

printf 'SwitchName=a Nodes=n1\nSwitchName=b Nodes=n2\n' >apart.conf
expect_contains "$(dart-nodemap show --network apart.conf)" "no switch joins these 2 parts"
expect_refusal "no path of switches joins 'n1' and 'n2'" \
  dart-nodemap distance --network apart.conf n1 n2
expect_refusal "apart.conf: the network has no host 'n3'" \
  dart-nodemap distance --network apart.conf n1 n3
head -n 30 "$data/fabric.ibnetdiscover" >short.txt
expect_refusal "short.txt:30: the file is cut short" dart-nodemap show --network short.txt
expect_refusal "missing.conf" dart-nodemap show --network missing.conf
expect_refusal "needs --network" dart-nodemap show
expect_refusal "unexpected argument 'x'" dart-nodemap show --network flat x
expect_refusal "needs two hosts" dart-nodemap distance --network flat 0
expect_refusal "unknown option --json" dart-nodemap distance --json
expect_refusal "unknown command 'draw'" dart-nodemap draw
expect_refusal "Usage:" dart-nodemap
for command in "" show distance; do
  expect_contains "$(dart-nodemap $command --help)" "Usage: dart-nodemap $command"
done
expect_contains "$(dart-nodemap --version)" "dart-nodemap (dart-locality) "

# Several rings keep their shapes, also in version 2 of the network file and of the job file.
data=$DART_TEST_SOURCE/test/network/data
expect_contains "$(dart-nodemap show --network "$data/rings-v2.json")" "r1 (3): n[6-8]"
dart-nodemap show --network "$data/topology.yaml#rings" --json >rings.json
expect_json rings.json '[.switches[].dims, .coordinates[3]]' '[[5],[3],[3]]'
dart-domain-dump --job "$DART_TEST_SOURCE/test/job/data/job-v2.json" --save job.json >/dev/null
expect_json job.json '[.version, .network.switches[].coordinates]' '[2,[[0],[4]],[[1]]]'
