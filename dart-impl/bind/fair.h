/* Sharing CPUs among groups of units whose cpusets each allow only some of them. */
#ifndef DART_BIND_FAIR_H
#define DART_BIND_FAIR_H

#include "bind/cpus.h"

typedef struct {
  dart_cpulist_t allowed;
  int32_t num_units;
} dart_cpuset_users_t;

/*
 * Sets each CPU's `item` to the group that gets it, or to -1 if none may. Whole objects of `grain`
 * go to one group. The division is max-min fair in objects a unit.
 */
dart_ret_t dart_share_among_cpusets(dart_pu_t *pus, int32_t count, dart_border_t grain,
                                    const dart_cpuset_users_t *cpusets, int32_t num_cpusets,
                                    dart_arena_t *scratch);

#endif
