#!/usr/bin/env bash
# Starting, groups, teams and queries, in real jobs.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"

launch -n 3 init_checks
# MPICH keeps the memory of communicators that outlive MPI_Finalize.
ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 launch -n 3 init_checks finalize-first
DART_JOB_FILE=$DART_TEST_SOURCE/doc/examples/two-nodes.json launch -n 8 team_checks
launch -n 2 team_checks churn
# Open MPI has more communicators than a test can use up.
[[ $DART_TEST_MPI == openmpi ]] || launch -n 2 team_checks exhaust
