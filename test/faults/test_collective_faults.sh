#!/usr/bin/env bash
# A lack of memory on one unit, in a job that is discovered and in one from a file.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_namespaces
export LAUNCH_TIMEOUT=240

# The hosts differ, so that the second must send its own layout.
expect_contains "$(launch --hosts a:2,b:1 \
  -n 2 env DART_SHARE_TREES=always 'HWLOC_SYNTHETIC=core:2 pu:1' collective_faults : \
  -n 1 env 'HWLOC_SYNTHETIC=core:1 pu:2' collective_faults)" survived

echo '{"format": "dart-job", "version": 1, "network": "torus:2",
  "nodes": [{"hosts": "n[1-2]", "layout": {"cores": 2}, "units": 1}]}' >job.json
expect_contains "$(launch -n 2 env "DART_JOB_FILE=$PWD/job.json" DART_CPU_MHZ=900 \
  collective_faults init)" survived
