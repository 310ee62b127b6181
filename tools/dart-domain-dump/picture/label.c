#include "label.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/escape.h"

enum {
  LONGEST_WORDS = 56 /* in characters */
};

/* The sizes are those of picture.css, in pixels; bold type counts as larger. */
static const struct {
  const char *attributes;
  int32_t size;
} inks[] = {
    [DUMP_INK_PLAIN] = {NULL, 11},
    [DUMP_INK_TITLE] = {"class=\"title\"", 14},
    [DUMP_INK_TAG] = {"class=\"tag\"", 11},
    [DUMP_INK_HOST] = {"class=\"title host\"", 14},
    [DUMP_INK_ALERT] = {"class=\"alert\"", 13},
};

/* In hundredths of the font size. The viewer chooses the font, so these fit a wide one. */
static int32_t width_of(const char *character) {
  const uint8_t lead = (uint8_t)*character;
  if (lead >= 0x80)
    return lead == 0xc2 ? 40 : lead < 0xe0 ? 75 : 100;
  if (strchr(" .,:;'|ijlI", lead))
    return 32;
  if (strchr("-()[]/frt", lead))
    return 41;
  if (strchr("mwMW@%&<>#+=", lead))
    return 95;
  return lead >= 'A' && lead <= 'Z' ? 73 : 63;
}

static void put(dump_pen_t *pen, const char *attributes, int32_t size) {
  const char *text = dart_buffer_text(&pen->text);
  size_t bytes = 0;
  for (int count = 0; text[bytes] && count < LONGEST_WORDS; count++) {
    const size_t length = dart_utf8_length(text + bytes);
    pen->width += size * width_of(text + bytes);
    bytes += length > 0 ? length : 1;
  }
  if (text[bytes]) {
    dart_buffer_truncate(&pen->text, bytes);
    dart_buffer_append_text(&pen->text, "…");
    pen->width += size * width_of("…");
  }
  if (pen->markup.size > 0) {
    dart_buffer_append_text(&pen->markup, " ");
    pen->width += size * width_of(" ");
  }
  if (attributes)
    dart_buffer_printf(&pen->markup, "<tspan %s>", attributes);
  dart_append_markup(&pen->markup, dart_buffer_text(&pen->text));
  dart_buffer_append_text(&pen->markup, attributes ? "</tspan>" : "");
  dart_buffer_truncate(&pen->text, 0);
}

void dump_pen_put(dump_pen_t *pen, dump_ink_t ink) {
  put(pen, inks[ink].attributes, inks[ink].size);
}

void dump_pen_put_marked(dump_pen_t *pen, const char *attributes) {
  put(pen, attributes, inks[DUMP_INK_PLAIN].size);
}

void dump_pen_printf(dump_pen_t *pen, dump_ink_t ink, const char *format, ...) {
  char words[4 * LONGEST_WORDS + 2];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(words, sizeof words, format, arguments);
  va_end(arguments);
  dart_buffer_append_text(&pen->text, words);
  dump_pen_put(pen, ink);
}

void dump_pen_reserve(dump_pen_t *pen, int32_t digits) {
  if ((size_t)digits > pen->text.size)
    pen->width += (digits - (int32_t)pen->text.size) * inks[DUMP_INK_PLAIN].size * width_of("0");
}

void dump_pen_separate(dump_pen_t *pen) {
  if (pen->markup.size > 0)
    dump_pen_printf(pen, DUMP_INK_PLAIN, "·");
}

dart_ret_t dump_pen_finish(dump_pen_t *pen, dart_arena_t *arena, dump_label_t *label) {
  DART_TRY(dart_buffer_status(&pen->text));
  DART_TRY(dart_buffer_status(&pen->markup));
  *label = (dump_label_t){dart_arena_copy_text(arena, dart_buffer_text(&pen->markup)),
                          (pen->width + 99) / 100};
  dart_buffer_truncate(&pen->markup, 0);
  pen->width = 0;
  return label->markup ? DART_OK : DART_ERR_NOMEM;
}

dart_ret_t dump_pen_finish_plain(dump_pen_t *pen, dart_arena_t *arena, const char **text) {
  DART_TRY(dart_buffer_status(&pen->text));
  *text = dart_arena_copy_text(arena, dart_buffer_text(&pen->text));
  dart_buffer_truncate(&pen->text, 0);
  return *text ? DART_OK : DART_ERR_NOMEM;
}

void dump_pen_release(dump_pen_t *pen) {
  dart_buffer_release(&pen->text);
  dart_buffer_release(&pen->markup);
}

int32_t dump_count_digits(int32_t number) {
  return number < 10 ? 1 : 1 + dump_count_digits(number / 10);
}

static void append_thousands(dart_buffer_t *text, int64_t number) {
  if (number >= 1000)
    append_thousands(text, number / 1000);
  dart_buffer_printf(text, number >= 1000 ? ",%03d" : "%d", (int)(number % 1000));
}

void dump_append_count(dart_buffer_t *text, int64_t count, const char *noun) {
  append_thousands(text, count);
  const char *ending = noun[strlen(noun) - 1] == 'h' ? "es" : "s";
  dart_buffer_printf(text, " %s%s", noun, count == 1 ? "" : ending);
}
