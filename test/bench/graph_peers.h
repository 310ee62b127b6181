/* Scotch and METIS as the peers of the mapper for any graph, on a flat network. */
#ifndef DART_BENCH_GRAPH_PEERS_H
#define DART_BENCH_GRAPH_PEERS_H

#include "peer.h"

typedef struct {
  int64_t cut; /* after the repair to exact sizes, which is not timed */
  double seconds;
} bench_result_t;

/* Scotch's default strategy with 5% slack, and METIS's recursive bisection. */
dart_ret_t bench_run_peers(const dart_graph_t *graph, const dart_map_nodes_t *nodes,
                           bench_result_t *scotch, bench_result_t *metis);

#endif
