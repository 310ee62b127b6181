/* Prints "THREAD CPU" for each CPU in the mask of each OpenMP thread. */
#include <omp.h>
#include <sched.h>
#include <stdio.h>

int main(void) {
#pragma omp parallel
  {
    cpu_set_t mask;
    if (sched_getaffinity(0, sizeof mask, &mask) == 0)
      for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &mask))
          printf("%d %d\n", omp_get_thread_num(), cpu);
  }
  return 0;
}
