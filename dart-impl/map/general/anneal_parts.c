/*
 * Vertices change parts one at a time, so a part may have the wrong size meanwhile. That costs a
 * square penalty, and a part that stays too large also gets a rising price, as in an auction. At
 * the end, the cheapest chains of moves make the sizes exact.
 */
#include "map/general/partition.h"

#include <string.h>

#include "base/array.h"
#include "map/random.h"

enum {
  UNIT = 1024, /* the weight of a typical edge, after scaling */
  HOT = UNIT * 70 / 100,
  COLD = UNIT * 12 / 100,
  LOW_PENALTY = UNIT * 3 / 100,
  HIGH_PENALTY = UNIT * 15 / 100,
  MOST_LAST_SWEEPS = 20,
  HEAVIEST_VERTEX = INT32_MAX / 8,

  /* Work, in instructions. */
  WORK_OF_SETUP = 60, /* for each edge */
  WORK_OF_LOOK = 12,
  WORK_OF_TRY = 65,
  WORK_OF_MOVE = 45,
  WORK_OF_MOVED_EDGE = 22
};

typedef struct {
  int32_t to, weight;
} link_t;

typedef struct {
  int32_t count, num_parts;
  const int32_t *first_link;
  link_t *links;
  uint8_t *part;
  int32_t *pull;     /* for each part and vertex: the weight of the vertex's edges into the part */
  int32_t *affinity; /* the weight of a vertex's edges within its part, less the others */
  int32_t surplus[DART_MAX_ANNEALED_PARTS], price[DART_MAX_ANNEALED_PARTS];
  int32_t num_wrong; /* the sum of the squares of the surpluses */
  int64_t change, least_change;
  uint8_t *best;
  dart_search_t *search;
} annealing_t;

static int32_t *pulls_of(const annealing_t *state, int32_t part) {
  return state->pull + (ptrdiff_t)part * state->count;
}

/* The mean of the heavier edges in the cut: those that make up three quarters of it. */
static int64_t typical_weight(const dart_graph_t *graph, const uint8_t *part) {
  int64_t sums[64] = {0};
  int32_t counts[64] = {0};
  int64_t total = 0;
  for (int32_t v = 0; v < graph->count; v++) {
    DART_GRAPH_EACH_EDGE(edge, graph, v) {
      if (part[edge->to] == part[v])
        continue;
      const int bits = 63 - __builtin_clzll((uint64_t)edge->weight | 1);
      sums[bits] += edge->weight;
      counts[bits]++;
      total += edge->weight;
    }
  }
  int64_t sum = 0;
  int32_t count = 0;
  for (int bits = 63; bits >= 0 && sum < total - total / 4; bits--) {
    sum += sums[bits];
    count += counts[bits];
  }
  return DART_MAX(sum / DART_MAX(count, 1), 1);
}

static void link_vertices(annealing_t *state, const dart_graph_t *graph) {
  const double scale = UNIT / (double)typical_weight(graph, state->part);
  for (int32_t v = 0; v < graph->count; v++) {
    const int32_t heaviest = HEAVIEST_VERTEX / DART_MAX(dart_graph_degree(graph, v), 1);
    for (int32_t e = graph->first_edge[v]; e < graph->first_edge[v + 1]; e++) {
      const int32_t to = graph->edges[e].to;
      const int32_t limit = DART_MIN(heaviest, HEAVIEST_VERTEX / dart_graph_degree(graph, to));
      const int32_t weight = (int32_t)DART_MIN((double)graph->edges[e].weight * scale, limit);
      state->links[e] = (link_t){to, weight};
      pulls_of(state, state->part[to])[v] += weight;
      state->affinity[v] += state->part[to] == state->part[v] ? weight : -weight;
    }
  }
  state->search->work -= (int64_t)graph->first_edge[graph->count] * WORK_OF_SETUP +
                         (int64_t)graph->count * state->num_parts;
}

