#include "map/mesh/map.h"

#include <string.h>

#include "base/array.h"
#include "map/mesh/bound.h"
#include "map/mesh/cut.h"
#include "map/mesh/numa.h"
#include "map/mesh/place.h"

_Static_assert(sizeof(int) == sizeof(int32_t), "the public arrays of int are used as they are");

enum {
  LARGE_MESH = 10000
};

typedef struct {
  const dart_mesh_ranks_t *ranks;
  dart_lattice_t lattice;
  dart_mesh_effort_t effort;
  int32_t *node_at, *draft;
  int32_t *rank_at; /* the best so far */
  dart_mesh_report_t report;
  dart_arena_t arena;
} mapping_t;

/*
 * The instructions that a search may take. In a small mesh most parts touch the boundary or a turn,
 * and searching pays. A large one is mostly regular, and its job can least afford to wait.
 */
static int64_t allowance(const dart_lattice_t *lattice, const dart_mesh_nodes_t *nodes,
                         dart_mesh_effort_t effort) {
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

/* Searches on from `node_at`, whose cost is given, and keeps the map if it is the best so far. */
static dart_ret_t map_selected(mapping_t *state, const dart_selected_ranks_t *selected,
                               dart_mesh_cost_t cost) {
  const dart_lattice_t *lattice = &state->lattice;
  const dart_mesh_nodes_t *nodes = &selected->nodes;
  for (int effort = DART_MESH_EFFORT_DEFAULT; effort <= (int)state->effort; effort++) {
    const int64_t work = allowance(lattice, nodes, (dart_mesh_effort_t)effort);
    DART_TRY(dart_mesh_place(lattice, nodes, work, state->node_at, &cost));
    DART_TRY(dart_mesh_place_ranks(lattice, selected, state->ranks->numa_of, state->node_at,
                                   work / 4, state->draft));
    dart_mesh_cost_t whole = cost;
    whole.numa_cut = dart_mesh_numa_cut(lattice, state->ranks, state->draft);
    if (dart_mesh_compare_costs(nodes, &whole, &state->report.cost) >= 0)
      continue;
    int32_t *former = state->rank_at;
    state->rank_at = state->draft;
    state->draft = former;
    state->report.cost = whole;
  }
  return DART_OK;
}

static bool are_same_ranks(const dart_selected_ranks_t *a, const dart_selected_ranks_t *b,
                           int32_t count) {
  return memcmp(a->ranks, b->ranks, (size_t)count * sizeof *a->ranks) == 0;
}

static dart_ret_t map_lattice(mapping_t *state) {
  const dart_mesh_ranks_t *ranks = state->ranks;
  const dart_lattice_t *lattice = &state->lattice;
  const int32_t count = lattice->num_cells;
  dart_mesh_report_t *report = &state->report;
  dart_selected_ranks_t selected;
  DART_TRY(dart_select_ranks_first(ranks, count, &state->arena, &selected));
  DART_TRY(dart_mesh_tabulate(&state->lattice, selected.nodes.sizes, selected.nodes.count,
                              &state->arena));
  state->node_at = DART_ARENA_NEW(&state->arena, int32_t, count);
  state->draft = DART_ARENA_NEW(&state->arena, int32_t, count);
  state->rank_at = DART_ARENA_NEW(&state->arena, int32_t, count);
  if (!state->node_at || !state->draft || !state->rank_at)
    return DART_ERR_NOMEM;

  for (int32_t cell = 0; cell < count; cell++) {
    state->rank_at[cell] = cell;
    state->node_at[cell] = selected.node_of[ranks->node_of[cell]];
  }
  const dart_mesh_cost_t in_order = dart_mesh_price(lattice, &selected.nodes, state->node_at);
  report->rank_order = in_order;
  report->rank_order.numa_cut = dart_mesh_numa_cut(lattice, ranks, NULL);
  report->cost = report->rank_order;
  DART_TRY(map_selected(state, &selected, in_order));

  if (ranks->count > count) {
    const dart_mesh_cost_t of_first = report->cost;
    dart_selected_ranks_t closest;
    DART_TRY(dart_select_ranks_closest(ranks, count, &state->arena, &closest));
    if (!are_same_ranks(&selected, &closest, count)) {
      for (int32_t cell = 0; cell < count; cell++)
        state->node_at[cell] = closest.node_of[ranks->node_of[closest.ranks[cell]]];
      DART_TRY(
          map_selected(state, &closest, dart_mesh_price(lattice, &closest.nodes, state->node_at)));
    }
    if (dart_mesh_compare_costs(&selected.nodes, &report->cost, &of_first) < 0)
      selected = closest;
  }
  return dart_mesh_lower_bound(lattice, selected.nodes.sizes, selected.nodes.count,
                               &report->lower_bound);
}

/* The searches scale sums of hops, so these need some room below the largest number. */
static dart_ret_t check_range(const dart_lattice_t *lattice, const dart_network_t *network) {
  int64_t diameter = DART_HOPS_WITHOUT_PATH;
  if (network)
    diameter += network->switch_names.count;
  for (int32_t d = 0; network && d < network->grid.num_dims; d++)
    diameter += network->grid.dims[d];
  if (dart_lattice_weight(lattice) > INT64_MAX / 64 / diameter)
    return DART_FAIL(DART_ERR_INVAL,
                     "the hops of this mesh on this network could overflow; use smaller weights");
  return DART_OK;
}

dart_ret_t dart_mesh_measure(const dart_mesh_t *mesh, int32_t *num_positions) {
  dart_lattice_t lattice;
  DART_TRY(dart_lattice_init(&lattice, mesh));
  *num_positions = lattice.num_cells;
  return DART_OK;
}

dart_ret_t dart_mesh_map_ranks(const dart_mesh_ranks_t *ranks, const dart_mesh_t *mesh,
                               dart_mesh_effort_t effort, int32_t *rank_at,
                               dart_mesh_report_t *report) {
  mapping_t state = {.ranks = ranks, .effort = effort};
  DART_TRY(dart_lattice_init(&state.lattice, mesh));
  DART_TRY(dart_mesh_check_ranks(ranks));
  DART_TRY(check_range(&state.lattice, ranks->network));
  if (effort != DART_MESH_EFFORT_DEFAULT && effort != DART_MESH_EFFORT_MAX)
    return DART_FAIL(DART_ERR_INVAL, "%d is no effort", (int)effort);
  if (state.lattice.num_cells > ranks->count)
    return DART_FAIL(DART_ERR_INVAL, "the mesh has %d positions, but there are only %d ranks",
                     state.lattice.num_cells, ranks->count);
  const dart_ret_t result = map_lattice(&state);
  if (result == DART_OK) {
    memcpy(rank_at, state.rank_at, (size_t)state.lattice.num_cells * sizeof *rank_at);
    if (report)
      *report = state.report;
  }
  dart_arena_release(&state.arena);
  return result;
}

dart_ret_t dart_mesh_map(const dart_job_t *job, int num_ranks, const dart_unit_t *units,
                         const dart_mesh_t *mesh, dart_mesh_effort_t effort, int *rank_at_out,
                         dart_mesh_report_t *report_out) {
  DART_REQUIRE(job);
  DART_REQUIRE(mesh);
  DART_REQUIRE(rank_at_out);
  dart_arena_t arena = {0};
  dart_mesh_ranks_t ranks;
  dart_ret_t result = dart_mesh_ranks_of_job(job, num_ranks, units, &arena, &ranks);
  if (result == DART_OK)
    result = dart_mesh_map_ranks(&ranks, mesh, effort, rank_at_out, report_out);
  dart_arena_release(&arena);
  return result;
}
