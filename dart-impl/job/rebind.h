/* Deriving a job from another, with other masks or settings for its units. */
#ifndef DART_JOB_REBIND_H
#define DART_JOB_REBIND_H

#include "job/job.h"

/* Gets a unit's mask and settings, and may change them. */
typedef dart_ret_t dart_rebinder_t(void *context, int32_t unit, dart_cpuset_t *mask,
                                   dart_unit_settings_t *settings);

/*
 * The hosts, nodes, unit ids and network stay. The caller destroys the new job. If `class_of_host`
 * is not NULL, `change` is called only for the first host of each class, and the others get the
 * same bindings. Class numbers are below num_hosts, and a class must lie within one host class.
 */
dart_ret_t dart_job_rebind(const dart_job_t *job, const int32_t *class_of_host,
                           dart_rebinder_t *change, void *context, dart_job_t **changed);

/* The same, with `stated` overriding every unit's settings, and idle hosts' clocks. */
dart_ret_t dart_job_restate(const dart_job_t *job, dart_unit_settings_t stated,
                            dart_job_t **changed);

#endif
