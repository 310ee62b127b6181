#include "launch/emit/columns.h"

#include <string.h>

#include "base/array.h"

enum {
  MOST_COLUMNS = 8,
  WIDEST_COLUMN = 40 /* a longer cell pushes the rest of its own row along */
};

dart_columns_t dart_columns_start(const char *headings) {
  dart_columns_t columns = {.num_columns = 1};
  for (const char *next = headings; *next; next++)
    columns.num_columns += *next == '\t';
  dart_buffer_append_text(&columns.cells, headings);
  return columns;
}

dart_buffer_t *dart_columns_cell(dart_columns_t *columns) {
  dart_buffer_append_text(&columns->cells, "\t");
  return &columns->cells;
}

static void write_rows(const dart_columns_t *columns, dart_buffer_t *text) {
  int widths[MOST_COLUMNS] = {0};
  int column = 0;
  for (const char *cell = columns->cells.data; *cell;
       column = (column + 1) % columns->num_columns) {
    const size_t length = strcspn(cell, "\t");
    widths[column] = DART_MAX(widths[column], (int)DART_MIN(length, WIDEST_COLUMN));
    cell += length + 1;
  }
  int padding = 0;
  for (const char *cell = columns->cells.data; *cell;
       column = (column + 1) % columns->num_columns) {
    const size_t length = strcspn(cell, "\t");
    if (column > 0 && length > 0)
      dart_buffer_printf(text, "%*s", padding + 2, "");
    dart_buffer_append(text, cell, length);
    padding = widths[column] - (int)DART_MIN(length, WIDEST_COLUMN);
    if (column == columns->num_columns - 1)
      dart_buffer_append_text(text, "\n");
    cell += length + 1;
  }
}

dart_ret_t dart_columns_finish(dart_columns_t *columns, dart_buffer_t *text) {
  const dart_ret_t result = dart_buffer_status(dart_columns_cell(columns));
  if (result == DART_OK)
    write_rows(columns, text);
  dart_buffer_release(&columns->cells);
  return result;
}
