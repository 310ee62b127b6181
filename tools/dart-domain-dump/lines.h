/* Filling lines of at most 100 columns with items, breaking between items if possible. */
#ifndef DUMP_LINES_H
#define DUMP_LINES_H

#include "base/buffer.h"

enum {
  DUMP_COLUMNS = 100
};

typedef enum {
  DUMP_PLAIN,
  DUMP_STRONG,
  DUMP_FAINT,
  DUMP_WARNING
} dump_style_t;

/* Start it as {0}, but for `has_color`. */
typedef struct {
  bool has_color;
  dart_buffer_t out;
  dart_buffer_t item; /* write the next item here */
  size_t column, indent;
  bool is_line_empty;
} dump_lines_t;

/* Continuation lines are indented by `hanging` more. */
void dump_line_start(dump_lines_t *lines, size_t indent, size_t hanging);

/* Puts `item` on the line, after two spaces, and empties it. */
void dump_line_put(dump_lines_t *lines, dump_style_t style);
void dump_line_printf(dump_lines_t *lines, dump_style_t style, const char *format, ...)
    DART_PRINTF(3, 4);

/* The same for a sentence, which may break at any space. */
void dump_line_put_words(dump_lines_t *lines, dump_style_t style);

dart_ret_t dump_line_end(dump_lines_t *lines);

/* Writes what is left unless `so_far` is a failure, and releases the buffers. */
dart_ret_t dump_lines_finish(dump_lines_t *lines, dart_ret_t so_far);

/* Appends text such as "1.5 GiB". */
void dump_append_size(dart_buffer_t *text, int64_t bytes);

#endif
