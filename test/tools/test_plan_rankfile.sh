#!/usr/bin/env bash
# dart-plan reads a rankfile as Open MPI 4 and 5 do, and says where they would not.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
# shellcheck source=test/tools/plan_support.sh
source "$DART_TEST_SOURCE/test/tools/plan_support.sh"
need_program jq

plan() {
  dart-plan --local login --topology "package:2 numa:1 core:4 pu:2" --strict "$@"
}
v5=(--launcher openmpi5 --host "a,b:2")

printf '# mine\nrank 0=b slot=1:0-1\nrank 2 = me@b slots = 0:*\nrank 1=a slot=0,3 # two\n' >ranks
expected="b/8-11 a/0-1,6-7 b/0-7"
expect_equal "$(ranks --rankfile ranks)" "$expected"
expect_equal "$(ranks --rankfile ranks --host a,b)" "$expected"
expect_equal "$(OMPI_MCA_orte_rankfile=ranks ranks)" "$expected"
expect_equal "$(ranks "${v5[@]}" --map-by rankfile:file=ranks)" "$expected"
expect_equal "$(ranks -rf ranks -n 2 --use-hwthread-cpus --bind-to none)" "b/8-11 a/0,3"
expect_equal "$(ranks "${v5[@]}" --rankfile ranks -n 2 --oversubscribe)" "b/0-15 a/0-15"
expect_contains "$(plan --rankfile ranks)" "map by rankfile, bind to rankfile"
expect_equal "$(plan --rankfile ranks --emit rankfile | xargs)" \
  "rank 0=b slot=4-5 rank 1=a slot=0,3 rank 2=b slot=0-3"

expect_refusal "ranks:2: 'b' is not among the hosts" plan --rankfile ranks --host a
expect_refusal "no line for rank 3" plan --rankfile ranks -n 4
expect_refusal "each state the mapping" plan --rankfile ranks --map-by node
expect_refusal "more than its 1 slots" plan --launcher openmpi5 --host a,b --rankfile ranks
expect_refusal "give --host or --hostfile too" plan --launcher openmpi5 --rankfile ranks
cp ranks my-ranks
expect_refusal "with a hyphen" plan "${v5[@]}" --rankfile my-ranks

# with_lines TEXT COMMAND...
with_lines() {
  printf '%b' "$1" >lines
  "${@:2}" --rankfile lines
}
expect_equal "$(with_lines 'rank 0=+n1 slot=S1\nrank 1=+n0 slot=0:1;1:0,2' ranks "${v5[@]}")" \
  "b/8-15 a/2-3,8-9,12-13"
expect_equal "$(with_lines 'rank 0=localhost slot=1' ranks)" "login/2-3"
with_lines 'rank 0=b slot=0-1\nrank 1=b slot=1' expect_refusal ":overload-allowed" plan "${v5[@]}"
with_lines 'rank 0=+n0 slot=0' expect_refusal "only in an allocation" plan --host a
with_lines 'rank 0=+n0 slot=0' expect_refusal "lines:1: '+n0' counts hosts" plan
with_lines 'rank 0=a slot=1:0,2' expect_refusal "for a socket" plan
with_lines 'rank 1=a slot=1\nrank 0=a slot=0' expect_refusal "does not start with rank 0" plan
with_lines 'rank 0=a slot=1\nrank 0=a slot=0' expect_refusal "lines:2: rank 0 was placed on line 1" plan
with_lines '# none' expect_refusal "names no rank" plan
for line in "rank 0=a" "rank 0=a slot=" "rank a slot=0" "rank 0=a slot=0 1" "a slots=2"; do
  with_lines "\n$line" expect_refusal "lines:2: write 'rank N=HOST slot=LIST'" plan
done
for slots in 8 0:4 2:0 S2 "*" 1-0 0:0:0; do
  with_lines "rank 0=a slot=$slots" expect_refusal "lines:1: cannot plan slot=$slots;" plan
done
with_lines 'rank 0=a slot=0:0-1,3' expect_refusal "cannot plan slot=" plan "${v5[@]}"
with_lines 'rank 16777216=a slot=0' expect_refusal "past the limit" plan

# A file from Windows gives the same plan, and a command that does without it.
printf '\xef\xbb\xbf' >saved
sed 's/$/\r/' ranks >>saved
printf 'a\nb\n' >hosts
expect_refusal "byte order mark" plan --rankfile saved
expect_equal "$(planned --topology "package:2 numa:1 core:4 pu:2" --rankfile saved | cut -d ' ' -f 2- |
  tr ' ' / | xargs)" "$expected"
expect_contains "$(dart-plan --topology "package:2 core:4 pu:2" --hostfile hosts --rankfile saved \
  --emit command 2>/dev/null)" "--rankfile dart-plan.rankfile"
