#!/usr/bin/env bash
# dart-plan --traffic and --dims: the places stay, the ranks move, and every form follows.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_program jq
unset "${!SLURM_@}"
cp "$DART_TEST_SOURCE/doc/examples/traffic.json" .
printf 'n%d slots=8\n' 1 2 >hosts
node="pack:2 numa:1 core:4 pu:1"
plan() { dart-plan --local login --hostfile hosts --topology "$node" "$@"; }
dealt=(--launcher openmpi --map-by node --bind-to core)

plan "${dealt[@]}" --emit json >before.json
plan "${dealt[@]}" --emit json --traffic traffic.json --save job.json >after.json
places='[.ranks[0], ([.ranks[] | [.host, .cpus]] | sort)]'
expect_json after.json "$places" "$(jq -c "$places" before.json)"

# What the plan says is what its ranks' places give.
# shellcheck disable=SC2016 # jq's variables
recount='.ranks as $at | [$traffic[0].sends[] | .from as $from | [.to, .bytes] | transpose[] |
  {a: $at[$from], b: $at[.[0]], bytes: .[1]}] |
  [map(select(.a.host != .b.host).bytes), map(select(.a.host == .b.host and
    (.a.cpus | tonumber < 4) != (.b.cpus | tonumber < 4)).bytes)] | map(add)'
expect_json after.json '.order | [.cut, .numa_cut]' \
  "$(jq -c --slurpfile traffic traffic.json "$recount" after.json)"
expect_json after.json '.order | [.rank_order_cut, .rank_order_numa_cut]' \
  "$(jq -c --slurpfile traffic traffic.json "$recount" before.json)"
expect_json after.json '.order | [.cut, .numa_cut, .rank_order_cut]' '[8000064,8000032,24000064]'
expect_contains "$(plan "${dealt[@]}" --traffic traffic.json)" \
  "bytes between nodes: 24000064 before, 8000064 after"
dart-nodemap map --graph traffic.json --job job.json --json >saved.json
expect_json saved.json '[.rank_order_cut, .rank_order_numa_cut]' '[8000064,8000032]'

expect_equal "$(plan "${dealt[@]}" --traffic traffic.json --emit hosts)" "$(jq -r .ranks[].host after.json)"
expect_equal "$(plan "${dealt[@]}" --traffic traffic.json --emit rank-order 2>notes)" \
  "$(jq -r '.ranks | group_by(.host)[] | sort_by(.cpus) | map(.rank) | join(",")' after.json)"
expect_contains "$(<notes)" MPICH_RANK_REORDER_METHOD=3
expect_equal "$(plan "${dealt[@]}" -n 4 --emit rank-order 2>notes)" $'0,2\n1,3'

# No order that costs the ranks their shared memory goes without a word.
expect_equal "$(plan --launcher hydra --dims 2x8 --emit command 2>notes)" \
  "mpiexec.hydra -hosts n1:4,n2:4 -n 16"
expect_contains "$(dart-plan --hosts n1:4,n2:4,n3:4,n4:4 --dims 4x4 --emit command 2>notes)" \
  "-rankmap 0,0,1,1,0,0,1,1,2,2,3,3,2,2,3,3"
expect_contains "$(<notes)" "would lose its shared memory"
expect_contains "$(plan --launcher hydra --dims 2x8 --periodic=0,1 --emit json)" '"cut": 4'
printf 'SwitchName=%s\n' 'a Nodes=n[1,3]' 'b Nodes=n[2,4]' 'top Switches=a,b' >topology.conf
dart-plan --hosts 'n[1-4]:2' --dims 8 --fabric topology.conf --effort max --emit json >ring.json
expect_json ring.json '.order | [.cut, .switch_cut, .rank_order_switch_cut]' '[3,1,3]'

expect_equal "$(plan --launcher openmpi --dims 16 --bind-to none --emit command 2>notes)" \
  "$(plan --launcher openmpi --bind-to none --emit command)"
expect_contains "$(<notes)" "No order gains, so rank order is kept."

expect_refusal "traffic.json has 16 ranks, but the plan has 12" plan -n 12 --traffic traffic.json
expect_refusal "--dims 3x4 has 12 ranks, but the plan has 16" plan --dims 3x4
expect_refusal "--dims takes sizes such as 16x8x8, not '4x'" plan --dims 4x
expect_refusal "--periodic takes a 0 or 1 for each of the 2" plan --dims 4x4 --periodic=1,0,1
expect_refusal "--periodic needs --dims" plan --periodic
expect_refusal "need --traffic or --dims" plan --effort max
expect_refusal "not both" plan --dims 4x4 --traffic traffic.json
expect_refusal "cannot read missing.json" plan --traffic missing.json
