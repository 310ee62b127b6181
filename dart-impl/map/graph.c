#include "map/graph.h"

#include "base/array.h"

bool dart_graph_next_run(const dart_graph_t *graph, dart_edge_run_t *run) {
  if (!graph->first_edge)
    return graph->stencil.next_run(graph->stencil.data, run);
  for (int32_t v = run->first, e = run->inner; v < graph->count; v++) {
    for (; e < graph->first_edge[v + 1]; e++) {
      const dart_edge_t *edge = &graph->edges[e];
      if (edge->to > v) {
        *run = (dart_edge_run_t){v, v + 1, edge->to - v, edge->weight, .inner = e + 1};
        return true;
      }
    }
  }
  return false;
}

dart_ret_t dart_graph_subgraph(const dart_graph_t *graph, const int32_t *vertices, int32_t count,
                               const int32_t *index_of, dart_arena_t *arena,
                               dart_graph_t *subgraph) {
  int64_t most = 0;
  for (int32_t v = 0; v < count; v++)
    most += DART_MIN(dart_graph_degree(graph, vertices[v]), count);
  *subgraph = (dart_graph_t){count, DART_ARENA_NEW(arena, int32_t, count + 1),
                             DART_ARENA_NEW(arena, dart_edge_t, most),
                             .stencil_degree = graph->stencil_degree};
  if (!subgraph->first_edge || !subgraph->edges)
    return DART_ERR_NOMEM;
  for (int32_t v = 0, end = 0; v < count; v++) {
    for (int32_t i = 0; i < dart_graph_degree(graph, vertices[v]); i++) {
      const dart_edge_t edge = dart_graph_edge(graph, vertices[v], i);
      if (edge.to >= 0 && index_of[edge.to] >= 0)
        subgraph->edges[end++] = (dart_edge_t){index_of[edge.to], edge.weight};
    }
    subgraph->first_edge[v + 1] = end;
  }
  return DART_OK;
}

void dart_map_group_by_label(const int32_t *label_of, int32_t count, int32_t num_labels,
                             int32_t *first, int32_t *items) {
  for (int32_t i = 0; i < count; i++)
    first[label_of[i]]++;
  for (int32_t label = 0; label < num_labels; label++)
    first[label + 1] += first[label];
  for (int32_t i = count - 1; i >= 0; i--)
    items[--first[label_of[i]]] = i;
}
