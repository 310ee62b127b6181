/* Giving each cell of a lattice a node, with the methods that suit the network. */
#ifndef DART_MAP_MESH_PLACE_H
#define DART_MAP_MESH_PLACE_H

#include "map/mesh/lattice.h"
#include "map/nodes.h"

/* Replaces `node_at` and its `cost` if about `work` instructions find better. */
dart_ret_t dart_mesh_place(dart_lattice_t *lattice, const dart_map_nodes_t *nodes, int64_t work,
                           int32_t *node_at, dart_mesh_cost_t *cost);

/* Folding, for a torus or mesh network: one box a node, and the mesh axes folded to fit. */

/* Whether the nodes are of one size, and fill a box of their grid with equally many a position. */
bool dart_mesh_can_fold(const dart_map_nodes_t *nodes);

/* Searches for about `work` instructions, or until the hops are down to `goal`. */
dart_ret_t dart_mesh_fold(const dart_lattice_t *lattice, const dart_map_nodes_t *nodes,
                          int64_t work, int64_t goal, dart_arena_t *scratch, int32_t *node_at);

/* Bisection, for any network: halving both the graph and the nodes, again and again. */

/* The variants of the bisection that were last tried, best first. Start it as {0}. */
typedef struct {
  int32_t count;
  struct dart_mesh_variant *at;
} dart_mesh_variants_t;

/*
 * Takes the best of several variants, for up to `eighths` of `work`, and subtracts what it spends.
 * The graph and `by_axis` are those of lattice.h. A variant that suits whole parts tends to suit
 * their cells, which cost more to try, so the best of the earlier `variants` come first.
 */
dart_ret_t dart_mesh_bisect(const dart_graph_t *graph, const int32_t *by_axis,
                            const dart_map_nodes_t *nodes, dart_mesh_variants_t *variants,
                            int32_t eighths, int64_t *work, dart_arena_t *arena, int32_t *node_of);

#endif
