/* The last step of a map: which of a node's ranks gets which of its cells. */
#ifndef DART_MAP_MESH_NUMA_H
#define DART_MAP_MESH_NUMA_H

#include "map/mesh/lattice.h"
#include "map/mesh/selected_ranks.h"

/* Keeps the cells of each NUMA domain together, for about `work` instructions at most. */
dart_ret_t dart_mesh_place_ranks(const dart_lattice_t *lattice,
                                 const dart_selected_ranks_t *selected, const int32_t *numa_of,
                                 const int32_t *node_at, int64_t work, int32_t *rank_at);

/* The weight of the edges that join two NUMA domains of one node. A NULL `rank_at` is rank order.
 */
int64_t dart_mesh_numa_cut(const dart_lattice_t *lattice, const dart_mesh_ranks_t *ranks,
                           const int32_t *rank_at);

#endif
