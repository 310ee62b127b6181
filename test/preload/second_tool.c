/*
 * A profiler, to list before or after the preload. It calls PMPI_, as most do, or with TOOL_CHAINS
 * set, the next definition. With TOOL_PRINTS set, rank 0 prints its counts in MPI_Finalize.
 */
#include "preload/second_tool.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int tool_calls_elsewhere;
static int inits, meshes, collectives;

#define WRAP(name, count, parameters, ...)                                                         \
  int name parameters {                                                                            \
    __typeof__(name) *next = P##name;                                                              \
    if (getenv("TOOL_CHAINS"))                                                                     \
      *(void **)&next = dlsym(RTLD_NEXT, #name);                                                   \
    count;                                                                                         \
    return next(__VA_ARGS__);                                                                      \
  }

static void count_collective(MPI_Comm comm) {
  collectives++;
  tool_calls_elsewhere += comm != MPI_COMM_WORLD;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own names
WRAP(MPI_Init, inits++, (int *argc, char ***argv), argc, argv)
WRAP(MPI_Cart_create, meshes++,
     (MPI_Comm comm, int ndims, const int dims[], const int periods[], int reorder, MPI_Comm *cart),
     comm, ndims, dims, periods, reorder, cart)
WRAP(MPI_Bcast, count_collective(comm),
     (void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm), buffer, count, type,
     root, comm)
WRAP(MPI_Reduce, count_collective(comm),
     (const void *mine, void *result, int count, MPI_Datatype type, MPI_Op op, int root,
      MPI_Comm comm),
     mine, result, count, type, op, root, comm)
WRAP(MPI_Allreduce, count_collective(comm),
     (const void *mine, void *result, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm), mine,
     result, count, type, op, comm)
WRAP(MPI_Allgatherv, count_collective(comm),
     (const void *mine, int count, MPI_Datatype sent, void *all, const int counts[],
      const int starts[], MPI_Datatype received, MPI_Comm comm),
     mine, count, sent, all, counts, starts, received, comm)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

int MPI_Finalize(void) {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0 && getenv("TOOL_PRINTS"))
    printf("tool: %d init, %d meshes, %d collectives\n", inits, meshes, collectives);
  return PMPI_Finalize();
}
