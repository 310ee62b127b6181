/*
 * A patch is a part with a poor cut, and some of its neighbours. Its vertices change parts one at a
 * time under simulated annealing. A part may have the wrong size meanwhile, at a penalty, which
 * allows chains of moves that no swap could make. Only states with exact sizes are kept.
 */
#include "map/anneal.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/array.h"
#include "map/random.h"

enum {
  MAX_PATCH_PARTS = 9,
  OUTSIDE = MAX_PATCH_PARTS,
  FEWEST_SWEEPS = 40,
  UNIT = 64, /* the mean weight of an edge, after scaling */

  /* Work, in instructions. */
  WORK_OF_SETUP = 60, /* for each link */
  WORK_OF_LOOK = 9,
  WORK_OF_TRY = 45,
  WORK_OF_LINK = 9
};

typedef struct {
  int32_t to, scaled_weight;
  int64_t weight;
} link_t;

/* Its vertices are numbered from 0. One more, at `count`, stands for all that lies outside. */
typedef struct {
  int32_t num_parts, count;
  int32_t parts[MAX_PATCH_PARTS];
  int32_t surplus[MAX_PATCH_PARTS];
  int32_t *vertices, *first_link;
  link_t *links;
  int32_t link_capacity;
  int64_t *affinity;     /* the weight of a vertex's edges within its part, less the others */
  uint8_t *label, *best; /* indices into `parts` */
  int64_t change, least_change, imbalance;
} patch_t;

typedef struct {
  const dart_graph_t *graph;
  int32_t num_parts;
  const int64_t *most_kept;
  int32_t *part_of;
  int64_t work;
  uint64_t random;
  double num_sampled, sampled_weight; /* their ratio is the mean weight of a link */
  int32_t *first_vertex, *vertices;   /* by part */
  int32_t *index_of;                  /* of each vertex of the patch */
  int64_t *kept;                      /* the weight of the edges within each part */
  uint8_t *label_of;                  /* of each part in the patch, or OUTSIDE */
  patch_t patch;
} polishing_t;

/* Making a patch */

/* Of a few random parts, the one that is furthest below what it could keep. */
static int32_t pick_poor_part(polishing_t *state) {
  int32_t part = dart_map_random(&state->random, state->num_parts);
  for (int32_t tries = 6; state->most_kept && tries > 0; tries--) {
    const int32_t other = dart_map_random(&state->random, state->num_parts);
    if (state->most_kept[other] - state->kept[other] > state->most_kept[part] - state->kept[part])
      part = other;
  }
  return part;
}

static void add_part(polishing_t *state, int32_t part) {
  patch_t *patch = &state->patch;
  if (state->label_of[part] != OUTSIDE)
    return;
  for (int32_t i = state->first_vertex[part]; i < state->first_vertex[part + 1]; i++) {
    state->index_of[state->vertices[i]] = patch->count;
    patch->label[patch->count] = (uint8_t)patch->num_parts;
    patch->vertices[patch->count++] = state->vertices[i];
  }
  patch->surplus[patch->num_parts] = 0;
  state->label_of[part] = (uint8_t)patch->num_parts;
  patch->parts[patch->num_parts++] = part;
}

/* Follows random edges, half of them from the first part, so close neighbours tend to join. */
static void gather_patch(polishing_t *state, int32_t wanted) {
  patch_t *patch = &state->patch;
  patch->num_parts = patch->count = 0;
  add_part(state, pick_poor_part(state));
  const int32_t in_first = patch->count;
  for (int32_t tries = 0; patch->num_parts < wanted && tries < 64 * wanted; tries++) {
    const int32_t from =
        patch->vertices[dart_map_random(&state->random, tries % 2 ? patch->count : in_first)];
    const int32_t degree = dart_graph_degree(state->graph, from);
    const int32_t link = dart_map_random(&state->random, degree);
    const int32_t next = degree > 0 ? dart_graph_edge(state->graph, from, link).to : -1;
    if (next >= 0)
      add_part(state, state->part_of[next]);
    state->work -= WORK_OF_SETUP;
  }
}

