/* Cutting a host into blocks of cores, one for each rank of a threaded job. */
#ifndef DART_LAUNCH_PACKING_H
#define DART_LAUNCH_PACKING_H

#include "launch/plan.h"

/*
 * As many disjoint blocks as the cores allow. The first `num_sound` go through the host in order,
 * and cross no border that the size lets them respect. The others are made of what that left.
 */
typedef struct {
  int32_t size, num_blocks, num_sound;
  int32_t *cores; /* to free(): `size` for each block, ascending within it */
} dart_packing_t;

/* Packs the cores of `span` alone. */
dart_ret_t dart_packing_make(const dart_layout_t *layout, dart_span_t span, int32_t size,
                             dart_packing_t *packing);

/* Sets each host's slots and quota to what its cores can hold. `num_ranks` may be 0. */
dart_ret_t dart_plan_fit_threads(dart_plan_t *plan, int32_t num_ranks, bool may_pass_slots);

#endif
