#!/usr/bin/env bash
# dart-run by itself: dry runs, bad options, and ranks whose launcher is this script.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
unset "${!OMP_@}" CUDA_VISIBLE_DEVICES
gpu_node=$DART_TEST_SOURCE/doc/examples/gpu-node.xml
node="pack:2 [numa] core:4 pu:2"

# expect_dry FILTER EXPECTED OPTION...
expect_dry() {
  dart-run --dry-run --json "${@:3}" >dry.json
  expect_json dry.json ".ranks | map($1)" "$2"
}

expect_dry '[.local_rank, .cpus, .threads, .env]' \
  '[[0,"0-7",4,{"OMP_NUM_THREADS":"4"}],[1,"8-15",4,{"OMP_NUM_THREADS":"4"}]]' --ranks 2 --topology "$node"
expect_json dry.json '[.format, .version]' '["dart-run",1]'
expect_dry .threads '[8,8]' --ranks 2 --topology "$node" --smt
expect_dry .cpus '["0-3","8-11","4-7","12-15"]' --ranks 4 --topology "$node" --spread
expect_dry '[.cpus, .threads]' '[["2-7",3],["10-15",3]]' --ranks 2 --topology "$node" --reserve 1
expect_dry '[.cpus, .threads]' '[["0-3",3],["4-7",3]]' --ranks 2 --topology "$node" --smt --threads 3
OMP_NUM_THREADS=3 expect_dry '[.cpus, .threads, .env]' '[["0-15",3,{}]]' --ranks 1 --topology "$node"
OMP_NUM_THREADS=3 expect_dry '[.cpus, .env]' '[["0-3",{"OMP_NUM_THREADS":"2"}]]' --ranks 1 --topology "$node" --threads 2
expect_dry '[.env.OMP_PROC_BIND, .env.OMP_PLACES]' '[["spread","cores"]]' --ranks 1 --topology "$node" --pin spread
expect_dry .cpus '["0-7","8-15"]' --ranks 2 --topology "$node" --threads 5 2>err
expect_equal "$(<err)" "dart-run: warning: 2 ranks of 5 threads need more than the 8 cores here"
expect_dry .cpus '["6-7","14-15"]' --ranks 2 --topology "$node" --reserve 4 2>err
expect_contains "$(<err)" "a NUMA domain has no 4 cores to spare"

# GPUs 0 and 1 are next to CPUs 2-3, and GPUs 2 and 3 next to CPUs 6-7.
gpus='[.cpus, .env.CUDA_VISIBLE_DEVICES, [.devices[] | select(.kind == "gpu").index]]'
expect_dry "$gpus" '[["0-3","0,1",[0,1]],["4-7","2,3",[2,3]]]' --ranks 2 --topology "$gpu_node"
expect_dry "$gpus" '[["2",null,[0]],["3",null,[1]]]' --ranks 2 --topology "$gpu_node" --gpus keep --threads 1
expect_dry "$gpus" '[["0-3",null,[]],["4-7",null,[]]]' --ranks 2 --topology "$gpu_node" --gpus none
CUDA_VISIBLE_DEVICES=3,0 expect_dry "$gpus" '[["0-3","0",[0]],["4-7","3",[3]]]' --ranks 2 --topology "$gpu_node"
CUDA_VISIBLE_DEVICES=3,0 LOCAL_RANK=0 LOCAL_WORLD_SIZE=1 \
  expect_dry "$gpus" '[["4-7",null,[3]],["0-3",null,[0]]]' --ranks 2 --topology "$gpu_node"
CUDA_VISIBLE_DEVICES='' expect_dry "$gpus" '[["0-7",null,[]]]' --ranks 1 --topology "$gpu_node"
cards='.env | del(.OMP_NUM_THREADS)'
expect_dry "$cards" '[{"UCX_NET_DEVICES":"mlx5_0:1,mlx5_1:1","NCCL_IB_HCA":"=mlx5_0,mlx5_1","FI_VERBS_DEVICE_NAME":"mlx5_0,mlx5_1"}]' \
  --ranks 1 --topology "$gpu_node" --gpus none --cards
