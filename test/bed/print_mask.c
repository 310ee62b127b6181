/* Prints "RANK HOST CPU,CPU,... OMP_NUM_THREADS" under any launcher, with "-" for what is unset. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *variable(const char *name, const char *otherwise) {
  const char *const value = getenv(name);
  return value ? value : otherwise;
}

int main(void) {
  cpu_set_t mask;
  char host[256] = "";
  if (gethostname(host, sizeof host - 1) != 0 || sched_getaffinity(0, sizeof mask, &mask) != 0) {
    perror("print_mask");
    return EXIT_FAILURE;
  }
  /* An mpirun in a batch script passes on the script's SLURM_PROCID. */
  const char *const rank =
      variable("OMPI_COMM_WORLD_RANK", variable("PMI_RANK", variable("SLURM_PROCID", "-")));
  /* Hydra can die of a broken pipe if rank 0 is gone before its input has ended. */
  if (getenv("MPI_LOCALRANKID") && strcmp(rank, "0") == 0)
    while (getchar() != EOF)
      continue;

  printf("%s %s", rank, host);
  char separator = ' ';
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
    if (CPU_ISSET(cpu, &mask)) {
      printf("%c%d", separator, cpu);
      separator = ',';
    }
  printf(" %s\n", variable("OMP_NUM_THREADS", "-"));
  return EXIT_SUCCESS;
}
