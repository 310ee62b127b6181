#include "map/anneal.h"

#include <string.h>

#include "base/array.h"
#include "map/random.h"

enum {
  NUM_STAGES = 24,
  MAX_MEAN_DEGREE = 6, /* beyond it, more edges hold a vertex more firmly and need more heat */
  MANY_LINKS = 128,    /* of a switch: more than real ones have */

  /* Work, in instructions. */
  WORK_OF_FAST_COOLING = 1000, /* for each vertex, as is the next */
  WORK_OF_SLOW_COOLING = 100000,
  WORK_OF_TRY = 90,
  WORK_OF_EDGE = 32,
  WORK_OF_EDGE_WITHOUT_TABLE = 170
};

typedef struct {
  const dart_graph_t *graph;
  const dart_map_nodes_t *nodes;
  uint64_t random;
  int32_t *node_of;
  int32_t *first_member, *members, *place_of; /* the vertices, by node */
  int32_t *neighbours;          /* on a grid: each node's two neighbours along each axis */
  int32_t window;               /* otherwise: how far apart in the list near nodes can be */
  int64_t change, least_change; /* of the hops: now, and in `best` */
  int32_t *best;
  int heat_shift; /* the heat is scaled down by this many bits, so that it cannot overflow */
} annealing_t;

/* Sorts the nodes into the lines along each axis, and links each to the next one on its line. */
static dart_ret_t link_grid(annealing_t *state, dart_arena_t *arena) {
  const dart_map_nodes_t *nodes = state->nodes;
  const int32_t num_dims = nodes->num_dims;
  int32_t *keys = DART_ARENA_NEW(arena, int32_t, nodes->count);
  int32_t *order = DART_ARENA_NEW(arena, int32_t, nodes->count);
  state->neighbours = DART_ARENA_NEW(arena, int32_t, 2 * (int64_t)num_dims * nodes->count);
  if (!keys || !order || !state->neighbours)
    return DART_ERR_NOMEM;
  for (int32_t d = 0; d < num_dims; d++) {
    for (int32_t n = 0; n < nodes->count; n++) {
      order[n] = n;
      keys[n] = 0;
      for (int32_t i = d + 1; i <= d + num_dims; i++)
        keys[n] = keys[n] * nodes->extent[i % num_dims] +
                  dart_map_node_coordinates(nodes, n)[i % num_dims];
    }
    dart_sort_by_key(keys, order, nodes->count);
    for (int32_t i = 0, first = 0, line = nodes->extent[d]; i < nodes->count; i++) {
      const int32_t node = order[i];
      const bool is_last = i + 1 == nodes->count || keys[order[i + 1]] / line != keys[node] / line;
      const int32_t next = order[is_last ? first : i + 1];
      state->neighbours[2 * ((ptrdiff_t)node * num_dims + d)] = next;
      state->neighbours[2 * ((ptrdiff_t)next * num_dims + d) + 1] = node;
      first = is_last ? i + 1 : first;
    }
  }
  return DART_OK;
}

static int32_t node_near(annealing_t *state, int32_t node) {
  const dart_map_nodes_t *nodes = state->nodes;
  if (!state->graph->sizes && nodes->sizes[node] > 1 &&
      (!nodes->network || dart_map_random(&state->random, 4) > 0))
    return node;
  if (state->neighbours) {
    const int32_t count = 2 * nodes->num_dims;
    return state->neighbours[(ptrdiff_t)node * count + dart_map_random(&state->random, count)];
  }
  const int32_t near =
      node - state->window + dart_map_random(&state->random, 2 * state->window + 1);
  return near >= 0 && near < nodes->count ? near : node;
}

/* What moving a vertex adds to the hops. Its edge to `partner` keeps its length in a swap. */
static int64_t cost_of_move(const annealing_t *state, int32_t vertex, int32_t to, int32_t partner) {
  const dart_map_nodes_t *nodes = state->nodes;
  const int32_t from = state->node_of[vertex];
  int64_t change = 0;
  DART_GRAPH_EACH_EDGE(edge, state->graph, vertex) {
    const int32_t there = state->node_of[edge->to];
    if (edge->to != partner)
      change += edge->weight *
                (dart_map_nodes_hops(nodes, to, there) - dart_map_nodes_hops(nodes, from, there));
  }
  return change;
}

