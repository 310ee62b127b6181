#include "map/general/bound.h"

#include <stdlib.h>

#include "base/array.h"
#include "map/mesh/bound.h"

static int compare_weights(const void *a, const void *b) {
  return DART_COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

/* A vertex shares its node with only so many others, so at least its lightest edges are cut. */
static dart_ret_t bound_by_degree(const dart_graph_t *graph, int32_t largest, int64_t *bound) {
  int64_t *weights = NULL;
  DART_TRY(DART_ALLOC(weights, graph->count));
  int64_t twice = 0;
  for (int32_t v = 0; v < graph->count; v++) {
    const int32_t degree = dart_graph_degree(graph, v);
    if (degree < largest)
      continue;
    for (int32_t i = 0; i < degree; i++)
      weights[i] = dart_graph_edge(graph, v, i).weight;
    qsort(weights, (size_t)degree, sizeof *weights, compare_weights);
    for (int32_t i = 0; i <= degree - largest; i++)
      twice += weights[i];
  }
  free(weights);
  *bound = (twice + 1) / 2;
  return DART_OK;
}

dart_ret_t dart_graph_lower_bound(const dart_graph_t *graph, const dart_hidden_grid_t *grid,
                                  const dart_map_nodes_t *nodes, int64_t *bound) {
  int32_t largest = 0;
  for (int32_t n = 0; n < nodes->count; n++)
    largest = DART_MAX(largest, nodes->sizes[n]);
  DART_TRY(bound_by_degree(graph, largest, bound));
  if (grid->num_axes == 0)
    return DART_OK;
  dart_lattice_t lattice;
  int64_t unit = 1;
  int64_t of_grid = 0;
  DART_TRY(dart_hidden_grid_lattice(grid, true, &lattice, &unit));
  DART_TRY(dart_mesh_lower_bound(&lattice, nodes->sizes, nodes->count, &of_grid));
  *bound = DART_MAX(*bound, of_grid * unit);
  return DART_OK;
}
