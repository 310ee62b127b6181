/* The mesh as its mapper sees it: cells, numbered row-major, along axes of two or more cells. */
#ifndef DART_MAP_MESH_LATTICE_H
#define DART_MAP_MESH_LATTICE_H

#include <dash/dart/if/dart_mesh.h>

#include "base/limits.h"
#include "map/graph.h"

enum {
  DART_MAX_AXES = 24,
  DART_MAX_TABULATED = 512 /* the table takes quadratic time */
};
_Static_assert(DART_LIMIT_MESH_POSITIONS <= 1 << DART_MAX_AXES, "an axis has 2 or more cells");

typedef struct {
  int32_t size, stride;
  int64_t weight;
  bool wraps; /* never at size 2, where the wrap adds no edge */
} dart_axis_t;

typedef struct {
  int32_t num_axes, num_cells;
  dart_axis_t axes[DART_MAX_AXES];
  int32_t num_tabulated; /* with the next, the cache of dart_mesh_most_kept */
  int64_t most_kept[DART_MAX_TABULATED + 1];
} dart_lattice_t;

dart_ret_t dart_mesh_check_num_dims(int num_dims, const int *dims);

/* Refuses a mesh that is malformed or past the limits. A single cell gets one axis of size 1. */
dart_ret_t dart_lattice_init(dart_lattice_t *lattice, const dart_mesh_t *mesh);

/* The weight of all edges. */
int64_t dart_lattice_weight(const dart_lattice_t *lattice);

/* The graph of the cells, with a stencil. It borrows the lattice. */
dart_graph_t dart_lattice_graph(const dart_lattice_t *lattice);

/*
 * The graph with a vertex for each part. `by_axis` gets, for each axis in turn, the vertices sorted
 * by their centres along it.
 */
dart_ret_t dart_mesh_graph_of_parts(const dart_lattice_t *lattice, const int32_t *part_at,
                                    int32_t num_parts, dart_arena_t *arena, dart_graph_t *graph,
                                    int32_t **by_axis);

/* `by_axis` for a graph whose vertex v is cells[v]. */
dart_ret_t dart_mesh_sort_cells(const dart_lattice_t *lattice, const int32_t *cells, int32_t count,
                                dart_arena_t *arena, int32_t **by_axis);

/* The cell one step (1 or -1) away from a cell with that coordinate, or -1 at the boundary. */
static inline int32_t dart_axis_step(const dart_axis_t *axis, int32_t cell, int32_t coordinate,
                                     int32_t step) {
  if (coordinate + step >= 0 && coordinate + step < axis->size)
    return cell + step * axis->stride;
  return axis->wraps ? cell - step * (axis->size - 1) * axis->stride : -1;
}

static inline int32_t dart_axis_coordinate(const dart_axis_t *axis, int32_t cell) {
  return cell / axis->stride % axis->size;
}

/* Counts `at` up within `extent`, the last axis fastest. False when it is back at zero. */
static inline bool dart_box_advance(int32_t num_axes, const int32_t *extent, int32_t *at) {
  for (int32_t a = num_axes - 1; a >= 0; a--) {
    if (++at[a] < extent[a])
      return true;
    at[a] = 0;
  }
  return false;
}

#endif
