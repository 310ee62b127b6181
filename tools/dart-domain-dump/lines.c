#include "lines.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"
#include "internal/cli.h"

void dump_line_start(dump_lines_t *lines, size_t indent, size_t hanging) {
  dart_buffer_printf(&lines->out, "%*s", (int)indent, "");
  lines->column = indent;
  lines->indent = indent + hanging;
  lines->is_line_empty = true;
}

static void wrap(dump_lines_t *lines) {
  dart_buffer_append_text(&lines->out, "\n");
  dump_line_start(lines, lines->indent, 0);
}

/* A character never takes more columns than bytes, so counting bytes is safe. */
static void place(dump_lines_t *lines, const char *text, size_t length, size_t gap,
                  dump_style_t style) {
  static const char *const codes[] = {"", "\033[1;34m", "\033[2m", "\033[33m"};
  const bool is_styled = lines->has_color && style != DUMP_PLAIN;
  while (length > 0) {
    if (!lines->is_line_empty && lines->column + gap + length > DUMP_COLUMNS)
      wrap(lines);
    const size_t spaces = lines->is_line_empty ? 0 : gap;
    size_t fitting = DART_MIN(length, DUMP_COLUMNS - lines->column - spaces);
    while (fitting > 1 && fitting < length && (text[fitting] & 0xc0) == 0x80)
      fitting--;
    dart_buffer_printf(&lines->out, "%*s", (int)spaces, "");
    if (is_styled)
      dart_buffer_printf(&lines->out, "%s%.*s\033[0m", codes[style], (int)fitting, text);
    else
      dart_buffer_append(&lines->out, text, fitting);
    lines->column += spaces + fitting;
    lines->is_line_empty = false;
    text += fitting;
    length -= fitting;
  }
}

void dump_line_put(dump_lines_t *lines, dump_style_t style) {
  place(lines, dart_buffer_text(&lines->item), lines->item.size, 2, style);
  dart_buffer_truncate(&lines->item, 0);
}

void dump_line_printf(dump_lines_t *lines, dump_style_t style, const char *format, ...) {
  char text[DUMP_COLUMNS];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  dart_buffer_append_text(&lines->item, text);
  dump_line_put(lines, style);
}

void dump_line_put_words(dump_lines_t *lines, dump_style_t style) {
  for (const char *word = dart_buffer_text(&lines->item); *word; word += strspn(word, " ")) {
    const size_t length = strcspn(word, " ");
    place(lines, word, length, 1, style);
    word += length;
  }
  dart_buffer_truncate(&lines->item, 0);
}

dart_ret_t dump_line_end(dump_lines_t *lines) {
  dart_buffer_append_text(&lines->out, "\n");
  DART_TRY(dart_buffer_status(&lines->item));
  return cli_write_if_full(&lines->out);
}

dart_ret_t dump_lines_finish(dump_lines_t *lines, dart_ret_t so_far) {
  const dart_ret_t result = so_far == DART_OK ? cli_write(&lines->out) : so_far;
  dart_buffer_release(&lines->out);
  dart_buffer_release(&lines->item);
  return result;
}

void dump_append_size(dart_buffer_t *text, int64_t bytes) {
  static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB"};
  double size = (double)bytes / 1024;
  size_t unit = 0;
  for (; size >= 1024 && unit + 1 < DART_COUNT_OF(units); unit++)
    size /= 1024;
  dart_append_real(text, size, size < 100);
  dart_buffer_printf(text, " %s", units[unit]);
}
