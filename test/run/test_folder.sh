#!/usr/bin/env bash
# Reading a watch's folder as one job.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
kept=$DART_TEST_SOURCE/doc/examples/watched

# units FOLDER: each host with its units' ranks. The warning goes to the file `gaps`.
units() {
  dart-domain-dump --job "$1" --json --save whole.json >tree.json 2>gaps
  jq -c --slurpfile whole whole.json \
    '.root.children | map([.host, (.unit_ids[] | $whole[0].watch.units[.].rank)])' tree.json
}

# edit FILE FILTER
edit() {
  jq "$2" "$1" >edited
  mv edited "$1"
}

cp -r "$kept" job
expect_equal "$(units job)" '[["n1",0,1],["n2",2,3]]'
expect_equal "$(<gaps)" ""
for form in --check --json --html --svg; do
  diff <(dart-domain-dump --job job $form --mhz 1000) <(dart-domain-dump --job whole.json $form --mhz 1000)
done
dart-domain-dump --job whole.json --mhz 1000 --json >findings.json
expect_json findings.json '.findings[0] | [.id, .units, .hosts, .lost_fraction]' '["threads-stacked","0-3","n[1-2]",0.75]'

# Ranks that were dealt out in turn.
edit job/n1.json '.watch.units[1].rank = 2'
edit job/n2.json '.watch.units[0].rank = 1'
expect_equal "$(units job)" '[["n1",0,2],["n2",1,3]]'

# What is no host's file is passed over, and named.
cp whole.json job/
echo '{"format"' >job/cut.json
touch job/.dart-1-0.tmp job/notes.txt
expect_equal "$(units job)" '[["n1",0,2],["n2",1,3]]'
expect_contains "$(<gaps)" "Not read as a host's watch: 2 files, such as job/cut.json:"
rm job/{whole,cut}.json

# An earlier run has left a file: of another launch, or where there are no names, of the same ranks.
jq '.nodes[0].hosts = "n0" | .watch.launch = "srun 1 0" | .watch.start -= 1' job/n1.json >job/n0.json
expect_equal "$(units job)" '[["n1",0,2],["n2",1,3]]'
expect_contains "$(<gaps)" "Left out, as of an earlier run: n0."
for host in n0 n1 n2; do edit job/$host.json 'del(.watch.launch, .watch.hosts)'; done
edit job/n0.json '.watch.start -= 9000 | .watch.end -= 9000'
edit job/n2.json '.watch.start -= 8000 | .watch.end -= 8000'
expect_equal "$(units job)" '[["n1",0,2],["n2",1,3]]'
expect_contains "$(<gaps)" "Left out, as of an earlier run: n0."

rm job/*.json
jq '.nodes[0].hosts = "n2.example"' "$kept/n2.json" >job/n2.json
expect_equal "$(units job)" '[["n2.example",2,3]]'
expect_contains "$(<gaps)" "Missing host: n1. Missing ranks: 0-1 of 4; the units are numbered without them."

jq '.watch.units[0].stacked = 2' "$kept/n1.json" >bad.json
expect_refusal "watch.units[0]" dart-domain-dump --job bad.json
jq 'del(.watch.units[0])' "$kept/n1.json" >bad.json
expect_refusal '"units" has 1 items, for a job of 2 units' dart-domain-dump --job bad.json
