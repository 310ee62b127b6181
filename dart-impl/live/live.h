/* What acts on the running units, over any transport. Both MPI and a caller's allgather use it. */
#ifndef DART_LIVE_LIVE_H
#define DART_LIVE_LIVE_H

#include <dash/dart/if/dart_bootstrap.h>

#include "discover/discover.h"

/* Refuses NULL, and a job of which this process is no unit. */
dart_ret_t dart_live_check(const dart_job_t *job);

/* Collective. dart_job_discover, with all that it finds. */
dart_ret_t dart_live_discover(const dart_bootstrap_t *bootstrap, dart_ret_t so_far,
                              dart_discovery_t *found);

/* Collective, after discovery with choices. Does what DART_BIND asks, and so may replace the job.
 */
dart_ret_t dart_live_bind_as_chosen(const dart_peer_set_t *all, dart_discovery_t *found);

/*
 * Binding has two collective steps, so that the caller can prepare for the new job in between. The
 * first starts with an agreement, and may then fail on one unit. The second starts with one too,
 * and destroys `*bound` if it fails.
 */
dart_ret_t dart_live_plan_binding(const dart_peer_set_t *all, dart_ret_t so_far,
                                  const dart_job_t *job, dart_bind_policy_t policy,
                                  dart_job_t **bound);
dart_ret_t dart_live_apply_binding(const dart_peer_set_t *all, dart_ret_t so_far,
                                   const dart_job_t *job, dart_job_t **bound);

/* The calls of dart_measure.h, collective over `team`. */
dart_ret_t dart_live_measure(const dart_peer_set_t *team, const dart_job_t *job,
                             dart_kernel_t kernel, int num_threads, double seconds,
                             double *weights_out, dart_measurement_t *own_out);
dart_ret_t dart_live_measure_with(const dart_peer_set_t *team, dart_kernel_function_t *kernel,
                                  void *context, double seconds, double *weights_out,
                                  dart_measurement_t *own_out);
dart_ret_t dart_live_adjust(const dart_peer_set_t *team, double step_seconds, double damping,
                            double *weights);

#endif
