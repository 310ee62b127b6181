#include "base/escape.h"

#include <string.h>

size_t dart_utf8_length(const char *text) {
  static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const uint8_t lead = (uint8_t)text[0];
  if (lead < 0x80)
    return 1;
  if (lead < 0xc0 || lead > 0xf4)
    return 0;
  const size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  uint32_t point = lead & (0x7fU >> length);
  for (size_t i = 1; i < length; i++) {
    if (((uint8_t)text[i] & 0xc0) != 0x80)
      return 0;
    point = point << 6 | ((uint8_t)text[i] & 0x3fU);
  }
  const bool is_surrogate = point >= 0xd800 && point < 0xe000;
  return point < smallest[length] || point > 0x10ffff || is_surrogate ? 0 : length;
}

/* Appends a replacement for the character at `text`, or returns false if it needs none. */
typedef bool escape_t(dart_buffer_t *buffer, const uint8_t *text);

static void append_escaped(dart_buffer_t *buffer, const char *text, escape_t *escape) {
  for (size_t length = 0; *text; text += length > 0 ? length : 1) {
    const size_t plain = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789.,-_ ");
    length = plain > 0 ? plain : dart_utf8_length(text);
    if (length == 0)
      dart_buffer_append_text(buffer, "\xef\xbf\xbd");
    else if (plain > 0 || !escape || !escape(buffer, (const uint8_t *)text))
      dart_buffer_append(buffer, text, length);
  }
}

static bool escape_for_markup(dart_buffer_t *buffer, const uint8_t *text) {
  /* XML has no way to write U+FFFE, U+FFFF and most control characters. */
  if ((*text < 0x20 && *text != '\n' && *text != '\t') ||
      (*text == 0xef && text[1] == 0xbf && text[2] >= 0xbe))
    dart_buffer_append_text(buffer, "&#65533;");
  else if (strchr("<>&\"'\n\t\x7f", *text))
    dart_buffer_printf(buffer, "&#%d;", *text);
  else
    return false;
  return true;
}

static bool escape_for_terminal(dart_buffer_t *buffer, const uint8_t *text) {
  const bool is_c1 = *text == 0xc2 && text[1] < 0xa0; /* U+0080 to U+009F */
  const bool is_control = *text < 0x20 || *text == 0x7f || is_c1;
  if (is_control)
    dart_buffer_printf(buffer, "\\x%02x", text[is_c1]);
  return is_control;
}

void dart_append_utf8(dart_buffer_t *buffer, const char *text) {
  append_escaped(buffer, text, NULL);
}

void dart_append_markup(dart_buffer_t *buffer, const char *text) {
  append_escaped(buffer, text, escape_for_markup);
}

void dart_append_printable(dart_buffer_t *buffer, const char *text) {
  append_escaped(buffer, text, escape_for_terminal);
}

void dart_append_shell(dart_buffer_t *buffer, const char *text) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
  if (*text && text[strspn(text, plain)] == '\0') {
    dart_buffer_append_text(buffer, text);
    return;
  }
  dart_buffer_append_text(buffer, "'");
  for (; *text; text++) {
    if (*text == '\'')
      dart_buffer_append_text(buffer, "'\\''");
    else
      dart_buffer_append(buffer, text, 1);
  }
  dart_buffer_append_text(buffer, "'");
}

dart_ret_t dart_printable(const char *text, char **text_out) {
  DART_REQUIRE(text_out);
  *text_out = NULL;
  DART_REQUIRE(text);
  dart_buffer_t printable = {0};
  dart_buffer_append_text(&printable, "");
  dart_append_printable(&printable, text);
  return dart_buffer_hand_over(&printable, DART_OK, text_out);
}
