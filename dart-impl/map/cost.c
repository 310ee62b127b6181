#include "map/cost.h"

#include "base/array.h"

/* The searches multiply sums of hops by up to 64. */
dart_ret_t dart_map_check_range(int64_t weight, const dart_network_t *network) {
  int64_t diameter = DART_HOPS_WITHOUT_PATH;
  if (network)
    diameter += network->switch_names.count;
  for (int32_t d = 0; network && d < network->grid.num_dims; d++)
    diameter += network->grid.dims[d];
  if (network && network->tori)
    diameter += DART_LIMIT_HOSTS;
  if (weight > INT64_MAX / 64 / diameter)
    return DART_FAIL(DART_ERR_INVAL,
                     "the hops on this network could overflow; use smaller weights");
  return DART_OK;
}

static int64_t cut_of_lists(const dart_graph_t *graph, const int32_t *label_of) {
  int64_t cut = 0;
  for (int32_t v = 0; v < graph->count; v++) {
    DART_GRAPH_EACH_EDGE(edge, graph, v) {
      cut += label_of[edge->to] > label_of[v] ? edge->weight : 0;
    }
  }
  return cut;
}

int64_t dart_map_cut(const dart_graph_t *graph, const int32_t *label_of) {
  if (graph->first_edge)
    return cut_of_lists(graph, label_of);
  int64_t cut = 0;
  for (dart_edge_run_t run = {0}; dart_graph_next_run(graph, &run);) {
    int32_t count = 0;
    for (int32_t v = run.first; v < run.end; v++)
      count += label_of[v] != label_of[v + run.offset];
    cut += run.weight * count;
  }
  return cut;
}

dart_mesh_cost_t dart_map_cost(const dart_graph_t *graph, const dart_map_nodes_t *nodes,
                               const int32_t *node_of) {
  dart_mesh_cost_t cost = {0};
  if (!nodes->network) {
    cost.cut = dart_map_cut(graph, node_of);
    cost.hops = DART_HOPS_ON_ONE_SWITCH * cost.cut;
    return cost;
  }
  /* A ring or torus among others counts as one switch. */
  const int32_t on_one_switch =
      nodes->network->tori ? DART_HOPS_WITHOUT_PATH - 1 : DART_HOPS_ON_ONE_SWITCH;
  int32_t from = 0;
  int32_t to = 0;
  int32_t hops = 0; /* between those two, which the next edge often joins too */
  for (dart_edge_run_t run = {0}; dart_graph_next_run(graph, &run);) {
    for (int32_t v = run.first; v < run.end; v++) {
      if (node_of[v] == node_of[v + run.offset])
        continue;
      if (node_of[v] != from || node_of[v + run.offset] != to) {
        from = node_of[v];
        to = node_of[v + run.offset];
        hops = dart_map_nodes_hops(nodes, from, to);
      }
      cost.cut += run.weight;
      cost.hops += run.weight * hops;
      cost.switch_cut += hops > on_one_switch ? run.weight : 0;
    }
  }
  if (nodes->num_dims > 0)
    cost.switch_cut = 0;
  return cost;
}

int64_t dart_map_numa_cut(const dart_graph_t *graph, const dart_map_ranks_t *ranks,
                          const int32_t *rank_of) {
  int64_t cut = 0;
  for (dart_edge_run_t run = {0}; ranks->numa_of && dart_graph_next_run(graph, &run);) {
    for (int32_t v = run.first; v < run.end; v++) {
      const int32_t a = rank_of ? rank_of[v] : v;
      const int32_t b = rank_of ? rank_of[v + run.offset] : v + run.offset;
      if (ranks->numa_of[a] != ranks->numa_of[b] && ranks->node_of[a] == ranks->node_of[b])
        cut += run.weight;
    }
  }
  return cut;
}

int dart_map_compare_costs(const dart_map_nodes_t *nodes, const dart_mesh_cost_t *a,
                           const dart_mesh_cost_t *b) {
  if (a->hops != b->hops && (nodes->num_dims > 0 || a->cut == b->cut))
    return DART_COMPARE(a->hops, b->hops);
  if (a->cut != b->cut)
    return DART_COMPARE(a->cut, b->cut);
  if (a->switch_cut != b->switch_cut)
    return DART_COMPARE(a->switch_cut, b->switch_cut);
  return DART_COMPARE(a->numa_cut, b->numa_cut);
}
