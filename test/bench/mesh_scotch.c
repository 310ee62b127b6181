#include "mesh_scotch.h"

#include <stdio.h>
#include <stdlib.h>

#include <scotch.h>

#include "base/array.h"
#include "map/cost.h"
#include "map/mesh/lattice.h"

_Static_assert(sizeof(SCOTCH_Num) == sizeof(int32_t), "this needs Scotch with 32-bit numbers");

typedef struct {
  const dart_lattice_t *lattice;
  const dart_map_nodes_t *nodes;
  dart_graph_t cells;
  int32_t *node_at;
  dart_arena_t arena;
} peer_t;

/* Scotch numbers a grid with its first axis fastest. */
static int describe_target(const peer_t *peer, SCOTCH_Arch *whole, SCOTCH_Arch *part,
                           const int32_t *numbers, const SCOTCH_Arch **target) {
  const dart_map_nodes_t *nodes = peer->nodes;
  *target = whole;
  if (!nodes->network)
    return dart_map_nodes_count_unusual(nodes) == 0
               ? SCOTCH_archCmplt(whole, nodes->count)
               : SCOTCH_archCmpltw(whole, nodes->count, nodes->sizes);
  const dart_grid_t *grid = &nodes->network->grid;
  SCOTCH_Num dims[DART_LIMIT_NETWORK_DIMS];
  for (int32_t d = 0; d < grid->num_dims; d++)
    dims[d] = grid->dims[grid->num_dims - 1 - d];
  const int status = grid->wraps[0] ? SCOTCH_archTorusX(whole, grid->num_dims, dims)
                                    : SCOTCH_archMeshX(whole, grid->num_dims, dims);
  if (status != 0 || nodes->count == nodes->network->num_hosts)
    return status;
  *target = part;
  return SCOTCH_archSub(part, whole, nodes->count, numbers);
}

static dart_ret_t try_tolerances(peer_t *peer, SCOTCH_Graph *graph, const SCOTCH_Arch *target,
                                 dart_mesh_cost_t *best, double *seconds) {
  static const SCOTCH_Num flags[] = {SCOTCH_STRATDEFAULT,
                                     SCOTCH_STRATQUALITY | SCOTCH_STRATBALANCE};
  static const double tolerances[] = {0, 0.005, 0.01, 0.03};
  for (size_t t = 0; t < 2 * DART_COUNT_OF(tolerances); t++) {
    SCOTCH_Strat strategy;
    SCOTCH_stratInit(&strategy);
    SCOTCH_randomReset();
    int status =
        SCOTCH_stratGraphMapBuild(&strategy, flags[t % 2], peer->nodes->count, tolerances[t / 2]);
    const double start = bench_seconds();
    if (status == 0)
      status = SCOTCH_graphMap(graph, target, &strategy, peer->node_at);
    const double taken = bench_seconds() - start;
    SCOTCH_stratExit(&strategy);
    if (status != 0)
      return DART_FAIL(DART_ERR_OTHER, "Scotch failed to map");
    DART_TRY(bench_repair(&peer->cells, peer->nodes, peer->node_at));
    const dart_mesh_cost_t cost = dart_map_cost(&peer->cells, peer->nodes, peer->node_at);
    if (t == 0 || dart_map_compare_costs(peer->nodes, &cost, best) < 0)
      *best = cost;
    if (t == 0 || taken < *seconds)
      *seconds = taken;
  }
  return DART_OK;
}

static dart_ret_t run(peer_t *peer, dart_mesh_cost_t *cost, double *seconds) {
  const int32_t count = peer->lattice->num_cells;
  const int64_t most_edges = 2 * (int64_t)count * peer->lattice->num_axes;
  int32_t *numbers = NULL;
  DART_TRY(DART_ARENA_ALLOC(&peer->arena, numbers, count));
  DART_TRY(DART_ARENA_ALLOC(&peer->arena, peer->node_at, count));
  SCOTCH_Num *ends = DART_ARENA_NEW(&peer->arena, SCOTCH_Num, most_edges);
  SCOTCH_Num *weights = DART_ARENA_NEW(&peer->arena, SCOTCH_Num, most_edges);
  if (!ends || !weights)
    return DART_ERR_NOMEM;
  for (int32_t cell = 0; cell < count; cell++)
    numbers[cell] = cell;
  const dart_graph_t mesh = dart_lattice_graph(peer->lattice);
  DART_TRY(dart_graph_subgraph(&mesh, numbers, count, numbers, &peer->arena, &peer->cells));
  const int32_t num_edges = peer->cells.first_edge[count];
  bool is_weighted = false;
  for (int32_t e = 0; e < num_edges; e++) {
    ends[e] = peer->cells.edges[e].to;
    weights[e] = (SCOTCH_Num)peer->cells.edges[e].weight;
    is_weighted |= weights[e] != 1;
  }

  SCOTCH_Graph graph;
  SCOTCH_Arch whole;
  SCOTCH_Arch part;
  const SCOTCH_Arch *target = NULL;
  SCOTCH_graphInit(&graph);
  SCOTCH_archInit(&whole);
  SCOTCH_archInit(&part);
  const bool is_built =
      SCOTCH_graphBuild(&graph, 0, count, peer->cells.first_edge, NULL, NULL, NULL, num_edges, ends,
                        is_weighted ? weights : NULL) == 0 &&
      describe_target(peer, &whole, &part, numbers, &target) == 0;
  const dart_ret_t result = is_built ? try_tolerances(peer, &graph, target, cost, seconds)
                                     : DART_FAIL(DART_ERR_OTHER, "Scotch refused the instance");
  SCOTCH_archExit(&part);
  SCOTCH_archExit(&whole);
  SCOTCH_graphExit(&graph);
  return result;
}

dart_ret_t scotch_map(const dart_lattice_t *lattice, const dart_map_nodes_t *nodes,
                      dart_mesh_cost_t *cost, double *seconds) {
  setenv("SCOTCH_PTHREAD_NUMBER", "1", 0); /* like the mapper */
  peer_t peer = {.lattice = lattice, .nodes = nodes};
  const dart_ret_t result = run(&peer, cost, seconds);
  dart_arena_release(&peer.arena);
  return result;
}
