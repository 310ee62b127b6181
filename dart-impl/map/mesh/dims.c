/*
 * Choosing the shape of a mesh. The shapes with the least total halo make a short list. Each of
 * those is cut among the nodes, with the areas of a rank's faces as weights.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "base/array.h"
#include "map/mesh/bound.h"
#include "map/mesh/cut.h"
#include "map/mesh/map.h"

enum {
  SHORT_LIST = 48,
  MAX_DIVISORS = 512, /* no allowed number of ranks has more */
  MAX_STEPS = 20000000,
  FULL_WEIGHT = DART_LIMIT_MESH_WEIGHT,
  WORK_OF_SHAPE = 4000000
};
_Static_assert(DART_LIMIT_UNITS <= 1 << 24, "MAX_DIVISORS depends on it");

typedef struct {
  int dims[DART_LIMIT_MESH_DIMS];
  int64_t halo;
} shape_t;

typedef struct {
  int num_dims;
  const int *given;
  int periods[DART_LIMIT_MESH_DIMS];
  int64_t extents[DART_LIMIT_MESH_DIMS];
  int64_t wall_area[DART_LIMIT_MESH_DIMS]; /* across the whole domain; only ratios matter */
  int64_t room[DART_LIMIT_MESH_DIMS + 1];  /* the most ranks that this and later dimensions hold */
  int32_t divisors[MAX_DIVISORS];
  int32_t num_divisors, steps;
  shape_t candidate;
  shape_t best[SHORT_LIST + 1]; /* by ascending halo */
  int32_t count;
} choice_t;

static dart_ret_t read_request(choice_t *choice, int32_t num_ranks, const int64_t *extents,
                               const int *periods) {
  int64_t shortest = INT64_MAX;
  for (int d = 0, rest = num_ranks; d < choice->num_dims; d++) {
    const int given = choice->given[d];
    choice->periods[d] = periods && periods[d];
    choice->extents[d] = extents ? extents[d] : num_ranks;
    if (choice->extents[d] < 1)
      return DART_FAIL(DART_ERR_INVAL,
                       "dimension %d of the domain has extent %" PRId64 "; it must be 1 or more", d,
                       choice->extents[d]);
    if (given < 0 || (given > 0 && rest % given != 0))
      return DART_FAIL(DART_ERR_INVAL,
                       "dimension %d has size %d, so the mesh cannot have %d positions", d, given,
                       num_ranks);
    rest /= DART_MAX(given, 1);
    shortest = DART_MIN(shortest, choice->extents[d]);
  }
  choice->room[choice->num_dims] = 1;
  for (int d = choice->num_dims - 1; d >= 0; d--) {
    const int64_t most = choice->given[d] ? choice->given[d] : choice->extents[d];
    choice->room[d] = DART_MIN(choice->room[d + 1] * DART_MIN(most, num_ranks), num_ranks);
    const double share = (double)shortest / (double)choice->extents[d];
    choice->wall_area[d] = DART_MAX((int64_t)(share * 0x1p32), 1);
  }
  for (int32_t small = 1; small * small <= num_ranks; small++)
    if (num_ranks % small == 0)
      choice->divisors[choice->num_divisors++] = small;
  for (int32_t i = choice->num_divisors - 1; i >= 0; i--)
    if (num_ranks / choice->divisors[i] > choice->divisors[i])
      choice->divisors[choice->num_divisors++] = num_ranks / choice->divisors[i];
  return DART_OK;
}

/* Interchangeable free dimensions get descending sizes, as in MPI_Dims_create. */
static int64_t largest_size(const choice_t *choice, int d) {
  for (int e = d - 1; e >= 0; e--)
    if (choice->given[e] == 0 && choice->extents[e] == choice->extents[d] &&
        choice->periods[e] == choice->periods[d])
      return choice->candidate.dims[e];
  return choice->extents[d];
}

static void list_shapes(choice_t *choice, int d, int32_t rest, int64_t halo) {
  if (rest > choice->room[d] ||
      (choice->count == SHORT_LIST && halo >= choice->best[SHORT_LIST - 1].halo))
    return;
  if (d == choice->num_dims) {
    choice->candidate.halo = halo;
    int32_t place = choice->count;
    for (; place > 0 && choice->best[place - 1].halo > choice->candidate.halo; place--)
      choice->best[place] = choice->best[place - 1];
    choice->best[place] = choice->candidate;
    choice->count += choice->count < SHORT_LIST;
    return;
  }
  const int64_t largest = DART_MIN(rest, choice->given[d] ? rest : largest_size(choice, d));
  for (int32_t i = 0; i < choice->num_divisors && choice->divisors[i] <= largest; i++) {
    const int32_t size = choice->divisors[i];
    if (++choice->steps > MAX_STEPS)
      return;
    if (rest % size != 0 || (choice->given[d] != 0 && size != choice->given[d]))
      continue;
    const int32_t walls = size - (size == 1 || !choice->periods[d]);
    choice->candidate.dims[d] = size;
    list_shapes(choice, d + 1, rest / size, halo + choice->wall_area[d] * walls);
  }
}

