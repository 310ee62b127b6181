/* A text file, normalized to UTF-8 and \n line ends. Every parser reads through it. */
#ifndef DART_BASE_DOCUMENT_H
#define DART_BASE_DOCUMENT_H

#include "base/buffer.h"

typedef struct {
  const char *name;   /* for messages; borrowed */
  dart_buffer_t text; /* no NUL and no byte order mark; lines end in \n */

  /* What normalizing removed, for callers that must warn about it. */
  bool was_utf16;
  bool had_byte_order_mark;
  int32_t first_carriage_return_line; /* 0 if there was none */

  int32_t line; /* the number of the line last handed out, from 1 */
  size_t next_offset;
} dart_document_t;

/* Release the document after a failure too. */
dart_ret_t dart_document_load(dart_document_t *document, const char *path);
dart_ret_t dart_document_load_up_to(dart_document_t *document, const char *path, size_t limit);
dart_ret_t dart_document_from_bytes(dart_document_t *document, const char *name, const void *bytes,
                                    size_t size);

/* Returns the next line without its \n, or NULL after the last. It splits `text` in place. */
dart_ret_t dart_document_next_line(dart_document_t *document, char **line);

/* Puts "FILE:LINE" before the present error text, and yields the code. */
#define DART_FAIL_AT_LINE(code, document)                                                          \
  DART_FAIL_WITHIN((code), "%s:%d", (document)->name, (document)->line)

void dart_document_release(dart_document_t *document);

#endif
