/*
 * An ordinary MPI program that sends many bytes, for running under the preload.
 *
 *   traffic halo DIMS PERIODS     exchanges 64 KiB with each neighbour, 8 times
 *   traffic allgather             gathers 256 KiB from each rank
 */
#include <string.h>

#include "mpi/cart_support.h"

enum {
  HALO_BYTES = 64 << 10,
  HALO_STEPS = 8,
  BLOCK_BYTES = 256 << 10
};

static void halo(const mesh_t *mesh) {
  MPI_Comm cart = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, mesh->ndims, mesh->dims, mesh->periods, 1, &cart);
  for (int step = 0; step < HALO_STEPS; step++)
    exchange_halos(cart, mesh->ndims, HALO_BYTES);
  MPI_Comm_free(&cart);
}

static void allgather(void) {
  static char own[BLOCK_BYTES];
  const int size = size_of(MPI_COMM_WORLD);
  char *all = malloc((size_t)size * BLOCK_BYTES);
  CHECK(all);
  memset(own, rank_in(MPI_COMM_WORLD), sizeof own);
  MPI_Allgather(own, BLOCK_BYTES, MPI_CHAR, all, BLOCK_BYTES, MPI_CHAR, MPI_COMM_WORLD);
  for (long i = 0; i < (long)size * BLOCK_BYTES; i += BLOCK_BYTES / 2)
    CHECK(all[i] == i / BLOCK_BYTES);
  free(all);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  if (argc == 4) {
    const mesh_t mesh = parse_mesh(argv[2], argv[3]);
    halo(&mesh);
  } else {
    allgather();
  }
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return 0;
}
