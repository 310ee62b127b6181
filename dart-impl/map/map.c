#include "map/map.h"

#include <string.h>

#include "map/cost.h"

typedef struct {
  const dart_mapper_t *mapper;
  void *state;
  const dart_graph_t *graph;
  const dart_map_ranks_t *ranks;
  dart_mesh_effort_t effort;
  int32_t *node_of, *candidate;
  int32_t *rank_of; /* the best so far */
  dart_mesh_report_t report;
  dart_arena_t arena;
} mapping_t;

/* Searches on from `node_of`, whose cost is given, and keeps the map if it is the best so far. */
static dart_ret_t map_target(mapping_t *m, const dart_map_target_t *target, dart_mesh_cost_t cost) {
  const dart_map_nodes_t *nodes = &target->nodes;
  for (int effort = DART_MESH_EFFORT_DEFAULT; effort <= (int)m->effort; effort++) {
    const int64_t work = m->mapper->work(m->state, nodes, (dart_mesh_effort_t)effort);
    DART_TRY(m->mapper->place(m->state, nodes, work, m->node_of, &cost));
    DART_TRY(dart_map_assign_ranks(m->graph, target, m->node_of, m->mapper->divide, m->state,
                                   work / 4, m->candidate));
    dart_mesh_cost_t whole = cost;
    whole.numa_cut = dart_map_numa_cut(m->graph, m->ranks, m->candidate);
    DART_TRY(dart_map_keep_rank_zero(m->mapper, m->state, m->graph, m->ranks, target, m->candidate,
                                     &whole));
    if (dart_map_compare_costs(nodes, &whole, &m->report.cost) >= 0)
      continue;
    int32_t *former = m->rank_of;
    m->rank_of = m->candidate;
    m->candidate = former;
    m->report.cost = whole;
  }
  return DART_OK;
}

/* Tries the first ranks, and also the closest ones if there are ranks to spare. */
static dart_ret_t map_targets(mapping_t *m) {
  const dart_map_ranks_t *ranks = m->ranks;
  const int32_t count = m->graph->count;
  dart_mesh_report_t *report = &m->report;
  dart_map_target_t target;
  DART_TRY(dart_map_select_first(ranks, count, &m->arena, &target));
  DART_TRY(DART_ARENA_ALLOC(&m->arena, m->node_of, count));
  DART_TRY(DART_ARENA_ALLOC(&m->arena, m->candidate, count));
  DART_TRY(DART_ARENA_ALLOC(&m->arena, m->rank_of, count));

  for (int32_t v = 0; v < count; v++) {
    m->rank_of[v] = v;
    m->node_of[v] = target.node_index[ranks->node_of[v]];
  }
  const dart_mesh_cost_t in_order = dart_map_cost(m->graph, &target.nodes, m->node_of);
  report->rank_order = in_order;
  report->rank_order.numa_cut = dart_map_numa_cut(m->graph, ranks, NULL);
  report->cost = report->rank_order;
  DART_TRY(map_target(m, &target, in_order));

  if (ranks->count > count) {
    const dart_mesh_cost_t of_first = report->cost;
    dart_map_target_t closest;
    DART_TRY(dart_map_select_closest(ranks, count, &m->arena, &closest));
    if (memcmp(target.ranks, closest.ranks, (size_t)count * sizeof *target.ranks) != 0) {
      for (int32_t v = 0; v < count; v++)
        m->node_of[v] = closest.node_index[ranks->node_of[closest.ranks[v]]];
      DART_TRY(map_target(m, &closest, dart_map_cost(m->graph, &closest.nodes, m->node_of)));
    }
    if (dart_map_compare_costs(&target.nodes, &report->cost, &of_first) < 0)
      target = closest;
  }
  return m->mapper->lower_bound
             ? m->mapper->lower_bound(m->state, &target.nodes, &report->lower_bound)
             : DART_OK;
}

dart_ret_t dart_map_graph(const dart_mapper_t *mapper, void *state, const dart_graph_t *graph,
                          const dart_map_ranks_t *ranks, dart_mesh_effort_t effort,
                          int32_t *rank_of, dart_mesh_report_t *report) {
  if (effort != DART_MESH_EFFORT_DEFAULT && effort != DART_MESH_EFFORT_MAX)
    return DART_FAIL(DART_ERR_INVAL, "%d is not a valid effort", (int)effort);
  mapping_t m = {mapper, state, graph, ranks, .effort = effort};
  const dart_ret_t result = map_targets(&m);
  if (result == DART_OK) {
    memcpy(rank_of, m.rank_of, (size_t)graph->count * sizeof *rank_of);
    if (report)
      *report = m.report;
  }
  dart_arena_release(&m.arena);
  return result;
}
