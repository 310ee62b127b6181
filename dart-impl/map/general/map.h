/* The mapper for any weighted graph. */
#ifndef DART_MAP_GENERAL_MAP_H
#define DART_MAP_GENERAL_MAP_H

#include "map/general/grid.h"
#include "map/target.h"

/* Its arrays live in an arena. */
typedef struct {
  int32_t *rank_of; /* the place in rank order that each vertex takes */
  dart_mesh_report_t report;
  int64_t weight;          /* of all edges */
  dart_hidden_grid_t grid; /* its weight is on the same scale */
} dart_graph_map_t;

/* As dart_mesh_map_ranks. The graph has adjacency lists, and no more vertices than there are ranks.
 */
dart_ret_t dart_graph_map_ranks(const dart_map_ranks_t *ranks, const dart_graph_t *graph,
                                dart_mesh_effort_t effort, dart_arena_t *arena,
                                dart_graph_map_t *map);

/* Such as "a 16x8x8 grid, with 99% of the bytes". The map must have a grid. */
void dart_graph_map_name_pattern(const dart_graph_map_t *map, bool is_in_bytes,
                                 dart_buffer_t *text);

/* A sentence on what the map gains. */
void dart_graph_map_judge(const dart_graph_map_t *map, dart_buffer_t *text);

/* Rounded, but 100 only for the whole. */
int dart_percent(int64_t part, int64_t whole);

#endif
