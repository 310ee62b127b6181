/* --threads T: how many ranks each host takes, and which block of T cores each gets. */
#ifndef DART_LAUNCH_THREADS_H
#define DART_LAUNCH_THREADS_H

#include "launch/binding.h"
#include "launch/plan.h"

/* How many blocks of `size` cores the span holds that cross no border that they need not cross. */
dart_ret_t dart_count_local_blocks(const dart_layout_t *layout, dart_span_t span, int32_t size,
                                   int32_t *count);

/* The span must have enough cores. `cores` gets those of each block, `size` at a time. */
dart_ret_t dart_make_blocks(const dart_layout_t *layout, dart_span_t span, int32_t size,
                            int32_t count, dart_arena_t *arena, int32_t **cores);

/* Sets each host's slots and quota to what its cores can hold. */
dart_ret_t dart_plan_fit_threads(dart_plan_t *plan, bool may_pass_slots);

dart_binder_t dart_bind_threads;

#endif
