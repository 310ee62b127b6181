/* Giving each cell of a lattice a node, with the methods that suit the network. */
#ifndef DART_MAP_MESH_PLACE_H
#define DART_MAP_MESH_PLACE_H

#include "map/mesh/lattice.h"
#include "map/nodes.h"

/* Replaces `node_at` and its `cost` if about `work` instructions find better. */
dart_ret_t dart_mesh_place(const dart_lattice_t *lattice, const dart_map_nodes_t *nodes,
                           int64_t work, int32_t *node_at, dart_mesh_cost_t *cost);

#endif