static void move_vertex(annealing_t *state, int32_t vertex, uint8_t to) {
  const uint8_t from = state->part[vertex];
  int32_t *restrict old_pull = pulls_of(state, from);
  int32_t *restrict new_pull = pulls_of(state, to);
  int32_t *restrict affinity = state->affinity;
  const uint8_t *part = state->part;
  const link_t *first = state->links + state->first_link[vertex];
  const link_t *end = state->links + state->first_link[vertex + 1];
  for (const link_t *link = first; link < end; link++) {
    const link_t l = *link;
    old_pull[l.to] -= l.weight;
    new_pull[l.to] += l.weight;
    affinity[l.to] += 2 * l.weight * ((part[l.to] == to) - (part[l.to] == from));
  }
  const int32_t change = old_pull[vertex] - new_pull[vertex];
  affinity[vertex] -= 2 * change;
  state->part[vertex] = to;
  state->change += change;
  state->num_wrong += 2 * (state->surplus[to]++ - state->surplus[from]-- + 1);
  state->search->work -= WORK_OF_MOVE + (end - first) * WORK_OF_MOVED_EDGE;
  if (state->num_wrong == 0 && state->change < state->least_change) {
    state->least_change = state->change;
    memcpy(state->best, state->part, (size_t)state->count);
  }
}

/* A part whose size is wrong by n costs `penalty` times n squared. */
static void sweep(annealing_t *state, int32_t heat, int32_t penalty) {
  uint64_t random = state->search->random;
  const uint8_t *part = state->part;
  const int32_t *affinity = state->affinity;
  const int32_t count = state->count;
  int64_t num_tries = 0;
  for (int32_t first = 0; first < count; first += 8) {
    const int32_t tolerance = (int32_t)dart_map_tolerance(&random, (int64_t)heat * 256);
    const int32_t end = DART_MIN(first + 8, count);
    const int32_t reach = tolerance + 2 * penalty;
    for (int32_t v = first; v < end; v++) {
      if (affinity[v] > reach)
        continue;
      const link_t *links = state->links + state->first_link[v];
      const int32_t degree = state->first_link[v + 1] - state->first_link[v];
      const uint8_t from = part[v];
      int32_t l = dart_map_random(&random, degree);
      uint8_t to = degree > 0 ? from : (uint8_t)dart_map_random(&random, state->num_parts);
      for (int32_t left = degree; left > 0 && to == from; left--) {
        to = part[links[l].to];
        l = l + 1 < degree ? l + 1 : 0;
      }
      num_tries++;
      const int64_t change = (int64_t)pulls_of(state, from)[v] - pulls_of(state, to)[v] +
                             state->price[to] - state->price[from] +
                             (int64_t)2 * penalty * (state->surplus[to] - state->surplus[from] + 1);
      if (change <= tolerance && to != from)
        move_vertex(state, v, to);
    }
  }
  for (int32_t p = 0; p < state->num_parts; p++) {
    const int64_t price = state->price[p] + (int64_t)state->surplus[p] * penalty * 2 / 5;
    state->price[p] = (int32_t)DART_MAX(DART_MIN(price, HEAVIEST_VERTEX), -HEAVIEST_VERTEX);
  }
  state->search->random = random;
  state->search->work -= (int64_t)count * WORK_OF_LOOK + num_tries * WORK_OF_TRY;
}

/* Repair */

typedef struct {
  int64_t cost;
  int32_t vertex; /* that comes into the part on the cheapest way to it */
  bool is_settled;
} way_t;

