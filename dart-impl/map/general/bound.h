/* A cut that no map of a graph can go below. */
#ifndef DART_MAP_GENERAL_BOUND_H
#define DART_MAP_GENERAL_BOUND_H

#include "map/general/grid.h"
#include "map/nodes.h"

/* Only for a grid, or for dense traffic, is it close to the best cut. Otherwise it is mostly 0. */
dart_ret_t dart_graph_lower_bound(const dart_graph_t *graph, const dart_hidden_grid_t *grid,
                                  const dart_map_nodes_t *nodes, int64_t *bound);

#endif
