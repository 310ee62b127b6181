#include "map/mesh/place.h"

#include <string.h>

#include "base/array.h"
#include "map/anneal.h"
#include "map/cost.h"
#include "map/mesh/bound.h"
#include "map/mesh/cut.h"

enum {
  /* Work, in instructions. */
  MOST_WORK_OF_PAIR = 20000, /* for each pair of nodes: few nodes have few placements */
  MOST_WORK_OF_FOLD = 400000000,
  WORK_OF_CELL_GRAPH = 1000 /* to build it and bisect it once, for each cell and axis */
};

typedef struct {
  dart_lattice_t *lattice;
  const dart_map_nodes_t *nodes;
  int32_t *node_at; /* the best so far */
  dart_mesh_cost_t *cost;
  int32_t *candidate;
  dart_mesh_variants_t variants;
  dart_arena_t arena;
} placing_t;

static void offer_candidate(placing_t *state) {
  const dart_graph_t graph = dart_lattice_graph(state->lattice);
  const dart_mesh_cost_t cost = dart_map_cost(&graph, state->nodes, state->candidate);
  if (dart_map_compare_costs(state->nodes, &cost, state->cost) >= 0)
    return;
  *state->cost = cost;
  memcpy(state->node_at, state->candidate,
         (size_t)state->lattice->num_cells * sizeof *state->candidate);
}

static void offer_parts(placing_t *state, const int32_t *part_at, const int32_t *node_of) {
  for (int32_t cell = 0; cell < state->lattice->num_cells; cell++)
    state->candidate[cell] = node_of[part_at[cell]];
  offer_candidate(state);
}

/* Gives the i-th part of each size to the i-th node of that size. */
static dart_ret_t match_in_order(placing_t *state, const int32_t *part_sizes, int32_t *node_of) {
  const dart_map_nodes_t *nodes = state->nodes;
  int32_t largest = 0;
  for (int32_t n = 0; n < nodes->count; n++)
    largest = DART_MAX(largest, nodes->sizes[n]);
  int32_t *first = DART_ARENA_NEW(&state->arena, int32_t, largest + 2);
  int32_t *by_size = DART_ARENA_NEW(&state->arena, int32_t, nodes->count);
  if (!first || !by_size)
    return DART_ERR_NOMEM;
  dart_map_group_by_label(nodes->sizes, nodes->count, largest + 1, first, by_size);
  for (int32_t p = 0; p < nodes->count; p++)
    node_of[p] = by_size[first[part_sizes[p]]++];
  return DART_OK;
}

static dart_ret_t move_parts(placing_t *state, const dart_map_nodes_t *nodes,
                             const int32_t *part_at, int64_t work) {
  int32_t *node_of = NULL;
  DART_TRY(DART_ARENA_ALLOC(&state->arena, node_of, nodes->count));
  dart_graph_t graph;
  int32_t *by_axis = NULL;
  DART_TRY(dart_mesh_graph_of_parts(state->lattice, part_at, nodes->count, &state->arena, &graph,
                                    &by_axis));
  const int32_t eighths = nodes->num_dims > 0 ? 7 : 4;
  DART_TRY(dart_mesh_bisect(&graph, by_axis, nodes, &state->variants, eighths, &work, &state->arena,
                            node_of));
  DART_TRY(dart_map_anneal(&graph, nodes, work, &state->arena, node_of));
  offer_parts(state, part_at, node_of);
  return DART_OK;
}

/* Switches */

/* Treats the lowest switch groups that join any nodes as nodes, whose size is their node count. */
static dart_ret_t merge_nodes(const dart_map_nodes_t *nodes, dart_arena_t *arena,
                              dart_map_nodes_t *groups) {
  *groups = (dart_map_nodes_t){.network = nodes->network,
                               .sizes = DART_ARENA_NEW(arena, int32_t, nodes->count),
                               .hosts = DART_ARENA_NEW(arena, int32_t, nodes->count)};
  if (!groups->sizes || !groups->hosts)
    return DART_ERR_NOMEM;
  int32_t depth = 0; /* also if no switch joins any two nodes */
  bool share_leaves = false;
  for (int32_t n = 1; n < nodes->count; n++) {
    const int32_t shared = dart_map_nodes_shared_depth(nodes, n - 1, n);
    depth = DART_MAX(depth, shared);
    share_leaves |=
        dart_map_node_group(nodes, n - 1, INT32_MAX) == dart_map_node_group(nodes, n, INT32_MAX);
  }
  if (share_leaves)
    depth = INT32_MAX;
  for (int32_t n = 0; n < nodes->count; n++) {
    if (n == 0 || dart_map_node_group(nodes, n - 1, depth) != dart_map_node_group(nodes, n, depth))
      groups->hosts[groups->count++] = nodes->hosts[n];
    groups->sizes[groups->count - 1]++;
  }
  return dart_map_nodes_locate(groups, arena);
}

