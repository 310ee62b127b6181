/*
 * Dual recursive bisection. On a torus, a vertex is drawn to the half that is nearer to where its
 * neighbours in other regions have gone, so the regions are halved in the order of their making.
 */
#include "map/general/partition.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "map/random.h"

enum {
  STEP = 4,         /* centres are measured in quarters of a hop */
  WORK_OF_EDGE = 25 /* in instructions, to copy it */
};

/* Some nodes and the vertices that they will hold, each a range of a list. */
typedef struct {
  int32_t first_node, num_nodes, first_vertex, num_vertices;
  int32_t low[DART_LIMIT_NETWORK_DIMS], high[DART_LIMIT_NETWORK_DIMS];
} region_t;

typedef struct {
  const dart_graph_t *graph;
  const dart_map_nodes_t *nodes;
  dart_search_t *search;
  region_t *regions;
  int32_t num_regions;
  int32_t *node_list, *vertices, *region_of, *index_of, *keys;
  uint8_t *side;
} dividing_t;

static void add_region(dividing_t *state, int32_t first_node, int32_t num_nodes,
                       int32_t first_vertex) {
  region_t *region = &state->regions[state->num_regions++];
  *region = (region_t){first_node, num_nodes, first_vertex, .num_vertices = 0};
  for (int32_t i = 0; i < num_nodes; i++) {
    const int32_t node = state->node_list[first_node + i];
    region->num_vertices += state->nodes->sizes[node];
    for (int32_t d = 0; d < state->nodes->num_dims; d++) {
      const int32_t at = dart_map_node_coordinates(state->nodes, node)[d];
      region->low[d] = i > 0 ? DART_MIN(region->low[d], at) : at;
      region->high[d] = DART_MAX(region->high[d], at);
    }
  }
}

/* Sorts the region's nodes along its longest side, and returns how many lie in the first half. */
static int32_t split_grid(const dividing_t *state, const region_t *region) {
  const int32_t num_dims = state->nodes->num_dims;
  int32_t dim = dart_map_random(&state->search->random, num_dims);
  for (int32_t d = 0; d < num_dims; d++)
    if (region->high[d] - region->low[d] > region->high[dim] - region->low[dim])
      dim = d;
  int32_t *list = state->node_list + region->first_node;
  int32_t count = 0;
  for (int32_t i = 0; i < region->num_nodes; i++) {
    const int32_t node = list[i];
    if (2 * dart_map_node_coordinates(state->nodes, node)[dim] <=
        region->low[dim] + region->high[dim]) {
      list[i] = list[count];
      list[count++] = node;
    }
  }
  return count < region->num_nodes ? count : count / 2;
}

/* Near the middle, at the highest switch that parts any of the nodes. */
static int32_t split_list(const dividing_t *state, const region_t *region) {
  const int32_t count = region->num_nodes;
  const int32_t aim = (count + dart_map_random(&state->search->random, 2)) / 2;
  int32_t best = aim;
  int32_t least = INT32_MAX;
  for (int32_t i = 1; state->nodes->network && i < count; i++) {
    const int32_t node = region->first_node + i;
    const int32_t depth = dart_map_nodes_shared_depth(state->nodes, node - 1, node);
    if (depth < least || (depth == least && abs(i - aim) < abs(best - aim))) {
      least = depth;
      best = i;
    }
  }
  return best;
}

static int64_t distance(const dart_map_nodes_t *nodes, const region_t *a, const region_t *b) {
  const dart_grid_t *grid = &nodes->network->grid;
  int64_t sum = 0;
  for (int32_t d = 0; d < grid->num_dims; d++) {
    const int32_t ring = STEP * grid->dims[d];
    const int32_t apart = STEP * abs(a->low[d] + a->high[d] - b->low[d] - b->high[d]) / 2;
    const int32_t widest = DART_MAX(a->high[d] - a->low[d], b->high[d] - b->low[d]) + 1;
    if (!grid->wraps[d])
      sum += apart;
    else if (widest < grid->dims[d]) /* a whole ring has no centre */
      sum += DART_MIN(apart, ring - apart);
  }
  return sum;
}

/* In cut edges, each of which is as long as the halves are apart. */
static void find_bias(const dividing_t *state, const region_t *region, const region_t *halves,
                      int64_t *bias) {
  const int64_t apart = DART_MAX(distance(state->nodes, &halves[0], &halves[1]), 1);
  for (int32_t i = 0; i < region->num_vertices; i++) {
    DART_GRAPH_EACH_EDGE(edge, state->graph, state->vertices[region->first_vertex + i]) {
      const region_t *other = &state->regions[state->region_of[edge->to]];
      if (other != region)
        bias[i] += edge->weight * (distance(state->nodes, &halves[1], other) -
                                   distance(state->nodes, &halves[0], other));
    }
    bias[i] /= apart;
  }
}

