/* Mapping onto a torus or mesh network with one box a node, and the mesh axes folded to fit. */
#ifndef DART_MAP_MESH_FOLD_H
#define DART_MAP_MESH_FOLD_H

#include "map/mesh/lattice.h"
#include "map/nodes.h"

/* Whether the nodes are of one size, and fill a box of their grid with equally many a position. */
bool dart_mesh_can_fold(const dart_map_nodes_t *nodes);

/* Searches for about `work` instructions, or until the hops are down to `goal`. */
dart_ret_t dart_mesh_fold(const dart_lattice_t *lattice, const dart_map_nodes_t *nodes,
                          int64_t work, int64_t goal, int32_t *node_at);

#endif
