/* A job as the check sees it: on the CPUs of its allocation alone, and where OpenMP puts it. */
#ifndef DART_CHECK_CONFINE_H
#define DART_CHECK_CONFINE_H

#include "job/job.h"

/*
 * Fills `view`, which borrows all from the job but the host classes. Those have no parts. In them,
 * a mask is just the unit's OpenMP places, and a share's `cpus` are those that its threads land on.
 * `threads` is as for dart_job_check. Release it after a failure too.
 */
dart_ret_t dart_job_confine(const dart_job_t *job, int32_t threads, dart_job_t *view);
void dart_job_view_release(dart_job_t *view);

/* Whether a unit's OpenMP settings would keep it from using a new mask well. */
bool dart_openmp_is_in_the_way(const dart_host_bindings_t *bindings);

#endif
