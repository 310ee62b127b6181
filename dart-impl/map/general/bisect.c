/*
 * Heavy edges are contracted until the graph is small. That one is halved by growing a region, and
 * Fiduccia-Mattheyses passes improve the halves on each level of the way back.
 */
#include "map/general/partition.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "map/random.h"

enum {
  COARSEST = 12, /* vertices */
  NUM_GROWINGS = 3,
  FEWEST_TO_BRANCH = 200,
  BRANCHING_FACTOR = 6,
  NUM_BRANCHES = 4,
  MAX_LEVELS = 48,
  MAX_PASSES = 6,
  UNQUEUED = -1,
  LOCKED = -2,

  /* Work, in instructions. */
  WORK_OF_VERTEX = 230, /* on each level, as is the next */
  WORK_OF_EDGE = 65,
  WORK_OF_MOVE = 130,
  WORK_OF_MOVED_EDGE = 45
};

typedef struct {
  dart_graph_t graph;
  const int64_t *bias;
  int32_t *coarse_of; /* each vertex's own on the next level */
} level_t;

typedef struct {
  int64_t gain;
  int32_t vertex;
} entry_t;

typedef struct {
  const level_t *level;
  dart_search_t *search;
  int32_t first_size;
  uint8_t *side;
  int64_t *gain;     /* of moving each vertex */
  int32_t *crossing; /* how many of its edges are cut */
  int64_t cost;
  int32_t surplus, tolerance; /* of side 0 */

  entry_t *heap[2]; /* for each side */
  int32_t queued[2];
  int32_t *place; /* in its heap */
  int32_t *moves;
} halving_t;

static dart_ret_t coarsen(const halving_t *state, int32_t total, int32_t goal, dart_arena_t *arena,
                          level_t *levels, int32_t *depth) {
  const int32_t largest = DART_MAX(2, 2 * total / COARSEST);
  for (*depth = 0; levels->graph.count > goal && *depth + 1 < MAX_LEVELS; ++*depth, levels++) {
    const int32_t count = levels->graph.count;
    DART_TRY(DART_ARENA_ALLOC(arena, levels->coarse_of, count));
    const int32_t num_coarse =
        dart_graph_match(&levels->graph, largest, &state->search->random, levels->coarse_of);
    if (num_coarse > count - count / 8)
      break;
    DART_TRY(dart_graph_contract(&levels->graph, levels->coarse_of, num_coarse, arena,
                                 &levels[1].graph));
    int64_t *bias = NULL;
    if (levels->bias)
      DART_TRY(DART_ARENA_ALLOC(arena, bias, num_coarse));
    for (int32_t v = 0; bias && v < count; v++)
      bias[levels->coarse_of[v]] += levels->bias[v];
    levels[1].bias = bias;
  }
  return DART_OK;
}

/* The heaps */

static void sift(halving_t *state, int side, int32_t at, entry_t entry) {
  entry_t *heap = state->heap[side];
  const int32_t start = at;
  for (; at > 0 && heap[(at - 1) / 2].gain <= entry.gain; at = (at - 1) / 2) {
    heap[at] = heap[(at - 1) / 2];
    state->place[heap[at].vertex] = at;
  }
  for (int32_t child = 2 * at + 1; at >= start && child < state->queued[side]; child = 2 * at + 1) {
    child += child + 1 < state->queued[side] && heap[child + 1].gain > heap[child].gain;
    if (heap[child].gain <= entry.gain)
      break;
    heap[at] = heap[child];
    state->place[heap[at].vertex] = at;
    at = child;
  }
  heap[at] = entry;
  state->place[entry.vertex] = at;
}

static void enqueue(halving_t *state, int32_t vertex) {
  const int side = state->side[vertex];
  const int32_t at = state->place[vertex] >= 0 ? state->place[vertex] : state->queued[side]++;
  sift(state, side, at, (entry_t){state->gain[vertex], vertex});
}

static int32_t dequeue(halving_t *state, int side) {
  const int32_t vertex = state->heap[side][0].vertex;
  if (--state->queued[side] > 0)
    sift(state, side, 0, state->heap[side][state->queued[side]]);
  return vertex;
}

