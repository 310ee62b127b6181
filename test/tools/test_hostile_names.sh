#!/usr/bin/env bash
# No program lets a name steer the terminal, or cuts one within a character.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
export DART_LOG_LEVEL=debug LC_ALL=C

# expect_plain COMMAND...: whatever its exit status.
expect_plain() {
  "$@" >out 2>&1 || true
  [[ -s out ]] || fail "$* prints nothing"
  if grep -aP '\x1b|\xc2\x9b|\xe2\x80\xae|\xef\xbf\xbd' out || ! iconv -f UTF-8 -t UTF-8 out >/dev/null; then
    fail "that came from $*"
  fi
}

name=$'a\xc2\x9b2J\xe2\x80\xaeb'
jq -n --arg name "$name" '{format: "dart-job", version: 1, name: $name, nodes: [{hosts: [$name, "b"],
  layout: {cores: 2, devices: [{kind: "fabric", name: $name}]}, units: ["all", "all"]}]}' >job.json
for form in --all --json --check; do expect_plain dart-domain-dump --job job.json "$form"; done
expect_contains "$(<out)" 'a\x9b2J\u202eb'
printf 'SwitchName=%s Nodes=%s,b\n' "s$name" "$name" >tree.conf
expect_plain dart-nodemap show --network tree.conf
expect_plain dart-nodemap show --network tree.conf --json
for form in table json hosts; do
  expect_plain dart-plan --hosts "$name:2" --topology 'core:2 pu:1' --check --emit "$form"
done

for start in "" a aa; do
  long=$start$(printf '節%.0s' {1..900})
  expect_plain dart-plan --hosts "$long"
  expect_plain dart-plan --hosts a --map-by "$long"
  expect_plain dart-plan --hosts a "--$long"
  expect_plain dart-domain-dump --job "$long"
  expect_plain dart-domain-dump --job job.json --tag "$long"
  expect_plain dart-nodemap distance --network tree.conf b "$long"
  expect_plain dart-run --pin "$long" true
  expect_plain dart-watch --name "$long"
done
