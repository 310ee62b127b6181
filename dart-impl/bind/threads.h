/* Which of a unit's CPUs each of its threads gets. */
#ifndef DART_BIND_THREADS_H
#define DART_BIND_THREADS_H

#include <dash/dart/if/dart_bind.h>

/* The CPU of thread `index` of `count`. It checks the last three arguments. */
dart_ret_t dart_thread_cpu(const dart_job_t *job, int32_t unit, int index, int count,
                           dart_thread_policy_t policy, int *cpu);

#endif
