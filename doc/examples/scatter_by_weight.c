/* Unit 0 deals an array out with MPI_Scatterv, so that faster units get more of it. */
#include <dash/dart/if/dart_mpi.h>

#include "check.h"

enum {
  NUM_ITEMS = 10000,
  BLOCK_SIZE = 8
};

/* MPI counts in int, and dart_partition in 64 bits. */
static int *narrow(const int64_t *wide, size_t count) {
  int *numbers = allocate(count, sizeof *numbers);
  for (size_t i = 0; i < count; i++)
    numbers[i] = (int)wide[i];
  return numbers;
}

int main(int argc, char **argv) {
  dart_global_unit_t me;
  size_t size = 0;
  check(dart_init(&argc, &argv));
  check(dart_myid(&me));
  check(dart_size(&size));

  /* Every unit gets the same answer, with no message sent. */
  double *weights = allocate(size, sizeof *weights);
  int64_t *counts = allocate(size, sizeof *counts);
  int64_t *offsets = allocate(size, sizeof *offsets);
  check(dart_team_weights(DART_TEAM_ALL, weights));
  check(dart_partition(NUM_ITEMS, BLOCK_SIZE, (int)size, weights, counts, offsets));

  int *all = allocate(me.id == 0 ? NUM_ITEMS : 0, sizeof *all);
  for (int i = 0; me.id == 0 && i < NUM_ITEMS; i++)
    all[i] = i;
  int *mpi_counts = narrow(counts, size);
  int *mpi_offsets = narrow(offsets, size);
  const int count = mpi_counts[me.id];
  int *mine = allocate((size_t)count, sizeof *mine);
  MPI_Scatterv(all, mpi_counts, mpi_offsets, MPI_INT, mine, count, MPI_INT, 0, MPI_COMM_WORLD);
  if (count > 0)
    printf("unit %d got %d items, %d to %d\n", me.id, count, mine[0], mine[count - 1]);

  free(mine);
  free(mpi_offsets);
  free(mpi_counts);
  free(all);
  free(offsets);
  free(counts);
  free(weights);
  check(dart_exit());
  return 0;
}
