/* The characters of UTF-8 text. Nothing here allocates or fails, so messages may use it. */
#ifndef DART_BASE_UTF8_H
#define DART_BASE_UTF8_H

#include <stddef.h>
#include <stdint.h>

/* The bytes in the well-formed character at `text`, or 0 if it is malformed. */
size_t dart_utf8_length(const char *text);

/* The character at `text` if a terminal would obey it and not show it, or else -1. */
int32_t dart_utf8_control(const char *text);

enum {
  DART_ESCAPE_SIZE = sizeof "\\u0000"
};

/* How a terminal shows such a character: \xNN or \uNNNN. */
void dart_utf8_escape(int32_t control, char escape[DART_ESCAPE_SIZE]);

/* Removes the parts of characters that cutting a text by its bytes has left. Returns its length. */
size_t dart_utf8_drop_parts(char *text);

#endif
