/* Dividing a pool of CPUs among cpusets that may each use only some of it. */
#ifndef DART_BIND_FAIR_H
#define DART_BIND_FAIR_H

#include "bind/cpus.h"

typedef struct {
  dart_cpulist_t allowed;
  int32_t num_units;
} dart_cpuset_users_t;

/*
 * Sets each pu's `item` to the cpuset that gets it, or to -1 if none may. Whole runs within
 * `grain` go to one cpuset. No other division gives the smallest cpuset's units more of them.
 */
dart_ret_t dart_share_among_cpusets(dart_pu_t *pus, int32_t count, dart_border_t grain,
                                    const dart_cpuset_users_t *cpusets, int32_t num_cpusets);

#endif
