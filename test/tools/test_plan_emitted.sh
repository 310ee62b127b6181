#!/usr/bin/env bash
# The files and commands that dart-plan writes, run for real, give each rank its host and CPUs.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
# shellcheck source=test/tools/plan_support.sh
source "$DART_TEST_SOURCE/test/tools/plan_support.sh"
need_real_launchers
(($(hwloc-calc -N core all) >= 2)) || skip "the test needs two cores"

# Sets `expected` to the plan, and `flags` to what the file says that it needs.
emit() {
  local form=$1
  shift
  expected=$(planned "$@")
  [[ $expected != refused ]] || fail "$(<plan.err)"
  dart-plan --local login --emit "$form" "$@" >emitted 2>notes
  read -ra flags < <(sed -n 's/^# Launch with //p' emitted; echo)
}

dealt=(--hosts "n3:2,n1:2,n2:1" --launcher openmpi --map-by node --threads 1)
reversed=(--hosts "n2:1,login:1,n1:1" -n 5 -bind-to "user:$second_cpu,$first_cpu")

for form in rankfile hydra; do
  launcher=(mpiexec.hydra -f emitted)
  [[ $form == hydra ]] || launcher=(mpiexec.openmpi --rankfile emitted)
  emit "$form" "${dealt[@]}"
  expect_equal "$(observed "${launcher[@]}" "${flags[@]}")" "$expected"
  emit "$form" "${reversed[@]}"
  expect_equal "$(observed "${launcher[@]}" "${flags[@]}")" "$expected"
  emit "$form" --hosts n1:3,n2:1 -bind-to "user:$first_cpu+$second_cpu,$second_cpu"
  expect_equal "$(observed "${launcher[@]}" "${flags[@]}")" "$expected"
done

emit hostfile --hosts n2:2,login:1,n1:1 -n 6
expect_equal "$(observed mpiexec.openmpi --hostfile emitted "${flags[@]}" --bind-to none)" "$expected"
emit hostfile --hosts n2:1,n1:3,n3:2 --launcher openmpi --bynode --bind-to none
expect_equal "$(observed mpiexec.openmpi --hostfile emitted "${flags[@]}" --bind-to none)" "$expected"

mkdir bin
ln -s "$(command -v mpiexec.openmpi)" bin/mpirun
PATH=$PWD/bin:$PATH
run_command() {
  emit command "$@"
  expect_equal "$(observed bash -c "$(<emitted) \"\$@\"" -)" "$expected"
}
printf 'n1 slots=2\r\nn2 maxslots=1\r\n' >"odd hosts"
run_command --hostfile "odd hosts" --map-by core
printf 'n1 slots=2\nn2 slots=1\n' >"clean hosts"
run_command --hostfile "clean hosts" --map-by=node --bind-to=core
run_command "${dealt[@]}"
run_command "${reversed[@]}"
run_command "${reversed[@]}" --launcher openmpi --oversubscribe
run_command --hosts "n1,n2,n1" --launcher openmpi --map-by seq --threads 1
printf 'n1:1 binding=user:%s\nn2:1 binding=user:%s\r\n' "$first_cpu" "$second_cpu" >bound
run_command --hostfile bound --nolocal

for launcher in openmpi hydra; do
  # shellcheck disable=SC2016 # the rank's shell expands them
  emit command --hosts n1 -n 1 --launcher $launcher --threads 2 -- sh -c 'echo $OMP_NUM_THREADS $OMP_PLACES'
  expect_equal "$(in_bed bash emitted)" "2 cores"
done
