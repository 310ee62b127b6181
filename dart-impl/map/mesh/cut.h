/* Cutting a lattice into parts of given sizes, through as few edges as the work allows. */
#ifndef DART_MAP_MESH_CUT_H
#define DART_MAP_MESH_CUT_H

#include "map/mesh/parts.h"

/* The parts have the given sizes, in some order. The arrays of `cutting` live in `arena`. */
dart_ret_t dart_mesh_cut(const dart_lattice_t *lattice, const int32_t *sizes, int32_t count,
                         int64_t work, dart_arena_t *arena, dart_cutting_t *cutting);

#endif
