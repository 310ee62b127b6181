/* The threads of a host's units at one moment, with what each has done since the moment before. */
#ifndef DART_RUN_SAMPLE_H
#define DART_RUN_SAMPLE_H

#include "job/cpulist.h"
#include "run/census.h"

typedef struct {
  int32_t unit, id;
  dart_cpulist_t mask;
  dart_thread_times_t total;   /* in its life */
  dart_thread_times_t step;    /* since the sample before */
  dart_thread_times_t watched; /* since the first sample */
} dart_thread_t;

/* Start it as {0}. */
typedef struct {
  double time;
  double seconds;         /* since the sample before; 0 in the first */
  dart_thread_t *threads; /* by unit, and then by id */
  int32_t num_threads, capacity;
  bool knows_waiting; /* otherwise no thread shows any */

  int32_t cpu_limit;
  double *unused; /* by OS number, as from dart_proc_cpu_times */
  double *used;   /* the seconds in which each ran any process since the sample before; or NULL */
  dart_arena_t arena;
} dart_thread_sample_t;

/* Updates the census too. `before` may be empty. Release the sample after a failure too. */
dart_ret_t dart_thread_sample_take(dart_thread_sample_t *sample, const dart_thread_sample_t *before,
                                   dart_proc_t *proc, dart_census_t *census, int32_t cpu_limit);
void dart_thread_sample_release(dart_thread_sample_t *sample);

typedef struct {
  const dart_thread_t *first, *end;
} dart_threads_t;

dart_threads_t dart_sample_threads_of(const dart_thread_sample_t *sample, int32_t unit);

/* A thread that waits for a CPU is as busy as one that has it. One that mostly sleeps is no load.
 */
static inline bool dart_is_busy(dart_thread_times_t times, double seconds) {
  return seconds > 0 && times.running + times.waiting >= 0.25 * seconds;
}

#endif
