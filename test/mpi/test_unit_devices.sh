#!/usr/bin/env bash
# A live job has the devices of its topology, and a unit keeps its own in a smaller team.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"

expect_equal "$(HWLOC_XMLFILE=$DART_TEST_SOURCE/doc/examples/gpu-node.xml launch -n 4 unit_devices |
  sort | xargs)" "0:0000:42:00.0/1 1:0000:c1:00.0/1"
