#!/usr/bin/env bash
# Which trees a real job shares.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"

launch -n 4 shared_trees private
DART_SHARE_TREES=always launch -n 4 shared_trees shared
DART_SHARE_TREES=always launch -n 1 shared_trees private
DART_SHARE_TREES=sometimes expect_refusal "DART_SHARE_TREES is 'sometimes'" launch -n 2 shared_trees

# Four nodes of many NUMA domains have a tree worth sharing, and their units are really on one host.
dart-domain-dump --topology 'numa:32 core:1 pu:1' --unit 0 --nodes 4 --save large.json >/dev/null
DART_JOB_FILE=large.json launch -n 4 shared_trees shared
DART_JOB_FILE=large.json DART_SHARE_TREES=never launch -n 4 shared_trees private

if with-hosts -- true 2>/dev/null; then
  DART_SHARE_TREES=always launch --hosts left:2,right:3 -n 5 shared_trees shared
fi
