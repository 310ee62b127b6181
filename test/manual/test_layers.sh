#!/usr/bin/env bash
# The layers that doc/architecture.md describes.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
cd "$DART_TEST_SOURCE/dart-impl"

# expect_no_include PATTERN FOLDER...
expect_no_include() {
  local pattern=$1
  shift
  expect_equal "$(grep -rnE "^#include $pattern" "$@" || true)" ""
}

layers=(base network job hardware domain bind map launch check discover mpi preload)
for i in "${!layers[@]}"; do
  layer=${layers[i]}
  for later in "${layers[@]:i+1}"; do expect_no_include "\"$later/" "$layer"; done
  [[ $layer == hardware ]] || expect_no_include '<(hwloc|papi)[./]' "$layer"
  [[ $layer == mpi || $layer == preload ]] || expect_no_include '<(mpi\.h|dash/dart/if/dart_mpi)' "$layer"
done
expect_no_include '<(hwloc|papi|jansson)[./]' ../dart-if
