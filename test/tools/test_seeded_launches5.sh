#!/usr/bin/env bash
# Under Open MPI 5 and MPICH 5, on pretended nodes: predictions, emitted forms and fixes.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
# shellcheck source=test/tools/plan_support.sh
source "$DART_TEST_SOURCE/test/tools/plan_support.sh"
compare_seeded openmpi5 predict:16 emit:4 fix:4
compare_seeded mpich5 predict:6 emit:2 fix:2

# A pasted line is read as the mpirun on the PATH would read it.
expect_contains "$(with-mpi openmpi5 dart-plan --hosts a -- mpirun -n 1 ./app)" "Launcher: openmpi5"
