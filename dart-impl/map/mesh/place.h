/* Giving each cell of a lattice a node, with the methods that suit the network. */
#ifndef DART_MAP_MESH_PLACE_H
#define DART_MAP_MESH_PLACE_H

#include "map/mesh/graph.h"

/* Leaves numa_cut at 0. */
dart_mesh_cost_t dart_mesh_price(const dart_lattice_t *lattice, const dart_mesh_nodes_t *nodes,
                                 const int32_t *node_at);

/* Negative if `a` is the better one on that network, 0 if neither is. */
int dart_mesh_compare_costs(const dart_mesh_nodes_t *nodes, const dart_mesh_cost_t *a,
                            const dart_mesh_cost_t *b);

/* Replaces `node_at` and its `cost` if about `work` instructions find better. */
dart_ret_t dart_mesh_place(const dart_lattice_t *lattice, const dart_mesh_nodes_t *nodes,
                           int64_t work, int32_t *node_at, dart_mesh_cost_t *cost);

/* Fills in the node of each vertex: the best of some bisections, then annealed. */
dart_ret_t dart_mesh_place_graph(const dart_mesh_graph_t *graph, const dart_mesh_nodes_t *nodes,
                                 int64_t work, int32_t *node_of);

#endif
