#include "map/mesh/map.h"

#include <stdlib.h>

#include "base/array.h"
#include "map/cost.h"
#include "map/map.h"
#include "map/mesh/bound.h"
#include "map/mesh/lattice.h"
#include "map/mesh/place.h"

_Static_assert(sizeof(int) == sizeof(int32_t), "the public arrays of int are used as they are");

enum {
  LARGE_MESH = 10000
};

/*
 * The instructions that a search may take. In a small mesh most parts are irregular,
 * so searching pays. A large one is mostly regular, and a delay there idles many ranks.
 */
static int64_t work_limit(void *state, const dart_map_nodes_t *nodes, dart_mesh_effort_t effort) {
  const dart_lattice_t *lattice = state;
  const int64_t cells = lattice->num_cells;
  const int64_t ample = cells * DART_MIN(cells, 200) * 5000;
  if (effort == DART_MESH_EFFORT_MAX)
    return DART_MIN(50 * ample, INT64_C(20000000000));
  if (cells < LARGE_MESH)
    return DART_MIN(ample, 400000000);
  if (nodes->num_dims > 0) /* on a grid, placing the parts is as hard as cutting them */
    return DART_MIN(cells * lattice->num_axes * 1100, 96000000);
  const int64_t per_cell = lattice->num_axes > 2 ? 1800 : 500;
  return DART_MIN(cells * per_cell, DART_MIN(nodes->count, 16) * INT64_C(2000000));
}

static dart_ret_t place(void *state, const dart_map_nodes_t *nodes, int64_t work, int32_t *node_at,
                        dart_mesh_cost_t *cost) {
  return dart_mesh_place(state, nodes, work, node_at, cost);
}

static dart_ret_t divide(void *state, const int32_t *cells, const dart_graph_t *subgraph,
                         const dart_map_nodes_t *domains, int64_t *work, dart_arena_t *scratch,
                         int32_t *domain_of) {
  int32_t *by_axis = NULL;
  dart_mesh_variants_t variants = {0};
  DART_TRY(dart_mesh_sort_cells(state, cells, subgraph->count, scratch, &by_axis));
  return dart_mesh_bisect(subgraph, by_axis, domains, &variants, 4, work, scratch, domain_of);
}

static dart_ret_t lower_bound(void *state, const dart_map_nodes_t *nodes, int64_t *bound) {
  return dart_mesh_lower_bound(state, nodes->sizes, nodes->count, bound);
}

/* A ring can be shifted to start anywhere, and another axis mirrored to start at its far end. */
static bool is_like_first(void *state, int32_t cell) {
  const dart_lattice_t *lattice = state;
  DART_EACH(const dart_axis_t, axis, lattice->axes, lattice->num_axes)
    if (!axis->wraps && axis->size > 2 && dart_axis_coordinate(axis, cell) % (axis->size - 1) != 0)
      return false;
  return true;
}

static void turn(void *state, int32_t first, const int32_t *rank_at, int32_t *turned) {
  const dart_lattice_t *lattice = state;
  turned[0] = first;
  /* Each axis, from the fastest, repeats the list of the cells so far with its own offsets. */
  for (int32_t a = lattice->num_axes - 1; a >= 0; a--) {
    const dart_axis_t *axis = &lattice->axes[a];
    const int32_t start = dart_axis_coordinate(axis, first);
    for (int32_t step = 1; step < axis->size; step++) {
      const int32_t at = axis->wraps ? (start + step) % axis->size : abs(start - step);
      for (int32_t i = 0; i < axis->stride; i++)
        turned[step * axis->stride + i] = turned[i] + (at - start) * axis->stride;
    }
  }
  for (int32_t cell = 0; cell < lattice->num_cells; cell++)
    turned[cell] = rank_at[turned[cell]];
}

dart_ret_t dart_mesh_measure(const dart_mesh_t *mesh, int32_t *num_positions) {
  dart_lattice_t lattice;
  DART_TRY(dart_lattice_init(&lattice, mesh));
  *num_positions = lattice.num_cells;
  return DART_OK;
}

dart_ret_t dart_mesh_map_ranks(const dart_map_ranks_t *ranks, const dart_mesh_t *mesh,
                               dart_mesh_effort_t effort, int32_t *rank_at,
                               dart_mesh_report_t *report) {
  static const dart_mapper_t mapper = {work_limit, place, divide, lower_bound, is_like_first, turn};
  dart_lattice_t lattice;
  DART_TRY(dart_lattice_init(&lattice, mesh));
  DART_TRY(dart_map_check_ranks(ranks));
  DART_TRY(dart_map_check_range(dart_lattice_weight(&lattice), ranks->network));
  if (lattice.num_cells > ranks->count)
    return DART_FAIL(DART_ERR_INVAL, "the mesh has %d positions, but there are only %d ranks",
                     lattice.num_cells, ranks->count);
  const dart_graph_t graph = dart_lattice_graph(&lattice);
  return dart_map_graph(&mapper, &lattice, &graph, ranks, effort, rank_at, report);
}

dart_ret_t dart_mesh_map(const dart_job_t *job, int num_ranks, const dart_unit_t *units,
                         const dart_mesh_t *mesh, dart_mesh_effort_t effort, int *rank_at_out,
                         dart_mesh_report_t *report_out) {
  DART_REQUIRE(job);
  DART_REQUIRE(mesh);
  DART_REQUIRE(rank_at_out);
  dart_arena_t arena = {0};
  dart_map_ranks_t ranks;
  dart_ret_t result = dart_map_ranks_of_job(job, num_ranks, units, &arena, &ranks);
  if (result == DART_OK)
    result = dart_mesh_map_ranks(&ranks, mesh, effort, rank_at_out, report_out);
  dart_arena_release(&arena);
  return result;
}
