/* One unit's steps, summed up. Its size does not grow with their number. */
#ifndef DART_RUN_TALLY_H
#define DART_RUN_TALLY_H

#include "run/waiting.h"

/* Start it as {0}, and free `with_threads`. */
typedef struct {
  double seconds;
  double lost[DART_NUM_LOSSES];     /* each step's share, times its seconds */
  double affected[DART_NUM_LOSSES]; /* the seconds in which it was more than slight */
  double *with_threads;             /* the seconds with each number of busy threads */
  int32_t most_threads, capacity;
} dart_tally_t;

dart_ret_t dart_tally_add(dart_tally_t *tally, const dart_step_t *step, double seconds);

/* The most threads that were busy for longer than a start-up or a burst. */
int32_t dart_tally_busy_threads(const dart_tally_t *tally);

/* Fills in the seconds, the busy threads and the losses. */
void dart_tally_sum(const dart_tally_t *tally, dart_unit_usage_t *usage);

#endif
