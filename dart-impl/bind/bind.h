/* Binding units and threads: what lies behind the calls of dart_bind.h. */
#ifndef DART_BIND_BIND_H
#define DART_BIND_BIND_H

#include <dash/dart/if/dart_bind.h>

#include "job/job.h"

enum {
  DART_BIND_UNASKED = DART_BIND_SPREAD + 1
};

/* Reads DART_BIND as a dart_bind_policy_t, or DART_BIND_UNASKED. */
dart_ret_t dart_bind_policy_from_environment(int *policy);

/*
 * Plans one machine. `hosts` are all that share the machine's CPUs; usually there is one. `masks`
 * gets the new mask of each unit, host after host. The array is in the arena, and its lists there
 * or in the job.
 */
dart_ret_t dart_bind_machine(const dart_job_t *job, const int32_t *hosts, int32_t num_hosts,
                             dart_bind_policy_t policy, dart_arena_t *arena,
                             dart_cpulist_t **masks);

/* The CPU of thread `index` of `count`. It checks the last three arguments. */
dart_ret_t dart_thread_cpu(const dart_job_t *job, int32_t unit, int index, int count,
                           dart_thread_policy_t policy, int *cpu);

#endif