sed 's/"mlx5_/"hsn/' "$gpu_node" >slingshot.xml
expect_dry "$cards" '[{"FI_CXI_DEVICE_NAME":"cxi0"},{"FI_CXI_DEVICE_NAME":"cxi1"}]' \
  --ranks 2 --topology slingshot.xml --gpus none --cards

expect_refusal "--threads takes a whole number from 1 on, and got '0'" dart-run --threads 0 touch ran
expect_refusal "limit of 16384" dart-run --threads 99999 touch ran
expect_refusal "--gpus takes own, keep or none, and got 'all'" dart-run --gpus all touch ran
expect_refusal "unknown option --bind" dart-run --bind touch ran
expect_refusal "--pin needs a value" dart-run --pin
expect_refusal "need --dry-run" dart-run --json touch ran
expect_refusal "no program" dart-run --smt
expect_refusal "needs --ranks" dart-run --dry-run
expect_refusal "limit of 65536" dart-run --dry-run --ranks 70000
expect_refusal "is no file" dart-run --dry-run --ranks 1 --topology missing.xml
[[ ! -e ran ]] || fail "a bad option started the program"

# shellcheck source=test/run/transparent.sh
source "$DART_TEST_SOURCE/test/run/transparent.sh"
expect_transparent dart-run
expect_equal "$(diff <(env -u _) <(dart-run env -u _) | grep '^[<>]' | cut -d= -f1)" "> OMP_NUM_THREADS"
expect_equal "$(DART_CPU_MHZ=x dart-run echo ran 2>err)" ran
expect_contains "$(<err)" "stay as they were launched: local rank 0: DART_CPU_MHZ"
expect_equal "$(HWLOC_SYNTHETIC=$node dart-run printenv OMP_NUM_THREADS 2>err)" 8
expect_equal "$(<err)" "dart-run: warning: hwloc's variables describe another host, so no rank is bound"

need_two_cpus
expect_equal "$(taskset -c "$second_cpu" dart-run print_mask | cut -d ' ' -f 3,4)" "$second_cpu 1"

need_namespaces
expect_equal "$(unshare -rm sh -c 'mount -t tmpfs none /proc && ASAN_OPTIONS=detect_leaks=0 dart-run echo ran' 2>err)" ran
[[ -n $DART_TEST_SANITIZE ]] || expect_equal "$(<err)" ""

# start COUNT VARIABLES COMMAND...: each @ in the variables is the rank. Prints the ranks' lines.
cat >start <<'END'
#!/bin/bash
{
  for ((rank = 0; rank < $1; rank++)); do env PMI_RANK=$rank ${2//@/$rank} "${@:3}" & done
  wait
} | cut -d ' ' -f 1,3- | sort
END
chmod +x start
pals='PALS_APID=7 PALS_RANKID=@ PALS_LOCAL_RANKID=@ PALS_LOCAL_SIZE=2'
flux='FLUX_JOB_ID=7 FLUX_TASK_RANK=@ FLUX_TASK_LOCAL_ID=@ FLUX_JOB_SIZE=2 FLUX_JOB_NNODES=1'
torchrun='TORCHELASTIC_RUN_ID=none OMP_NUM_THREADS=1 LOCAL_RANK=@ LOCAL_WORLD_SIZE=2'
# shellcheck disable=SC2016 # the inner shell expands it
halves=$'0 0,1,2,3,4,5,6,7 4\n1 8,9,10,11,12,13,14,15 4' own_core='taskset -c $((2 * PMI_RANK)),$((2 * PMI_RANK + 1)) dart-run print_mask; true'
cat >launches <<END
./start 2 '$pals' sh -c '$own_core'
./start 2 '$flux' sh -c '$own_core'
./start 2 '$torchrun' dart-run print_mask
OMP_NUM_THREADS=1 ./start 2 '$torchrun' dart-run print_mask
./start 1 '$pals' dart-run print_mask
END
expect_equal "$(with-hosts -- with-node "$node" sh launches 2>err)" "$halves
0 0,1 1
1 2,3 1
$halves
${halves// 4/ 1}
${halves%$'\n'*}"
expect_equal "$(<err)" "dart-run: warning: going on without local rank 1 of 2, which did not come"
