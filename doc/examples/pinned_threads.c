/* Binds units and OpenMP threads, and keeps each thread's data in the memory next to it. */
#include <omp.h>

#include "check.h"

enum {
  NUM_ITEMS = 1 << 20
};

static const int squares[] = {0, 1, 4, 9};

int main(int argc, char **argv) {
  dart_team_unit_t me;
  int cores = 0;
  check(dart_init(&argc, &argv));
  check(dart_team_myid(DART_TEAM_ALL, &me));

  /* Bind first: memory that is already written stays where it is. */
  check(dart_bind_units(DART_BIND_COMPACT));
  check(dart_unit_thread_limit(DART_TEAM_ALL, me, NULL, &cores));

  const size_t bytes = NUM_ITEMS * sizeof(int);
  void *memory = NULL;
  dart_replica_t *tables = NULL;
  check(dart_memory_alloc(NULL, DART_ALLOC_FASTEST, bytes, &memory, NULL));
  check(dart_replica_create(squares, sizeof squares, &tables));

  int *items = memory;
  long sum = 0;
#pragma omp parallel num_threads(cores) reduction(+ : sum)
  {
    const void *nearest = NULL;
    check(dart_bind_thread(omp_get_thread_num(), omp_get_num_threads(), DART_THREADS_SPREAD, NULL));
    check(dart_replica_nearest(tables, &nearest));
    const int *table = nearest;
#pragma omp for
    for (int i = 0; i < NUM_ITEMS; i++) {
      items[i] = table[i % 4];
      sum += items[i];
    }
    check(dart_restore_thread());
  }

  printf("unit %d has the sum %ld\n", me.id, sum);
  dart_replica_destroy(tables);
  check(dart_memory_free(memory, bytes));
  check(dart_exit());
  return 0;
}
