#!/usr/bin/env bash
# The manual's PMIx example, which has no MPI in it, under Open MPI's launcher on two hosts.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_program pmix_units
need_program mpiexec.openmpi
need_namespaces

[[ $(ldd "$(command -v pmix_units)") != *libmpi* ]] || fail "the example is linked with MPI"
DART_TEST_HOSTS_APART=1 with-mpi openmpi launch --hosts a:2,b:1 -n 3 pmix_units job.json >output
expect_equal "$(sort output)" "unit 0: 0 of 2 on its node
unit 1: 1 of 2 on its node
unit 2: 0 of 1 on its node"
dart-domain-dump --job job.json --json >tree.json
expect_json tree.json '[.. | objects | select(.scope == "node") | .host]' '["a","b"]'
