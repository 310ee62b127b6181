#include "map/general/partition.h"

#include <string.h>

#include "base/array.h"
#include "map/anneal.h"
#include "map/cost.h"

enum {
  MOST_WORK_OF_PAIR = 20000, /* of nodes, in instructions: few nodes have few placements */
  MAX_TRIES = 32
};

/* Among nodes of one size, the parts keep the order of the places that they were given. */
static void respect_sizes(const dart_map_nodes_t *nodes, dart_keyed_t *parts, dart_keyed_t *places,
                          int32_t *part_at, int32_t *node_of) {
  for (int32_t p = 0; p < nodes->count; p++) {
    parts[p] = (dart_keyed_t){nodes->sizes[p], node_of[p]};
    places[p] = (dart_keyed_t){nodes->sizes[p], p};
    part_at[node_of[p]] = p;
  }
  dart_keyed_sort(parts, nodes->count);
  dart_keyed_sort(places, nodes->count);
  for (int32_t i = 0; i < nodes->count; i++)
    node_of[part_at[parts[i].index]] = places[i].index;
}

static dart_ret_t place(const dart_graph_t *graph, const dart_map_nodes_t *nodes,
                        dart_search_t *search, dart_arena_t *arena, int32_t *node_of) {
  const int32_t count = nodes->count;
  dart_graph_t parts;
  DART_TRY(dart_graph_contract(graph, node_of, count, arena, &parts));
  dart_graph_t points = parts; /* one for each place */
  points.sizes = NULL;
  dart_map_nodes_t places = *nodes;
  int32_t *best = NULL;
  dart_keyed_t *keyed = NULL;
  DART_TRY(DART_ARENA_ALLOC(arena, places.sizes, count));
  DART_TRY(DART_ARENA_ALLOC(arena, keyed, 2 * (int64_t)count));
  DART_TRY(DART_ARENA_ALLOC(arena, best, 3 * (int64_t)count));
  int32_t *candidate = best + count;
  for (int32_t p = 0; p < count; p++) {
    places.sizes[p] = 1;
    best[p] = p;
  }

  const int64_t work = DART_MIN(search->work, (int64_t)count * count * MOST_WORK_OF_PAIR);
  const int64_t left = search->work - work;
  int64_t least = dart_map_cost(&parts, nodes, best).hops;
  for (int32_t try = 0; try == 0 || (try < MAX_TRIES && search->work > left + work / 2); try++) {
    DART_TRY(dart_graph_partition(&points, &places, search, candidate));
    respect_sizes(nodes, keyed, keyed + count, candidate + count, candidate);
    const int64_t hops = dart_map_cost(&parts, nodes, candidate).hops;
    if (hops < least)
      memcpy(best, candidate, (size_t)count * sizeof *best);
    least = DART_MIN(least, hops);
  }
  DART_TRY(dart_map_anneal(&parts, nodes, search->work - left, arena, best));
  search->work = left;
  for (int32_t v = 0; v < graph->count; v++)
    node_of[v] = best[node_of[v]];
  return DART_OK;
}

dart_ret_t dart_graph_place_parts(const dart_graph_t *graph, const dart_map_nodes_t *nodes,
                                  dart_search_t *search, int32_t *node_of) {
  dart_arena_t arena = {0};
  const dart_ret_t result = place(graph, nodes, search, &arena, node_of);
  dart_arena_release(&arena);
  return result;
}
