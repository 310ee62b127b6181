#!/usr/bin/env bash
# Past each stated limit comes a refusal that names it, within 1 GiB of memory.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
[[ -z $DART_TEST_SANITIZE ]] || skip "the sanitizers need more address space"
unset "${!SLURM_@}" "${!PBS_@}" "${!LSB_@}" PE_HOSTFILE
ulimit -v $((1 << 20)) -t 60

# repeat COUNT FORMAT: the format, with %d as 1, 2 and so on.
repeat() {
  awk -v count="$1" -v format="$2" 'BEGIN { for (i = 1; i <= count; i++) printf format, i }'
}
long=$(repeat 240 x)

dump=(dart-domain-dump --depth 0)
plan=(dart-plan --topology pu:1)
for reader in "${dump[*]} --job" "${dump[*]} --topology" "${plan[*]} --hostfile" \
  "dart-nodemap show --network"; do
  # shellcheck disable=SC2086
  expect_refusal "limit of 64 MiB" $reader /dev/zero
done

# job WORDS [NODES]: the entries of "nodes" come from standard input if they are not given.
job() {
  { echo '{"format": "dart-job", "version": 1, "nodes": ['; echo "${2-$(cat)}]}"; } >job.json
  expect_refusal "$1" "${dump[@]}" --job job.json
}
core='"layout": {"cores": 1}'
repeat 100000 '[' | job "limit of 32 levels"
repeat 4194304 '0,' | job "limit of 4194304 values"
job "limit of 1048576 hosts" '{"hosts": "n[1-1048576]", '"$core"'}, {"hosts": "m", '"$core}"
job "limit of 255 bytes" '{"hosts": "'"${long}[1000000000000000]"'", '"$core}"
job "limit of 64 MiB" '{"hosts": "'"${long}[1-1048576]"'", '"$core}"
repeat 300 '{"hosts": "%d'"${long}[1-1000]"'", '"$core}," | sed 's/,$//' | job "limit of 64 MiB"
job "limit of 16777216 units" '{"hosts": "n[1-65536]", "units": 65536, '"$core}"
job "limit of 65536" '{"hosts": "n", "units": 4294967297, '"$core}"
job "limit of 65536 units" \
  '{"hosts": "n", "layout": {"cores": 16384}, "units": [{"cpus": "all", "count": 65536}, 0]}'
job "limit of 16384 CPUs" '{"hosts": "n", "layout": {"cores": 16384, "threads": 16384}}'
job "limit of 16383" '{"hosts": "n", "layout": {"cores": [16384]}}'
job "limit of 2147483647 CPUs" '{"hosts": "n[1-131072]", "layout": {"cores": 16384}}'
job "limit of 4096 NUMA nodes" '{"hosts": "n", "layout": {"cores": 4097, "numa": 4097}}'
job "limit of 1073741824" '{"hosts": "n", "layout": {"cores": 1, "memory_mib": 1e10}}'
job "limit of 1000000" '{"hosts": "n", "layout": {"cores": 1, "mhz": 2600000000}}'
job "limit of 63" '{"hosts": "n", "layout": {"cores": 1, "cards": [{"cores": 1, "number": 64}]}}'
job "limit of 256" '{"hosts": "n", "layout": {"cores": 1, "devices": ['"$(
  repeat 256 '{"kind": "gpu"},')"'{"kind": "gpu"}]}}'
job "limit of 8388608 CPUs" '{"hosts": "n", "layout": {"cores": 16384, "memories": ['"$(
  repeat 4095 '{"cpus": "all"},')"'{"cpus": 0}]}}'
repeat 30000 '{"hosts": "n%d", "layout": {"cores": [16383]}},' | sed 's/,$//' |
  job "limit of 8388608 CPUs"
repeat 65537 '{"hosts": "n%d", '"$core}," | sed 's/,$//' | job "limit of 65536 layouts"
repeat 65537 '{"hosts": "n", "layout": "l", "units": [{"cpus": 0, "mhz": %d}]},' |
  sed 's/,$/], "layouts": {"l": {"cores": 1}}, "comment": [/' | job "limit of 65536 hosts that differ"

# Within the limits, the cost must not grow with the square of a core's threads.
repeat 100 '{"hosts": "n", "layout": {"cores": 1, "threads": 16384, "mhz": %d}, "units": 2},' |
  sed 's/$/{}/' | job 'has no "hosts"'

for topology in 'pack:4294967297 pu:1' '128 129' 'pack:0x1000 pu:+10' 'pu:2(indexes=0,2000000000)'; do
  expect_refusal "limit of 16384 CPUs" "${dump[@]}" --topology "$topology"
done
repeat 200000 '<object type="Misc">' >deep.xml
expect_refusal "limit of 128 levels" "${dump[@]}" --topology deep.xml
echo '<object type="PU" os_index="4000000000"/>' >wide.xml
expect_refusal "limit of 16384 CPUs" "${dump[@]}" --topology wide.xml

# hosts WORDS, network WORDS: the file is standard input.
hosts() {
  expect_refusal "$1" "${plan[@]}" --hostfile /dev/stdin
}
network() {
  expect_refusal "$1" dart-nodemap show --network /dev/stdin
}
repeat 524289 'n ' | hosts "limit of 1048576 bytes"
printf 'n[1-1048576]\nm\n' | hosts "limit of 1048576 hosts"
repeat 4097 'n[1-1024]\n' | hosts "limit of 4194304 mentions"
hosts "limit of 64 MiB" <<<"${long}[1-1048576]"
hosts "limit of 64 MiB" <<<"^${long}[1-1048576]"
hosts "limit of 65536" <<<"n slots=4294967297"
hosts "limit of 16777216 ranks" <<<"n[1-65536] slots=65536"
expect_refusal "limit of 16777216" "${plan[@]}" --host n -n 4294967297

network "limit of 1048576 switch names" <<<"SwitchName=top Switches=s[1-1048576]"
network "limit of 64 MiB" <<<"SwitchName=s Nodes=${long}[1-1048576]"
repeat 8193 'SwitchName=s%d Nodes=n[1-1024]\n' | network "limit of 8388608 cables"
{ echo '- topology: t' && repeat 16385 '- &a%d x\n'; } | network "limit of 16384 anchors"
expect_refusal "limit of 1048576 hosts" dart-nodemap show --network torus:65536x65536
expect_refusal "limit of 8" dart-nodemap show --network torus:1x1x1x1x1x1x1x1x1

map=(dart-nodemap map --nodes '4*1')
expect_refusal "limit of 16777216 positions" "${map[@]}" --dims 65536x65536
expect_refusal "limit of 64" "${map[@]}" --dims "$(repeat 64 1x)4"
expect_refusal "limit of 1000000" "${map[@]}" --dims 2x2 --weights 1,4294967297
expect_refusal "limit of 16777216 ranks" dart-nodemap map --dims 0 --nodes '65536*65536'
expect_refusal "limit of 31 characters" "${dump[@]}" --topology pu:1 --tag "$(repeat 16 .0)"

while read -r name value; do
  [[ $value != *DART_* ]] || continue
  spelt=$(sed -E ':a; s/([0-9])([0-9]{3})($|,)/\1,\2\3/; ta' <<<$((value)))
  grep -qE "\| ($spelt|$((value >> 20)) MiB)[ ,;]" "$DART_TEST_SOURCE/doc/limits.md" ||
    fail "doc/limits.md does not state $name, which is $spelt"
done < <(sed -nE 's/^ *(DART_LIMIT_\w+) = ([^,]+),.*/\1 \2/p' "$DART_TEST_SOURCE/dart-impl/base/limits.h")
