/* The binding plan of one machine: which units overlap, and which CPUs they may be given. */
#ifndef DART_BIND_MACHINE_H
#define DART_BIND_MACHINE_H

#include <dash/dart/if/dart_bind.h>

#include "job/job.h"

/*
 * `hosts` are all that share the machine's CPUs; usually there is one. `masks` gets the new mask of
 * each unit, host after host. The array is in the arena, and its lists there or in the job.
 */
dart_ret_t dart_bind_machine(const dart_job_t *job, const int32_t *hosts, int32_t num_hosts,
                             dart_bind_policy_t policy, dart_arena_t *arena,
                             dart_cpulist_t **masks);

#endif
