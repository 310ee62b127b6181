#!/usr/bin/env bash
# Under Open MPI 4 and MPICH 4, on pretended nodes: predictions, emitted forms and fixes.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
# shellcheck source=test/tools/plan_support.sh
source "$DART_TEST_SOURCE/test/tools/plan_support.sh"
mkdir bin
ln -s /usr/bin/mpirun.openmpi bin/mpirun
PATH=$PWD/bin:$PATH
compare_seeded openmpi predict:8 emit:3 fix:3
compare_seeded mpich emit:2 fix:2

# A list of masks that was made for b names CPUs that a lacks. Those ranks stay unbound.
dart-plan --launcher hydra --topology "a=core:3 pu:2" --topology "b=pack:4 numa:1 core:7 pu:2" \
  --hosts a:4,b:8 -x OMP_NUM_THREADS=1 --check --emit json >plan.json || (($? == 1))
fix=$(jq -r '.findings[] | select(.id == "straddles-numa").fix.openmpi' plan.json)
with-node "pack:1 core:3 pu:2" with-hosts a b -- timeout 60 sh -c "mpirun $fix print_mask" >masks </dev/null
expect_equal "$(wc -l <masks)" 12