static dart_ret_t link_patch(polishing_t *state) {
  patch_t *patch = &state->patch;
  for (int32_t i = 0; i < patch->count; i++)
    patch->first_link[i + 1] =
        patch->first_link[i] + dart_graph_degree(state->graph, patch->vertices[i]);
  DART_TRY(DART_RESERVE(patch->links, patch->link_capacity, patch->first_link[patch->count] + 1));
  patch->label[patch->count] = OUTSIDE;
  link_t *link = patch->links;
  for (int32_t i = 0; i < patch->count; i++) {
    patch->affinity[i] = 0;
    for (int32_t l = 0; l < patch->first_link[i + 1] - patch->first_link[i]; l++, link++) {
      const dart_edge_t edge = dart_graph_edge(state->graph, patch->vertices[i], l);
      const bool is_inside = edge.to >= 0 && state->label_of[state->part_of[edge.to]] != OUTSIDE;
      const double scaled = (double)edge.weight * UNIT * state->num_sampled / state->sampled_weight;
      *link = (link_t){is_inside ? state->index_of[edge.to] : patch->count,
                       (int32_t)DART_MIN(scaled, INT32_MAX), edge.weight};
      if (is_inside)
        patch->affinity[i] +=
            patch->label[link->to] == patch->label[i] ? link->scaled_weight : -link->scaled_weight;
    }
  }
  memcpy(patch->best, patch->label, (size_t)patch->count + 1);
  patch->change = patch->least_change = patch->imbalance = 0;
  state->work -= (int64_t)patch->first_link[patch->count] * WORK_OF_SETUP;
  return DART_OK;
}

/* Annealing it */

static void move_vertex(patch_t *patch, int32_t vertex, const link_t *links, int32_t degree,
                        uint8_t to) {
  const uint8_t from = patch->label[vertex];
  int64_t change = 0;
  for (int32_t l = 0; l < degree; l++) {
    const uint8_t there = patch->label[links[l].to];
    const int64_t gain = (int64_t)((there == to) - (there == from)) * links[l].scaled_weight;
    patch->affinity[links[l].to] += 2 * gain;
    change -= gain;
  }
  patch->affinity[patch->count] = 0;
  patch->affinity[vertex] -= 2 * change;
  patch->label[vertex] = to;
  patch->change += change;
  patch->imbalance += INT64_C(2) * (patch->surplus[to]++ - patch->surplus[from]-- + 1);
  if (patch->imbalance == 0 && patch->change < patch->least_change) {
    patch->least_change = patch->change;
    memcpy(patch->best, patch->label, (size_t)patch->count);
  }
}

/* A part whose size is wrong by n costs `penalty` times n squared. */
static void try_vertex(polishing_t *state, int32_t vertex, int64_t tolerance, int64_t penalty) {
  patch_t *patch = &state->patch;
  const link_t *links = patch->links + patch->first_link[vertex];
  const int32_t degree = patch->first_link[vertex + 1] - patch->first_link[vertex];
  const int64_t work = WORK_OF_TRY + (int64_t)degree * 2 * WORK_OF_LINK;
  const uint8_t from = patch->label[vertex];
  int32_t l = dart_map_random(&state->random, degree);
  uint8_t to = from;
  for (int32_t left = degree; left > 0 && (to == from || to == OUTSIDE); left--) {
    to = patch->label[links[l].to];
    l = l + 1 == degree ? 0 : l + 1;
  }
  state->work -= work;
  if (to == from || to == OUTSIDE)
    return;
  int64_t change = 2 * penalty * (patch->surplus[to] - patch->surplus[from] + 1);
  for (l = 0; l < degree; l++) {
    const uint8_t there = patch->label[links[l].to];
    change += (int64_t)((there == from) - (there == to)) * links[l].scaled_weight;
  }
  if (change > tolerance)
    return;
  move_vertex(patch, vertex, links, degree, to);
  state->work -= work;
}

static void sweep(polishing_t *state, int64_t heat, int64_t penalty) {
  const patch_t *patch = &state->patch;
  for (int32_t first = 0; first < patch->count; first += 4) {
    const int64_t tolerance = dart_map_tolerance(&state->random, heat);
    for (int32_t v = first; v < DART_MIN(first + 4, patch->count); v++)
      if (patch->affinity[v] <= tolerance + (patch->imbalance > 0 ? 2 * penalty : -2 * penalty))
        try_vertex(state, v, tolerance, penalty);
  }
  state->work -= (int64_t)patch->count * 2 * WORK_OF_LOOK;
}

/* Each patch gets its heat from a random edge, to suit both light and heavy edges over time. */
static void anneal_patch(polishing_t *state, int32_t num_sweeps) {
  patch_t *patch = &state->patch;
  const int32_t link = dart_map_random(&state->random, patch->first_link[1]);
  const int64_t weight = patch->first_link[1] > 0 ? patch->links[link].scaled_weight : UNIT;
  const int64_t unit = DART_MAX(weight, UNIT / 8);
  const int64_t hottest = unit * (140 + dart_map_random(&state->random, 80));
  const int64_t coldest = unit * 56;
  for (int32_t s = 0; s < num_sweeps; s++)
    sweep(state, hottest + (coldest - hottest) * s / num_sweeps,
          unit * (1 + 5 * s / num_sweeps) / 16 + 1);
  for (int32_t s = 0; s < num_sweeps / 4 && patch->imbalance > 0; s++)
    sweep(state, coldest, unit * 3 / 8 + unit * 4 * s / num_sweeps);

  /* An equal cut is taken too: the next patch may do better from there. */
  if (patch->imbalance == 0 && patch->change == patch->least_change)
    memcpy(patch->best, patch->label, (size_t)patch->count);
}