/* Returns the area of a weight of 1. A ring of two sends two faces over its one edge. */
static double weigh_faces(const choice_t *choice, const shape_t *shape, int *weights) {
  int64_t faces[DART_LIMIT_MESH_DIMS];
  int64_t largest = 1;
  for (int d = 0; d < choice->num_dims; d++) {
    const int size = shape->dims[d];
    faces[d] = size == 1 ? 0 : choice->wall_area[d] * (size == 2 && choice->periods[d] ? 4 : size);
    largest = DART_MAX(largest, faces[d]);
  }
  for (int d = 0; d < choice->num_dims; d++)
    weights[d] = DART_MAX((int)((double)faces[d] / (double)largest * FULL_WEIGHT), 1);
  return (double)largest / FULL_WEIGHT;
}

static int64_t rescale(int weight, int64_t top) {
  return DART_MAX((weight * top + FULL_WEIGHT / 2) / FULL_WEIGHT, 1);
}

static bool can_rescale(const int *weights, int count, int64_t top) {
  for (int d = 0; d < count; d++) {
    const int64_t exact = weights[d] * top;
    if (weights[d] > 1 && llabs(rescale(weights[d], top) * FULL_WEIGHT - exact) * 200 > exact)
      return false;
  }
  return true;
}

/* Makes the weights as small as they can be, with their ratios right to half a percent. */
static void simplify_weights(int *weights, int count) {
  int64_t top = 1;
  while (!can_rescale(weights, count, top))
    top++;
  for (int d = 0; d < count; d++)
    weights[d] = (int)rescale(weights[d], top);
}

/* Makes it the `best` if its halo between nodes is below `least` by more than rounding. */
static dart_ret_t try_shape(const choice_t *choice, const shape_t *shape,
                            const dart_map_nodes_t *nodes, const shape_t **best, double *least) {
  int weights[DART_LIMIT_MESH_DIMS];
  const double area = weigh_faces(choice, shape, weights);
  const double to_beat = *least * 0.9999;
  const dart_mesh_t mesh = {choice->num_dims, shape->dims, choice->periods, weights};
  dart_lattice_t lattice;
  int64_t lower_bound = 0;
  DART_TRY(dart_lattice_init(&lattice, &mesh));
  DART_TRY(dart_mesh_lower_bound(&lattice, nodes->sizes, nodes->count, &lower_bound));
  if ((double)lower_bound * area >= to_beat)
    return DART_OK;

  dart_arena_t arena = {0};
  dart_cutting_t cutting;
  const dart_ret_t result =
      dart_mesh_cut(&lattice, nodes->sizes, nodes->count, WORK_OF_SHAPE, &arena, &cutting);
  if (result == DART_OK && (double)cutting.cut * area < to_beat) {
    *least = (double)cutting.cut * area;
    *best = shape;
  }
  dart_arena_release(&arena);
  return result;
}

dart_ret_t dart_mesh_choose_dims(const dart_map_ranks_t *ranks, int num_dims,
                                 const int64_t *extents, const int *periods, int *dims,
                                 int *weights) {
  DART_TRY(dart_mesh_check_num_dims(num_dims, dims));
  DART_TRY(dart_map_check_ranks(ranks));
  choice_t choice = {num_dims, .given = dims};
  DART_TRY(read_request(&choice, ranks->count, extents, periods));
  list_shapes(&choice, 0, ranks->count, 0);
  if (choice.count == 0)
    return DART_FAIL(DART_ERR_INVAL, "no mesh of %d positions has the given sizes%s", ranks->count,
                     extents ? " and fits the domain" : "");

  dart_arena_t arena = {0};
  dart_map_target_t target;
  dart_ret_t result = dart_map_select_first(ranks, ranks->count, &arena, &target);
  const shape_t *best = choice.best;
  double least = 1e300;
  for (int32_t s = 0; result == DART_OK && choice.count > 1 && s < choice.count; s++)
    result = try_shape(&choice, &choice.best[s], &target.nodes, &best, &least);
  dart_arena_release(&arena);
  DART_TRY(result);
  if (weights) {
    weigh_faces(&choice, best, weights);
    simplify_weights(weights, num_dims);
  }
  for (int d = 0; d < num_dims; d++)
    dims[d] = best->dims[d];
  return DART_OK;
}

dart_ret_t dart_mesh_dims_create(const dart_job_t *job, int num_ranks, const dart_unit_t *units,
                                 int num_dims, const int64_t *extents, const int *periods,
                                 int *dims, int *weights_out) {
  DART_REQUIRE(job);
  dart_arena_t arena = {0};
  dart_map_ranks_t ranks;
  dart_ret_t result = dart_map_ranks_of_job(job, num_ranks, units, &arena, &ranks);
  if (result == DART_OK)
    result = dart_mesh_choose_dims(&ranks, num_dims, extents, periods, dims, weights_out);
  dart_arena_release(&arena);
  return result;
}
