#!/usr/bin/env bash
# What a real dart_init loads and receives.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"

figure() { awk -v name="$1" '$1 == name { print $2 }' figures; }

# check NODES LAUNCH-ARGUMENT...
check() {
  local nodes=$1 most
  shift
  launch "$@" init_costs dart >figures
  expect_equal "$(figure nodes) $(figure hwloc_loads) $(figure team_loads)" "$nodes $nodes 0"
  (($(figure papi_loads) <= nodes)) || fail "PAPI was started $(figure papi_loads) times"
  # The 192 are for settings and agreements, which are the same at any size.
  most=$((192 + 64 * nodes + $(figure layout_bytes)))
  (($(figure received_bytes) <= most)) || fail "$(figure received_bytes) bytes are past $most"
}

check 1 -n 4
if with-hosts -- true 2>/dev/null; then
  check 3 --hosts n1:2,n2:2,n3:2 -n 6
fi

# The meter sees what it is meant to.
launch -n 3 init_costs baseline >figures
expect_equal "$(figure hwloc_loads) $(figure received_bytes)" "3 632"
