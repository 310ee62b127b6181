#!/usr/bin/env bash
# dart-plan follows the variables that a launcher reads in place of its flags.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
# shellcheck source=test/tools/plan_support.sh
source "$DART_TEST_SOURCE/test/tools/plan_support.sh"
need_program jq

plan() {
  dart-plan --local login --topology "package:2 numa:1 core:2 pu:1" "$@"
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
  expect_equal "$(plan --hosts c:2 -bind-to none --emit command)" \
    "env -u HYDRA_BINDING mpiexec.hydra -hosts c:2 -n 2"
  expect_contains "$(plan --host c --emit machinefile 2>&1)" "with env -u HYDRA_BINDING"
)
expect_equal "$(HYDRA_MAPPING=socket ranks --hosts c:2 -bind-to core)" "c/0 c/2"
expect_equal "$(HYDRA_BINDING='' ranks --hosts c:1 2>&1)" "c/0-3"
expect_contains "$(HYDRA_BINDING=gpu ranks --hosts c:1 2>&1)" "cannot follow HYDRA_BINDING"
HYDRA_BINDING=gpu expect_refusal "cannot follow HYDRA_BINDING" plan --hosts c:1 --strict

# Open MPI 4: a flag overrides --mca, and that overrides the variable.
(
  export OMPI_MCA_hwloc_base_binding_policy=none
  expect_equal "$(ranks --host n1:2)" "n1/0-3 n1/0-3"
  expect_contains "$(plan --host n1:2 --check || true)" "unbound: units 0-1"
  expect_equal "$(ranks --host n1:2 --mca hwloc_base_binding_policy socket)" "n1/0-1 n1/0-1"
  expect_equal "$(ranks --host n1:2 --mca hwloc_base_binding_policy socket --bind-to core)" "n1/0 n1/1"
  expect_equal "$(ranks --host n1:2 --launcher openmpi5 2>err)" "n1/0 n1/1"
  expect_contains "$(<err)" "means nothing to Open MPI 5, which has PRTE_MCA_hwloc_default_binding"
)
printf 'a slots=1\nlogin slots=1\n' >hosts
expect_equal "$(plan --hostfile hosts --mca rmaps_base_mapping_policy node --mca btl self --emit command)" \
  "mpirun --hostfile hosts -n 2 --map-by node --mca btl self"
expect_equal "$(OMPI_MCA_rmaps_base_oversubscribe=1 ranks --host a -n 2)" "a/0-3 a/0-3"
OMPI_MCA_rmaps_base_oversubscribe=false expect_refusal "more than the 1 slots" plan --host a -n 2
expect_contains "$(OMPI_MCA_orte_set_default_slots=numas ranks --host a 2>&1)" \
  "OMPI_MCA_orte_set_default_slots=numas may move ranks"
expect_equal "$(OMPI_MCA_hwloc_base_report_bindings=1 ranks --host a 2>&1)" "a/0"
expect_refusal "cannot follow OMPI_MCA_rmaps_base_mapping_policy" plan --mca rmaps_base_mapping_policy dist
(
  export OMPI_MCA_orte_default_hostfile=hosts PRTE_MCA_prte_default_hostfile=hosts
  expect_equal "$(ranks --launcher openmpi)" "login/0 a/0"
  expect_equal "$(ranks --launcher openmpi5)" "login/0 a/0"
  expect_equal "$(ranks --host b)" "b/0"
  PBS_NODEFILE=machines plan --launcher openmpi --emit json >plan.json
  expect_json plan.json '[.settings, .hosts[].name]' '[[],"a","b"]'
  echo "# as installed" >hosts
  expect_equal "$(ranks --launcher openmpi -n 1)" "login/0"
)

# Open MPI 5: some modifiers of the default outlast --map-by, and a default binding maps nothing.
v5=(--launcher openmpi5 --host a:2)
expect_equal "$(PRTE_MCA_mapby=package ranks "${v5[@]}")" "a/0-1 a/2-3"
expect_equal "$(ranks "${v5[@]}" --prtemca mapby slot:PE=2 2>err)" "a/0-1 a/2-3"
expect_contains "$(<err)" "cuts a setting at its second ="
expect_equal "$(ranks "${v5[@]}" --mca rmaps_default_mapping_policy package)" "a/0-1 a/2-3"
expect_equal "$(ranks "${v5[@]}" --mca mapby package)" "a/0 a/1"
expect_equal "$(PRTE_MCA_mapby=:OVERSUBSCRIBE ranks "${v5[@]}" --map-by core)" "a/0-3 a/0-3"
expect_equal "$(PRTE_MCA_bindto=core ranks "${v5[@]}" --oversubscribe)" "a/0-3 a/0-3"
PRTE_MCA_bindto=package expect_refusal "nothing larger than the core" plan "${v5[@]}"
PRTE_MCA_mapby=socket expect_refusal "does not take 'socket'" plan "${v5[@]}" --strict
expect_equal "$(PRTE_MCA_mapby=package plan "${v5[@]}" --emit command)" \
  "env -u PRTE_MCA_mapby mpirun --host a:2 -n 2 --map-by package --bind-to package"

# Names stay as they were given, in every form.
printf '%s.job.svc slots=1\n' w-0 w-1 >pods
printf '%s slots=1\n' a.east a.west >twins
for launcher in openmpi openmpi5; do
  for form in table hosts json command hostfile rankfile machinefile hydra; do
    expect_contains "$(plan --launcher $launcher --hostfile pods --threads 2 --emit $form 2>&1)" w-1.job.svc
  done
done
expect_equal "$(ranks --hostfile pods --topology "w-1=core:1 pu:2")" "w-0.job.svc/0 w-1.job.svc/0-1"
expect_equal "$(OMPI_MCA_orte_keep_fqdn_hostnames=true plan --hostfile twins --emit command)" \
  "mpirun --hostfile twins -n 2 --mca orte_keep_fqdn_hostnames 1"
expect_contains "$(plan --launcher openmpi5 --hostfile twins --prtemca prte_keep_fqdn_hostnames 1 \
  --emit hostfile 2>&1)" "--prtemca prte_keep_fqdn_hostnames 1"
