#!/usr/bin/env bash
# Which launcher a pasted line picks, the note on a doubtful default, and Slurm's allocations.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_program jq
unset "${!SLURM_@}" "${!PBS_@}" "${!LSB_@}" PE_HOSTFILE
node=(--topology "package:2 numa:1 core:4 pu:2")

# Installs that are only looked at, and never run.
mkdir four five mpich
install /dev/null four/orterun && ln -s orterun four/mpirun && ln -s orterun four/mpiexec
install /dev/null five/prterun && install /dev/null five/mpirun
install /dev/null mpich/mpiexec.hydra && ln -s mpiexec.hydra mpich/mpirun
plan=$(command -v dart-plan)

picked() {
  PATH=$PWD/$1 "$plan" --hosts a "${node[@]}" --emit json -- "${@:2}" ./app | jq -r .launcher
}
expect_equal "$(picked four mpiexec -n 2) $(picked five mpirun -n 2) $(picked mpich mpirun -n 2)" \
  "openmpi openmpi5 hydra"
expect_equal "$(picked none mpirun -n 2) $(picked none mpiexec -n 2) $(picked four five/mpirun -n 2)" \
  "openmpi hydra openmpi5"
expect_equal "$(picked four mpirun -n 2 --rank-by fill) $(picked four mpiexec -ppn 2)" "openmpi5 hydra"

note() {
  { PATH=$PWD/$1 "$plan" "${node[@]}" "${@:2}" >/dev/null; } 2>&1
}
expect_equal "$(note four --hosts a)$(note five --hosts a --launcher openmpi)" ""
expect_contains "$(note five --hosts a --strict)" "pass --launcher openmpi5"
expect_contains "$(SLURM_JOB_NODELIST=a note four)" "pass --launcher srun"

expect_equal "$(dart-plan --hosts a "${node[@]}" --emit command -- srun -lp debug -n2 -c8 ./app 'x y')" \
  "srun --nodes=1 --ntasks=2 --cpus-per-task=8 --cpu-bind=cores -l -p debug ./app 'x y'"
report=$(dart-plan --hosts a "${node[@]}" --check -- mpiexec.hydra -n 2 ./app) || true
expect_equal "$(grep -oE '^    [A-Za-z 0-9]+: ' <<<"$report" | sort -u | xargs)" "Anywhere: Hydra:"

ranks() {
  dart-plan "${node[@]}" --emit json "$@" 2>warnings | jq -r '[.ranks[] | "\(.host)/\(.cpus)"] | join(" ")'
}
export SLURM_JOB_ID=7 SLURM_JOB_NODELIST='n[1-3]' SLURM_JOB_CPUS_PER_NODE='16(x2),4'
expect_equal "$(SLURM_CPUS_PER_TASK=4 SLURM_NTASKS=3 ranks --launcher srun)" "n1/0-3 n2/0-3 n3/0-3"
expect_contains "$(<warnings)" "only a part of n3"
expect_contains "$(<warnings)" "22.05 and 23.02 do not hand a step the allocation's -c"
expect_equal "$(ranks --launcher srun --threads 4)" "n1/0-7 n1/8-15 n2/0-7 n2/8-15"
expect_refusal "more than the 36 CPUs" dart-plan "${node[@]}" -- srun -n 37 ./app

# A step that is smaller than its job, and the interactive one of salloc, which stands for the job.
export SLURM_STEP_NODELIST=n2 SLURM_STEP_TASKS_PER_NODE=2
expect_equal "$(SLURM_STEP_ID=0 SLURM_TASKS_PER_NODE=2 ranks --launcher hydra)" "n2/0-15 n2/0-15"
expect_equal "$(SLURM_STEP_ID=4294967290 SLURM_TASKS_PER_NODE='1(x3)' ranks --launcher hydra)" \
  "n1/0-15 n2/0-15 n3/0-3"

SLURM_HET_SIZE=2 expect_refusal "heterogeneous allocation" dart-plan "${node[@]}"
expect_equal "$(SLURM_HET_SIZE=2 ranks --hosts n3 --launcher srun)" "n3/0-15"
