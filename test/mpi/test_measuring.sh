#!/usr/bin/env bash
# Measured weights in a real job, and in one from a file.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"

launch -n 3 measuring bad-arguments built-in callers-kernel step-times faults

dart-domain-dump --topology 'l3:1 core:64 pu:2' --unit all --nodes 3 --save job.json >/dev/null
DART_JOB_FILE=job.json launch -n 3 measuring built-in
