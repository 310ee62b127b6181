/* Unit 0 deals an array out with MPI_Scatterv, so that faster units get more of it. */
#include <dash/dart/if/dart_mpi.h>

#include "check.h"

enum {
  NUM_ITEMS = 10000,
  BLOCK_SIZE = 8
};

int main(int argc, char **argv) {
  dart_global_unit_t me;
  size_t size = 0;
  check(dart_init(&argc, &argv));
  check(dart_myid(&me));
  check(dart_size(&size));

  /* Every unit gets the same answer, with no message sent. */
  double *weights = allocate(size, sizeof *weights);
  int *counts = allocate(size, sizeof *counts);
  int *offsets = allocate(size, sizeof *offsets);
  check(dart_team_weights_by(DART_TEAM_ALL, DART_WEIGH_BY_THREADS, weights));
  check(dart_partition_int(NUM_ITEMS, BLOCK_SIZE, (int)size, weights, counts, offsets));

  int *all = allocate(me.id == 0 ? NUM_ITEMS : 0, sizeof *all);
  for (int i = 0; me.id == 0 && i < NUM_ITEMS; i++)
    all[i] = i;
  const int count = counts[me.id];
  int *mine = allocate((size_t)count, sizeof *mine);
  MPI_Scatterv(all, counts, offsets, MPI_INT, mine, count, MPI_INT, 0, MPI_COMM_WORLD);
  if (count > 0)
    printf("unit %d got %d items, %d to %d\n", me.id, count, mine[0], mine[count - 1]);

  free(mine);
  free(all);
  free(offsets);
  free(counts);
  free(weights);
  check(dart_exit());
  return 0;
}