static dart_ret_t bisect_region(dividing_t *state, const region_t *region, const region_t *halves,
                                dart_arena_t *scratch) {
  const int32_t count = region->num_vertices;
  const int32_t *vertices = state->vertices + region->first_vertex;
  dart_graph_t part = *state->graph;
  if (count < part.count) {
    for (int32_t i = 0; i < count; i++)
      state->index_of[vertices[i]] = i;
    DART_TRY(dart_graph_subgraph(state->graph, vertices, count, state->index_of, scratch, &part));
    for (int32_t i = 0; i < count; i++)
      state->index_of[vertices[i]] = -1;
    state->search->work -= (int64_t)part.first_edge[count] * WORK_OF_EDGE;
  }
  int64_t *bias = NULL;
  if (state->nodes->num_dims > 0) {
    DART_TRY(DART_ARENA_ALLOC(scratch, bias, count));
    find_bias(state, region, halves, bias);
  }
  return dart_graph_bisect(&part, bias, halves[0].num_vertices, state->search, state->side);
}

static dart_ret_t halve(dividing_t *state, const region_t *region) {
  const int32_t num_first =
      state->nodes->num_dims > 0 ? split_grid(state, region) : split_list(state, region);
  const int32_t number = state->num_regions;
  const region_t *halves = &state->regions[number];
  add_region(state, region->first_node, num_first, region->first_vertex);
  add_region(state, region->first_node + num_first, region->num_nodes - num_first,
             region->first_vertex + halves[0].num_vertices);
  dart_arena_t scratch = {0};
  const dart_ret_t result = bisect_region(state, region, halves, &scratch);
  dart_arena_release(&scratch);
  DART_TRY(result);

  int32_t next[2] = {halves[0].first_vertex, halves[1].first_vertex};
  memcpy(state->keys, state->vertices + region->first_vertex,
         (size_t)region->num_vertices * sizeof *state->keys);
  for (int32_t i = 0; i < region->num_vertices; i++) {
    state->vertices[next[state->side[i]]++] = state->keys[i];
    state->region_of[state->keys[i]] = number + state->side[i];
  }
  return DART_OK;
}

static dart_ret_t divide(dividing_t *state, dart_arena_t *arena, int32_t *node_of) {
  const int32_t count = state->graph->count;
  DART_TRY(DART_ARENA_ALLOC(arena, state->regions, 2 * (int64_t)state->nodes->count));
  DART_TRY(DART_ARENA_ALLOC(arena, state->node_list, state->nodes->count));
  DART_TRY(DART_ARENA_ALLOC(arena, state->side, count));
  DART_TRY(DART_ARENA_ALLOC(arena, state->vertices, 4 * (int64_t)count));
  state->region_of = state->vertices + count;
  state->index_of = state->region_of + count;
  state->keys = state->index_of + count;
  for (int32_t v = 0; v < count; v++) {
    state->vertices[v] = v;
    state->index_of[v] = -1;
  }
  /* On a flat network the nodes may come in any order, and unequal ones then give other halves. */
  const bool shuffles = !state->nodes->network && dart_map_random(&state->search->random, 4) > 0;
  for (int32_t n = 0; n < state->nodes->count; n++) {
    const int32_t other = shuffles ? dart_map_random(&state->search->random, n + 1) : n;
    state->node_list[n] = state->node_list[other];
    state->node_list[other] = n;
  }

  add_region(state, 0, state->nodes->count, 0);
  for (int32_t r = 0; r < state->num_regions; r++)
    if (state->regions[r].num_nodes > 1)
      DART_TRY(halve(state, &state->regions[r]));
  for (int32_t v = 0; v < count; v++)
    node_of[v] = state->node_list[state->regions[state->region_of[v]].first_node];
  return DART_OK;
}

dart_ret_t dart_graph_partition(const dart_graph_t *graph, const dart_map_nodes_t *nodes,
                                dart_search_t *search, int32_t *node_of) {
  dividing_t state = {graph, nodes, search, .num_regions = 0};
  dart_arena_t arena = {0};
  const dart_ret_t result = divide(&state, &arena, node_of);
  dart_arena_release(&arena);
  return result;
}