/* Fiduccia-Mattheyses */

static void find_gains(halving_t *state) {
  const dart_graph_t *graph = &state->level->graph;
  const int64_t *bias = state->level->bias;
  int64_t twice = 0;
  state->surplus = -state->first_size;
  for (int32_t v = 0; v < graph->count; v++) {
    const uint8_t side = state->side[v];
    int64_t all = 0;
    int64_t cut = 0;
    int32_t crossing = 0;
    DART_GRAPH_EACH_EDGE(edge, graph, v) {
      const int is_cut = state->side[edge->to] ^ side;
      all += edge->weight;
      cut += edge->weight & -(int64_t)is_cut;
      crossing += is_cut;
    }
    const int64_t pull = bias ? bias[v] : 0;
    state->gain[v] = 2 * cut - all + (side ? pull : -pull);
    state->crossing[v] = crossing;
    state->surplus += side ? 0 : dart_graph_size(graph, v);
    twice += cut + (side ? 2 * pull : 0);
  }
  state->cost = twice / 2;
}

static void flip(halving_t *state, int32_t vertex, bool requeues) {
  const dart_graph_t *graph = &state->level->graph;
  const uint8_t side = state->side[vertex] ^= 1;
  state->cost -= state->gain[vertex];
  state->gain[vertex] = -state->gain[vertex];
  state->crossing[vertex] = dart_graph_degree(graph, vertex) - state->crossing[vertex];
  state->surplus += side ? -dart_graph_size(graph, vertex) : dart_graph_size(graph, vertex);
  DART_GRAPH_EACH_EDGE(edge, graph, vertex) {
    const int32_t sign = state->side[edge->to] == side ? -1 : 1;
    state->gain[edge->to] += 2 * edge->weight * sign;
    state->crossing[edge->to] += sign;
    if (requeues && state->place[edge->to] != LOCKED)
      enqueue(state, edge->to);
  }
  state->search->work -= WORK_OF_MOVE + WORK_OF_MOVED_EDGE * dart_graph_degree(graph, vertex);
}

static int32_t excess(const halving_t *state) {
  return DART_MAX(abs(state->surplus) - state->tolerance, 0);
}

/* The best vertex of the side that is too large, or else of both. -1 if none is left. */
static int32_t pick(halving_t *state, int32_t *cursor) {
  const int32_t count = state->level->graph.count;
  int side = state->surplus < 0;
  if (excess(state) == 0 && state->queued[!side] > 0 &&
      (state->queued[side] == 0 || state->heap[!side][0].gain > state->heap[side][0].gain))
    side = !side;
  if (state->queued[side] > 0)
    return dequeue(state, side);
  for (int32_t left = count; left > 0 && excess(state) > 0; left--) { /* it has no boundary */
    *cursor = *cursor + 1 < count ? *cursor + 1 : 0;
    if (state->side[*cursor] == side && state->place[*cursor] != LOCKED)
      return *cursor;
  }
  return -1;
}

/* Moves each vertex at most once, and goes back to the best state. Returns whether that is new. */
static bool run_pass(halving_t *state) {
  const dart_graph_t *graph = &state->level->graph;
  const int64_t *bias = state->level->bias;
  state->queued[0] = state->queued[1] = 0;
  for (int32_t v = 0; v < graph->count; v++) {
    state->place[v] = UNQUEUED;
    if (state->crossing[v] > 0 || (bias && state->gain[v] > 0))
      enqueue(state, v);
  }
  const int32_t boundary = state->queued[0] + state->queued[1];
  const int32_t patience = DART_MIN(8 + boundary / 2, 400);
  state->search->work -= 10 * (int64_t)graph->count + 50 * (int64_t)boundary;

  int32_t cursor = dart_map_random(&state->search->random, graph->count);
  int64_t least_cost = state->cost;
  int32_t least_excess = excess(state);
  int32_t num_moves = 0;
  int32_t num_kept = 0;
  for (int32_t v; num_moves - num_kept < patience && (v = pick(state, &cursor)) >= 0;) {
    state->place[v] = LOCKED;
    flip(state, v, true);
    state->moves[num_moves++] = v;
    if (excess(state) < least_excess ||
        (excess(state) == least_excess && state->cost < least_cost)) {
      least_excess = excess(state);
      least_cost = state->cost;
      num_kept = num_moves;
    }
  }
  while (num_moves > num_kept)
    flip(state, state->moves[--num_moves], false);
  return num_kept > 0;
}

