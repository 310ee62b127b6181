# shellcheck shell=bash
# Sourced under with-qemu, in a scratch folder. It starts five ranks, of which four each have one
# measured fault, and a neighbour. Their pids are in `ranks` and `neighbour`.
echo 0 >/proc/sys/kernel/numa_balancing # or the kernel would move the pages by itself
echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
quota=/sys/fs/cgroup/quota
mkdir -p $quota
echo "25000 100000" >$quota/cpu.max
cp "$(command -v busy)" "$(command -v far_memory)" .

ranks=()
start_rank() {
  env -i SLURM_JOB_ID=5 OMP_NUM_THREADS=1 PMI_SIZE=5 MPI_LOCALNRANKS=5 {PMI_RANK,MPI_LOCALRANKID}=${#ranks[@]} "$@" >>output &
  ranks+=($!)
}
start_rank OMP_NUM_THREADS=2 OMP_PROC_BIND=master /usr/bin/taskset -c 2,3 ./busy 600
start_rank ./far_memory 1 8 600
start_rank /usr/bin/taskset -c 4 ./busy 600
echo $! >$quota/cgroup.procs
start_rank /usr/bin/taskset -c 10 ./busy 600
start_rank ./far_memory 12 14 600
cp busy neighbour
OMP_NUM_THREADS=1 taskset -c 10 ./neighbour 600 &
neighbour=$!
cleanups=("kill ${ranks[*]} $neighbour; wait; rmdir $quota" "${cleanups[@]}")
until [[ $(grep -c moved output) == 2 ]]; do sleep 1; done
