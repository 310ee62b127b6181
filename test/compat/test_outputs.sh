#!/usr/bin/env bash
# Each release's JSON keys keep their types and values, and the files that it saved still open.
# shellcheck source=test/compat/observe.sh
source "$DART_TEST_SOURCE/test/compat/observe.sh"
need_namespaces

# jq reads 4.0 as 4, but a typed reader does not. This makes it 4.01, so that the two differ.
mark_reals() {
  sed -E 's/([0-9]\.0+)([],} ]|$)/\11\2/g' "$1"
}

# lost RELEASED PRESENT
lost() {
  if [[ $1 == *.json ]]; then
    jq -nr --slurpfile old <(mark_reals "$1") --slurpfile new <(mark_reals "$2") \
      -f "$compat/lost.jq" 2>&1
  else
    diff <(grep -v '^#' "$1") <(grep -v '^#' "$2")
  fi || echo "the files differ"
}

for release in "$compat"/*/; do
  enter "$release"
  observe_outputs
  for file in outputs/*; do
    losses=$(lost "$file" "new/${file#*/}")
    [[ -z $losses ]] || fail "$release$file has lost:"$'\n'"$losses"
  done
done

# is_noticed JQ-EDIT
is_noticed() {
  jq "$1" new/plan.json >edited.json
  [[ -n $(lost new/plan.json edited.json) ]]
}
for edit in 'del(.hosts[].max_slots)' '.num_ranks |= tostring' '.ranks[0].host = "x"' \
  '.ranks += [{}]' 'del(.findings[].fix.slurm)' '.findings[].harm = 1' '.findings = []'; do
  is_noticed "$edit" || fail "this edit went unnoticed: $edit"
done
sed -E 's/"num_ranks": *[0-9]+/&.0/' new/plan.json >edited.json
[[ -n $(lost new/plan.json edited.json) ]] || fail "an integer became a real unnoticed"
! is_noticed '.new = 1 | .ranks[].new = 1 | .findings |= [{id: "new"}] + map(.fix.hydra = "-x")' ||
  fail "a new key, finding or fix counts as a loss"
