#!/usr/bin/env bash
# Concurrent first reads of a team's locality.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"

launch -n 2 concurrent_reads
