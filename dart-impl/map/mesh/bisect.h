/* Placing a graph on nodes by halving both, again and again. */
#ifndef DART_MAP_MESH_BISECT_H
#define DART_MAP_MESH_BISECT_H

#include "map/graph.h"
#include "map/nodes.h"

/* The variants of the bisection that were last tried, best first. Start it as {0}; free `at`. */
typedef struct {
  int32_t count, capacity;
  struct dart_mesh_variant *at;
} dart_mesh_variants_t;

/*
 * Takes the best of several variants, for up to `eighths` of `work`, and subtracts what it spends.
 * The graph and `by_axis` are those of mesh/graph.h. A variant that suits whole parts tends to suit
 * their cells, which cost more to try, so the best of the earlier `variants` come first.
 */
dart_ret_t dart_mesh_bisect(const dart_graph_t *graph, const int32_t *by_axis,
                            const dart_map_nodes_t *nodes, dart_mesh_variants_t *variants,
                            int32_t eighths, int64_t *work, int32_t *node_of);

#endif
