/* Lowering the hops of a placed graph by simulated annealing. */
#ifndef DART_MAP_MESH_ANNEAL_H
#define DART_MAP_MESH_ANNEAL_H

#include "map/mesh/graph.h"

/* Swaps vertices of equal size for about `work` instructions. The hops never end up higher. */
dart_ret_t dart_mesh_anneal(const dart_mesh_graph_t *graph, const dart_mesh_nodes_t *nodes,
                            int64_t work, int32_t *node_of);

#endif
