#!/usr/bin/env bash
# Models of current nodes: their devices, the plans for them, and the script that hands out GPUs.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_program jq
unset OMP_NUM_THREADS OMP_PLACES OMP_PROC_BIND
cp "$DART_TEST_SOURCE"/test/hardware/data/*.xml "$DART_TEST_SOURCE/doc/examples/gpu-node.xml" .

# of_units FILTER DUMP-OPTION...: the filter's result for each unit, in their order.
of_units() {
  dart-domain-dump "${@:2}" --json |
    jq -c "[.. | objects | select(.scope == \"unit\")] | sort_by(.unit_ids) | map($1)"
}
cards='[.devices[] | select(.kind == "fabric").name] | join(" ")'
pair=(--unit 0 --unit 1)
expect_equal "$(of_units "$cards" --topology cards-beside-gpus.xml "${pair[@]}")" '["rdma0 rdma1","rdma2 rdma3"]'
expect_equal "$(of_units "$cards" --topology storage-card.xml "${pair[@]}")" '["mlx5_0","mlx5_2"]'
expect_equal "$(of_units "$cards" --topology efa-beside-nvlink.xml "${pair[@]}")" '["rdmap17s0","rdmap129s0"]'
sed 's/1d0f:efa3/15b3:1021/' efa-beside-nvlink.xml >roce.xml
expect_equal "$(of_units "$cards" --topology roce.xml "${pair[@]}")" '["rdmap17s0","rdmap129s0"]'
dart-domain-dump --topology cards-beside-gpus.xml "${pair[@]}" --save job.json >/dev/null
expect_json job.json .version 2
expect_equal "$(of_units "$cards" --job job.json)" '["rdma0 rdma1","rdma2 rdma3"]'

kinds=(--topology arm-kinds.xml --unit 0-1 --unit 2-3)
expect_equal "$(of_units '.weight * 857.5 | round' "${kinds[@]}")" '[718,997]'
expect_equal "$(of_units '[(.weight * 857.5 | round), .dmhz]' "${kinds[@]}" --mhz 2000)" '[[718,4000],[997,4000]]'
dart-domain-dump "${kinds[@]}" --save job.json --json >out
expect_json out '.root.children[0] | [.is_homogeneous, [.children[].cpus]]' '[false,["2-3","0-1"]]'
expect_equal "$(of_units '.weight * 857.5 | round' --job job.json)" '[718,997]'

# planned TOPOLOGY PLAN-OPTION...: each unit's CPUs and GPUs.
planned() {
  dart-plan --hosts "${hosts-a}" --topology "$@" --save job.json >/dev/null
  of_units '"\(.cpus):\([.devices[].index | values] | join(","))"' --job job.json | jq -r 'join(" ")'
}
expect_equal "$(planned two-gpus.xml --threads 2 -n 2)" "0-1:0 4-5:1"
expect_equal "$(planned four-gpus.xml --threads 1 -n 4)" "0:0 1:1 4:2 5:3"
expect_equal "$(planned four-gpus.xml --threads 1 -n 2)" "0:0,1 4:2,3"
expect_equal "$(planned gpu-node.xml --threads 1 -n 4)" "2:0 3:1 6:2 7:3"
expect_equal "$(planned gpu-node.xml --threads 2 -n 4)" "0-1:1 2-3:0 4-5:3 6-7:2"
expect_equal "$(hosts=a,b planned two-gpus.xml --threads 1 -n 4)" "0:0 4:1 0:0 4:1"

# suggested TOPOLOGY SPLIT: the advice, which must pass the check.
suggested() {
  dart-plan --hosts a --topology "$1" --suggest --emit json | jq '.topologies[0].splits[] | select(.recommended)' >split.json
  expect_json split.json '"\(.ranks)x\(.threads)"' "\"$2\""
  read -ra flags <<<"$(jq -r .flags split.json)"
  dart-plan --hosts a --topology "$1" "${flags[@]}" --check --emit json "${@:3}" >out
  expect_json out '[.num_ranks, .findings]' "[${2%x*},[]]"
}
suggested four-gpus.xml 4x2
suggested gpu-partitions.xml 6x1
suggested uneven-numa.xml 3x4
lstopo-no-graphics -i four-gpus.xml --restrict 0x77 --of xml >three-cores.xml
suggested three-cores.xml 4x1 --ignore idle-cores

# Ranks on one socket share its GPU, and the fixes give each its own.
crowded=(dart-plan --launcher hydra --hosts a:2 --topology two-gpus.xml --check --emit json)
"${crowded[@]}" -bind-to core >out || true
expect_json out '[.findings[] | "\(.id) \(.severity)"]' '["shared-gpu fault","idle-cores fault","idle-gpus note"]'
read -ra flags <<<"$(jq -r '.findings[0].fix.hydra' out)"
"${crowded[@]}" "${flags[@]}" >out

# wrapped VARIABLE SETTING...: the variable of each of the four ranks, under the script.
wrapped() {
  for rank in 0 1 2 3; do
    env -i PATH="$PATH" MPI_LOCALRANKID=$rank "${@:2}" sh wrapper sh -c "echo \"\${$1-unset}\"" 2>>err
  done | paste -sd ' '
}
wrap() {
  dart-plan --hosts a --topology "$1" --threads 1 -n "${2-4}" --emit gpu-wrapper >wrapper
  [[ -n $DART_TEST_SANITIZE ]] || ! command -v shellcheck >/dev/null || shellcheck wrapper
}
cuda=CUDA_VISIBLE_DEVICES rocr=ROCR_VISIBLE_DEVICES mask=ZE_AFFINITY_MASK
wrap four-gpus.xml
expect_equal "$(wrapped $cuda)" "0 1 2 3"
expect_equal "$(wrapped $cuda $cuda=3,2,1,0)" "0 1 2 3"
expect_equal "$(wrapped $cuda $cuda=1,3)" "1 1 3 3"
expect_equal "$(wrapped $cuda $cuda=2,9,0)" "2 2 2 2"
expect_equal "$(wrapped $cuda $cuda=GPU-a,GPU-b,GPU-c,GPU-d)" "GPU-a GPU-b GPU-c GPU-d"
expect_equal "$(wrapped $cuda $cuda=MIG-a,MIG-b)" "MIG-a MIG-a MIG-b MIG-b"
expect_equal "$(wrapped $cuda $cuda=2,3 SLURM_GPUS_ON_NODE=4)" "2 3 2 3"
expect_equal "$(wrapped $cuda SLURM_JOB_ID=7 SLURM_JOB_GPUS=2,3)" "2 2 3 3"
expect_equal "$(<err)" ""
expect_equal "$(wrapped $cuda $cuda=)" "   "
expect_equal "$(wrapped $cuda "$cuda=*")" "* * * *"
expect_equal "$(wrapped $cuda SLURM_JOB_ID=7 SLURM_STEP_ID=0 SLURM_JOB_GPUS=2,3)" "unset unset unset unset"
expect_contains "$(<err)" "given no GPU"
expect_equal "$(wrapped n n=kept $cuda=1)" "kept kept kept kept"

wrap gpu-partitions.xml 6
expect_equal "$(wrapped $rocr)" "0 1 2 3"
expect_equal "$(wrapped $rocr $rocr=3,4,5 HIP_VISIBLE_DEVICES=2,1)" "5 5 5 4"
expect_equal "$(wrapped $rocr $rocr=4,5 $cuda=4,5)" "4 4 4 5"
expect_equal "$(wrapped HIP_VISIBLE_DEVICES HIP_VISIBLE_DEVICES=1)" "unset unset unset unset"

wrap gpu-tiles.xml
expect_equal "$(wrapped $mask) $(wrapped ZE_FLAT_DEVICE_HIERARCHY)" "0 1 2 3 FLAT FLAT FLAT FLAT"
expect_equal "$(wrapped $mask $mask=1)" "1 1 1 1"
expect_equal "$(wrapped $mask $mask=1 ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE)" "2 2 3 3"
expect_equal "$(wrapped $mask $mask=0.1,1.0 ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE)" "1 1 2 2"

# CUDA shows two instances on each card, and nvidia-smi knows their names.
sed -E 's/name="nvml(.)"[^>]*>/&<object type="OSDev" name="cuda\10" osdev_type="5"\/><object type="OSDev" name="cuda\11" osdev_type="5"\/>/' \
  two-gpus.xml >mig.xml
wrap mig.xml
mkdir bin
cat >bin/nvidia-smi <<'END'
#!/bin/sh
for gpu in 0 1; do
  echo "GPU $gpu: NVIDIA H100 (UUID: GPU-$gpu)"
  echo "  MIG 3g.40gb     Device  0: (UUID: MIG-${gpu}a)"
  echo "  MIG 3g.40gb     Device  1: (UUID: MIG-${gpu}b)"
done
END
chmod +x bin/nvidia-smi
expect_equal "$(PATH=$PWD/bin:$PATH wrapped $cuda)" "MIG-0a MIG-0b MIG-1a MIG-1b"
expect_equal "$(wrapped $cuda $cuda=MIG-x)" "MIG-x MIG-x MIG-x MIG-x"
