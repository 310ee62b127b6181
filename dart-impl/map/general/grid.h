/* Finding a grid in a graph, whatever the numbers of its vertices. */
#ifndef DART_MAP_GENERAL_GRID_H
#define DART_MAP_GENERAL_GRID_H

#include "base/buffer.h"
#include "map/mesh/lattice.h"

typedef enum {
  DART_LINE_OPEN,
  DART_LINE_PERIODIC,
  DART_LINE_ALL_TO_ALL /* as the rows and columns of an FFT's pencils are */
} dart_line_t;

typedef struct {
  int32_t size;
  dart_line_t line;
  int64_t mean_weight, least_weight;
} dart_hidden_axis_t;

/* The longest axis comes first. Without a grid there are no axes. */
typedef struct {
  int32_t num_axes;
  dart_hidden_axis_t axes[DART_MAX_AXES];
  int32_t *vertex_at; /* each row-major position */
  int64_t weight;     /* of the grid's edges, which is most of the graph's */
} dart_hidden_grid_t;

dart_ret_t dart_graph_find_grid(const dart_graph_t *graph, dart_arena_t *arena,
                                dart_hidden_grid_t *grid);

/*
 * The mesh that stands for the grid, with weights in multiples of `unit`. If `is_lighter`, none of
 * its edges weighs more than the graph's.
 */
dart_ret_t dart_hidden_grid_lattice(const dart_hidden_grid_t *grid, bool is_lighter,
                                    dart_lattice_t *lattice, int64_t *unit);

/* Such as "a periodic 16x8x8 grid". */
void dart_hidden_grid_describe(const dart_hidden_grid_t *grid, dart_buffer_t *text);

#endif
