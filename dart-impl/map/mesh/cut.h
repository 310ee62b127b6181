/* Cutting a lattice into parts of given sizes, through as few edges as the work allows. */
#ifndef DART_MAP_MESH_CUT_H
#define DART_MAP_MESH_CUT_H

#include "map/mesh/parts.h"

/* All edges, less the most that each part could keep. */
dart_ret_t dart_mesh_lower_bound(const dart_lattice_t *lattice, const int32_t *sizes, int32_t count,
                                 int64_t *lower_bound);

/*
 * The parts have the given sizes, in some order. If they are all one box, `box` gets its sides, and
 * the parts are numbered row-major; else box[0] is 0. The arrays of `cutting` live in `arena`.
 */
dart_ret_t dart_mesh_cut(const dart_lattice_t *lattice, const int32_t *sizes, int32_t count,
                         int64_t work, dart_arena_t *arena, dart_cutting_t *cutting, int32_t *box);

#endif
