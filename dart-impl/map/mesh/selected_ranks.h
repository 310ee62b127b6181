/* The ranks that take part in a map, sorted by node. */
#ifndef DART_MAP_MESH_SELECTED_RANKS_H
#define DART_MAP_MESH_SELECTED_RANKS_H

#include "map/mesh/nodes.h"

/* Its arrays live in an arena. */
typedef struct {
  dart_mesh_nodes_t nodes;
  int32_t *node_of;    /* for each host number of dart_mesh_ranks_t that takes part */
  int32_t *first_rank; /* of each node in `ranks`, and one more */
  int32_t *ranks;      /* those of a node by NUMA domain, and then ascending */
} dart_selected_ranks_t;

/* Refuses ranks on nodes that cannot be. */
dart_ret_t dart_mesh_check_ranks(const dart_mesh_ranks_t *ranks);

/* The first `count` ranks. */
dart_ret_t dart_select_ranks_first(const dart_mesh_ranks_t *ranks, int32_t count,
                                   dart_arena_t *arena, dart_selected_ranks_t *selected);

/* `count` ranks on few nodes that are close together. */
dart_ret_t dart_select_ranks_closest(const dart_mesh_ranks_t *ranks, int32_t count,
                                     dart_arena_t *arena, dart_selected_ranks_t *selected);

#endif
