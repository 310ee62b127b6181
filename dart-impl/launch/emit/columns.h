/* Text in aligned columns. */
#ifndef DART_LAUNCH_EMIT_COLUMNS_H
#define DART_LAUNCH_EMIT_COLUMNS_H

#include "base/buffer.h"

typedef struct {
  int num_columns;
  dart_buffer_t cells; /* parted by tabs */
} dart_columns_t;

/* `headings` are at most 8, parted by tabs. */
dart_columns_t dart_columns_start(const char *headings);

/* Starts the next cell, row by row, and lends the buffer to append its text to. */
dart_buffer_t *dart_columns_cell(dart_columns_t *columns);

/* Appends the rows to `text`, and releases the columns. */
dart_ret_t dart_columns_finish(dart_columns_t *columns, dart_buffer_t *text);

#endif
