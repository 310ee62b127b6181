/*
 * A patch is a part that keeps fewer edges than it might, and some parts round it. Its cells change
 * parts one at a time under simulated annealing. Parts may be off their size meanwhile, at a price,
 * which lets cells travel in chains that no swap could make. Only exact sizes are ever kept.
 */
#include "map/mesh/polish.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "map/mesh/bound.h"
#include "map/mesh/graph.h"

enum {
  MAX_PATCH_PARTS = 9,
  OUTSIDE = MAX_PATCH_PARTS,
  FEWEST_SWEEPS = 40,
  UNIT = 64, /* the mean weight of an edge, after scaling */

  /* Work, in instructions. */
  WORK_OF_SETUP = 60, /* for each cell and axis */
  WORK_OF_LOOK = 9,
  WORK_OF_TRY = 45,
  WORK_OF_LINK = 9
};

/* Its cells are numbered from 0. One more, at `count`, stands for all that lies outside. */
typedef struct {
  int32_t num_parts, count;
  int32_t parts[MAX_PATCH_PARTS];
  int32_t surplus[MAX_PATCH_PARTS];
  int32_t *cells;
  int32_t *links;        /* each cell's neighbours, two an axis */
  int32_t *hold;         /* the weight of its edges within its part, less that of those to others */
  uint8_t *label, *best; /* places in `parts` */
  int64_t change, least_change, imbalance;
} patch_t;

typedef struct {
  dart_cutting_t *cutting;
  int32_t num_parts, degree;
  int32_t weights[2 * DART_MAX_AXES]; /* of the links, scaled */
  uint64_t chance;
  int64_t work;
  int32_t *first_cell, *cells; /* by part */
  int64_t *most_kept, *kept;
  uint8_t *place_of; /* of each part in the patch, or OUTSIDE */
  patch_t patch;
} polishing_t;

static int32_t neighbour(const dart_lattice_t *lattice, int32_t cell, int32_t link) {
  const dart_axis_t *axis = &lattice->axes[link / 2];
  return dart_axis_step(axis, cell, dart_axis_coordinate(axis, cell), link % 2 * 2 - 1);
}

/* Making a patch */

/* Of a few random parts, the one that falls shortest of what it could keep. */
static int32_t pick_needy_part(polishing_t *state) {
  int32_t part = dart_mesh_random(&state->chance, state->num_parts);
  for (int32_t tries = 6; tries > 0; tries--) {
    const int32_t other = dart_mesh_random(&state->chance, state->num_parts);
    if (state->most_kept[other] - state->kept[other] > state->most_kept[part] - state->kept[part])
      part = other;
  }
  return part;
}

static void add_part(polishing_t *state, int32_t part) {
  patch_t *patch = &state->patch;
  const int32_t size = state->cutting->sizes[part];
  if (state->place_of[part] != OUTSIDE)
    return;
  memcpy(patch->cells + patch->count, state->cells + state->first_cell[part],
         (size_t)size * sizeof *patch->cells);
  memset(patch->label + patch->count, patch->num_parts, (size_t)size);
  patch->count += size;
  patch->surplus[patch->num_parts] = 0;
  state->place_of[part] = (uint8_t)patch->num_parts;
  patch->parts[patch->num_parts++] = part;
}

/* Parts join in proportion to their contact, and mostly to that with the first. */
static void gather_patch(polishing_t *state, int32_t wanted) {
  patch_t *patch = &state->patch;
  patch->num_parts = patch->count = 0;
  add_part(state, pick_needy_part(state));
  const int32_t in_first = patch->count;
  for (int32_t tries = 0; patch->num_parts < wanted && tries < 64 * wanted; tries++) {
    const int32_t from = dart_mesh_random(&state->chance, tries % 2 ? patch->count : in_first);
    const int32_t next = neighbour(state->cutting->lattice, patch->cells[from],
                                   dart_mesh_random(&state->chance, state->degree));
    if (next >= 0)
      add_part(state, state->cutting->part_at[next]);
    state->work -= WORK_OF_SETUP;
  }
}

