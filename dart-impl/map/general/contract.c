/* Making smaller graphs that have much the same cuts. */
#include "map/general/partition.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "map/random.h"

enum {
  SHUFFLED_RUN = 256 /* vertices are matched in a random order, but near each other in memory */
};

/* Prefers heavy edges to small vertices, which keeps the coarse vertices round and even. */
static int32_t find_mate(const dart_graph_t *graph, const int32_t *mate, int32_t vertex,
                         int32_t room, uint32_t noise) {
  int32_t best = vertex;
  float best_rating = -1;
  DART_GRAPH_EACH_EDGE(edge, graph, vertex) {
    const int32_t size = dart_graph_size(graph, edge->to);
    if (mate[edge->to] >= 0 || size > room)
      continue;
    noise = noise * 1664525U + 1013904223U;
    const float weight = (float)edge->weight;
    const float rating = weight * weight * (float)(32 + (noise >> 29)) / (float)size;
    if (rating > best_rating) {
      best_rating = rating;
      best = edge->to;
    }
  }
  return best;
}

int32_t dart_graph_match(const dart_graph_t *graph, int32_t largest, uint64_t *random,
                         int32_t *label_of) {
  int32_t *mate = memset(label_of, -1, (size_t)graph->count * sizeof *label_of);
  int32_t order[SHUFFLED_RUN] = {0};
  for (int32_t first = 0, lonely = -1; first < graph->count; first += SHUFFLED_RUN) {
    const int32_t count = DART_MIN(SHUFFLED_RUN, graph->count - first);
    for (int32_t i = 0; i < count; i++) {
      const int32_t other = dart_map_random(random, i + 1);
      order[i] = order[other];
      order[other] = first + i;
    }
    for (int32_t i = 0; i < count; i++) {
      const int32_t v = order[i];
      if (mate[v] >= 0)
        continue;
      const int32_t size = dart_graph_size(graph, v);
      int32_t other =
          find_mate(graph, mate, v, largest - size, (uint32_t)dart_map_random(random, INT32_MAX));
      if (dart_graph_degree(graph, v) == 0 && 2 * size <= largest) {
        other = lonely >= 0 ? lonely : v;
        lonely = lonely >= 0 ? -1 : v;
      }
      mate[v] = other;
      mate[other] = v;
    }
  }
  int32_t count = 0;
  for (int32_t v = 0; v < graph->count; v++)
    label_of[v] = mate[v] < v ? label_of[mate[v]] : count++;
  return count;
}

/* `edge_after` is one past the latest edge to each label. */
static void merge_edges(const dart_graph_t *graph, const int32_t *label_of, const int32_t *first,
                        const int32_t *members, int32_t *edge_after, dart_graph_t *coarse) {
  dart_edge_t *edges = coarse->edges;
  for (int32_t label = 0, end = 0; label < coarse->count; label++) {
    const int32_t start = end;
    for (int32_t i = first[label]; i < first[label + 1]; i++) {
      coarse->sizes[label] += dart_graph_size(graph, members[i]);
      DART_GRAPH_EACH_EDGE(edge, graph, members[i]) {
        const int32_t other = label_of[edge->to];
        if (other == label)
          continue;
        if (edge_after[other] > start) {
          edges[edge_after[other] - 1].weight += edge->weight;
        } else {
          edges[end] = (dart_edge_t){other, edge->weight};
          edge_after[other] = ++end;
        }
      }
    }
    coarse->first_edge[label + 1] = end;
  }
}

dart_ret_t dart_graph_contract(const dart_graph_t *graph, const int32_t *label_of,
                               int32_t num_labels, dart_arena_t *arena, dart_graph_t *coarse) {
  *coarse = (dart_graph_t){.count = num_labels};
  DART_TRY(DART_ARENA_ALLOC(arena, coarse->first_edge, num_labels + 1));
  DART_TRY(DART_ARENA_ALLOC(arena, coarse->sizes, num_labels));
  DART_TRY(DART_ARENA_ALLOC(
      arena, coarse->edges,
      DART_MIN(graph->first_edge[graph->count], (int64_t)num_labels * num_labels)));
  int32_t *first = NULL;
  DART_TRY(DART_ALLOC(first, 2 * (int64_t)num_labels + 1 + graph->count));
  int32_t *members = first + num_labels + 1;
  dart_map_group_by_label(label_of, graph->count, num_labels, first, members);
  merge_edges(graph, label_of, first, members, members + graph->count, coarse);
  free(first);
  return DART_OK;
}

dart_ret_t dart_graph_drop_light_edges(const dart_graph_t *graph, dart_arena_t *arena,
                                       dart_graph_t *heavy) {
  const int32_t num_edges = graph->first_edge[graph->count];
  int64_t sums[64] = {0}; /* by the number of bits */
  int32_t counts[64] = {0};
  int64_t total = 0;
  for (int32_t e = 0; e < num_edges; e++) {
    const int bits = 63 - __builtin_clzll((uint64_t)graph->edges[e].weight | 1);
    sums[bits] += graph->edges[e].weight;
    counts[bits]++;
    total += graph->edges[e].weight;
  }
  int bits = 0;
  int32_t num_kept = num_edges;
  for (int64_t room = total / 50; bits < 62 && sums[bits] <= room; room -= sums[bits++])
    num_kept -= counts[bits];
  *heavy = *graph;
  if (num_kept >= num_edges - num_edges / 4)
    return DART_OK;
  DART_TRY(DART_ARENA_ALLOC(arena, heavy->first_edge, graph->count + 1));
  DART_TRY(DART_ARENA_ALLOC(arena, heavy->edges, num_kept));
  for (int32_t v = 0, end = 0; v < graph->count; v++) {
    DART_GRAPH_EACH_EDGE(edge, graph, v) {
      if (edge->weight >> bits)
        heavy->edges[end++] = *edge;
    }
    heavy->first_edge[v + 1] = end;
  }
  return DART_OK;
}
