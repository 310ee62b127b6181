/* What the waiting in one sample cost each unit, and who is to blame for it. */
#ifndef DART_RUN_WAITING_H
#define DART_RUN_WAITING_H

#include "job/usage.h"
#include "run/sample.h"

/* A slight loss is the noise of any host. A notable one is reported, if it is of the whole watch.
 */
static const double dart_slight_loss = 0.05, dart_notable_loss = 0.1;

/* What the threads of all units together ask of each CPU. The arrays go by OS number. */
typedef struct {
  const dart_thread_sample_t *sample;
  double *demand;   /* in CPUs, if each busy thread spread itself over its mask */
  double *outside;  /* the share of the time that went to other processes */
  double outsiders; /* the same in CPUs, for all that the units may run on */
  double free_cpus; /* of the job's, which no busy thread asks for */
} dart_pressure_t;

/* `unseen` are the CPU seconds of the units' threads that came and went between two samples. */
dart_ret_t dart_pressure_find(dart_pressure_t *pressure, const dart_thread_sample_t *sample,
                              dart_cpulist_t job_cpus, double unseen, dart_arena_t *arena);

/* One unit between two samples. */
typedef struct {
  int32_t busy_threads;
  dart_cpuset_t cpus; /* of their masks */
  double running;     /* the CPU seconds of all its threads */
  double losses[DART_NUM_LOSSES];
} dart_step_t;

/* Fills in all but the losses. */
void dart_step_start(dart_step_t *step, const dart_thread_sample_t *sample, int32_t unit);

/* Fills in the losses of time. A quota has stopped the unit for `throttled` of it, at most. */
void dart_step_blame(dart_step_t *step, const dart_pressure_t *pressure, int32_t unit,
                     double throttled);

#endif
