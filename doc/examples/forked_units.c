/* forked_units N [JOB-FILE]: N plain processes find their job, over an allgather in shared memory.
 */
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for MAP_ANONYMOUS
#include <dash/dart/if/dart.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  MAX_UNITS = 256,
  MAX_BYTES = 4096
};

static struct board {
  pthread_barrier_t barrier;
  char bytes[MAX_UNITS * MAX_BYTES];
} * board;

static int allgather(void *context, const void *mine, size_t bytes, void *all) {
  const dart_bootstrap_t *self = context;
  memcpy(board->bytes + (size_t)self->rank * bytes, mine, bytes);
  pthread_barrier_wait(&board->barrier);
  memcpy(all, board->bytes, (size_t)self->num_units * bytes);
  pthread_barrier_wait(&board->barrier);
  return 0;
}

static int run_unit(int rank, int num_units, const char *path) {
  dart_bootstrap_t self = {sizeof self, rank, num_units, &self, allgather};
  dart_job_t *job = NULL;
  int threads = 0;
  dart_ret_t result = dart_job_discover(&self, &job);
  if (result == DART_OK)
    result = dart_job_unit_thread_limit(job, DART_GLOBAL_UNIT_ID(rank), &threads, NULL);
  if (result == DART_OK && rank == 0 && path)
    result = dart_job_save(job, path);
  if (result == DART_OK)
    printf("unit %d: threads %d\n", rank, threads);
  else
    fprintf(stderr, "unit %d: %s\n", rank, dart_last_error());
  dart_job_destroy(job);
  return result != DART_OK;
}

int main(int argc, char **argv) {
  const long num_units = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
  board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (num_units < 1 || num_units > MAX_UNITS || board == MAP_FAILED) {
    fprintf(stderr, "give a number of units from 1 to %d\n", MAX_UNITS);
    return 2;
  }
  pthread_barrierattr_t between_processes;
  pthread_barrierattr_init(&between_processes);
  pthread_barrierattr_setpshared(&between_processes, PTHREAD_PROCESS_SHARED);
  pthread_barrier_init(&board->barrier, &between_processes, (unsigned)num_units);
  for (int rank = 0; rank < num_units; rank++)
    if (fork() == 0)
      return run_unit(rank, (int)num_units, argv[2]);
  int failures = 0;
  for (int status = 0; wait(&status) > 0;)
    failures += status != 0;
  return failures > 0;
}
