#include "map/mesh/graph.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

enum {
  CENTRE_STEPS = 2 /* centres are rounded to half a cell */
};

typedef struct {
  dart_mesh_graph_t *graph;
  const dart_lattice_t *lattice;
  const int32_t *vertex_at;
  int32_t *centres;    /* for each axis, that of each vertex */
  int32_t *edge_after; /* one past the latest edge to each vertex */
} builder_t;

void dart_mesh_gather(const int32_t *label_of, int32_t count, int32_t num_labels, int32_t *first,
                      int32_t *items) {
  for (int32_t i = 0; i < count; i++)
    first[label_of[i]]++;
  for (int32_t label = 0; label < num_labels; label++)
    first[label + 1] += first[label];
  for (int32_t i = count - 1; i >= 0; i--)
    items[--first[label_of[i]]] = i;
}

static dart_ret_t add_vertex(const builder_t *builder, int32_t vertex, const int32_t *cells,
                             int32_t size) {
  dart_mesh_graph_t *graph = builder->graph;
  const int32_t first = graph->first_edge[vertex];
  const int64_t most = DART_MIN(2 * (int64_t)graph->num_axes * size, graph->count);
  if (first + most > graph->edge_capacity)
    DART_TRY(DART_RESERVE(graph->edges, graph->edge_capacity, first + most));

  int32_t end = first;
  for (int32_t a = 0; a < graph->num_axes; a++) {
    const dart_axis_t *axis = &builder->lattice->axes[a];
    int64_t sum = 0;
    for (int32_t i = 0; i < size; i++) {
      const int32_t coordinate = dart_axis_coordinate(axis, cells[i]);
      sum += coordinate;
      for (int32_t step = -1; step <= 1; step += 2) {
        const int32_t next = dart_axis_step(axis, cells[i], coordinate, step);
        const int32_t other = next < 0 ? -1 : builder->vertex_at[next];
        if (other < 0 || other == vertex)
          continue;
        if (builder->edge_after[other] <= first) {
          graph->edges[end] = (dart_mesh_edge_t){.to = other};
          builder->edge_after[other] = ++end;
        }
        graph->edges[builder->edge_after[other] - 1].weight += axis->weight;
      }
    }
    builder->centres[(ptrdiff_t)a * graph->count + vertex] =
        (int32_t)((sum * CENTRE_STEPS + size / 2) / DART_MAX(size, 1));
  }
  graph->sizes[vertex] = size;
  graph->first_edge[vertex + 1] = end;
  return DART_OK;
}

/* A stable sort of the vertices by their centres along one axis. */
static dart_ret_t sort_along(const builder_t *builder, int32_t axis, const int32_t *vertices,
                             int32_t *sorted) {
  const int32_t count = builder->graph->count;
  const int32_t *centres = builder->centres + (ptrdiff_t)axis * count;
  int32_t low = centres[0];
  int32_t high = centres[0];
  for (int32_t v = 1; v < count; v++) {
    low = DART_MIN(low, centres[v]);
    high = DART_MAX(high, centres[v]);
  }
  int32_t *places = DART_NEW(int32_t, high - low + 2);
  if (!places)
    return DART_ERR_NOMEM;
  for (int32_t v = 0; v < count; v++)
    places[centres[v] - low + 1]++;
  for (int32_t c = 0; c <= high - low; c++)
    places[c + 1] += places[c];
  for (int32_t i = 0; i < count; i++)
    sorted[places[centres[vertices[i]] - low]++] = vertices[i];
  free(places);
  return DART_OK;
}

/* Going round twice leaves the ties along each axis in the order of the following axes. */
static dart_ret_t sort_vertices(const builder_t *builder) {
  const dart_mesh_graph_t *graph = builder->graph;
  int32_t *previous = builder->edge_after;
  for (int32_t v = 0; v < graph->count; v++)
    previous[v] = v;
  for (int32_t turn = 2 * graph->num_axes - 2; turn >= 0; turn--) {
    const int32_t axis = turn % graph->num_axes;
    int32_t *sorted = graph->by_axis + (ptrdiff_t)axis * graph->count;
    DART_TRY(sort_along(builder, axis, previous, sorted));
    previous = sorted;
  }
  return DART_OK;
}

/* Vertex v has the cells from first[v] on, or just cells[v] if `first` is NULL. */
static dart_ret_t build(dart_mesh_graph_t *graph, const dart_lattice_t *lattice, int32_t count,
                        const int32_t *first, const int32_t *cells, const int32_t *vertex_at) {
  dart_arena_t *arena = &graph->arena;
  const int64_t per_axis = (int64_t)count * lattice->num_axes;
  graph->count = count;
  graph->num_axes = lattice->num_axes;
  graph->is_of_cells = !first;
  graph->sizes = DART_ARENA_NEW(arena, int32_t, count);
  graph->first_edge = DART_ARENA_NEW(arena, int32_t, count + 1);
  graph->by_axis = DART_ARENA_NEW(arena, int32_t, per_axis);
  const builder_t builder = {graph, lattice, vertex_at, DART_ARENA_NEW(arena, int32_t, per_axis),
                             DART_ARENA_NEW(arena, int32_t, count)};
  if (!graph->sizes || !graph->first_edge || !graph->by_axis || !builder.centres ||
      !builder.edge_after)
    return DART_ERR_NOMEM;
  for (int32_t v = 0; v < count; v++)
    DART_TRY(first ? add_vertex(&builder, v, cells + first[v], first[v + 1] - first[v])
                   : add_vertex(&builder, v, cells + v, 1));
  return sort_vertices(&builder);
}

dart_ret_t dart_mesh_graph_of_parts(dart_mesh_graph_t *graph, const dart_lattice_t *lattice,
                                    const int32_t *part_at, int32_t num_parts) {
  int32_t *first = DART_NEW(int32_t, num_parts + 1 + lattice->num_cells);
  if (!first)
    return DART_ERR_NOMEM;
  int32_t *cells = first + num_parts + 1;
  dart_mesh_gather(part_at, lattice->num_cells, num_parts, first, cells);
  const dart_ret_t result = build(graph, lattice, num_parts, first, cells, part_at);
  free(first);
  return result;
}

dart_ret_t dart_mesh_graph_of_cells(dart_mesh_graph_t *graph, const dart_lattice_t *lattice,
                                    const int32_t *cells, int32_t count, const int32_t *vertex_at) {
  return build(graph, lattice, count, NULL, cells, vertex_at);
}

void dart_mesh_graph_release(dart_mesh_graph_t *graph) {
  free(graph->edges);
  dart_arena_release(&graph->arena);
  *graph = (dart_mesh_graph_t){0};
}

int64_t dart_mesh_graph_hops(const dart_mesh_graph_t *graph, const dart_mesh_nodes_t *nodes,
                             const int32_t *node_of) {
  int64_t hops = 0;
  for (int32_t v = 0; v < graph->count; v++) {
    DART_MESH_EACH_EDGE(edge, graph, v) {
      if (edge->to > v)
        hops += edge->weight * dart_mesh_nodes_hops(nodes, node_of[v], node_of[edge->to]);
    }
  }
  return hops;
}