/* Returns by how much the cut fell. The scaled weights are rounded, so the true ones decide. */
static int64_t keep_patch(polishing_t *state) {
  const patch_t *patch = &state->patch;
  int64_t kept[MAX_PATCH_PARTS] = {0};
  for (int32_t i = 0; i < patch->count; i++)
    for (int32_t l = patch->first_link[i]; l < patch->first_link[i + 1]; l++)
      if (patch->links[l].to < i && patch->best[patch->links[l].to] == patch->best[i])
        kept[patch->best[i]] += patch->links[l].weight;
  int64_t gain = 0;
  for (int32_t p = 0; p < patch->num_parts; p++) {
    gain += kept[p] - state->kept[patch->parts[p]];
    state->label_of[patch->parts[p]] = OUTSIDE;
  }
  if (gain < 0)
    return 0;
  int32_t next[MAX_PATCH_PARTS] = {0};
  for (int32_t p = 0; p < patch->num_parts; p++) {
    state->kept[patch->parts[p]] = kept[p];
    next[p] = state->first_vertex[patch->parts[p]];
  }
  for (int32_t i = 0; i < patch->count; i++) {
    state->part_of[patch->vertices[i]] = patch->parts[patch->best[i]];
    state->vertices[next[patch->best[i]]++] = patch->vertices[i];
  }
  return gain;
}

static dart_ret_t prepare(polishing_t *state, dart_arena_t *arena) {
  const dart_graph_t *graph = state->graph;
  patch_t *patch = &state->patch;
  DART_TRY(DART_ARENA_ALLOC(arena, patch->vertices, graph->count));
  DART_TRY(DART_ARENA_ALLOC(arena, patch->first_link, graph->count + 1));
  DART_TRY(DART_ARENA_ALLOC(arena, patch->affinity, graph->count + 1));
  DART_TRY(DART_ARENA_ALLOC(arena, patch->label, graph->count + 1));
  DART_TRY(DART_ARENA_ALLOC(arena, patch->best, graph->count + 1));
  DART_TRY(DART_ARENA_ALLOC(arena, state->first_vertex, state->num_parts + 1));
  DART_TRY(DART_ARENA_ALLOC(arena, state->vertices, graph->count));
  DART_TRY(DART_ARENA_ALLOC(arena, state->index_of, graph->count));
  DART_TRY(DART_ARENA_ALLOC(arena, state->kept, state->num_parts));
  DART_TRY(DART_ARENA_ALLOC(arena, state->label_of, state->num_parts));

  memset(state->label_of, OUTSIDE, (size_t)state->num_parts);
  dart_map_group_by_label(state->part_of, graph->count, state->num_parts, state->first_vertex,
                          state->vertices);
  for (dart_edge_run_t run = {0}; dart_graph_next_run(graph, &run);)
    for (int32_t v = run.first; v < run.end; v++)
      if (state->part_of[v] == state->part_of[v + run.offset])
        state->kept[state->part_of[v]] += run.weight;

  /* With a stencil, one vertex has the same mean as all of them. */
  for (int32_t v = 0; v < (graph->first_edge ? graph->count : 1); v++) {
    state->num_sampled += dart_graph_degree(graph, v);
    for (int32_t l = 0; l < dart_graph_degree(graph, v); l++)
      state->sampled_weight += (double)dart_graph_edge(graph, v, l).weight;
  }
  return DART_OK;
}

dart_ret_t dart_map_polish(const dart_graph_t *graph, int32_t num_parts, const int64_t *most_kept,
                           int64_t goal, int64_t work, int32_t *part_of, int64_t *cut) {
  dart_arena_t arena = {0};
  polishing_t state = {graph, num_parts, most_kept, .part_of = part_of, .work = work};
  dart_ret_t result = prepare(&state, &arena);
  while (result == DART_OK && state.work > 0 && *cut > goal) {
    const int32_t patch_parts = 2 + dart_map_random(&state.random, MAX_PATCH_PARTS - 1);
    gather_patch(&state, DART_MIN(patch_parts, num_parts));
    result = link_patch(&state);
    if (result != DART_OK)
      break;
    const int64_t affordable = state.work / (state.patch.count + 1) / WORK_OF_LOOK / 4;
    const int32_t wanted = FEWEST_SWEEPS << dart_map_random(&state.random, 4);
    anneal_patch(&state, (int32_t)DART_MIN(wanted, affordable));
    *cut -= keep_patch(&state);
  }
  free(state.patch.links);
  dart_arena_release(&arena);
  return result;
}
