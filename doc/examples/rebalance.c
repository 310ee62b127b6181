/* Divides each step's work by weights that are measured first, and then follow the steps' times. */
#include <dash/dart/if/dart_mpi.h>

#include "check.h"

enum {
  NUM_ITEMS = 1000000,
  NUM_STEPS = 5
};

/* One slice of the integral of 4 / (1 + x * x) from 0 to 1. */
static double integrate(int64_t first, int64_t count) {
  double sum = 0;
  for (int64_t item = first; item < first + count; item++) {
    const double x = ((double)item + 0.5) / NUM_ITEMS;
    sum += 4 / (1 + x * x);
  }
  return sum / NUM_ITEMS;
}

int main(int argc, char **argv) {
  dart_global_unit_t me;
  size_t size = 0;
  check(dart_init(&argc, &argv));
  check(dart_myid(&me));
  check(dart_size(&size));
  double *weights = allocate(size, sizeof *weights);
  int64_t *counts = allocate(size, sizeof *counts);
  int64_t *offsets = allocate(size, sizeof *offsets);

  /* With one thread, since that is what the steps run on. */
  check(dart_measure_weights(DART_TEAM_ALL, DART_KERNEL_COMPUTE, 1, 0, weights, NULL));
  double pi = 0;
  for (int step = 0; step < NUM_STEPS; step++) {
    check(dart_partition(NUM_ITEMS, 1, (int)size, weights, counts, offsets));
    const double start = MPI_Wtime();
    const double slice = integrate(offsets[me.id], counts[me.id]);
    const double seconds = MPI_Wtime() - start; /* without the wait for the others */
    MPI_Allreduce(&slice, &pi, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    check(dart_team_adjust_weights(DART_TEAM_ALL, seconds, 0.5, weights));
  }

  if (me.id == 0)
    printf("pi is %.8f\n", pi);
  free(weights);
  free(counts);
  free(offsets);
  check(dart_exit());
  return 0;
}