static void link_patch(polishing_t *state) {
  patch_t *patch = &state->patch;
  int32_t *number_at = state->cutting->draft;
  for (int32_t i = 0; i < patch->count; i++)
    number_at[patch->cells[i]] = i;
  patch->label[patch->count] = OUTSIDE;
  int32_t *link = patch->links;
  for (int32_t i = 0; i < patch->count; i++) {
    patch->hold[i] = 0;
    for (int32_t l = 0; l < state->degree; l++, link++) {
      const int32_t next = neighbour(state->cutting->lattice, patch->cells[i], l);
      const bool is_inside = next >= 0 && state->place_of[state->cutting->part_at[next]] != OUTSIDE;
      *link = is_inside ? number_at[next] : patch->count;
      if (is_inside)
        patch->hold[i] += (patch->label[*link] == patch->label[i] ? 1 : -1) * state->weights[l];
    }
  }
  memcpy(patch->best, patch->label, (size_t)patch->count + 1);
  patch->change = patch->least_change = patch->imbalance = 0;
  state->work -= (int64_t)patch->count * state->degree * WORK_OF_SETUP;
}

/* Annealing it */

static void move_cell(const polishing_t *state, patch_t *patch, int32_t cell, uint8_t to) {
  const int32_t *links = patch->links + (ptrdiff_t)cell * state->degree;
  const uint8_t from = patch->label[cell];
  int32_t change = 0;
  for (int32_t l = 0; l < state->degree; l++) {
    const uint8_t there = patch->label[links[l]];
    const int32_t gain = ((there == to) - (there == from)) * state->weights[l];
    patch->hold[links[l]] += 2 * gain;
    change -= gain;
  }
  patch->hold[patch->count] = 0;
  patch->hold[cell] -= 2 * change;
  patch->label[cell] = to;
  patch->change += change;
  patch->imbalance += INT64_C(2) * (patch->surplus[to]++ - patch->surplus[from]-- + 1);
  if (patch->imbalance == 0 && patch->change < patch->least_change) {
    patch->least_change = patch->change;
    memcpy(patch->best, patch->label, (size_t)patch->count);
  }
}

/* A part that is n cells off its size pays `price` times n squared. */
static void try_cell(polishing_t *state, int32_t cell, int64_t tolerance, int64_t price) {
  patch_t *patch = &state->patch;
  const int32_t *links = patch->links + (ptrdiff_t)cell * state->degree;
  const uint8_t from = patch->label[cell];
  int32_t l = dart_mesh_random(&state->chance, state->degree);
  uint8_t to = from;
  for (int32_t left = state->degree; left > 0 && (to == from || to == OUTSIDE); left--) {
    to = patch->label[links[l]];
    l = l + 1 == state->degree ? 0 : l + 1;
  }
  state->work -= WORK_OF_TRY + 2 * WORK_OF_LINK * state->degree;
  if (to == from || to == OUTSIDE)
    return;
  int64_t change = 2 * price * (patch->surplus[to] - patch->surplus[from] + 1);
  for (l = 0; l < state->degree; l++) {
    const uint8_t there = patch->label[links[l]];
    change += (int64_t)((there == from) - (there == to)) * state->weights[l];
  }
  if (change > tolerance)
    return;
  move_cell(state, patch, cell, to);
  state->work -= WORK_OF_TRY + 2 * WORK_OF_LINK * state->degree;
}

static void sweep(polishing_t *state, int64_t heat, int64_t price) {
  const patch_t *patch = &state->patch;
  for (int32_t first = 0; first < patch->count; first += 4) {
    const int64_t tolerance = dart_mesh_tolerance(&state->chance, heat);
    for (int32_t cell = first; cell < DART_MIN(first + 4, patch->count); cell++)
      if (patch->hold[cell] <= tolerance + (patch->imbalance > 0 ? 2 * price : -2 * price))
        try_cell(state, cell, tolerance, price);
  }
  state->work -= (int64_t)patch->count * 2 * WORK_OF_LOOK;
}

