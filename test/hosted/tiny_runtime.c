#include <dash/dart/if/dart.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <dart-locality/dart_hosted.h>

static struct board {
  pthread_barrier_t barrier;
  char slots[TINY_UNITS][4096];
} * board;

static struct {
  size_t size; /* 0 if there is no such team */
  dart_global_unit_t units[TINY_UNITS];
} teams[INT16_MAX + 1];

static int rank;

/* The library has functions of these names too, and must never reach these. */
#define TRAP(name)                                                                                 \
  void name(void);                                                                                 \
  void name(void) {                                                                                \
    fputs("the library has called the runtime's " #name "\n", stderr);                             \
    abort();                                                                                       \
  }
TRAP(dart_config)
TRAP(dart_barrier)
TRAP(dart_initialized)
TRAP(dart_segment_create)

static int allgather(void *context, const void *mine, size_t bytes, void *all) {
  (void)context;
  pthread_barrier_wait(&board->barrier);
  memcpy(board->slots[rank], mine, bytes);
  pthread_barrier_wait(&board->barrier);
  for (size_t unit = 0; unit < TINY_UNITS; unit++)
    memcpy((char *)all + unit * bytes, board->slots[unit], bytes);
  return 0;
}

static void start_units(void) {
  pthread_barrierattr_t shared;
  board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pthread_barrierattr_init(&shared);
  pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
  pthread_barrier_init(&board->barrier, &shared, TINY_UNITS);
  for (rank = 0; rank < TINY_UNITS; rank++)
    if (fork() == 0) {
      alarm(60);
      return;
    }
  bool has_failed = false;
  for (int status = 0; wait(&status) > 0;)
    has_failed |= status != 0;
  exit(has_failed);
}

dart_ret_t dart_init(void) {
  start_units();
  for (int unit = 0; unit < TINY_UNITS; unit++)
    teams[DART_TEAM_ALL].units[teams[DART_TEAM_ALL].size++].id = unit;
  const dart_bootstrap_t all = {sizeof all, rank, TINY_UNITS, NULL, allgather};
  const dart_hosted_teams_t calls = {sizeof calls, dart_team_size, dart_team_unit_l2g};
  if (dart_hosted_init(&all, rank == 5 ? NULL : &calls) != DART_ERR_INVAL)
    abort();
  return dart_hosted_init(&all, &calls);
}

dart_ret_t dart_exit(void) {
  dart_hosted_exit();
  return DART_OK;
}

dart_ret_t dart_myid(dart_global_unit_t *unit) {
  unit->id = rank;
  return DART_OK;
}

dart_ret_t dart_team_size(dart_team_t team, size_t *size) {
  *size = teams[team].size;
  return *size > 0 ? DART_OK : DART_ERR_INVAL;
}

dart_ret_t dart_team_unit_l2g(dart_team_t team, dart_team_unit_t unit, dart_global_unit_t *global) {
  *global = teams[team].units[unit.id];
  return DART_OK;
}

dart_ret_t dart_team_create(const dart_domain_locality_t *domain, dart_team_t team) {
  teams[team].size = 0;
  for (int i = domain->num_units - 1; i >= 0; i--)
    teams[team].units[teams[team].size++] = domain->unit_ids[i];
  return dart_team_locality_init(team);
}

dart_ret_t dart_team_destroy(dart_team_t team) {
  teams[team].size = 0;
  return dart_team_locality_finalize(team);
}
