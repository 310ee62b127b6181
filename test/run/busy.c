/*
 * busy SECONDS [STEPS]: an OpenMP program for the watcher. Its threads compute for that many
 * seconds on the clock, or, with STEPS, each does that many steps of work. It prints how long it
 * took.
 */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static void do_step(void) {
  volatile double sum = 0;
  for (int i = 0; i < 10000000; i++)
    sum = sum + i;
}

int main(int argc, char **argv) {
  const double start = omp_get_wtime();
  const double seconds = argc > 1 ? strtod(argv[1], NULL) : 0;
  const long steps = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
#pragma omp parallel
  {
    while (omp_get_wtime() - start < seconds)
      do_step();
    for (long step = 0; step < steps; step++) {
      do_step();
#pragma omp barrier
    }
  }
  printf("%.3f\n", omp_get_wtime() - start);
  return 0;
}
