/* What the benchmarks need to compare the mappers with a partitioner. */
#ifndef DART_BENCH_PEER_H
#define DART_BENCH_PEER_H

#include "map/graph.h"
#include "map/nodes.h"

/* The processor time of this process. */
double bench_seconds(void);

/* Makes the nodes' sizes exact: passes the cheapest vertices along, from the nearest full node. */
dart_ret_t bench_repair(const dart_graph_t *graph, const dart_map_nodes_t *nodes, int32_t *node_at);

#endif
