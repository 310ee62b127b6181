/* Cells of a lattice, single or merged into parts, as the vertices of a graph with coordinates. */
#include "map/mesh/lattice.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

enum {
  CENTRE_STEPS = 2 /* centres are rounded to half a cell */
};

typedef struct {
  dart_graph_t *graph;
  const dart_lattice_t *lattice;
  const int32_t *part_at;
  int32_t *centres;    /* for each axis, that of each vertex */
  int32_t *edge_after; /* one past the latest edge to each vertex */
  int64_t edge_capacity;
} builder_t;

static dart_ret_t add_vertex(builder_t *builder, int32_t vertex, const int32_t *cells, int32_t size,
                             dart_arena_t *arena) {
  dart_graph_t *graph = builder->graph;
  const int32_t first = graph->first_edge[vertex];
  const int64_t most = DART_MIN((int64_t)graph->stencil_degree * size, graph->count);
  if (first + most > builder->edge_capacity) {
    builder->edge_capacity = 2 * (first + most);
    dart_edge_t *edges = NULL;
    DART_TRY(DART_ARENA_ALLOC(arena, edges, builder->edge_capacity));
    graph->edges = first > 0 ? memcpy(edges, graph->edges, (size_t)first * sizeof *edges) : edges;
  }

  int32_t end = first;
  for (int32_t a = 0; a < builder->lattice->num_axes; a++) {
    const dart_axis_t *axis = &builder->lattice->axes[a];
    int64_t sum = 0;
    for (int32_t i = 0; i < size; i++) {
      const int32_t coordinate = dart_axis_coordinate(axis, cells[i]);
      sum += coordinate;
      for (int32_t step = -1; step <= 1; step += 2) {
        const int32_t next = dart_axis_step(axis, cells[i], coordinate, step);
        const int32_t other = next < 0 ? vertex : builder->part_at[next];
        if (other == vertex)
          continue;
        if (builder->edge_after[other] <= first) {
          graph->edges[end] = (dart_edge_t){.to = other};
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

/* A stable sort by `centres` of `vertices`, or of 0 to `count` - 1 if that is NULL. */
static dart_ret_t sort_along(const int32_t *centres, const int32_t *vertices, int32_t count,
                             int32_t *sorted) {
  int32_t low = centres[0];
  int32_t high = centres[0];
  for (int32_t v = 1; v < count; v++) {
    low = DART_MIN(low, centres[v]);
    high = DART_MAX(high, centres[v]);
  }
  int32_t *places = NULL;
  DART_TRY(DART_ALLOC(places, high - low + 2));
  for (int32_t v = 0; v < count; v++)
    places[centres[v] - low + 1]++;
  for (int32_t c = 0; c <= high - low; c++)
    places[c + 1] += places[c];
  for (int32_t i = 0; i < count; i++) {
    const int32_t v = vertices ? vertices[i] : i;
    sorted[places[centres[v] - low]++] = v;
  }
  free(places);
  return DART_OK;
}

/* Two rounds over the axes leave the ties along each axis in the order of the following axes. */
static dart_ret_t sort_vertices(const int32_t *centres, int32_t num_axes, int32_t count,
                                dart_arena_t *arena, int32_t **by_axis) {
  DART_TRY(DART_ARENA_ALLOC(arena, *by_axis, (int64_t)count * num_axes));
  const int32_t *previous = NULL;
  for (int32_t turn = 2 * num_axes - 2; turn >= 0; turn--) {
    const ptrdiff_t start = (ptrdiff_t)(turn % num_axes) * count;
    DART_TRY(sort_along(centres + start, previous, count, *by_axis + start));
    previous = *by_axis + start;
  }
  return DART_OK;
}

dart_ret_t dart_mesh_graph_of_parts(const dart_lattice_t *lattice, const int32_t *part_at,
                                    int32_t num_parts, dart_arena_t *arena, dart_graph_t *graph,
                                    int32_t **by_axis) {
  *graph = (dart_graph_t){num_parts, DART_ARENA_NEW(arena, int32_t, num_parts + 1),
                          .sizes = DART_ARENA_NEW(arena, int32_t, num_parts),
                          .stencil_degree = 2 * lattice->num_axes};
  builder_t builder = {graph, lattice, part_at,
                       DART_ARENA_NEW(arena, int32_t, (int64_t)num_parts * lattice->num_axes),
                       .edge_after = DART_ARENA_NEW(arena, int32_t, num_parts)};
  int32_t *first = DART_ARENA_NEW(arena, int32_t, num_parts + 1);
  int32_t *cells = DART_ARENA_NEW(arena, int32_t, lattice->num_cells);
  if (!graph->first_edge || !graph->sizes || !builder.centres || !builder.edge_after || !first ||
      !cells)
    return DART_ERR_NOMEM;
  dart_map_group_by_label(part_at, lattice->num_cells, num_parts, first, cells);
  for (int32_t p = 0; p < num_parts; p++)
    DART_TRY(add_vertex(&builder, p, cells + first[p], first[p + 1] - first[p], arena));
  return sort_vertices(builder.centres, lattice->num_axes, num_parts, arena, by_axis);
}

dart_ret_t dart_mesh_sort_cells(const dart_lattice_t *lattice, const int32_t *cells, int32_t count,
                                dart_arena_t *arena, int32_t **by_axis) {
  int32_t *centres = NULL;
  DART_TRY(DART_ARENA_ALLOC(arena, centres, (int64_t)count * lattice->num_axes));
  for (int32_t a = 0; a < lattice->num_axes; a++)
    for (int32_t v = 0; v < count; v++)
      centres[(ptrdiff_t)a * count + v] = dart_axis_coordinate(&lattice->axes[a], cells[v]);
  return sort_vertices(centres, lattice->num_axes, count, arena, by_axis);
}
