#!/usr/bin/env bash
# On two real NUMA nodes, under Slurm's cgroups: ranks have the CPUs that Slurm says, and their
# pages lie where they asked.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_qemu
if [[ ${1-} != --inside ]]; then
  with-slurm real 1 bash "$0" --inside || exit
  exit
fi
mpi_step=(preloading "$DART_TEST_BUILD/test/lib/libyield_when_idle.so" timeout 900 srun -I300 --mpi=pmi2)

# Rank 0 is on the second socket, so neither its own node nor node 0 is right for all.
"${mpi_step[@]}" -n2 -c8 --cpu-bind=mask_cpu:ff00,00ff count_pages allocations >pages
expect_equal "$(sort pages)" "0 all 128 128
0 self 0 256
0 unit0 0 256
0 unit1 256 0
1 all 128 128
1 self 256 0
1 unit0 0 256
1 unit1 256 0"
"${mpi_step[@]}" -n1 -c16 --cpu-bind=none placing allocations replicas

# Beside a job that holds the first three cores, the cgroup alone confines two unbound ranks. They
# cannot leave it. Here Slurm's numbers for the CPUs are the kernel's.
salloc --quiet --no-shell -n1 -c6 --distribution=block:block
cat >confined <<'END'
scontrol -d show job "$SLURM_JOB_ID" | grep -o 'CPU_IDs=[^ ]*' | cut -d= -f2 >"said$SLURM_PROCID"
cat "/sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)/cpuset.cpus.effective" >"cpuset$SLURM_PROCID"
exec taskset -c 0-15 dart-domain-dump --json
END
"${mpi_step[@]}" -n2 -c2 --cpu-bind=none sh confined >job.json
said=$(<said0)
expect_equal "$(taskset -c "$said" nproc)" 4
expect_equal "$(cat cpuset0 cpuset1)" "$said"$'\n'"$said"
expect_json job.json '[.. | objects | select(.scope == "unit") | .cpus]' "[\"$said\",\"$said\"]"
