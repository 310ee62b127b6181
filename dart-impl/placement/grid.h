/* Text in aligned columns. */
#ifndef DART_PLACEMENT_GRID_H
#define DART_PLACEMENT_GRID_H

#include "base/buffer.h"

typedef struct {
  int num_columns;
  dart_buffer_t cells; /* parted by tabs */
} dart_grid_t;

/* `headings` are at most 8, parted by tabs. */
dart_grid_t dart_grid_start(const char *headings);

/* Starts the next cell, row by row, and lends the buffer to append its text to. */
dart_buffer_t *dart_grid_cell(dart_grid_t *grid);

/* Appends the rows to `text`, and releases the grid. */
dart_ret_t dart_grid_finish(dart_grid_t *grid, dart_buffer_t *text);

#endif