/* Each patch gets a heat of its own, to suit the edges of one axis. */
static void anneal_patch(polishing_t *state, int32_t num_sweeps) {
  patch_t *patch = &state->patch;
  const int64_t weight = state->weights[dart_mesh_random(&state->chance, state->degree)];
  const int64_t unit = DART_MAX(weight, UNIT / 8);
  const int64_t hottest = unit * (140 + dart_mesh_random(&state->chance, 80));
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

/* The scaled weights are rounded, so the true ones decide. */
static void keep_patch(polishing_t *state) {
  const patch_t *patch = &state->patch;
  dart_cutting_t *cutting = state->cutting;
  int64_t kept[MAX_PATCH_PARTS] = {0};
  for (int32_t i = 0; i < patch->count; i++)
    for (int32_t l = 0; l < state->degree; l += 2)
      if (patch->best[patch->links[(ptrdiff_t)i * state->degree + l]] == patch->best[i])
        kept[patch->best[i]] += cutting->lattice->axes[l / 2].weight;
  int64_t gain = 0;
  for (int32_t p = 0; p < patch->num_parts; p++) {
    gain += kept[p] - state->kept[patch->parts[p]];
    state->place_of[patch->parts[p]] = OUTSIDE;
  }
  if (gain < 0)
    return;
  cutting->cut -= gain;
  int32_t next[MAX_PATCH_PARTS] = {0};
  for (int32_t p = 0; p < patch->num_parts; p++) {
    state->kept[patch->parts[p]] = kept[p];
    next[p] = state->first_cell[patch->parts[p]];
  }
  for (int32_t i = 0; i < patch->count; i++) {
    cutting->part_at[patch->cells[i]] = patch->parts[patch->best[i]];
    state->cells[next[patch->best[i]]++] = patch->cells[i];
  }
}

static dart_ret_t prepare(polishing_t *state, dart_arena_t *arena) {
  const dart_cutting_t *cutting = state->cutting;
  const dart_lattice_t *lattice = cutting->lattice;
  int64_t largest = 0;
  for (int32_t p = 0; p < state->num_parts; p++)
    largest = DART_MAX(largest, cutting->sizes[p]);
  const int64_t room = DART_MIN(largest * MAX_PATCH_PARTS, lattice->num_cells);
  patch_t *patch = &state->patch;
  patch->cells = DART_ARENA_NEW(arena, int32_t, room);
  patch->links = DART_ARENA_NEW(arena, int32_t, room * state->degree);
  patch->hold = DART_ARENA_NEW(arena, int32_t, room + 1);
  patch->label = DART_ARENA_NEW(arena, uint8_t, room + 1);
  patch->best = DART_ARENA_NEW(arena, uint8_t, room + 1);
  state->first_cell = DART_ARENA_NEW(arena, int32_t, state->num_parts + 1);
  state->cells = DART_ARENA_NEW(arena, int32_t, lattice->num_cells);
  state->most_kept = DART_ARENA_NEW(arena, int64_t, state->num_parts);
  state->kept = DART_ARENA_NEW(arena, int64_t, state->num_parts);
  state->place_of = DART_ARENA_NEW(arena, uint8_t, state->num_parts);
  if (!patch->cells || !patch->links || !patch->hold || !patch->label || !patch->best ||
      !state->first_cell || !state->cells || !state->most_kept || !state->kept || !state->place_of)
    return DART_ERR_NOMEM;

  memset(state->place_of, OUTSIDE, (size_t)state->num_parts);
  dart_mesh_gather(cutting->part_at, lattice->num_cells, state->num_parts, state->first_cell,
                   state->cells);
  for (dart_edge_run_t run = {0}; dart_lattice_next_edges(lattice, &run);)
    for (int32_t cell = run.first; cell < run.end; cell++)
      if (cutting->part_at[cell] == cutting->part_at[cell + run.offset])
        state->kept[cutting->part_at[cell]] += run.weight;
  int64_t weights = 0;
  for (int32_t a = 0; a < lattice->num_axes; a++)
    weights += lattice->axes[a].weight;
  for (int32_t l = 0; l < state->degree; l++)
    state->weights[l] =
        (int32_t)(lattice->axes[l / 2].weight * UNIT * lattice->num_axes / DART_MAX(weights, 1));
  return dart_mesh_most_kept(lattice, cutting->sizes, state->num_parts, state->most_kept);
}

dart_ret_t dart_mesh_polish(dart_cutting_t *cutting, int32_t num_parts, int64_t work) {
  dart_arena_t arena = {0};
  polishing_t state = {.cutting = cutting,
                       .num_parts = num_parts,
                       .degree = 2 * cutting->lattice->num_axes,
                       .work = work};
  const dart_ret_t result = prepare(&state, &arena);
  while (result == DART_OK && state.work > 0 && cutting->cut > cutting->lower_bound) {
    const int32_t patch_parts = 2 + dart_mesh_random(&state.chance, MAX_PATCH_PARTS - 1);
    gather_patch(&state, DART_MIN(patch_parts, num_parts));
    link_patch(&state);
    const int64_t affordable = state.work / (state.patch.count + 1) / WORK_OF_LOOK / 4;
    const int32_t wanted = FEWEST_SWEEPS << dart_mesh_random(&state.chance, 4);
    anneal_patch(&state, (int32_t)DART_MIN(wanted, affordable));
    keep_patch(&state);
  }
  dart_arena_release(&arena);
  return result;
}