/* Dijkstra's search from a part that is too large, to the nearest one that is too small. */
static void pass_one_on(annealing_t *state, int32_t source, const int32_t *first,
                        const int32_t *members) {
  way_t ways[DART_MAX_ANNEALED_PARTS];
  for (int32_t p = 0; p < state->num_parts; p++)
    ways[p] = (way_t){p == source ? 0 : INT64_MAX, -1, false};
  int32_t part = source;
  while (state->surplus[part] >= 0) {
    ways[part].is_settled = true;
    int32_t next = -1;
    for (int32_t p = 0; p < state->num_parts; p++) {
      if (ways[p].is_settled)
        continue;
      for (int32_t i = first[part]; i < first[part + 1]; i++) {
        const int32_t v = members[i];
        const int64_t cost =
            ways[part].cost + 1 + DART_MAX(pulls_of(state, part)[v] - pulls_of(state, p)[v], 0);
        if (cost < ways[p].cost)
          ways[p] = (way_t){cost, v, false};
      }
      if (next < 0 || ways[p].cost < ways[next].cost)
        next = p;
    }
    state->search->work -= (int64_t)state->num_parts * (first[part + 1] - first[part]) * 10;
    part = next;
  }
  while (part != source) {
    const int32_t vertex = ways[part].vertex;
    const int32_t from = state->part[vertex];
    move_vertex(state, vertex, (uint8_t)part);
    part = from;
  }
}

static void repair(annealing_t *state, int32_t *part_of, int32_t *members) {
  for (int32_t source = 0; source < state->num_parts; source++) {
    while (state->surplus[source] > 0) {
      int32_t first[DART_MAX_ANNEALED_PARTS + 1] = {0};
      for (int32_t v = 0; v < state->count; v++)
        part_of[v] = state->part[v];
      dart_map_group_by_label(part_of, state->count, state->num_parts, first, members);
      state->search->work -= (int64_t)state->count * 20;
      pass_one_on(state, source, first, members);
    }
  }
}

static dart_ret_t anneal(annealing_t *state, const dart_graph_t *graph, dart_cooling_t cooling,
                         dart_arena_t *arena, int32_t *part_of) {
  const int32_t count = graph->count;
  int32_t *members = NULL;
  DART_TRY(DART_ARENA_ALLOC(arena, members, count));
  DART_TRY(DART_ARENA_ALLOC(arena, state->links, graph->first_edge[count]));
  DART_TRY(DART_ARENA_ALLOC(arena, state->pull, (int64_t)count * state->num_parts));
  DART_TRY(DART_ARENA_ALLOC(arena, state->affinity, count));
  DART_TRY(DART_ARENA_ALLOC(arena, state->part, count));
  DART_TRY(DART_ARENA_ALLOC(arena, state->best, count));
  for (int32_t v = 0; v < count; v++)
    state->part[v] = state->best[v] = (uint8_t)part_of[v];
  link_vertices(state, graph);

  const int64_t hottest = (int64_t)HOT * cooling.heat / 100;
  const int64_t sweeps = cooling.num_sweeps;
  for (int32_t s = 0; s < sweeps; s++)
    sweep(state, (int32_t)(hottest + (COLD - hottest) * s / sweeps),
          (int32_t)(LOW_PENALTY + (HIGH_PENALTY - LOW_PENALTY) * (int64_t)s / sweeps));
  for (int32_t s = 0; s < MOST_LAST_SWEEPS && (s < 3 || state->num_wrong > 0); s++)
    sweep(state, COLD / 2, HIGH_PENALTY + LOW_PENALTY * s);
  repair(state, part_of, members);
  for (int32_t v = 0; v < count; v++)
    part_of[v] = state->least_change < state->change ? state->best[v] : state->part[v];
  return DART_OK;
}

dart_ret_t dart_graph_anneal_parts(const dart_graph_t *graph, int32_t num_parts,
                                   dart_cooling_t cooling, dart_search_t *search,
                                   int32_t *part_of) {
  annealing_t state = {graph->count, num_parts, graph->first_edge, .search = search};
  dart_arena_t arena = {0};
  const dart_ret_t result = anneal(&state, graph, cooling, &arena, part_of);
  dart_arena_release(&arena);
  return result;
}
