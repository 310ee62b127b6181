/* Lowering the hops of a placed graph by simulated annealing. */
#ifndef DART_MAP_ANNEAL_H
#define DART_MAP_ANNEAL_H

#include "map/graph.h"
#include "map/nodes.h"

/* Swaps vertices of equal size, and never raises the hops. The graph must have adjacency lists. */
dart_ret_t dart_map_anneal(const dart_graph_t *graph, const dart_map_nodes_t *nodes, int64_t work,
                           int32_t *node_of);

#endif
