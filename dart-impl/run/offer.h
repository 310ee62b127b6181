/* Which CPUs the ranks of a host may be given: all that their job has there, and nobody withheld.
 */
#ifndef DART_RUN_OFFER_H
#define DART_RUN_OFFER_H

#include "base/task.h"
#include "job/bindings.h"
#include "job/layout.h"

/* One rank, as it was launched. */
typedef struct {
  int32_t local_rank;
  const dart_binding_t *binding;
  dart_cpulist_t launcher_mask; /* empty if unknown */
} dart_launched_t;

/*
 * Appends each rank's binding, with the CPUs that it may be given for its mask. `are_alike` tells
 * whether ranks that are not among these would be offered the same. `task` is this process's.
 */
dart_ret_t dart_offer_cpus(const dart_layout_t *layout, const dart_launched_t *ranks, int32_t count,
                           const dart_task_t *task, dart_host_bindings_t *offers, bool *are_alike);

#endif
