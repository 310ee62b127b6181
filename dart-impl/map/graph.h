/* The weighted, undirected graph that a map places: a vertex for each rank, edges for traffic. */
#ifndef DART_MAP_GRAPH_H
#define DART_MAP_GRAPH_H

#include "base/arena.h"

typedef struct {
  int32_t to;
  int64_t weight; /* 0 or more; dart_map_check_range limits the sum */
} dart_edge_t;

/* The edges from each vertex v of [first, end) to v + offset. Start it as {0}. */
typedef struct {
  int32_t first, end, offset;
  int64_t weight;
  int32_t outer, inner; /* the state of the iteration */
} dart_edge_run_t;

/*
 * Computes the edges of a regular graph, which would be too costly to store. All vertices have the
 * same links with the same weights, but a link that would leave the graph has `to` -1.
 */
typedef struct {
  dart_edge_t (*link)(const void *data, int32_t vertex, int32_t link);
  bool (*next_run)(const void *data, dart_edge_run_t *run);
  const void *data;
} dart_stencil_t;

/* It has a stencil or adjacency lists, which hold each edge once at each end. No self-loops. */
typedef struct {
  int32_t count;
  int32_t *first_edge; /* of each vertex, and one more; NULL with a stencil */
  dart_edge_t *edges;
  int32_t *sizes; /* if each vertex is all the ranks of a node: how many. Otherwise NULL */
  dart_stencil_t stencil;
  int32_t stencil_degree; /* also of a graph that was made from one with a stencil; otherwise 0 */
} dart_graph_t;

static inline int32_t dart_graph_degree(const dart_graph_t *graph, int32_t vertex) {
  return graph->first_edge ? graph->first_edge[vertex + 1] - graph->first_edge[vertex]
                           : graph->stencil_degree;
}

static inline dart_edge_t dart_graph_edge(const dart_graph_t *graph, int32_t vertex, int32_t i) {
  return graph->first_edge ? graph->edges[graph->first_edge[vertex] + i]
                           : graph->stencil.link(graph->stencil.data, vertex, i);
}

/* Only for adjacency lists. */
// NOLINTBEGIN(bugprone-macro-parentheses): `edge` is the name of a new pointer
#define DART_GRAPH_EACH_EDGE(edge, graph, vertex)                                                  \
  for (const dart_edge_t *edge = (graph)->edges + (graph)->first_edge[vertex],                     \
                         *edge##_end = (graph)->edges + (graph)->first_edge[(vertex) + 1];         \
       edge < edge##_end; edge++)
// NOLINTEND(bugprone-macro-parentheses)

/* Moves to the next run; false after the last. Each edge is in exactly one. */
bool dart_graph_next_run(const dart_graph_t *graph, dart_edge_run_t *run);

/*
 * The adjacency lists of the edges among some vertices. Its vertex i is vertices[i]. `index_of` is
 * the inverse, with -1 for the other vertices. Its arrays live in `arena`.
 */
dart_ret_t dart_graph_subgraph(const dart_graph_t *graph, const int32_t *vertices, int32_t count,
                               const int32_t *index_of, dart_arena_t *arena,
                               dart_graph_t *subgraph);

/*
 * A stable counting sort: the items with label l become items[first[l]] to items[first[l + 1] - 1].
 * `first` must be zeroed.
 */
void dart_map_group_by_label(const int32_t *label_of, int32_t count, int32_t num_labels,
                             int32_t *first, int32_t *items);

#endif
