/* Cutting a pool of CPUs into one piece a unit, along the hardware's borders. */
#ifndef DART_BIND_CUT_H
#define DART_BIND_CUT_H

#include <dash/dart/if/dart_bind.h>

#include "bind/cpus.h"

/* Puts spots that are in logical order into the one that dart_bind_cut needs. */
void dart_bind_order(dart_spot_t *spots, int32_t count);

/*
 * Fills `pieces` with lists in the arena that together hold every spot, of which there must be one.
 * They share a core only if cores are too few, and a CPU only if CPUs are. `num_threads` is what
 * the units mean to run, or 0.
 */
dart_ret_t dart_bind_cut(const dart_spot_t *spots, int32_t count, int32_t num_units,
                         int32_t num_threads, dart_bind_policy_t policy, dart_arena_t *arena,
                         dart_cpulist_t *pieces);

#endif
