#include "map/traffic/traffic.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/limits.h"

#define MAX_WEIGHT (INT64_C(1) << 56)

dart_ret_t dart_flows_add(dart_flows_t *flows, int32_t from, int32_t to, int64_t weight) {
  if (weight < 0)
    return DART_FAIL(DART_ERR_INVAL, "the weight %" PRId64 " is negative", weight);
  if (weight == 0 || from == to)
    return DART_OK;
  if (weight >= MAX_WEIGHT - flows->weight)
    return DART_FAIL(DART_ERR_INVAL, "the sum of the weights is past the limit of 2^56");
  if (flows->count == DART_LIMIT_FLOWS)
    return DART_FAIL(DART_ERR_INVAL, "the traffic is past the limit of %d senders and receivers",
                     DART_LIMIT_FLOWS);
  if (flows->count == flows->capacity)
    DART_TRY(DART_RESERVE(flows->at, flows->capacity, flows->count + 1));
  flows->at[flows->count++] = (dart_flow_t){from, to, weight};
  flows->weight += weight;
  return DART_OK;
}

/* Lists the flows at each vertex. Taking the vertices in turn then sorts the lists of the others.
 */
static void link_flows(const dart_flow_t *flows, int32_t count, int32_t *first, int32_t *at_vertex,
                       int32_t *next, dart_graph_t *graph) {
  for (int32_t f = 0; f < count; f++) {
    first[flows[f].from]++;
    first[flows[f].to]++;
  }
  for (int32_t v = 0; v < graph->count; v++)
    first[v + 1] += first[v];
  for (int32_t f = 0; f < count; f++) {
    at_vertex[--first[flows[f].from]] = f;
    at_vertex[--first[flows[f].to]] = f;
  }
  for (int32_t v = 0; v < graph->count; v++) {
    graph->first_edge[v + 1] = graph->first_edge[v];
    for (int32_t i = first[v]; i < first[v + 1]; i++) {
      int32_t *seen_by = &next[flows[at_vertex[i]].from + flows[at_vertex[i]].to - v];
      graph->first_edge[v + 1] += *seen_by != v + 1;
      *seen_by = v + 1;
    }
  }
  memcpy(next, graph->first_edge, (size_t)graph->count * sizeof *next);
}

dart_ret_t dart_flows_to_graph(const dart_flow_t *flows, int32_t count, int32_t num_ranks,
                               dart_arena_t *arena, dart_graph_t *graph) {
  *graph = (dart_graph_t){.count = num_ranks};
  int32_t *first = NULL;
  DART_TRY(DART_ARENA_ALLOC(arena, graph->first_edge, num_ranks + 1));
  DART_TRY(DART_ALLOC(first, 2 * ((int64_t)num_ranks + count) + 1));
  int32_t *next = first + num_ranks + 1;
  int32_t *at_vertex = next + num_ranks;
  link_flows(flows, count, first, at_vertex, next, graph);
  const dart_ret_t result = DART_ARENA_ALLOC(arena, graph->edges, graph->first_edge[num_ranks]);
  for (int32_t v = 0; result == DART_OK && v < num_ranks; v++) {
    for (int32_t i = first[v]; i < first[v + 1]; i++) {
      const dart_flow_t *flow = &flows[at_vertex[i]];
      const int32_t other = flow->from + flow->to - v;
      if (next[other] == graph->first_edge[other] || graph->edges[next[other] - 1].to != v)
        graph->edges[next[other]++].to = v;
      graph->edges[next[other] - 1].weight += flow->weight;
    }
  }
  free(first);
  return result;
}
