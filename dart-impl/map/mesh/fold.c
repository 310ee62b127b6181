/*
 * Each mesh coordinate is written as a number of several digits, and so is each coordinate of the
 * network. A fold says which digits are the same: one for each pair of a mesh axis and a network
 * axis. The mesh's digits count back and forth, so a step changes just one of them, and the hops of
 * a fold follow from a formula. Annealing searches the sizes and orders of the digits.
 */
#include "map/mesh/place.h"

#include <string.h>

#include "map/random.h"

enum {
  MAX_DIMS = DART_LIMIT_NETWORK_DIMS,
  STEPS_OF_RUN = 400,
  WORK_OF_DIGIT = 90 /* in instructions */
};

typedef struct {
  /* The last column is no network axis: it has the sides of the box of cells at one position. */
  int32_t base[DART_MAX_AXES][MAX_DIMS + 1];
  uint8_t dims_of[DART_MAX_AXES][MAX_DIMS]; /* the digits of a mesh axis, highest first */
  uint8_t axes_of[MAX_DIMS][DART_MAX_AXES]; /* the digits of a network axis, lowest first */
} fold_t;

typedef struct {
  const dart_lattice_t *lattice;
  const dart_map_nodes_t *nodes;
  int32_t num_axes, num_dims;
  uint64_t random;
  int64_t work;

  /* Of the fold last evaluated: whether the network's lower digits run backward when one is odd. */
  bool mirrors[DART_MAX_AXES][MAX_DIMS];
} folding_t;

static int32_t count_positions(const dart_map_nodes_t *nodes) {
  int32_t count = 1;
  for (int32_t d = 0; d < nodes->num_dims; d++)
    count *= nodes->extent[d];
  return count;
}

bool dart_mesh_can_fold(const dart_map_nodes_t *nodes) {
  return nodes->num_dims > 0 && nodes->count % count_positions(nodes) == 0 &&
         dart_map_nodes_count_unusual(nodes) == 0;
}

static int32_t gcd(int32_t a, int32_t b) {
  return b == 0 ? a : gcd(b, a % b);
}

/* The hops of a digit's change by `steps`, summed over the `stride` values of the lower digits. */
static int64_t hops_of_change(folding_t *state, int32_t dim, int32_t stride, int32_t steps,
                              bool mirrors) {
  const dart_grid_t *grid = &state->nodes->network->grid;
  if (!mirrors || steps % 2 == 0)
    return (int64_t)stride * dart_grid_axis_hops(grid, dim, steps * stride);
  int64_t hops = 0;
  for (int32_t low = 0; low < stride; low++)
    hops += dart_grid_axis_hops(grid, dim, (steps - 1) * stride + 2 * low + 1);
  state->work -= 8 * (int64_t)stride;
  return hops;
}

static int64_t count_hops(folding_t *state, const fold_t *fold) {
  int32_t sweeps[DART_MAX_AXES][MAX_DIMS]; /* how often a digit runs through its values */
  for (int32_t a = 0; a < state->num_axes; a++) {
    for (int32_t i = 0, higher = 1; i < state->num_dims; i++) {
      sweeps[a][fold->dims_of[a][i]] = higher;
      higher *= fold->base[a][fold->dims_of[a][i]];
    }
  }
  int64_t hops = 0;
  for (int32_t d = 0; d < state->num_dims; d++) {
    for (int32_t i = 0, stride = 1; i < state->num_axes; i++) {
      const int32_t a = fold->axes_of[d][i];
      const dart_axis_t *axis = &state->lattice->axes[a];
      const int32_t base = fold->base[a][d];
      if (base == 1)
        continue;
      int64_t either[2];
      for (int mirrors = 0; mirrors <= 1; mirrors++) {
        either[mirrors] =
            (int64_t)sweeps[a][d] * (base - 1) * hops_of_change(state, d, stride, 1, mirrors);
        if (axis->wraps && sweeps[a][d] % 2 == 1)
          either[mirrors] += hops_of_change(state, d, stride, base - 1, mirrors);
      }
      state->mirrors[a][d] = either[1] < either[0];
      hops += axis->weight * (state->lattice->num_cells / axis->size / stride) *
              either[state->mirrors[a][d]];
      stride *= base;
    }
  }
  state->work -= (int64_t)WORK_OF_DIGIT * (state->num_axes + 1) * (state->num_dims + 1);
  return hops;
}

