/*
 * Mapping a graph onto ranks. A mapper finds a good node for each vertex; the rest is common.
 *
 * Every unit must arrive at the same map. So the searches use fixed seeds, and are limited by
 * `work`, an estimated number of instructions, and never by time.
 */
#ifndef DART_MAP_MAP_H
#define DART_MAP_MAP_H

#include "map/graph.h"
#include "map/target.h"

/*
 * A mapper's first division of the `subgraph` of one node's `vertices` among its NUMA domains,
 * which are given as the nodes of a flat network. It subtracts what it spends from `work`.
 */
typedef dart_ret_t dart_map_divide_t(void *state, const int32_t *vertices,
                                     const dart_graph_t *subgraph, const dart_map_nodes_t *domains,
                                     int64_t *work, dart_arena_t *scratch, int32_t *domain_of);

/* Gives a node's vertices its ranks: anneals the result of `divide`, or else vertex order. */
dart_ret_t dart_map_assign_ranks(const dart_graph_t *graph, const dart_map_target_t *target,
                                 const int32_t *node_of, dart_map_divide_t *divide, void *state,
                                 int64_t work, int32_t *rank_of);

/* The functions of a mapper. Each gets the `state` that was passed to dart_map_graph. */
typedef struct {
  int64_t (*work)(void *state, const dart_map_nodes_t *nodes, dart_mesh_effort_t effort);

  /* Replaces `node_of` and its `cost` if it finds better. It must fill each node exactly. */
  dart_ret_t (*place)(void *state, const dart_map_nodes_t *nodes, int64_t work, int32_t *node_of,
                      dart_mesh_cost_t *cost);

  dart_map_divide_t *divide; /* may be NULL, as may the rest */
  dart_ret_t (*lower_bound)(void *state, const dart_map_nodes_t *nodes, int64_t *lower_bound);

  /* Whether a symmetry of the graph takes `vertex` to vertex 0, and a map moved by that one. */
  bool (*is_like_first)(void *state, int32_t vertex);
  void (*turn)(void *state, int32_t vertex, const int32_t *rank_of, int32_t *turned);
} dart_mapper_t;

/* Gives vertex 0 rank 0, which is in the target, and raises `cost` as little as it can. */
dart_ret_t dart_map_keep_rank_zero(const dart_mapper_t *mapper, void *state,
                                   const dart_graph_t *graph, const dart_map_ranks_t *ranks,
                                   const dart_map_target_t *target, int32_t *rank_of,
                                   dart_mesh_cost_t *cost);

/*
 * Gives each vertex a rank, as dart_mesh_map does for a mesh. The caller has run
 * dart_map_check_ranks and dart_map_check_range, and has no more vertices than ranks. `report` may
 * be NULL.
 */
dart_ret_t dart_map_graph(const dart_mapper_t *mapper, void *state, const dart_graph_t *graph,
                          const dart_map_ranks_t *ranks, dart_mesh_effort_t effort,
                          int32_t *rank_of, dart_mesh_report_t *report);

#endif
