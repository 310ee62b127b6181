#!/usr/bin/env bash
# Under the file that dart-plan writes for the build's MPI, a rankfile or Hydra's, the live dump
# shows each unit on the host and the CPUs that the saved plan has.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
# shellcheck source=test/tools/plan_support.sh
source "$DART_TEST_SOURCE/test/tools/plan_support.sh"
need_real_launchers
(($(hwloc-calc -N core all) >= 2)) || skip "the test needs two cores"

form=hydra
launcher=(preloading "$DART_TEST_BUILD/test/lib/libyield_when_idle.so" "$DART_TEST_MPIEXEC" -f emitted)
if [[ $DART_TEST_MPI == openmpi ]]; then
  form=rankfile
  launcher=("$DART_TEST_MPIEXEC" --mca mpi_yield_when_idle 1 --mca pml ob1
    --mca btl "self,vader,tcp" --mca btl_tcp_if_include lo --rankfile emitted)
fi

units() {
  jq -r '[.. | objects | select(.scope == "unit")] | sort_by(.unit_ids[0])[]
         | "\(.unit_ids[0]) \(.host) \(.cpus)"' "$1"
}

expect_live() {
  local expected
  expected=$(planned "$@")
  dart-plan --local login --emit $form --save job.json "$@" >emitted 2>notes
  read -ra flags < <(sed -n 's/^# Launch with //p' emitted && echo)
  in_bed "${launcher[@]}" "${flags[@]}" dart-domain-dump --json >live.json
  dart-domain-dump --job job.json --json >saved.json
  expect_equal "$(units live.json)" "$expected"
  expect_equal "$(units saved.json)" "$expected"
  expect_json live.json .root.num_nodes 3
}

expect_live --host n3:2,n1:2,n2:1 --map-by node --threads 1
expect_live --hosts n2:1,login:1,n1:1 -n 4 -bind-to "user:$second_cpu,$first_cpu"
