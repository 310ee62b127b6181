/* Cells of a lattice, single or gathered into parts, as the vertices of a graph. */
#ifndef DART_MAP_MESH_GRAPH_H
#define DART_MAP_MESH_GRAPH_H

#include "map/mesh/lattice.h"
#include "map/mesh/nodes.h"

typedef struct {
  int32_t to;
  int64_t weight;
} dart_mesh_edge_t;

/* Start it as {0}. */
typedef struct {
  int32_t count, num_axes;
  bool is_of_cells; /* then a node takes as many vertices as it has ranks, and else just one */
  int32_t *sizes;
  int32_t *first_edge; /* one more than there are vertices */
  dart_mesh_edge_t *edges;
  int32_t edge_capacity;
  int32_t *by_axis; /* for each axis, the vertices in the order of their centres along it */
  dart_arena_t arena;
} dart_mesh_graph_t;

/* Release the graph after a failure too. */
dart_ret_t dart_mesh_graph_of_parts(dart_mesh_graph_t *graph, const dart_lattice_t *lattice,
                                    const int32_t *part_at, int32_t num_parts);

/* Vertex v is cells[v]. `vertex_at` says the same the other way round, with -1 for other cells. */
dart_ret_t dart_mesh_graph_of_cells(dart_mesh_graph_t *graph, const dart_lattice_t *lattice,
                                    const int32_t *cells, int32_t count, const int32_t *vertex_at);

void dart_mesh_graph_release(dart_mesh_graph_t *graph);

// NOLINTBEGIN(bugprone-macro-parentheses): `edge` is the name of a new pointer
#define DART_MESH_EACH_EDGE(edge, graph, vertex)                                                   \
  for (const dart_mesh_edge_t *edge = (graph)->edges + (graph)->first_edge[vertex],                \
                              *edge##_end = (graph)->edges + (graph)->first_edge[(vertex) + 1];    \
       edge < edge##_end; edge++)
// NOLINTEND(bugprone-macro-parentheses)

int64_t dart_mesh_graph_hops(const dart_mesh_graph_t *graph, const dart_mesh_nodes_t *nodes,
                             const int32_t *node_of);

/*
 * Sorts items by label, keeping their order: those of label l become items[first[l]] to
 * items[first[l + 1] - 1]. `first` must be zeroed.
 */
void dart_mesh_gather(const int32_t *label_of, int32_t count, int32_t num_labels, int32_t *first,
                      int32_t *items);

#endif
