# shellcheck shell=bash
# What the tests of dart-plan against real launchers share. PLAN_SEED and PLAN_ROUNDS vary them.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
unset "${!SLURM_@}" "${!PBS_@}" "${!LSB_@}" PE_HOSTFILE

# The launchers read these, so that a command runs in the test bed just as it was printed.
export OMPI_MCA_plm_rsh_agent=fake-ssh OMPI_MCA_plm_rsh_no_tree_spawn=1
export OMPI_MCA_oob_tcp_if_include=lo
export HYDRA_LAUNCHER=rsh HYDRA_LAUNCHER_EXEC=fake-ssh

seed=${PLAN_SEED:-1}
test_hosts=(n1 n2 n3 n4 n5 n6)

# draw BOUND: sets `drawn` to a number below BOUND, the same in every version of bash.
draw() {
  seed=$(((seed * 1103515245 + 12345) % 2147483648))
  drawn=$((seed / 65536 % $1))
}

# pick WORD...: sets `picked` to one of them.
pick() {
  draw $#
  shift "$drawn"
  picked=$1
}

# add_flags CHOICE...: appends the words of one choice to `flags`.
add_flags() {
  local words
  pick "$@"
  read -ra words <<<"$picked"
  flags+=("${words[@]}")
}

# in_bed COMMAND...: runs it where only the test hosts resolve, on the host $local_host.
in_bed() {
  LOCAL_HOST=${local_host:-login} with-hosts "${test_hosts[@]}" -- timeout -k 5 60 "$@" </dev/null
}

# A program that prints "RANK HOST CPUS".
cat >where <<'END'
#!/bin/sh
# Hydra can die of a broken pipe if rank 0 is gone before its input has ended.
[ "$PMI_RANK" != 0 ] || cat >/dev/null
echo "$PMI_RANK$OMPI_COMM_WORLD_RANK $(uname -n) $(sed -n 's/^Cpus_allowed_list:\t//p' /proc/self/status)"
END
chmod +x where

# observed COMMAND...: what ./where prints under it, by rank, or "refused".
observed() {
  if in_bed "$@" ./where >launch.out 2>launch.err; then sort -n launch.out; else echo refused; fi
}

# planned OPTION...: the same, as dart-plan has it.
planned() {
  local status=0
  dart-plan --local "${local_host:-login}" --emit json "$@" >plan.json 2>plan.err || status=$?
  case $status in
  0) jq -r '.ranks[] | "\(.rank) \(.host) \(.cpus)"' plan.json ;;
  2) echo refused ;;
  *) echo "dart-plan ended with status $status" ;;
  esac
}

# ranks OPTION...: each rank as HOST/CPUS, from the test's own function `plan`.
ranks() {
  plan --emit json "$@" | jq -r '[.ranks[] | "\(.host)/\(.cpus)"] | join(" ")'
}

# compare_seeded MPI CHECK:ROUNDS...
compare_seeded() {
  local mpi=$1 check
  need_program python3
  need_program lstopo-no-graphics
  need_namespaces
  need_mpi "$mpi"
  for check in "${@:2}"; do
    "$DART_TEST_SOURCE/test/tools/seeded_launches.py" "$mpi" "${check%:*}" "${PLAN_ROUNDS:-${check#*:}}"
  done
}

# Launchers take every CPU of the cpuset for theirs, whatever the test itself is bound to.
need_real_launchers() {
  need_program mpiexec.openmpi
  need_program mpiexec.hydra
  need_program jq
  need_namespaces
  need_two_cpus
  [[ $(hwloc-bind --get) == "$(hwloc-calc all)" ]] || skip "the test is bound to some of the CPUs"
}
