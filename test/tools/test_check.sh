#!/usr/bin/env bash
# --check in both programs, devices in the dump, and the scripts that the real launchers run.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
# shellcheck source=test/tools/plan_support.sh
source "$DART_TEST_SOURCE/test/tools/plan_support.sh"
need_program jq
unset OMP_NUM_THREADS
gpu_node=$DART_TEST_SOURCE/doc/examples/gpu-node.xml

# expect_status STATUS COMMAND...: its output goes to out and err.
expect_status() {
  local expected=$1 status=0
  shift
  "$@" >out 2>err || status=$?
  expect_equal "$status" "$expected"
}

dump=(dart-domain-dump --topology "core:4 pu:1" --unit 0-1 --unit 2-3)
expect_status 0 "${dump[@]}" --check --threads 2
expect_contains "$(<out)" "the placement is sound"
expect_status 0 "${dump[@]}" --check --json
expect_json out .findings "[]"
OMP_NUM_THREADS=3 expect_status 1 "${dump[@]}" --check
expect_contains "$(<out)" "threads-exceed-cpus: units 0-1 on node0"
OMP_NUM_THREADS=3 expect_status 0 "${dump[@]}" --check --threads 1
expect_status 0 "${dump[@]}" --threads 3 --json
expect_json out '.findings[] | [.id, .units, .fix.hydra]' \
  '["threads-exceed-cpus","0-1","-bind-to core:2 -genv OMP_NUM_THREADS=2"]'
expect_refusal --threads "${dump[@]}" --check --threads 0
status=0
"${dump[@]}" --check --threads 3 >/dev/full 2>err || status=$?
expect_equal "$status" 2

cat >odd.json <<'END'
{"format": "dart-job", "version": 1, "nodes": [
  {"hosts": ["<script>\u001b$(x)"], "layout": {"cores": 2}, "units": ["all", "all"]},
  {"hosts": "b", "units": 1, "layout": {"cores": 3, "devices": [{"kind": "fabric", "name": "\u001b"}]}}]}
END
expect_status 1 dart-domain-dump --job odd.json --check --json
expect_json out '.findings[0] | [.hosts, (.fix | tostring | contains("script"))]' \
  "[\"<script>\\u001b\$(x)\",false]"
expect_status 1 dart-domain-dump --job odd.json --check
[[ $(<out) != *$'\e'* ]] || fail "an escape character got through"

expect_status 0 dart-domain-dump --topology "$gpu_node" --unit 2 --unit 3 --json
expect_json out '[.. | objects | select(.scope == "unit") | .devices[0] | [.index, .pci_address]]' \
  '[[0,"0000:41:00.0"],[1,"0000:42:00.0"]]'
expect_json out '[.root.children[0].devices[].kind] | group_by(.) | map([.[0], length])' \
  '[["ethernet",1],["fabric",2],["gpu",4]]'
expect_status 0 dart-domain-dump --topology "$gpu_node" --unit 2 --unit 3
expect_contains "$(<out)" "gpu nvidia 1  0000:42:00.0  NUMA node 1  unit 1"

