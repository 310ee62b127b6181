#!/usr/bin/env bash
# Binding real ranks and threads on two CPUs.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_two_cpus
binding=(taskset -c "$first_cpu,$second_cpu" binding)
export DART_CPU_MHZ=1000 # which spares each of many starts from asking PAPI

launch -n 2 "${binding[@]}" unbound-at-start bad-arguments units pthreads openmp
OMP_PROC_BIND=true launch -n 2 "${binding[@]}" openmp
DART_SHARE_TREES=always launch -n 4 "${binding[@]}" units policies
DART_NETWORK=none launch -n 2 "${binding[@]}" faults

# Unit 0's setting holds for all.
launch -n 1 env DART_BIND=' Spread' "${binding[@]}" bound-at-start : \
  -n 1 env DART_BIND=tight "${binding[@]}" bound-at-start
launch -n 1 "${binding[@]}" unbound-at-start : \
  -n 1 env DART_BIND=compact "${binding[@]}" unbound-at-start
launch -n 1 env DART_BIND=tight "${binding[@]}" bad-setting : -n 1 "${binding[@]}" bad-setting

if with-hosts -- true 2>/dev/null; then
  DART_BIND=compact launch --hosts left:2,right:2 -n 4 "${binding[@]}" bound-at-start
fi

# A described job binds nothing, though its CPUs have the numbers of real ones, and says so.
machine="core:2 pu:1(indexes=$first_cpu,$second_cpu)"
dart-domain-dump --topology "$machine" --unit all --unit all --save job.json >/dev/null
export DART_BIND=compact
DART_JOB_FILE=job.json launch -n 2 "${binding[@]}" described
DART_JOB_FILE=job.json launch -n 2 dart-domain-dump --json >live.json 2>live.err
dart-domain-dump --job job.json --json >offline.json 2>offline.err
for source in live offline; do
  expect_json $source.json '[.. | select(.scope? == "unit").cpus | tonumber] | sort' \
    "$(jq -nc "[$first_cpu, $second_cpu] | sort")"
  expect_contains "$(<$source.err)" "DART_BIND bound nothing"
done
launch -n 2 env HWLOC_SYNTHETIC="$machine" "${binding[@]}" described
DART_BIND=tight expect_refusal "DART_BIND is 'tight'" dart-domain-dump --job job.json
unset DART_BIND

output=$(launch -n 2 "${binding[@]}" refused)
[[ $output != *"no filters"* ]] || skip "this kernel cannot be made to refuse a binding"
