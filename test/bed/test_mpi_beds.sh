#!/usr/bin/env bash
# Each MPI's launcher reaches the test hosts, and binds ranks on a pretended node.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_namespaces

for mpi in mpich openmpi mpich5 openmpi5; do
  need_mpi $mpi
  flags=(-bind-to core -map-by socket)
  [[ $mpi == mpich* ]] || flags=(--bind-to core --map-by socket)
  with-mpi $mpi with-node "pack:2 core:40 pu:2" launch --hosts a:2,b:2 -n 4 "${flags[@]}" print_mask >masks
  expect_equal "$(sort masks)" $'0 a 0,1 -\n1 a 80,81 -\n2 b 0,1 -\n3 b 80,81 -'
done
expect_contains "$(with-mpi openmpi5 mpirun --version)" "(Open MPI) 5."
expect_equal "$(with-mpi mpich5 mpiexec --version | awk '$1 == "Version:" { print int($2) }')" 5
