#!/usr/bin/env bash
# Under Slurm's cgroups, a job's cores are its allocation's, also from within a cgroup namespace.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_qemu
if [[ ${1-} != --inside ]]; then
  with-slurm real 1 bash "$0" --inside || exit
  exit
fi

# The step has two cores, and its cpuset hides the others. The namespace then hides the job's group,
# first under the mount from outside, and then under one of its own.
cat >steps <<'END'
step="timeout 900 srun --mpi=pmi2 --exact -n1 -c4"
$step dart-domain-dump --json >$1-plain.json
$step unshare --cgroup env -u SLURM_JOB_CPUS_PER_NODE dart-domain-dump --json >$1-outer.json
$step unshare --cgroup --mount sh -c 'umount -l /sys/fs/cgroup && mount -t cgroup2 none /sys/fs/cgroup &&
  exec dart-domain-dump --json' >$1-own.json
END
sbatch --quiet --wait --exclusive --wrap "sh steps exclusive"
sbatch --quiet --wait -n2 -c4 --wrap "sh steps half"
sbatch --quiet --wait -n1 -c4 --wrap "sh steps all"
cat slurm-*.out
idle='[.findings[] | select(.id == "idle-cores").harm | capture("(?<n>[0-9]+)").n]'
for view in plain outer own; do
  expect_json exclusive-$view.json "$idle" '["6"]'
  expect_json half-$view.json "$idle" '["2"]'
  expect_json all-$view.json "$idle" '[]'
done
expect_json half-plain.json .root.num_cores 4
