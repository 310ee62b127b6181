/*
 * What a watcher measured of each unit. No two units measure alike, so it is kept beside the host
 * classes. A watched unit's mask and `omp_threads` are those of its busy threads.
 */
#ifndef DART_JOB_USAGE_H
#define DART_JOB_USAGE_H

#include "base/arena.h"

/* Each is a share from 0 to 1. What lasted only for a start-up or a burst is 0. */
typedef enum {
  DART_LOSS_CROWDED,   /* of the time: it waited for a CPU that the job itself was using */
  DART_LOSS_STACKED,   /* the part of that in which its masks kept it from free CPUs */
  DART_LOSS_CONTENDED, /* of the time: it waited for a CPU that others were using */
  DART_LOSS_THROTTLED, /* of the time: a quota stopped it */
  DART_LOSS_REMOTE,    /* of its memory: that was far from its busy threads */
  DART_NUM_LOSSES
} dart_loss_t;

extern const char *const dart_loss_names[DART_NUM_LOSSES];

enum {
  DART_LOSS_UNKNOWN = -1 /* its source was missing */
};

typedef struct {
  int32_t pid, rank; /* the rank is -1 if no launcher states it */
  int32_t busy_threads;
  double seconds; /* for how long it was watched */
  double losses[DART_NUM_LOSSES];

  /* One unit of a host has these: by OS number, the percent of the time that any process ran. */
  int32_t num_cpus;
  const int32_t *cpus_busy;

  /* None is NULL. */
  const char *name;       /* of its busiest process */
  const char *variables;  /* those that place threads, as "NAME=VALUE" with spaces between */
  const char *neighbours; /* the processes that it contended with */
} dart_unit_usage_t;

/* Its OMP_NUM_THREADS, or 0. */
int32_t dart_usage_stated_threads(const dart_unit_usage_t *unit);

/* Nothing is judged on less. */
static const double dart_shortest_watch = 0.9;

/* How the files of one watch's hosts belong together. None of the texts is NULL. */
typedef struct {
  const char *launch; /* equal in one launch; may be "" */
  const char *hosts;  /* all that it has, as a bracket list; may be "" */
  const char *gaps;   /* in words, what a folder lacked or had too much of; may be "" */
  int32_t num_ranks;  /* of the whole launch; 0 if unknown */
  double start, end;  /* of the watch, in seconds since 1970 */
} dart_watch_scope_t;

typedef struct {
  dart_watch_scope_t scope;
  int32_t count;
  dart_unit_usage_t *units; /* by unit id */
  dart_arena_t arena;
} dart_usage_t;

/* Copies `scope`, and leaves the units to fill in. Destroy the usage after a failure too. */
dart_ret_t dart_usage_new(const dart_watch_scope_t *scope, int32_t count, dart_usage_t **usage);

/* Copies a unit, with its texts into the arena. */
dart_ret_t dart_unit_usage_copy(dart_arena_t *arena, const dart_unit_usage_t *unit,
                                dart_unit_usage_t *copy);

/* `usage` may be NULL, as the copy then is. */
dart_ret_t dart_usage_copy(const dart_usage_t *usage, dart_usage_t **copy);
void dart_usage_destroy(dart_usage_t *usage);

#endif