plan=(dart-plan --hosts a:2 --topology "core:4 pu:1" --check)
expect_status 1 "${plan[@]}"
expect_contains "$(<out)" "unbound: units 0-1 on a"
expect_status 1 "${plan[@]}" --emit hosts
expect_equal "$(<out)" $'a\na'
expect_contains "$(<err)" "unbound: units 0-1 on a"
expect_status 0 "${plan[@]}" --threads 2 --emit json
expect_json out .findings "[]"
OMP_NUM_THREADS=3 expect_status 1 "${plan[@]}" -bind-to core:2 --emit json
expect_json out '[.findings[].id]' '["threads-exceed-cpus"]'
expect_status 0 "${plan[@]}" --threads 3 -bind-to core:2 -genv OMP_NUM_THREADS=2
expect_refusal "OMP_NUM_THREADS must be a whole number" "${plan[@]}" -x OMP_NUM_THREADS=many
expect_status 0 "${plan[@]}" --ignore unbound --ignore=idle-cores,idle-gpus
expect_contains "$(<out)" "Found, but ignored: unbound."
expect_refusal "'unbond'" "${plan[@]}" --ignore unbond
expect_status 1 "${plan[@]}" --threads 2 -genv OMP_PROC_BIND master
OMP_PROC_BIND=master expect_status 1 "${plan[@]}" -bind-to core:2 -genv OMP_NUM_THREADS=2
OMP_PROC_BIND=master expect_status 0 "${plan[@]}" --threads 2
OMP_PROC_BIND=master expect_status 1 "${dump[@]}" --check
OMP_PROC_BIND=master expect_status 0 "${dump[@]}" --check --ignore threads-exceed-cpus
expect_refusal "'unbond'" "${dump[@]}" --ignore unbond
expect_status 0 dart-domain-dump --topology "core:4 pu:1" --unit 0-2 --unit 2-3 --check
expect_contains "$(<out)" "No fault, 1 note."
expect_refusal "no plan to --check" "${plan[@]}" --suggest
expect_refusal "no GPU" "${plan[@]}" --emit gpu-wrapper

# gpus_of VARIABLE=VALUE: what a rank sees under the wrapper.
gpus_of() {
  env -i PATH="$PATH" CUDA_VISIBLE_DEVICES=3,2,1,0 "$1" sh wrapper printenv CUDA_VISIBLE_DEVICES
}

dart-plan --hosts a:2,b:2 --topology "$gpu_node" --threads 4 --emit gpu-wrapper >wrapper
expect_equal "$(gpus_of SLURM_LOCALID=0) $(gpus_of SLURM_LOCALID=1)" "0,1 2,3"
expect_equal "$(gpus_of PMIX_RANK=3)" 2,3
expect_refusal "no local rank '2'" gpus_of MPI_LOCALRANKID=2
expect_refusal "no local rank ''" gpus_of NO_LAUNCHER=1
dart-plan --hosts a:1,b:2,c:1 --topology "$gpu_node" --topology "c=core:4 pu:1" -bind-to socket \
  --emit gpu-wrapper >wrapper 2>err
expect_equal "$(for rank in 0 1 2 3; do gpus_of PMI_RANK=$rank; done | xargs)" "0,1 0,1 2,3 3,2,1,0"

need_real_launchers
sed 's/10de:20b0/1002:7408/; s/"cuda/"card/; s/"nvml/"rsmi/' "$gpu_node" >amd.xml
dart-plan --hosts login:2 --topology amd.xml --threads 4 --emit gpu-wrapper >wrapper
chmod +x wrapper
cat >gpus <<'END'
[ "$PMI_RANK" != 0 ] || cat >/dev/null
echo "$PMI_RANK$OMPI_COMM_WORLD_RANK:$ROCR_VISIBLE_DEVICES"
END
for launcher in "mpiexec.openmpi --oversubscribe" mpiexec.hydra; do
  read -ra words <<<"$launcher"
  expect_equal "$(in_bed "${words[@]}" -n 2 ./wrapper sh gpus | sort | xargs)" "0:0,1 1:2,3"
done

# No flag of Open MPI's takes just the second core, so this fix goes through a shell.
cat >hybrid.json <<END
{"format": "dart-job", "version": 1, "nodes": [{"hosts": "a", "units": 1, "layout": {
  "cores": ["$first_cpu", "$second_cpu"],
  "kinds": [{"cpus": "$first_cpu", "top_mhz": 1000}, {"cpus": "$second_cpu", "top_mhz": 3000}]}}]}
END
dart-domain-dump --job hybrid.json --json >out
fix=$(jq -r '.findings[0].fix.openmpi' out)
expect_equal "$(observed sh -c "mpiexec.openmpi -n 1 $fix \"\$0\"")" "0 login $second_cpu"
eval "words=($fix)"
expect_equal "$(planned -n 1 --strict "${words[@]}")" "0 login $second_cpu"
