/* Prints the unit's thread limit, and how many CPUs OpenMP has left to the main thread. */
#include <dash/dart/if/dart.h>
#include <sched.h>
#include <stdio.h>

#include "support/test.h"

int main(int argc, char **argv) {
  int threads = 0;
#pragma omp parallel reduction(+ : threads)
  threads++;
  require(threads > 0);
  assert_ok(dart_init(&argc, &argv));
  assert_ok(dart_unit_thread_limit(DART_TEAM_ALL, DART_TEAM_UNIT_ID(0), &threads, NULL));
  cpu_set_t mask;
  require(sched_getaffinity(0, sizeof mask, &mask) == 0);
  printf("%d %d\n", threads, CPU_COUNT(&mask));
  assert_ok(dart_exit());
  return 0;
}