static void swap_two(folding_t *state, uint8_t *items, int32_t count) {
  const int32_t i = dart_map_random(&state->random, count);
  const int32_t j = dart_map_random(&state->random, count);
  const uint8_t item = items[i];
  items[i] = items[j];
  items[j] = item;
}

/* Lets two mesh axes trade a factor of their digits, if those picked have one in common. */
static bool trade_factor(folding_t *state, fold_t *fold) {
  int32_t *first = fold->base[dart_map_random(&state->random, state->num_axes)];
  int32_t *second = fold->base[dart_map_random(&state->random, state->num_axes)];
  const int32_t d = dart_map_random(&state->random, state->num_dims + 1);
  const int32_t e = dart_map_random(&state->random, state->num_dims + 1);
  if (first == second || d == e || first[d] == 1 || second[e] == 1)
    return false;
  int32_t factor = gcd(first[d], second[e]);
  const int32_t small = 2 + dart_map_random(&state->random, 4);
  if (factor % small == 0)
    factor = small;
  else if (factor % 2 == 0 && small == 3)
    factor = 2;
  first[d] /= factor;
  first[e] *= factor;
  second[e] /= factor;
  second[d] *= factor;
  return factor > 1;
}

static void mutate(folding_t *state, fold_t *fold) {
  const int32_t choice = dart_map_random(&state->random, 8);
  if (choice < 5)
    for (int32_t tries = 0; tries < 16 && !trade_factor(state, fold); tries++)
      state->work -= 40;
  if (choice == 4 || choice == 5 || choice == 7)
    swap_two(state, fold->dims_of[dart_map_random(&state->random, state->num_axes)],
             state->num_dims);
  if (choice == 3 || choice == 6 || choice == 7)
    swap_two(state, fold->axes_of[dart_map_random(&state->random, state->num_dims)],
             state->num_axes);
}

static void first_fold(const folding_t *state, fold_t *fold) {
  int32_t room[MAX_DIMS];
  memcpy(room, state->nodes->extent, sizeof room);
  for (int32_t a = 0; a < state->num_axes; a++) {
    int32_t rest = state->lattice->axes[a].size;
    for (int32_t d = 0; d < state->num_dims; d++) {
      fold->base[a][d] = gcd(rest, room[d]);
      rest /= fold->base[a][d];
      room[d] /= fold->base[a][d];
      fold->dims_of[a][d] = (uint8_t)d;
      fold->axes_of[d][a] = (uint8_t)a;
    }
    fold->base[a][state->num_dims] = rest;
  }
}

static void search(folding_t *state, int64_t goal, fold_t *best) {
  first_fold(state, best);
  fold_t present = *best;
  int64_t hops = count_hops(state, &present);
  int64_t least = hops;
  for (int32_t step = 0; state->work > 0 && least > goal; step = (step + 1) % STEPS_OF_RUN) {
    fold_t next = present;
    mutate(state, &next);
    const int64_t next_hops = count_hops(state, &next);
    const int64_t cold = STEPS_OF_RUN - step;
    const int64_t permille =
        dart_map_tolerance(&state->random, cold * cold * 256 * 200 / STEPS_OF_RUN / STEPS_OF_RUN);
    if (next_hops - hops > least / 1000 * permille + least % 1000 * permille / 1000)
      continue;
    present = next;
    hops = next_hops;
    if (hops < least) {
      least = hops;
      *best = present;
    }
  }
}

