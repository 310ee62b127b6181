/* The lower bound on the cut. A set of cells "keeps" the edges that have both ends in it. */
#ifndef DART_MAP_MESH_BOUND_H
#define DART_MAP_MESH_BOUND_H

#include "map/mesh/lattice.h"

/* No set of sizes[i] cells keeps more weight of edges than most_kept[i]. Sizes are 1 or more. */
dart_ret_t dart_mesh_most_kept(dart_lattice_t *lattice, const int32_t *sizes, int32_t count,
                               int64_t *most_kept);

/* All edges, less the most that each part could keep. */
dart_ret_t dart_mesh_lower_bound(dart_lattice_t *lattice, const int32_t *sizes, int32_t count,
                                 int64_t *lower_bound);

#endif
