#!/usr/bin/env bash
# A small runtime that has DART's names itself nests its teams by locality.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
export DART_LOG_LEVEL=warn # the log reads dart_config

# run KEYS-OF-THE-FIRST-NODE
run() {
  cat >job.json <<END
{"format": "dart-job", "version": 1, "nodes": [
  {"hosts": "a", "layout": {"cores": 4, $1}, "units": 4, "unit_ids": ["0-6:2"]},
  {"hosts": "b", "layout": {"cores": 4, "numa": 2}, "units": 4, "unit_ids": ["1-7:2"]}]}
END
  DART_JOB_FILE=job.json nested_teams 2>errors | sort >output || fail "$(<errors)"
}

run '"numa": 2'
expect_equal "$(sed -n '1p;8p' output)" \
  "unit 0: team 30000: 0 2 4 6; team 7: 0 2; team 7: 0; 1000-1000 MHz, 1235 MB/s
unit 7: team 30000: 1 3 5 7; team 7: 5 7; team 7: 7; 1000-1000 MHz, 1235 MB/s"
expect_equal "$(grep -c 'init failed: .* teams needs its struct_size' errors)" 8

# A node that knows nothing counts like one that does, and DASH's variable goes first.
run '"mhz": 2400, "memories": [{"cpus": "all", "mbps": 90000}]'
expect_equal "$(grep -c '2400-2400 MHz, 90000 MB/s' output)" 8
DASH_MAX_SHMEM_MBPS=777 run '"memories": [{"cpus": "all", "mbps": 90000}]'
expect_equal "$(grep -c ' 777 MB/s' output)" 8

HWLOC_SYNTHETIC='pack:2 numa:1 core:4 pu:1' DART_BIND=spread nested_teams 2>errors >output
expect_contains "$(<output)" "unit 3: team 30000: 0 1 2 3 4 5 6 7; team 7: 1 3 5 7; team 7: 3;"
