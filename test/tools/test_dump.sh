#!/usr/bin/env bash
# dart-domain-dump's options and forms, offline.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
example=$DART_TEST_SOURCE/doc/examples/number-crunch-9000.json
node=(dart-domain-dump --topology "pack:2 numa:1 l3:2 core:2 pu:2")

expect_fits() {
  expect_equal "$(LC_ALL=C awk 'length > 100' "$1")" ""
}

expect_contains "$(dart-domain-dump --help)" "--topology"
expect_contains "$(dart-domain-dump --version)" "dart-domain-dump"

"${node[@]}" --unit 0-3 --unit 8 --nodes 2 --mhz 2000 --json >tree.json
expect_json tree.json '[.format, .version, .weight_basis]' '["dart-domain-tree",1,"base_clock"]'
expect_json tree.json '.root | [.node_id, .shares_memory, .thread_limit, has("cpus"), .dmhz]' \
  '[null,false,null,false,64000]'
expect_json tree.json '.root.children[1].children[0].children[0].children[0] |
  [.domain_tag, .scope, .level, .global_index, .host, .node_id, .unit_ids, .cpus, .thread_limit,
   .num_cores, .num_threads, .dmhz, .weight, .mhz_source, .children]' \
  '[".1.0.0.0","unit",4,2,"node1",1,[2],"0-3",4,2,2,8000,1.6,"setting",[]]'
"${node[@]}" --unit all --json >unknown.json
expect_json unknown.json '[.weight_basis, .root.dmhz, .root.min_cpu_mhz, .root.mhz_source]' \
  '["cpu_count",null,null,null]'
DART_MAX_UNIT_THREADS=3 DART_LEAF_SCOPE=core DART_TREE_LEVELS=cache "${node[@]}" --unit 4-7 \
  --tag .0.0.0.1.0 --json >leaf.json
expect_json leaf.json '.root | [.scope, .thread_limit]' '["core",3]'
dart-domain-dump --job "$example" --tag .0 --depth 1 --json >top.json
expect_json top.json '[.root.children[] | [.num_domains, .children]]' '[[2,[]],[0,[]],[2,[]]]'

# --mhz reaches hosts with no unit, but not a card that only its host knows.
cat >idle.json <<END
{"format": "dart-job", "version": 1, "nodes": [
 {"hosts": "busy", "layout": {"cores": 2, "mhz": 1000}, "units": 1},
 {"hosts": "idle", "layout": {"cores": 2, "cards": [{"cores": 60}]}}]}
END
dart-domain-dump --job idle.json --mhz 1500 --json >stated.json
expect_json stated.json '[.root.children[].children[] | [.dmhz, .mhz_source]]' \
  '[[3000,"setting"],[3000,"setting"],[null,null]]'
expect_contains "$(dart-domain-dump --job idle.json)" "can state it"
expect_contains "$(dart-domain-dump --job idle.json --mhz 1500)" "An idle card has no known clock"

# Edits apply in their order.
dart-domain-dump --job "$example" --group .0.0.0,.1 --exclude .4.1.2 --select .4,.2 --json >edited.json
expect_json edited.json '.root | [.num_cores, [.children[].domain_tag]]' '[220,[".2",".4"]]'
expect_equal "$(dart-domain-dump --job "$example" --exclude .1,.9 2>&1 >/dev/null)" \
  "dart-domain-dump: warning: there is no domain .9"
dart-domain-dump --job "$example" --split node:3 --json >split.json
expect_json split.json '[.parts[].num_nodes]' '[2,1,1]'
expect_contains "$(dart-domain-dump --job "$example" --split numa:2)" "Part 2 of 2"
expect_contains "$(dart-domain-dump --job "$example" --group .0.0.0.0,.0.0.1.0)" "alias .0.0.2.0"

# The text folds, explains a merge, and has no colour in a pipe.
"${node[@]}" --unit all --unit all --nodes 4000 >many.txt
(($(wc -l <many.txt) <= 24)) || fail "4,000 nodes do not fit a screen"
expect_contains "$(<many.txt)" "and 3999 more like it, to .3999  node[1-3999]  units 2-7999"
expect_contains "$(<many.txt)" "merged: 2 NUMA nodes"
expect_contains "$(<many.txt)" "--bind-to core"
expect_contains "$(<many.txt)" "every CPU counts as 1"
expect_equal "$(dart-domain-dump --job "$example" --all | grep -c ' unit [0-9]*  [0-9]* threads')" 72
[[ $(<many.txt) != *$'\e'* ]] || fail "colour in a pipe"
if command -v script >/dev/null; then
  expect_contains "$(TERM=xterm NO_COLOR='' script -qec "dart-domain-dump --job $(printf %q "$example")" /dev/null </dev/null)" $'\e['
fi

# Sizes within 1% fold. Odd names stay text, and long ones stay within the width.
long=$(printf 'é%.0s' {1..120})
cat >odd.json <<END
{"format": "dart-job", "version": 1, "nodes": [
 {"hosts": "a,b,c,d", "layout": {"cores": 200}, "units": "core", "order": "cyclic",
  "memory_mib": [[1000], [1005], [995], [1100]]},
 {"hosts": ["\\u001b[31m\\"<script>", "$long"], "layout": {"cores": 300}, "units": ["0-299:3"]}]}
END
dart-domain-dump --job odd.json >odd.txt
dart-domain-dump --job odd.json --all >all.txt
expect_contains "$(<odd.txt)" "and 2 more like it, to .2  b,c"
[[ $(<odd.txt) != *$'\e'* ]] || fail "a host name reached the terminal raw"
for text in many.txt odd.txt all.txt; do expect_fits "$text"; done
dart-domain-dump --job odd.json --json >odd.out
expect_equal "$(jq -r '.root.children[4].host' odd.out)" $'\e[31m"<script>'

expect_refusal "no CPU 16" "${node[@]}" --unit 0 --unit 15-16
expect_refusal "malformed" "${node[@]}" --tag 0.1
expect_refusal "no domain .0.0.0.1" "${node[@]}" --unit 0 --tag .0.0.0.1
expect_refusal "SCOPE:N" "${node[@]}" --split node
expect_refusal "'rack' is no scope" "${node[@]}" --split rack:2
expect_refusal "at least one tag" "${node[@]}" --select ,
expect_refusal "--nodes" "${node[@]}" --nodes 0
expect_refusal "--colour" "${node[@]}" --colour
expect_refusal "need --topology" dart-domain-dump --unit 0
expect_refusal "takes no --topology" "${node[@]}" --job "$example"
expect_refusal "unexpected argument" dart-domain-dump "$example"
expect_refusal "missing.xml" dart-domain-dump --topology missing.xml
expect_refusal "no/such" "${node[@]}" --save no/such/job.json