/* The row-major position, in the box of nodes, of the box of cells with these coordinates. */
static int32_t position_of(const folding_t *state, const fold_t *fold, const int32_t *box) {
  int32_t digits[DART_MAX_AXES][MAX_DIMS];
  for (int32_t a = 0; a < state->num_axes; a++) {
    for (int32_t i = state->num_dims - 1, higher = box[a]; i >= 0; i--) {
      const int32_t base = fold->base[a][fold->dims_of[a][i]];
      const int32_t digit = higher % base;
      higher /= base;
      digits[a][fold->dims_of[a][i]] = higher % 2 == 1 ? base - 1 - digit : digit;
    }
  }
  int32_t position = 0;
  for (int32_t d = 0; d < state->num_dims; d++) {
    int32_t coordinate = 0;
    for (int32_t i = 0, stride = 1; i < state->num_axes; i++) {
      const int32_t a = fold->axes_of[d][i];
      if (state->mirrors[a][d] && digits[a][d] % 2 == 1)
        coordinate = stride - 1 - coordinate;
      coordinate += digits[a][d] * stride;
      stride *= fold->base[a][d];
    }
    position = position * state->nodes->extent[d] + coordinate;
  }
  return position;
}

static void apply_fold(const folding_t *state, const fold_t *fold, const int32_t *nodes_by_position,
                       int32_t *node_at) {
  const dart_axis_t *axes = state->lattice->axes;
  const int32_t sharing = state->nodes->count / count_positions(state->nodes);
  int32_t box[DART_MAX_AXES] = {0};
  int32_t box_size[DART_MAX_AXES] = {0};
  int32_t num_boxes[DART_MAX_AXES] = {0};
  for (int32_t a = 0; a < state->num_axes; a++) {
    box_size[a] = fold->base[a][state->num_dims];
    num_boxes[a] = axes[a].size / box_size[a];
  }
  do {
    const int32_t *node = nodes_by_position + (ptrdiff_t)position_of(state, fold, box) * sharing;
    int32_t at[DART_MAX_AXES] = {0};
    int32_t count = 0;
    do {
      int32_t cell = 0;
      for (int32_t a = 0; a < state->num_axes; a++)
        cell += (box[a] * box_size[a] + at[a]) * axes[a].stride;
      node_at[cell] = node[count++ / state->nodes->sizes[0]];
    } while (dart_box_advance(state->num_axes, box_size, at));
  } while (dart_box_advance(state->num_axes, num_boxes, box));
}

/* If a box has holes, some positions have too many nodes. Those fill the holes. */
static void place_nodes(const dart_map_nodes_t *nodes, int32_t *by_position, int32_t *left_over) {
  const int32_t sharing = nodes->count / count_positions(nodes);
  int32_t num_left_over = 0;
  for (int32_t n = 0; n < nodes->count; n++)
    by_position[n] = -1;
  for (int32_t n = 0; n < nodes->count; n++) {
    int32_t position = 0;
    for (int32_t d = 0; d < nodes->num_dims; d++)
      position = position * nodes->extent[d] + dart_map_node_coordinates(nodes, n)[d];
    int32_t *places = by_position + (ptrdiff_t)position * sharing;
    int32_t place = 0;
    while (place < sharing && places[place] >= 0)
      place++;
    *(place < sharing ? &places[place] : &left_over[num_left_over++]) = n;
  }
  for (int32_t n = 0; n < nodes->count; n++)
    if (by_position[n] < 0)
      by_position[n] = left_over[--num_left_over];
}

dart_ret_t dart_mesh_fold(const dart_lattice_t *lattice, const dart_map_nodes_t *nodes,
                          int64_t work, int64_t goal, dart_arena_t *scratch, int32_t *node_at) {
  int32_t *by_position = NULL;
  DART_TRY(DART_ARENA_ALLOC(scratch, by_position, 2 * (int64_t)nodes->count));
  place_nodes(nodes, by_position, by_position + nodes->count);
  folding_t state = {lattice, nodes, lattice->num_axes, nodes->num_dims, .work = work};
  fold_t fold = {0};
  search(&state, goal, &fold);
  count_hops(&state, &fold);
  apply_fold(&state, &fold, by_position, node_at);
  return DART_OK;
}