/* Tries to move a vertex near one of its neighbours. Returns how many edges it visited. */
static int32_t try_swap(annealing_t *state, int64_t heat) {
  const dart_graph_t *graph = state->graph;
  const int32_t vertex = dart_map_random(&state->random, graph->count);
  const int32_t degree = graph->first_edge[vertex + 1] - graph->first_edge[vertex];
  if (degree == 0)
    return 0;
  const int32_t edge = graph->first_edge[vertex] + dart_map_random(&state->random, degree);
  const int32_t from = state->node_of[vertex];
  const int32_t to = node_near(state, state->node_of[graph->edges[edge].to]);
  const int32_t *site_of = state->nodes->site_of;
  if (to == from || (graph->sizes && site_of && site_of[to] == site_of[from]))
    return 0; /* swapping whole nodes within a site changes nothing */
  const int32_t first = state->first_member[to];
  const int32_t place =
      first + dart_map_random(&state->random, state->first_member[to + 1] - first);
  const int32_t partner = state->members[place];
  if (graph->sizes && graph->sizes[partner] != graph->sizes[vertex])
    return 0;

  const int64_t change =
      cost_of_move(state, vertex, to, partner) + cost_of_move(state, partner, from, vertex);
  if (change <= dart_map_tolerance(&state->random, heat) << state->heat_shift) {
    state->change += change;
    state->node_of[vertex] = to;
    state->node_of[partner] = from;
    state->members[place] = vertex;
    state->members[state->place_of[vertex]] = partner;
    state->place_of[partner] = state->place_of[vertex];
    state->place_of[vertex] = place;
  }
  return degree + graph->first_edge[partner + 1] - graph->first_edge[partner];
}

static void start_from_best(annealing_t *state) {
  const int32_t count = state->graph->count;
  memcpy(state->node_of, state->best, (size_t)count * sizeof *state->best);
  memset(state->first_member, 0, ((size_t)state->nodes->count + 1) * sizeof *state->first_member);
  dart_map_group_by_label(state->node_of, count, state->nodes->count, state->first_member,
                          state->members);
  for (int32_t place = 0; place < count; place++)
    state->place_of[state->members[place]] = place;
  state->change = state->least_change;
}

static void cool(annealing_t *state, int64_t first_heat, int64_t work) {
  const dart_network_t *network = state->nodes->network;
  int64_t work_of_edge =
      state->nodes->known_hops || !network ? WORK_OF_EDGE : WORK_OF_EDGE_WITHOUT_TABLE;
  if (network && network->neighbors.count > 0) /* a search for hops reads whole lists of links */
    work_of_edge *= 1 + (network->neighbors.first[network->neighbors.count] +
                         network->attachments.first[network->attachments.count]) /
                            network->neighbors.count / MANY_LINKS;
  start_from_best(state);
  for (int32_t stage = 0; stage < NUM_STAGES; stage++) {
    const int64_t heat =
        stage == NUM_STAGES - 1 ? 0 : first_heat * (NUM_STAGES + 4 - stage) / (NUM_STAGES + 4);
    for (int64_t left = work / NUM_STAGES; left > 0;)
      left -= WORK_OF_TRY + work_of_edge * try_swap(state, heat);
    if (state->change < state->least_change) {
      state->least_change = state->change;
      memcpy(state->best, state->node_of, (size_t)state->graph->count * sizeof *state->best);
    }
  }
}

dart_ret_t dart_map_anneal(const dart_graph_t *graph, const dart_map_nodes_t *nodes, int64_t work,
                           dart_arena_t *scratch, int32_t *node_of) {
  if (work < (int64_t)graph->count * WORK_OF_FAST_COOLING)
    return DART_OK;
  annealing_t state = {.graph = graph, .nodes = nodes, .best = node_of};
  DART_TRY(DART_ARENA_ALLOC(scratch, state.node_of, graph->count));
  DART_TRY(DART_ARENA_ALLOC(scratch, state.members, graph->count));
  DART_TRY(DART_ARENA_ALLOC(scratch, state.place_of, graph->count));
  DART_TRY(DART_ARENA_ALLOC(scratch, state.first_member, nodes->count + 1));
  if (nodes->num_dims > 0)
    DART_TRY(link_grid(&state, scratch));
  state.window = nodes->count / DART_MAX(nodes->num_sites, 1) / 2 + 1;

  /* The heat is in proportion to the weight of an edge, and to a step on the network. */
  const int32_t num_edges = graph->first_edge[graph->count];
  int64_t weight = 0;
  for (int32_t e = 0; e < num_edges; e++)
    weight += graph->edges[e].weight;
  for (weight /= graph->count; weight > INT64_C(1) << 36; weight /= 2)
    state.heat_shift++;
  const int32_t degree = graph->stencil_degree
                             ? graph->stencil_degree
                             : DART_MIN(num_edges / graph->count, MAX_MEAN_DEGREE);
  const int64_t heat =
      weight * 256 / DART_MAX(degree, 1) * (nodes->num_dims > 0 ? 1 : DART_HOPS_ON_ONE_SWITCH);

  /* A hot start finds better maps, but only if there is enough work to cool slowly. */
  if (work / graph->count > WORK_OF_SLOW_COOLING) {
    cool(&state, heat * 9 / 8, work / 4 * 3);
    work /= 4;
  }
  cool(&state, heat / 2, work);
  return DART_OK;
}
