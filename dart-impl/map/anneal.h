/* Improving a map by simulated annealing: its hops, or the cut between its parts. */
#ifndef DART_MAP_ANNEAL_H
#define DART_MAP_ANNEAL_H

#include "map/graph.h"
#include "map/nodes.h"

/* Swaps vertices of equal size, and never raises the hops. The graph must have adjacency lists. */
dart_ret_t dart_map_anneal(const dart_graph_t *graph, const dart_map_nodes_t *nodes, int64_t work,
                           dart_arena_t *scratch, int32_t *node_of);

/*
 * Changes `part_of` and lowers `cut`, until that reaches `goal` or the work is spent. The parts,
 * none of them empty, keep their sizes. `most_kept` is the most weight of edges that each part
 * could contain, or NULL if that is unknown. The parts that are furthest below it get the most
 * work.
 */
dart_ret_t dart_map_polish(const dart_graph_t *graph, int32_t num_parts, const int64_t *most_kept,
                           int64_t goal, int64_t work, int32_t *part_of, int64_t *cut);

#endif
