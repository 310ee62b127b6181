#!/usr/bin/env bash
# dart-plan follows the variables that a launcher reads in place of its flags.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
unset "${!SLURM_@}" "${!PBS_@}" "${!LSB_@}" PE_HOSTFILE
need_program jq

plan() {
  dart-plan --local login --topology "package:2 numa:1 core:2 pu:1" "$@"
}

# Each rank as HOST/CPUS.
ranks() {
  plan --emit json "$@" | jq -r '[.ranks[] | "\(.host)/\(.cpus)"] | join(" ")'
}

printf 'a:2\nb:1\n' >machines
(
  export HYDRA_HOST_FILE=machines HYDRA_BINDING=socket
  expect_equal "$(ranks --launcher hydra)" "a/0-1 a/2-3 b/0-1"
  expect_contains "$(plan --launcher hydra)" "Setting:  HYDRA_BINDING=socket (as -bind-to)"
  plan --hosts c:2 --emit json >plan.json
  expect_json plan.json .settings '["HYDRA_BINDING=socket"]'
  expect_equal "$(ranks --hosts c:2 -bind-to core)" "c/0 c/1"
  expect_equal "$(ranks --host c:2)" "c/0 c/1"
)
expect_equal "$(HYDRA_BINDING='' ranks --hosts c:1 2>&1)" "c/0-3"
expect_contains "$(HYDRA_BINDING=gpu ranks --hosts c:1 2>&1)" "cannot follow HYDRA_BINDING"
HYDRA_BINDING=gpu expect_refusal "cannot follow HYDRA_BINDING" plan --hosts c:1 --strict
