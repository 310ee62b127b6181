/* Each unit runs as many OpenMP threads as its share of the node holds, and no more. */
#include <omp.h>

#include "check.h"

int main(int argc, char **argv) {
  dart_team_unit_t me;
  int threads = 0;
  int cores = 0;
  check(dart_init(&argc, &argv));
  check(dart_team_myid(DART_TEAM_ALL, &me));
  check(dart_unit_thread_limit(DART_TEAM_ALL, me, &threads, &cores));

  /* Code that is bound by arithmetic gains little from hyperthreads, so this takes whole cores. */
  omp_set_num_threads(cores);
  int started = 0;
#pragma omp parallel reduction(+ : started)
  started++;

  printf("unit %d ran %d threads, of at most %d\n", me.id, started, threads);
  check(dart_exit());
  return 0;
}
