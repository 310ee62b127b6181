/* What a map costs. The released dart_mesh_cost_t holds the costs of any graph. */
#ifndef DART_MAP_COST_H
#define DART_MAP_COST_H

#include "map/graph.h"
#include "map/target.h"

/* Refuses a graph whose edges, each counted once, weigh so much that the hops could overflow. */
dart_ret_t dart_map_check_range(int64_t weight, const dart_network_t *network);

/* The weight of the edges whose ends have different labels. */
int64_t dart_map_cut(const dart_graph_t *graph, const int32_t *label_of);

/* Leaves numa_cut at 0. */
dart_mesh_cost_t dart_map_cost(const dart_graph_t *graph, const dart_map_nodes_t *nodes,
                               const int32_t *node_of);

/* The weight of the edges between NUMA domains of one node. A NULL `rank_of` is rank order. */
int64_t dart_map_numa_cut(const dart_graph_t *graph, const dart_map_ranks_t *ranks,
                          const int32_t *rank_of);

/* Negative if `a` is the better one on that network, 0 if neither is. */
int dart_map_compare_costs(const dart_map_nodes_t *nodes, const dart_mesh_cost_t *a,
                           const dart_mesh_cost_t *b);

#endif
