#include "base/escape.h"

#include <string.h>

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
  const int32_t control = dart_utf8_control((const char *)text);
  if (control < 0)
    return false;
  char escape[DART_ESCAPE_SIZE];
  dart_utf8_escape(control, escape);
  dart_buffer_append_text(buffer, escape);
  return true;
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
