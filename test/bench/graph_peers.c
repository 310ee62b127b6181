#include "graph_peers.h"

#include <stdio.h>
#include <stdlib.h>

#include <metis.h>
#include <scotch.h>

#include "map/cost.h"

/* The graph as both take it. */
typedef struct {
  const dart_graph_t *graph;
  const dart_map_nodes_t *nodes;
  int32_t *ends, *weights, *node_of;
  real_t *shares;
} input_t;

static bool run_scotch(const input_t *in) {
  const int32_t count = in->graph->count;
  SCOTCH_Graph graph;
  SCOTCH_Arch target;
  SCOTCH_Strat strategy;
  SCOTCH_graphInit(&graph);
  SCOTCH_archInit(&target);
  SCOTCH_stratInit(&strategy);
  SCOTCH_randomReset();
  const bool is_done =
      SCOTCH_graphBuild(&graph, 0, count, in->graph->first_edge, NULL, NULL, NULL,
                        in->graph->first_edge[count], in->ends, in->weights) == 0 &&
      SCOTCH_archCmpltw(&target, in->nodes->count, in->nodes->sizes) == 0 &&
      SCOTCH_stratGraphMapBuild(&strategy, SCOTCH_STRATDEFAULT, in->nodes->count, 0.05) == 0 &&
      SCOTCH_graphMap(&graph, &target, &strategy, in->node_of) == 0;
  SCOTCH_stratExit(&strategy);
  SCOTCH_archExit(&target);
  SCOTCH_graphExit(&graph);
  return is_done;
}

static bool run_metis(const input_t *in) {
  idx_t count = in->graph->count;
  idx_t num_parts = in->nodes->count;
  idx_t num_constraints = 1;
  idx_t cut = 0;
  return METIS_PartGraphRecursive(&count, &num_constraints, in->graph->first_edge, in->ends, NULL,
                                  NULL, in->weights, &num_parts, in->shares, NULL, NULL, &cut,
                                  in->node_of) == METIS_OK;
}

static dart_ret_t measure(const input_t *in, bool (*run)(const input_t *), bench_result_t *result) {
  const double start = bench_seconds();
  if (!run(in))
    return DART_FAIL(DART_ERR_OTHER, "a peer failed");
  result->seconds = bench_seconds() - start;
  DART_TRY(bench_repair(in->graph, in->nodes, in->node_of));
  result->cut = dart_map_cut(in->graph, in->node_of);
  return DART_OK;
}

static dart_ret_t run_both(input_t *in, dart_arena_t *arena, bench_result_t *scotch,
                           bench_result_t *metis) {
  const dart_graph_t *graph = in->graph;
  const int32_t num_ends = graph->first_edge[graph->count];
  DART_TRY(DART_ARENA_ALLOC(arena, in->ends, num_ends));
  DART_TRY(DART_ARENA_ALLOC(arena, in->weights, num_ends));
  DART_TRY(DART_ARENA_ALLOC(arena, in->node_of, graph->count));
  DART_TRY(DART_ARENA_ALLOC(arena, in->shares, in->nodes->count));
  int64_t total = 0;
  for (int32_t e = 0; e < num_ends; e++) {
    total += graph->edges[e].weight;
    in->ends[e] = graph->edges[e].to;
    in->weights[e] = (int32_t)graph->edges[e].weight;
  }
  if (total > INT32_MAX)
    return DART_FAIL(DART_ERR_INVAL, "the peers need weights whose sum fits in 32 bits");
  for (int32_t n = 0; n < in->nodes->count; n++)
    in->shares[n] = (real_t)in->nodes->sizes[n] / (real_t)graph->count;
  DART_TRY(measure(in, run_scotch, scotch));
  return measure(in, run_metis, metis);
}

dart_ret_t bench_run_peers(const dart_graph_t *graph, const dart_map_nodes_t *nodes,
                           bench_result_t *scotch, bench_result_t *metis) {
  setenv("SCOTCH_PTHREAD_NUMBER", "1", 0); /* like the mapper */
  input_t in = {.graph = graph, .nodes = nodes};
  dart_arena_t arena = {0};
  const dart_ret_t result = run_both(&in, &arena, scotch, metis);
  dart_arena_release(&arena);
  return result;
}
