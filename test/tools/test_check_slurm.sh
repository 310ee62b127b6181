#!/usr/bin/env bash
# --check under a real Slurm, on nodes with four mock GPUs and no cgroups.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
node=$DART_TEST_SOURCE/test/hardware/data/four-gpus.xml
if [[ ${1-} != --inside ]]; then
  [[ $DART_TEST_MPI == mpich ]] || skip "Debian's Open MPI cannot start under this srun"
  CONF=GresTypes=gpu NODE=Gres=gpu:4 GRES="Name=gpu File=/dev/tty[10-11] Cores=0-3 Flags=nvidia_gpu_env
Name=gpu File=/dev/tty[12-13] Cores=4-7 Flags=nvidia_gpu_env" with-slurm "$node" 2 bash "$0" --inside || exit
  exit
fi
step=(preloading "$DART_TEST_BUILD/test/lib/libyield_when_idle.so" timeout 120 srun -I60)

# expect_findings IDS SRUN-WORD...: leaves the tree in out.
expect_findings() {
  "${step[@]}" --mpi=pmi2 "${@:2}" dart-domain-dump --json --save job.json >out
  expect_json out '[.findings[].id] | join(" ")' "\"$1\""
}
gpus='[.. | objects | select(.scope == "unit")] | sort_by(.unit_ids) | map([.devices[].index])'

whole=(-N1 -n4 -c2 --gres=gpu:4 --distribution=block:block)
expect_findings "shared-gpu remote-device idle-gpus" "${whole[@]}" --gpu-bind=map_gpu:0
expect_json out "$gpus" '[[0],[0],[0],[0]]'
expect_findings remote-device "${whole[@]}" --gpu-bind=map_gpu:2,3,0,1
read -ra fix <<<"$(jq -r '.findings[0].fix.slurm' out)"
dart-plan --hosts n1 --topology "$node" --threads 2 --emit gpu-wrapper >wrapper
expect_findings "" -n4 --gres=gpu:4 "${fix[@]}" sh wrapper
expect_json out "$gpus" '[[0],[1],[2],[3]]'

# Another job has GPU 0 and a core of n1. The rest of the nodes is nobody's, and so is not idle.
salloc --quiet --no-shell -w n1 -n1 --gres=gpu:1
expect_findings "" -N2 --ntasks-per-node=1 --gres=gpu:1 sh wrapper
expect_json out '[.root.children[] | [.devices[] | select(.is_usable).index]] | [map(length), .[0] != [0]]' \
  '[[1,1],true]'
expect_json job.json '[.version, (.layouts | length)]' '[2,1]'
dart-domain-dump --job job.json --check >out

expect_findings idle-cores -w n2 --exclusive -n2 -c2 --gres=none
expect_json out "$gpus" '[[],[]]'
expect_refusal "started 2 tasks and MPI sees 1" "${step[@]}" --mpi=none -n2 dart-domain-dump --check
