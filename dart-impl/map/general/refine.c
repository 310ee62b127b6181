/*
 * A patch is a part and some of its neighbours. Its vertices are divided among those parts again,
 * by one of several methods, and the result is kept unless it cuts more. Annealing suits meshes and
 * bisection suits adaptive and multigrid graphs, so the methods that gain get more of the work.
 */
#include "map/general/partition.h"

#include <string.h>

#include "base/array.h"
#include "map/cost.h"
#include "map/random.h"

enum {
  MAX_PATCH_PARTS = 16,
  WORK_OF_EDGE = 70 /* in instructions, to copy it and to count it twice */
};

typedef struct {
  int32_t fewest_parts, most_parts;
  bool bisects;
  dart_cooling_t cooling;
} method_t;

static const method_t methods[] = {{2, 4, true, {0, 0}},
                                   {3, 7, true, {30, 70}},
                                   {3, 8, false, {100, 100}},
                                   {6, 16, false, {150, 120}}};

typedef struct {
  const dart_graph_t *graph;
  const dart_map_nodes_t *nodes;
  bool is_anchored;
  dart_search_t *search;
  int32_t *part_of;
  int32_t *first_member, *members; /* by part */
  int32_t *index_of;               /* in the patch, or -1 */
  int64_t *contact;                /* the weight between each part and the patch; -1 within it */
  int32_t *touched, num_touched;   /* the parts whose contact is not 0 */

  /* The patch. */
  int32_t num_parts, count;
  int32_t parts[MAX_PATCH_PARTS], sizes[MAX_PATCH_PARTS];
  int32_t *vertices, *label; /* indices into `parts` */
} refining_t;

static void add_part(refining_t *state, int32_t part) {
  if (state->contact[part] == 0)
    state->touched[state->num_touched++] = part;
  state->contact[part] = -1;
  for (int32_t i = state->first_member[part]; i < state->first_member[part + 1]; i++) {
    const int32_t vertex = state->members[i];
    state->index_of[vertex] = state->count;
    state->label[state->count] = state->num_parts;
    state->vertices[state->count++] = vertex;
    DART_GRAPH_EACH_EDGE(edge, state->graph, vertex) {
      const int32_t other = state->part_of[edge->to];
      if (state->contact[other] < 0 || edge->weight == 0)
        continue;
      if (state->contact[other] == 0)
        state->touched[state->num_touched++] = other;
      state->contact[other] += edge->weight;
    }
    state->search->work -= (int64_t)(dart_graph_degree(state->graph, vertex) + 1) * WORK_OF_EDGE;
  }
  state->sizes[state->num_parts] = state->nodes->sizes[part];
  state->parts[state->num_parts++] = part;
}

/* Mostly the part that has most to do with the patch, or -1 if none has anything. */
static int32_t pick_neighbour(const refining_t *state) {
  int32_t best = -1;
  int64_t best_rating = 0;
  for (int32_t i = 0; i < state->num_touched; i++) {
    const int32_t part = state->touched[i];
    const int64_t rating = state->contact[part] * (1 + dart_map_random(&state->search->random, 32));
    if (rating > best_rating) {
      best_rating = rating;
      best = part;
    }
  }
  return best;
}

static void gather_patch(refining_t *state, int32_t first, int32_t wanted) {
  state->num_parts = state->count = state->num_touched = 0;
  add_part(state, first);
  while (state->num_parts < wanted) {
    int32_t part = pick_neighbour(state);
    if (part < 0) /* the graph is in pieces, and another part may fit them better */
      part = dart_map_random(&state->search->random, state->nodes->count);
    if (state->contact[part] >= 0)
      add_part(state, part);
  }
  for (int32_t i = 0; i < state->num_touched; i++)
    state->contact[state->touched[i]] = 0;
}

static void keep_patch(refining_t *state) {
  int32_t next[MAX_PATCH_PARTS] = {0};
  for (int32_t i = 0; i < state->count; i++) {
    const int32_t part = state->parts[state->label[i]];
    state->part_of[state->vertices[i]] = part;
    state->members[state->first_member[part] + next[state->label[i]]++] = state->vertices[i];
  }
}