/* The lattice whose cells are the boxes. */
static dart_lattice_t coarsen(const dart_lattice_t *lattice, const int32_t *box) {
  int32_t volume = 1;
  for (int32_t a = 0; a < lattice->num_axes; a++)
    volume *= box[a];
  dart_lattice_t coarse = {.num_cells = lattice->num_cells / volume};
  for (int32_t a = 0, stride = coarse.num_cells; a < lattice->num_axes; a++) {
    const dart_axis_t *axis = &lattice->axes[a];
    const int32_t size = axis->size / box[a];
    const int32_t walls = size == 2 && axis->wraps ? 2 : 1;
    stride /= size;
    if (size > 1)
      coarse.axes[coarse.num_axes++] = (dart_axis_t){
          size, stride, axis->weight * (volume / box[a]) * walls, axis->wraps && size > 2};
  }
  return coarse;
}

/* Equal boxes form a lattice themselves, so the same methods can share them among the switches. */
static dart_ret_t place_boxes(placing_t *state, const int32_t *part_at, const int32_t *box,
                              int64_t work) {
  const int32_t count = state->nodes->count;
  dart_map_nodes_t groups;
  DART_TRY(merge_nodes(state->nodes, &state->arena, &groups));
  if (groups.count == 1 || groups.count == count)
    return DART_OK;
  int32_t *group_at = DART_ARENA_NEW(&state->arena, int32_t, count);
  int32_t *next_node = DART_ARENA_NEW(&state->arena, int32_t, groups.count);
  if (!group_at || !next_node)
    return DART_ERR_NOMEM;
  dart_lattice_t coarse = coarsen(state->lattice, box);
  dart_mesh_cost_t cost = {.cut = INT64_MAX};
  DART_TRY(dart_mesh_place(&coarse, &groups, work, group_at, &cost));
  for (int32_t g = 1; g < groups.count; g++)
    next_node[g] = next_node[g - 1] + groups.sizes[g - 1];
  for (int32_t p = 0; p < count; p++)
    group_at[p] = next_node[group_at[p]]++;
  offer_parts(state, part_at, group_at);
  return DART_OK;
}

/* Switches that are wired as a grid can use the methods for grids too. */
static dart_ret_t place_on_grid_of_switches(placing_t *state, int64_t work) {
  const dart_map_nodes_t *nodes = state->nodes;
  dart_map_nodes_t on_grid = {nodes->count, nodes->sizes, nodes->network->as_grid,
                              .hosts = nodes->hosts};
  DART_TRY(dart_map_nodes_locate(&on_grid, &state->arena));
  const dart_graph_t graph = dart_lattice_graph(state->lattice);
  memcpy(state->candidate, state->node_at, (size_t)graph.count * sizeof *state->candidate);
  dart_mesh_cost_t cost = dart_map_cost(&graph, &on_grid, state->candidate);
  DART_TRY(dart_mesh_place(state->lattice, &on_grid, work / 2, state->candidate, &cost));
  offer_candidate(state);
  if (state->cost->cut == cost.cut)
    return DART_OK;
  /* That map gave up some of the cut, which comes first here. So move the best parts whole. */
  return move_parts(state, &on_grid, state->node_at, work / 2);
}

