#!/usr/bin/env bash
# Placing memory in a real job.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"

DART_SHARE_TREES=always launch -n 2 placing bad-arguments allocations in-a-container

dart-domain-dump --topology 'numa:1 core:1 pu:1' --unit all --nodes 2 --save job.json >/dev/null
DART_JOB_FILE=job.json launch -n 2 placing described

# hwloc takes this machine for one with two NUMA nodes, so each real CPU has its own.
need_two_cpus
launch -n 1 taskset -c "$first_cpu,$second_cpu" env HWLOC_THISSYSTEM=1 \
  HWLOC_SYNTHETIC="numa:2 core:1 pu:1(indexes=$first_cpu,$second_cpu)" placing replicas
