/* How many edges a set of cells can keep inside itself. The lower bound on cut follows from it. */
#ifndef DART_MAP_MESH_BOUND_H
#define DART_MAP_MESH_BOUND_H

#include "base/arena.h"
#include "map/mesh/lattice.h"

/* No set of sizes[i] cells keeps more weight of edges than most_kept[i]. Sizes are 1 or more. */
dart_ret_t dart_mesh_most_kept(const dart_lattice_t *lattice, const int32_t *sizes, int32_t count,
                               int64_t *most_kept);

/* Makes later calls for these sizes cheap, with a table that lives in `arena`. */
dart_ret_t dart_mesh_tabulate(dart_lattice_t *lattice, const int32_t *sizes, int32_t count,
                              dart_arena_t *arena);

#endif
