/* Lines of text for a picture: their SVG markup, and an estimate of their width. */
#ifndef DUMP_LABEL_H
#define DUMP_LABEL_H

#include "base/arena.h"
#include "base/buffer.h"

/* picture.css has a class for each. */
typedef enum {
  DUMP_INK_PLAIN,
  DUMP_INK_TITLE,
  DUMP_INK_TAG,
  DUMP_INK_HOST,
  DUMP_INK_ALERT
} dump_ink_t;

typedef struct {
  const char *markup;
  int32_t width;
} dump_label_t;

/* Start it as {0}. A failed allocation is reported by dump_pen_finish. */
typedef struct {
  dart_buffer_t text; /* write the next words here, unescaped */
  dart_buffer_t markup;
  int32_t width; /* in hundredths of a pixel */
} dump_pen_t;

/* Moves `text` onto the line, after a space. Very long text is truncated. */
void dump_pen_put(dump_pen_t *pen, dump_ink_t ink);
void dump_pen_printf(dump_pen_t *pen, dump_ink_t ink, const char *format, ...) DART_PRINTF(3, 4);

/* The same for plain text, in an element that has those attributes. */
void dump_pen_put_marked(dump_pen_t *pen, const char *attributes);

/* Widens the line so that `text` can grow to that many digits. */
void dump_pen_reserve(dump_pen_t *pen, int32_t digits);

/* Adds a separating dot, unless the line is empty. */
void dump_pen_separate(dump_pen_t *pen);

/* Returns the line, and starts the next. */
dart_ret_t dump_pen_finish(dump_pen_t *pen, dart_arena_t *arena, dump_label_t *label);

/* Returns `text` as it is, and empties it. */
dart_ret_t dump_pen_finish_plain(dump_pen_t *pen, dart_arena_t *arena, const char **text);

void dump_pen_release(dump_pen_t *pen);

int32_t dump_count_digits(int32_t number);

/* Appends text such as "1 core" or "4,096 cores". */
void dump_append_count(dart_buffer_t *text, int64_t count, const char *noun);

#endif
