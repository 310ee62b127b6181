#!/usr/bin/env bash
# Bad launches under the build's MPI are diagnosed, and the printed fix, when run, mends them.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
# shellcheck source=test/tools/plan_support.sh
source "$DART_TEST_SOURCE/test/tools/plan_support.sh"
need_real_launchers
num_cpus=$(hwloc-calc -N pu all)
(($(hwloc-calc -N core all) >= 2 && num_cpus <= 16)) || skip "the test needs 2 cores to 16 CPUs"
unset OMP_NUM_THREADS

if [[ $DART_TEST_MPI == openmpi ]]; then
  label="Open MPI"
  launcher=("$DART_TEST_MPIEXEC" --mca mpi_yield_when_idle 1 --mca pml ob1
    --mca btl "self,vader,tcp" --mca btl_tcp_if_include lo --mca odls_base_sigkill_timeout 0)
else
  label=Hydra
  launcher=(preloading "$DART_TEST_BUILD/test/lib/libyield_when_idle.so" "$DART_TEST_MPIEXEC")
fi

# check FLAGS: sets `status`, and writes the report. FLAGS is one word, for a shell to read.
check() {
  local words
  eval "words=($1)"
  status=0
  in_bed "${launcher[@]}" "${words[@]}" dart-domain-dump --check >report 2>errors || status=$?
}

# expect_cure ID HOSTS SIZE FLAGS: the launch has that finding first, and its fix has not.
expect_cure() {
  local id=$1 hosts=$2 size=$3 fix
  check "$hosts $size $4"
  expect_equal "$status $(sed -n 's/^\([a-z-]*\): .*/\1/p' report | head -1)" "1 $id"
  cp report first-report
  fix=$(sed -n "s/^    $label: *//p" report | head -1)
  [[ " $fix" != *" -n "* ]] || size=
  [[ $fix != *-host* ]] || hosts=
  check "$hosts $size $fix"
  ! grep -q "^$id:" report || fail "$fix left $(<report)"
  # On a hybrid CPU, no placement of a few units is free of findings.
  grep -q leave first-report || ((status == 0)) || fail "$fix gave $status: $(cat report errors)"
}

one_core=$(($(hwloc-calc -N pu core:0) + 1))
if [[ $DART_TEST_MPI == openmpi ]]; then
  OMP_NUM_THREADS=$one_core expect_cure threads-exceed-cpus "" "-n 1" ""
  OMP_NUM_THREADS=99 expect_cure unbound "" "-n 2" "--bind-to none"
  expect_cure oversubscribed "" "-n $((num_cpus + 1))" --oversubscribe
  expect_cure uneven-nodes "--host n1:2,n2:2" "-n 3" "--bind-to core"
else
  OMP_NUM_THREADS=$one_core expect_cure threads-exceed-cpus "" "-n 1" "-bind-to core"
  OMP_NUM_THREADS=99 expect_cure unbound "" "-n 2" ""
  expect_cure oversubscribed "" "-n $((num_cpus + 1))" ""
  expect_cure uneven-nodes "-hosts n1:2,n2:1" "-n 3" "-bind-to core"
  expect_cure split-host "-hosts n1,n2:2,n1" "-n 4" "-bind-to core"
fi
