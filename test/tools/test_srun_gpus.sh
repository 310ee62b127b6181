#!/usr/bin/env bash
# Under the real Slurm with mock GPUs, tasks get the predicted CPUs and GPUs.
# shellcheck source=test/tools/slurm_support.sh
source "$DART_TEST_SOURCE/test/tools/slurm_support.sh"
export CONF=GresTypes=gpu NODE=Gres=gpu:4 GRES="\
Name=gpu File=/dev/null,/dev/zero Cores=0-3 Flags=nvidia_gpu_env
Name=gpu File=/dev/full,/dev/urandom Cores=4-7 Flags=nvidia_gpu_env"
on_clusters 2 "$DART_TEST_SOURCE/test/launch/data/four-gpus.xml"

cat >where <<'END'
#!/bin/sh
echo "$(print_mask | cut -d' ' -f1-3) $CUDA_VISIBLE_DEVICES"
END
cat >job <<'END'
#!/bin/sh
dart-plan --emit json -- srun "$@" ./app >plan.json 2>plan.err
srun -I5 "$@" ./where >step.out && cat step.out
END

expect_prediction() {
  seen=$(batch -N2 --exclusive --gres=gpu:4 job "$@" | sort -n)
  [[ $* == *single* && $(srun --version) == *22.05* ]] || [[ $seen == "$(ranks_planned plan.json)" ]] ||
    fail "srun $* gave: $seen $(cat batch.err plan.*)"
}

expect_prediction --ntasks-per-node=4 -c2 --gpus-per-task=1
expect_prediction -n4 -c1 --gres=gpu:2 --gpu-bind=map_gpu:1,0
expect_prediction -n8 --cpu-bind=cores --gpu-bind=closest
expect_prediction -n10 --gpus-per-task=1
for ((round = 0; round < ${PLAN_ROUNDS:-0}; round++)); do
  flags=()
  add_flags -n2 -n4 -n6 -n8 --ntasks-per-node=2 "-N1 -n3"
  add_flags "" -c1 -c2
  add_flags "" --cpu-bind=cores "-m block:block"
  add_flags "" --gpus-per-task=1 --gpus-per-task=2 --gpus=4 --gpus=6 --gpus-per-node=2 --gres=gpu:3
  add_flags "" "" --gpu-bind=closest --gpu-bind=single:1 --gpu-bind=single:2 --gpu-bind=none \
    --gpu-bind=map_gpu:1*2,0 --gpu-bind=mask_gpu:0x3,1
  expect_prediction "${flags[@]}"
done

# A script asks for the GPUs that its plan uses.
dart-plan --hosts n1 --threads 2 --emit slurm >script.sh
expect_equal "$(batch script.sh ./where | sort -n | cut -d' ' -f3,4 | paste -sd' ')" \
  "0,1 0,1,2,3 2,3 0,1,2,3 4,5 0,1,2,3 6,7 0,1,2,3"
