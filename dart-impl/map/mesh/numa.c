#include "map/mesh/numa.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "map/mesh/place.h"

enum {
  MAX_WORK_OF_CELL = 1000 /* in instructions, for each cell of a node and each other one */
};

/* Most nodes have the shape and the domains of an earlier one, and are divided as it was. */
typedef struct {
  const dart_lattice_t *lattice;
  int64_t work;
  int32_t *first_cell, *cells; /* by node */
  int32_t *vertex_at;
  int32_t *pattern; /* of one node: each cell's offset from its first, then each domain's size */
  dart_intern_t patterns;
  int32_t **slots_for; /* for each pattern and cell: the place of its rank among the node's */
  dart_arena_t arena;
} sloting_t;

static dart_ret_t divide_node(sloting_t *state, const int32_t *cells, int32_t count,
                              const dart_mesh_nodes_t *domains, int64_t work, int32_t *slots) {
  dart_mesh_graph_t graph = {0};
  for (int32_t i = 0; i < count; i++)
    state->vertex_at[cells[i]] = i;
  dart_ret_t result =
      dart_mesh_graph_of_cells(&graph, state->lattice, cells, count, state->vertex_at);
  for (int32_t i = 0; i < count; i++)
    state->vertex_at[cells[i]] = -1;
  if (result == DART_OK)
    result = dart_mesh_place_graph(&graph, domains, work, slots);
  dart_mesh_graph_release(&graph);
  DART_TRY(result);

  int32_t *next_slot = state->pattern;
  next_slot[0] = 0;
  for (int32_t d = 1; d < domains->count; d++)
    next_slot[d] = next_slot[d - 1] + domains->sizes[d - 1];
  for (int32_t i = 0; i < count; i++)
    slots[i] = next_slot[slots[i]]++;
  return DART_OK;
}

static dart_ret_t place_node(sloting_t *state, const dart_selected_ranks_t *selected,
                             const int32_t *numa_of, int32_t node, int32_t *rank_at) {
  const int32_t count = selected->nodes.sizes[node];
  const int32_t *ranks = selected->ranks + selected->first_rank[node];
  const int32_t *cells = state->cells + state->first_cell[node];
  dart_mesh_nodes_t domains = {.sizes = state->pattern + count};
  for (int32_t i = 0; i < count; i++) {
    state->pattern[i] = cells[i] - cells[0];
    if (i == 0 || numa_of[ranks[i]] != numa_of[ranks[i - 1]])
      domains.sizes[domains.count++] = 0;
    domains.sizes[domains.count - 1]++;
  }
  if (domains.count == 1 || domains.count == count)
    return DART_OK;

  /* Offsets ascend, and the sizes add up to their number, so equal bytes mean equal patterns. */
  int32_t number = 0;
  DART_TRY(dart_intern_add(&state->patterns, state->pattern,
                           (size_t)(count + domains.count) * sizeof *state->pattern, &number));
  if (!state->slots_for[number]) {
    state->slots_for[number] = DART_ARENA_NEW(&state->arena, int32_t, count);
    if (!state->slots_for[number])
      return DART_ERR_NOMEM;
    const int64_t share = state->work / DART_MIN(selected->nodes.count - node, 8 + number);
    const int64_t work = DART_MIN(share, (int64_t)count * count * MAX_WORK_OF_CELL);
    state->work -= work;
    DART_TRY(divide_node(state, cells, count, &domains, work, state->slots_for[number]));
  }
  for (int32_t i = 0; i < count; i++)
    rank_at[cells[i]] = ranks[state->slots_for[number][i]];
  return DART_OK;
}

static dart_ret_t place_by_numa(sloting_t *state, const dart_selected_ranks_t *selected,
                                const int32_t *numa_of, const int32_t *node_at, int32_t *rank_at) {
  const int32_t num_cells = state->lattice->num_cells;
  const int32_t num_nodes = selected->nodes.count;
  state->first_cell = DART_ARENA_NEW(&state->arena, int32_t, num_nodes + 1);
  state->cells = DART_ARENA_NEW(&state->arena, int32_t, num_cells);
  state->vertex_at = DART_ARENA_NEW(&state->arena, int32_t, num_cells);
  state->pattern = DART_ARENA_NEW(&state->arena, int32_t, 2 * (int64_t)num_cells);
  state->slots_for = DART_ARENA_NEW(&state->arena, int32_t *, num_nodes);
  if (!state->first_cell || !state->cells || !state->vertex_at || !state->pattern ||
      !state->slots_for)
    return DART_ERR_NOMEM;
  dart_mesh_gather(node_at, num_cells, num_nodes, state->first_cell, state->cells);
  for (int32_t cell = 0; cell < num_cells; cell++)
    state->vertex_at[cell] = -1;
  for (int32_t node = 0; node < num_nodes; node++)
    DART_TRY(place_node(state, selected, numa_of, node, rank_at));
  return DART_OK;
}

dart_ret_t dart_mesh_place_ranks(const dart_lattice_t *lattice,
                                 const dart_selected_ranks_t *selected, const int32_t *numa_of,
                                 const int32_t *node_at, int64_t work, int32_t *rank_at) {
  sloting_t state = {.lattice = lattice, .work = work};
  int32_t *next_rank = dart_arena_copy(&state.arena, selected->first_rank, selected->nodes.count,
                                       sizeof *selected->first_rank);
  if (!next_rank)
    return DART_ERR_NOMEM;
  for (int32_t cell = 0; cell < lattice->num_cells; cell++)
    rank_at[cell] = selected->ranks[next_rank[node_at[cell]]++];

  bool has_domains = false;
  for (int32_t n = 0; numa_of && n < selected->nodes.count; n++)
    has_domains |= numa_of[selected->ranks[selected->first_rank[n]]] !=
                   numa_of[selected->ranks[next_rank[n] - 1]];
  const dart_ret_t result =
      has_domains ? place_by_numa(&state, selected, numa_of, node_at, rank_at) : DART_OK;
  dart_intern_release(&state.patterns);
  dart_arena_release(&state.arena);
  return result;
}

int64_t dart_mesh_numa_cut(const dart_lattice_t *lattice, const dart_mesh_ranks_t *ranks,
                           const int32_t *rank_at) {
  int64_t cut = 0;
  for (dart_edge_run_t run = {0}; ranks->numa_of && dart_lattice_next_edges(lattice, &run);) {
    for (int32_t cell = run.first; cell < run.end; cell++) {
      const int32_t a = rank_at ? rank_at[cell] : cell;
      const int32_t b = rank_at ? rank_at[cell + run.offset] : cell + run.offset;
      if (ranks->numa_of[a] != ranks->numa_of[b] && ranks->node_of[a] == ranks->node_of[b])
        cut += run.weight;
    }
  }
  return cut;
}
