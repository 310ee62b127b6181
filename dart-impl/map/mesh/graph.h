/* Cells of a lattice, single or merged into parts, as the vertices of a graph with coordinates. */
#ifndef DART_MAP_MESH_GRAPH_H
#define DART_MAP_MESH_GRAPH_H

#include "map/mesh/lattice.h"

/* `by_axis` gets, for each axis in turn, the vertices sorted by their centres along it. */
dart_ret_t dart_mesh_graph_of_parts(const dart_lattice_t *lattice, const int32_t *part_at,
                                    int32_t num_parts, dart_arena_t *arena, dart_graph_t *graph,
                                    int32_t **by_axis);

/* `by_axis` for a graph whose vertex v is cells[v]. */
dart_ret_t dart_mesh_sort_cells(const dart_lattice_t *lattice, const int32_t *cells, int32_t count,
                                dart_arena_t *arena, int32_t **by_axis);

#endif