static void run_passes(halving_t *state, int32_t tolerance, int32_t most) {
  state->tolerance = tolerance;
  for (int32_t pass = 0; pass < most && run_pass(state); pass++)
    continue;
}

/* A coarse level cannot be halved exactly, and finds better cuts with some slack. */
static int32_t tolerance_of(const level_t *level, int32_t total) {
  return total / DART_MAX(level->graph.count, 1) + total / 200;
}

/* Coarsens by a factor, halves that graph several times over, and refines the best result. */
static dart_ret_t halve(halving_t *state, const level_t *top, int32_t total, bool is_inner,
                        dart_arena_t *arena) {
  const bool branches = !is_inner && top->graph.count >= FEWEST_TO_BRANCH;
  level_t levels[MAX_LEVELS] = {*top};
  int32_t depth = 0;
  DART_TRY(
      coarsen(state, total, branches ? total / BRANCHING_FACTOR : COARSEST, arena, levels, &depth));
  const size_t count = (size_t)levels[depth].graph.count;
  uint8_t *best = NULL;
  DART_TRY(DART_ARENA_ALLOC(arena, best, (int64_t)count));
  int64_t least = INT64_MAX;
  for (int32_t attempt = 0; attempt < (branches && depth > 0 ? NUM_BRANCHES : NUM_GROWINGS);
       attempt++) {
    if (branches && depth > 0) {
      dart_arena_t scratch = {0};
      const dart_ret_t result = halve(state, &levels[depth], total, true, &scratch);
      dart_arena_release(&scratch);
      DART_TRY(result);
    } else { /* with all vertices on one side, a pass grows the other from a random vertex */
      state->level = &levels[depth];
      memset(state->side, 2 * state->first_size < total + attempt % 2, count);
      find_gains(state);
      run_passes(state, tolerance_of(state->level, total), 2);
    }
    if (state->cost < least)
      memcpy(best, state->side, count);
    least = DART_MIN(least, state->cost);
  }
  memcpy(state->side, best, count);

  for (int32_t d = depth; d >= 0; d--) {
    const dart_graph_t *graph = &levels[d].graph;
    state->level = &levels[d];
    for (int32_t v = graph->count - 1; d < depth && v >= 0; v--) /* coarse_of[v] is at most v */
      state->side[v] = state->side[levels[d].coarse_of[v]];
    find_gains(state);
    run_passes(state, graph->sizes ? tolerance_of(&levels[d], total) : 0, MAX_PASSES);
    state->search->work -= (int64_t)graph->count * WORK_OF_VERTEX +
                           (int64_t)graph->first_edge[graph->count] * WORK_OF_EDGE;
  }
  return DART_OK;
}

static dart_ret_t bisect(halving_t *state, const level_t *top, dart_arena_t *arena) {
  const int32_t total = top->graph.count;
  DART_TRY(DART_ARENA_ALLOC(arena, state->gain, total));
  DART_TRY(DART_ARENA_ALLOC(arena, state->heap[0], 2 * (int64_t)total));
  DART_TRY(DART_ARENA_ALLOC(arena, state->crossing, 3 * (int64_t)total));
  state->heap[1] = state->heap[0] + total;
  state->place = state->crossing + total;
  state->moves = state->place + total;
  return halve(state, top, total, false, arena);
}

dart_ret_t dart_graph_bisect(const dart_graph_t *graph, const int64_t *bias, int32_t first_size,
                             dart_search_t *search, uint8_t *side) {
  halving_t state = {.search = search, .first_size = first_size, .side = side};
  dart_arena_t arena = {0};
  const dart_ret_t result = bisect(&state, &(level_t){*graph, bias, NULL}, &arena);
  dart_arena_release(&arena);
  return result;
}
