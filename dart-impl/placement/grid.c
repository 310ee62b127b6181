#include "placement/grid.h"

#include <string.h>

#include "base/array.h"

enum {
  MOST_COLUMNS = 8,
  WIDEST_COLUMN = 40 /* a longer cell pushes the rest of its own row along */
};

dart_grid_t dart_grid_start(const char *headings) {
  dart_grid_t grid = {.num_columns = 1};
  for (const char *next = headings; *next; next++)
    grid.num_columns += *next == '\t';
  dart_buffer_append_text(&grid.cells, headings);
  return grid;
}

dart_buffer_t *dart_grid_cell(dart_grid_t *grid) {
  dart_buffer_append_text(&grid->cells, "\t");
  return &grid->cells;
}

static void write_rows(const dart_grid_t *grid, dart_buffer_t *text) {
  int widths[MOST_COLUMNS] = {0};
  int column = 0;
  for (const char *cell = grid->cells.data; *cell; column = (column + 1) % grid->num_columns) {
    const size_t length = strcspn(cell, "\t");
    widths[column] = DART_MAX(widths[column], (int)DART_MIN(length, WIDEST_COLUMN));
    cell += length + 1;
  }
  int padding = 0;
  for (const char *cell = grid->cells.data; *cell; column = (column + 1) % grid->num_columns) {
    const size_t length = strcspn(cell, "\t");
    if (column > 0 && length > 0)
      dart_buffer_printf(text, "%*s", padding + 2, "");
    dart_buffer_append(text, cell, length);
    padding = widths[column] - (int)DART_MIN(length, WIDEST_COLUMN);
    if (column == grid->num_columns - 1)
      dart_buffer_append_text(text, "\n");
    cell += length + 1;
  }
}

dart_ret_t dart_grid_finish(dart_grid_t *grid, dart_buffer_t *text) {
  const dart_ret_t result = dart_buffer_status(dart_grid_cell(grid));
  if (result == DART_OK)
    write_rows(grid, text);
  dart_buffer_release(&grid->cells);
  return result;
}
