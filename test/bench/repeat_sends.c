/* repeat_sends KIND COUNT: a lone rank sends to itself so often, for a count of instructions. */
#include <string.h>

#include "mpi/cart_support.h"

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it cannot follow these requests
int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  CHECK(argc == 3);
  const int is_persistent = strcmp(argv[1], "persistent") == 0;
  int out[2] = {0}, in[2];
  MPI_Comm comm;
  MPI_Datatype pair;
  MPI_Request request;
  MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comm);
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  MPI_Send_init(out, 1, pair, 0, 0, comm, &request);
  for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
    (void)(is_persistent ? MPI_Start(&request) : MPI_Isend(out, 1, pair, 0, 0, comm, &request));
    MPI_Recv(in, 1, pair, 0, 0, comm, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  return MPI_Finalize();
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