static dart_ret_t solve_patch(refining_t *state, const method_t *method, dart_arena_t *scratch,
                              int64_t *gain) {
  dart_graph_t patch;
  DART_TRY(dart_graph_subgraph(state->graph, state->vertices, state->count, state->index_of,
                               scratch, &patch));
  const int32_t anchor = state->is_anchored ? state->index_of[0] : -1;
  for (int32_t i = 0; i < state->count; i++)
    state->index_of[state->vertices[i]] = -1;
  const int64_t before = dart_map_cut(&patch, state->label);
  if (before == 0)
    return DART_OK;
  const dart_map_nodes_t parts = {.count = state->num_parts, .sizes = state->sizes};
  if (method->bisects)
    DART_TRY(dart_graph_partition(&patch, &parts, state->search, state->label));
  int64_t after = method->bisects ? dart_map_cut(&patch, state->label) : before;
  if (method->cooling.num_sweeps > 0 && after <= before + before / 7) {
    dart_cooling_t cooling = method->cooling;
    cooling.heat = cooling.heat * (70 + dart_map_random(&state->search->random, 60)) / 100;
    DART_TRY(dart_graph_anneal_parts(&patch, parts.count, cooling, state->search, state->label));
    after = dart_map_cut(&patch, state->label);
  }
  if (after > before ||
      (anchor >= 0 && state->sizes[state->label[anchor]] != state->nodes->sizes[state->part_of[0]]))
    return DART_OK;
  keep_patch(state); /* an equal cut too: the next patch may do better from there */
  *gain = before - after;
  return DART_OK;
}

/* What a method has lately gained and spent. */
typedef struct {
  int64_t gain, work, turn;
} record_t;

/* The methods take turns by their work, and one that gains less than the best waits longer. */
static void credit(record_t *records, record_t *record, int64_t gain, int64_t work) {
  record->gain += gain * 8 - record->gain / 16;
  record->work += work * 8 - record->work / 16;
  double best = 0;
  for (size_t m = 0; m < DART_COUNT_OF(methods); m++)
    best = DART_MAX(best, (double)records[m].gain / (double)(records[m].work + 1));
  const double own = (double)record->gain / (double)(record->work + 1);
  const int64_t delay = own >= best ? 1 : own * 2 >= best ? 2 : 4;
  record->turn += work * delay;
}

static dart_ret_t refine(refining_t *state, int64_t goal, dart_arena_t *arena, int64_t *cut) {
  const int32_t count = state->graph->count;
  const int32_t num_parts = state->nodes->count;
  dart_search_t *search = state->search;
  DART_TRY(DART_ARENA_ALLOC(arena, state->first_member, num_parts + 1));
  DART_TRY(DART_ARENA_ALLOC(arena, state->touched, num_parts));
  DART_TRY(DART_ARENA_ALLOC(arena, state->contact, num_parts));
  DART_TRY(DART_ARENA_ALLOC(arena, state->members, 4 * (int64_t)count));
  state->index_of = state->members + count;
  state->vertices = state->index_of + count;
  state->label = state->vertices + count;
  memset(state->index_of, -1, (size_t)count * sizeof *state->index_of);
  dart_map_group_by_label(state->part_of, count, num_parts, state->first_member, state->members);

  record_t records[DART_COUNT_OF(methods)] = {{0}};
  while (search->work > 0 && *cut > goal) {
    size_t m = 0;
    for (size_t other = 1; other < DART_COUNT_OF(methods); other++)
      if (records[other].turn < records[m].turn)
        m = other;
    const method_t *method = &methods[m];
    const int64_t work_before = search->work;
    const int32_t wanted =
        method->fewest_parts +
        dart_map_random(&search->random, method->most_parts - method->fewest_parts + 1);
    gather_patch(state, dart_map_random(&search->random, num_parts), DART_MIN(wanted, num_parts));
    dart_arena_t scratch = {0};
    int64_t gain = 0;
    const dart_ret_t result = solve_patch(state, method, &scratch, &gain);
    dart_arena_release(&scratch);
    DART_TRY(result);
    *cut -= gain;
    credit(records, &records[m], gain, work_before - search->work);
  }
  return DART_OK;
}

dart_ret_t dart_graph_refine(const dart_graph_t *graph, const dart_map_nodes_t *nodes,
                             bool is_anchored, int64_t goal, dart_search_t *search,
                             int32_t *part_of, int64_t *cut) {
  refining_t state = {graph, nodes, is_anchored, search, .part_of = part_of};
  dart_arena_t arena = {0};
  const dart_ret_t result = refine(&state, goal, &arena, cut);
  dart_arena_release(&arena);
  return result;
}
