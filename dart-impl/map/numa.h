/* The last step of a map: which of a node's ranks gets which of its vertices. */
#ifndef DART_MAP_NUMA_H
#define DART_MAP_NUMA_H

#include "map/graph.h"
#include "map/target.h"

/*
 * A mapper's first division of the `subgraph` of one node's `vertices` among its NUMA domains,
 * which are given as the nodes of a flat network. It subtracts what it spends from `work`.
 */
typedef dart_ret_t dart_map_divide_t(void *state, const int32_t *vertices,
                                     const dart_graph_t *subgraph, const dart_map_nodes_t *domains,
                                     int64_t *work, int32_t *domain_of);

/* Anneals each node's division, which starts from vertex order if `divide` is NULL. */
dart_ret_t dart_map_assign_ranks(const dart_graph_t *graph, const dart_map_target_t *target,
                                 const int32_t *node_of, dart_map_divide_t *divide, void *state,
                                 int64_t work, int32_t *rank_of);

#endif
