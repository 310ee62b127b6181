/* Knows nothing of the library, and prints what the preload did to its two calls. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

static MPI_Comm last_comm;

/* This file is a library, so it comes between the preload and MPI, and sees the communicator. */
int PMPI_Bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm) {
  int (*next)(void *, int, MPI_Datatype, int, MPI_Comm) = dlsym(RTLD_NEXT, "PMPI_Bcast");
  last_comm = comm;
  return next(buffer, count, datatype, root, comm);
}

// NOLINTNEXTLINE(readability-redundant-declaration): it defines the alias
int MPI_Bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm)
    __attribute__((weak, alias("PMPI_Bcast")));

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  int order = MPI_CONGRUENT;
  MPI_Comm mesh = MPI_COMM_NULL;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Cart_create(MPI_COMM_WORLD, 1, &size, (int[]){0}, 1, &mesh);
  MPI_Comm_compare(MPI_COMM_WORLD, mesh, &order);
  MPI_Comm_free(&mesh);
  MPI_Bcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD);
  if (rank == 0)
    printf("mesh %s, broadcast %s\n", order == MPI_CONGRUENT ? "as it was" : "reordered",
           last_comm == MPI_COMM_WORLD ? "as it was" : "routed");
  return MPI_Finalize();
}
