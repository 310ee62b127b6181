/* Reading and writing small pieces of text, the same in every locale. */
#ifndef DART_BASE_TEXT_H
#define DART_BASE_TEXT_H

#include "base/buffer.h"

static inline bool dart_is_digit(char c) {
  return c >= '0' && c <= '9';
}

static inline bool dart_is_space(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

const char *dart_skip_spaces(const char *text);

/* Cuts the spaces off both ends, in place. */
char *dart_trim(char *text);

/* Reads digits and moves past them; false if there are none. Stops growing at INT64_MAX. */
bool dart_scan_digits(const char **cursor, int64_t *number);

/* Reads all of `text` as a whole number from `low` to `high`. The error calls it `what`. */
dart_ret_t dart_parse_int(const char *text, const char *what, int32_t low, int32_t high,
                          int32_t *number);

/* What follows `word`, if `text` starts with it in any case, or NULL. Under a Turkish locale,
 * strncasecmp would miss an I. */
const char *dart_skip_word(const char *text, const char *word);

/* Whether `text` is that word, in any case. */
static inline bool dart_is_word(const char *text, const char *word) {
  const char *rest = dart_skip_word(text, word);
  return rest && *rest == '\0';
}

/* The ending of a noun that follows this number. */
static inline const char *dart_plural(int64_t count) {
  return count == 1 ? "" : "s";
}

/* The place of `name` among `names`, in any case and between any spaces, or -1. Entries may be
 * NULL. */
int dart_name_index(const char *name, const char *const *names, size_t count);

/* Appends a finite number with a decimal point and at most `decimals` (0 to 9) digits after it. */
void dart_append_real(dart_buffer_t *buffer, double number, int decimals);

/* The bytes in the well-formed UTF-8 character at `text`, or 0 if it is malformed. */
size_t dart_utf8_length(const char *text);

/*
 * These keep users' text as text. All but the last turn malformed UTF-8 into U+FFFD.
 *   json:      a string, with its quotes; also safe inside an HTML script element
 *   markup:    HTML or SVG, as content or inside a quoted attribute
 *   printable: for a terminal, with control characters as \xNN
 *   shell:     one word, quoted only if it must be
 */
void dart_append_json(dart_buffer_t *buffer, const char *text);
void dart_append_markup(dart_buffer_t *buffer, const char *text);
void dart_append_printable(dart_buffer_t *buffer, const char *text);
void dart_append_shell(dart_buffer_t *buffer, const char *text);

#endif