static dart_ret_t place_by_cut(placing_t *state, int64_t work) {
  const dart_map_nodes_t *nodes = state->nodes;
  dart_cutting_t cutting;
  DART_TRY(
      dart_mesh_cut(state->lattice, nodes->sizes, nodes->count, work, &state->arena, &cutting));
  state->candidate = cutting.candidate;
  int32_t *node_of = NULL;
  DART_TRY(DART_ARENA_ALLOC(&state->arena, node_of, nodes->count));
  DART_TRY(match_in_order(state, cutting.sizes, node_of));
  offer_parts(state, cutting.part_at, node_of);
  if (nodes->num_sites < 2)
    return DART_OK;

  work = DART_MIN(work, (int64_t)nodes->count * nodes->count * MOST_WORK_OF_PAIR);
  if (nodes->network->as_grid)
    return place_on_grid_of_switches(state, work);
  if (cutting.box[0] > 0 && cutting.cut == state->cost->cut) {
    work /= 2;
    DART_TRY(place_boxes(state, cutting.part_at, cutting.box, work / 2));
  }
  return move_parts(state, nodes, state->node_at, work / 2);
}

/* Grids */

/* Bisects single cells, and then anneals the best map so far. */
static dart_ret_t move_cells(placing_t *state, int64_t work) {
  const int32_t count = state->lattice->num_cells;
  int32_t *cells = state->candidate;
  for (int32_t cell = 0; cell < count; cell++)
    cells[cell] = cell;
  dart_graph_t graph;
  int32_t *by_axis = NULL;
  const dart_graph_t whole = dart_lattice_graph(state->lattice);
  DART_TRY(dart_graph_subgraph(&whole, cells, count, cells, &state->arena, &graph));
  DART_TRY(dart_mesh_sort_cells(state->lattice, cells, count, &state->arena, &by_axis));
  DART_TRY(dart_mesh_bisect(&graph, by_axis, state->nodes, &state->variants, 4, &work,
                            &state->arena, state->candidate));
  offer_candidate(state);
  memcpy(state->candidate, state->node_at, (size_t)count * sizeof *state->candidate);
  DART_TRY(dart_map_anneal(&graph, state->nodes, work, &state->arena, state->candidate));
  offer_candidate(state);
  return DART_OK;
}

static dart_ret_t place_on_grid(placing_t *state, int64_t work) {
  dart_lattice_t *lattice = state->lattice;
  const dart_map_nodes_t *nodes = state->nodes;
  DART_TRY(DART_ARENA_ALLOC(&state->arena, state->candidate, lattice->num_cells));

  /* Each edge between nodes takes at least one hop, unless some nodes share a position. */
  int64_t goal = 0;
  if (!nodes->share_positions)
    DART_TRY(dart_mesh_lower_bound(lattice, nodes->sizes, nodes->count, &goal));
  if (state->cost->hops > goal && dart_mesh_can_fold(nodes)) {
    DART_TRY(dart_mesh_fold(lattice, nodes, DART_MIN(work / 4, MOST_WORK_OF_FOLD), goal,
                            &state->arena, state->candidate));
    offer_candidate(state);
    work /= 2; /* the other methods seldom beat a fold */
  }
  if (state->cost->hops <= goal)
    return DART_OK;

  /* Parts only fit nodes of their size, so single cells do better if the sizes vary a lot. */
  const bool affords_cells =
      work > (int64_t)lattice->num_cells * lattice->num_axes * WORK_OF_CELL_GRAPH;
  if (nodes->count == lattice->num_cells ||
      (!affords_cells && dart_map_nodes_count_unusual(nodes) > 1))
    return move_cells(state, work);
  const int64_t for_cells = affords_cells ? work / 8 * 5 : 0;
  const int64_t for_cut = (work - for_cells) / 8;
  dart_cutting_t cutting;
  DART_TRY(dart_mesh_cut(lattice, nodes->sizes, nodes->count, for_cut, &state->arena, &cutting));
  DART_TRY(move_parts(state, nodes, cutting.part_at, 7 * for_cut));
  return affords_cells && state->cost->hops > goal ? move_cells(state, for_cells) : DART_OK;
}

dart_ret_t dart_mesh_place(dart_lattice_t *lattice, const dart_map_nodes_t *nodes, int64_t work,
                           int32_t *node_at, dart_mesh_cost_t *cost) {
  if (cost->cut == 0)
    return DART_OK;
  placing_t state = {.lattice = lattice, .nodes = nodes, .node_at = node_at, .cost = cost};
  const dart_ret_t result =
      nodes->num_dims > 0 ? place_on_grid(&state, work) : place_by_cut(&state, work);
  dart_arena_release(&state.arena);
  return result;
}
