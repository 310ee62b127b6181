/* Dealing all of a host's cores to its units, in masks that need not be of one size. */
#ifndef DART_CHECK_FIX_MASKS_H
#define DART_CHECK_FIX_MASKS_H

#include "job/bindings.h"
#include "job/layout.h"

/* The borders that no mask may cross, as bits. They cut the host into pools of cores. */
enum {
  DART_POOL_BY_KIND = 1,
  DART_POOL_BY_NUMA = 2,
  DART_POOL_BY_PACKAGE = 4,
  DART_POOL_BY_HOMES = 8 /* only the cores near a device are dealt */
};

typedef struct {
  const dart_layout_t *layout;
  const dart_cpuset_t *homes; /* from dart_layout_device_homes */
  const int32_t *needs;       /* the CPUs that each unit should get, 1 or more */
  int32_t num_units;
} dart_mask_order_t;

/*
 * Appends a binding for each unit, or none at all if the CPUs are fewer than the units. Pools are
 * left idle only where the units are too few for them, or too large.
 */
dart_ret_t dart_deal_masks(const dart_mask_order_t *order, unsigned borders,
                           dart_host_bindings_t *bindings);

#endif
