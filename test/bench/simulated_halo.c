/*
 * Under SimGrid: the simulated time of a halo exchange on a periodic square mesh, in rank order and
 * as dart_cart_create places it. The argument is the size of a message, in KiB.
 */
#include <math.h>

#include <dash/dart/if/dart_mpi.h>

#include "mpi/cart_support.h"

enum {
  STEPS = 2
};

static double time_of(int reorder, int face_bytes) {
  const int side = (int)lround(sqrt(size_of(MPI_COMM_WORLD)));
  MPI_Comm cart = MPI_COMM_NULL;
  if (dart_cart_create(MPI_COMM_WORLD, 2, (const int[]){side, side}, (const int[]){1, 1}, reorder,
                       &cart) != DART_OK)
    check_failed(__FILE__, __LINE__, dart_last_error());
  MPI_Barrier(cart);
  const double start = MPI_Wtime();
  for (int step = 0; step < STEPS; step++)
    exchange_halos(cart, 2, face_bytes);
  const double own = (MPI_Wtime() - start) / STEPS;
  double slowest = 0;
  MPI_Allreduce(&own, &slowest, 1, MPI_DOUBLE, MPI_MAX, cart);
  MPI_Comm_free(&cart);
  return slowest;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  CHECK(argc == 2);
  const int face_bytes = 1024 * (int)strtol(argv[1], NULL, 10);
  const double plain = time_of(0, face_bytes);
  const double mapped = time_of(1, face_bytes);
  if (rank_in(MPI_COMM_WORLD) == 0)
    printf("%.0f %.0f %.2f\n", 1e6 * plain, 1e6 * mapped, plain / mapped);
  MPI_Finalize();
  return 0;
}
