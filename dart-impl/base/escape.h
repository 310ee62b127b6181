/* Escaping text for each kind of output. base/json_write.h does so for JSON. */
#ifndef DART_BASE_ESCAPE_H
#define DART_BASE_ESCAPE_H

#include "base/buffer.h"
#include "base/utf8.h"

/* These three replace malformed UTF-8 by U+FFFD. The first changes nothing else. */
void dart_append_utf8(dart_buffer_t *buffer, const char *text);

/* For HTML or SVG, as content or inside a quoted attribute. */
void dart_append_markup(dart_buffer_t *buffer, const char *text);

/* For a terminal, with control characters as \xNN or \uNNNN. */
void dart_append_printable(dart_buffer_t *buffer, const char *text);

/* One word for a shell, quoted only if it must be. */
void dart_append_shell(dart_buffer_t *buffer, const char *text);

#endif
