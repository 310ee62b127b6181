#include "base/document.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

#include "base/file.h"
#include "base/limits.h"

/* Text is UTF-8. Windows' tools also save UTF-16 with a byte order mark, which 0.1.0 accepted. */
static dart_ret_t decode(dart_document_t *document, const char *bytes, size_t size) {
  document->was_utf16 =
      size >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2));
  if (!document->was_utf16) {
    dart_buffer_append(&document->text, bytes, size);
    return DART_OK;
  }
  size_t room = 2 * size;
  dart_buffer_printf(&document->text, "%*s", (int)room, "");
  DART_TRY(dart_buffer_status(&document->text));
  union {
    const char *bytes;
    char *for_iconv; /* which only reads them */
  } in = {bytes};
  char *out = document->text.data;
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if ((intptr_t)converter == -1)
    return DART_FAIL(DART_ERR_OTHER, "%s: cannot read UTF-16: %s", document->name, strerror(errno));
  const size_t converted = iconv(converter, &in.for_iconv, &size, &out, &room);
  iconv_close(converter);
  dart_buffer_truncate(&document->text, document->text.size - room);
  if (converted == (size_t)-1)
    return DART_FAIL(DART_ERR_INVAL, "%s: the file is UTF-16, and is cut short or damaged",
                     document->name);
  return DART_OK;
}

static dart_ret_t clean(dart_document_t *document) {
  char *text = document->text.data;
  /* Fast path: most files have no carriage return and no byte order mark. */
  if (strcspn(dart_buffer_text(&document->text), "\r\xef") == document->text.size)
    return DART_OK;
  size_t kept = 0;
  int32_t line = 1;
  for (size_t at = 0; at < document->text.size; at++) {
    char c = text[at];
    if (c == '\0')
      return DART_FAIL(DART_ERR_INVAL,
                       "%s:%d: a NUL byte: this is not UTF-8 text; convert the file to UTF-8",
                       document->name, line);
    /* Concatenated files have byte order marks at the start of later lines too. */
    if (c == '\xef' && (kept == 0 || text[kept - 1] == '\n') &&
        strncmp(text + at, "\xef\xbb\xbf", 3) == 0) {
      document->had_byte_order_mark = true;
      at += 2;
      continue;
    }
    if (c == '\r') {
      if (document->first_carriage_return_line == 0)
        document->first_carriage_return_line = line;
      at += text[at + 1] == '\n';
      c = '\n';
    }
    line += c == '\n';
    text[kept++] = c;
  }
  dart_buffer_truncate(&document->text, kept);
  return DART_OK;
}

static dart_ret_t normalize(dart_document_t *document, const char *bytes, size_t size) {
  DART_TRY(decode(document, bytes, size));
  DART_TRY(dart_buffer_status(&document->text));
  return clean(document);
}

dart_ret_t dart_document_from_bytes(dart_document_t *document, const char *name, const void *bytes,
                                    size_t size) {
  *document = (dart_document_t){.name = name};
  if (size > DART_LIMIT_FILE_BYTES)
    return DART_FAIL(DART_ERR_INVAL, "%s: the text is past the size limit of %d MiB", name,
                     DART_LIMIT_FILE_BYTES >> 20);
  return normalize(document, bytes, size);
}

dart_ret_t dart_document_load(dart_document_t *document, const char *path) {
  return dart_document_load_up_to(document, path, DART_LIMIT_FILE_BYTES);
}

dart_ret_t dart_document_load_up_to(dart_document_t *document, const char *path, size_t limit) {
  *document = (dart_document_t){.name = path};
  dart_buffer_t bytes = {0};
  dart_ret_t result = dart_file_read_up_to(path, limit, &bytes);
  if (result == DART_OK)
    result = normalize(document, dart_buffer_text(&bytes), bytes.size);
  dart_buffer_release(&bytes);
  return result;
}

dart_ret_t dart_document_next_line(dart_document_t *document, char **line) {
  *line = NULL;
  if (document->next_offset >= document->text.size)
    return DART_OK;
  char *first = document->text.data + document->next_offset;
  const size_t length = strcspn(first, "\n");
  document->line++;
  if (length > DART_LIMIT_LINE_BYTES)
    return DART_FAIL(DART_ERR_INVAL, "%s:%d: the line is past the length limit of %d bytes",
                     document->name, document->line, DART_LIMIT_LINE_BYTES);
  first[length] = '\0';
  document->next_offset += length + 1;
  *line = first;
  return DART_OK;
}

void dart_document_release(dart_document_t *document) {
  dart_buffer_release(&document->text);
}
