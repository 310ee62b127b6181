/* Placing a graph on nodes by halving both, again and again. */
#ifndef DART_MAP_MESH_BISECT_H
#define DART_MAP_MESH_BISECT_H

#include "map/mesh/graph.h"

/* Each `variant`, from 0, makes other choices. Adds the instructions that it took to `work_done`.
 */
dart_ret_t dart_mesh_bisect(const dart_mesh_graph_t *graph, const dart_mesh_nodes_t *nodes,
                            int32_t variant, int32_t *node_of, int64_t *work_done);

#endif
