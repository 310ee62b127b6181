#include "base/document.h"

#include <string.h>

#include "base/file.h"
#include "base/limits.h"

static void append_utf8(dart_buffer_t *text, uint32_t point) {
  static const uint8_t leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
  const size_t length = point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
  uint8_t bytes[4];
  for (size_t i = length - 1; i > 0; i--, point >>= 6)
    bytes[i] = (uint8_t)(0x80 | (point & 0x3f));
  bytes[0] = (uint8_t)(leads[length] | point);
  dart_buffer_append(text, bytes, length);
}

/* `high` is the place of the high byte within each pair. */
static dart_ret_t decode_utf16(dart_document_t *document, const uint8_t *bytes, size_t size,
                               size_t high) {
  document->was_utf16 = true;
  if (size % 2 != 0)
    return DART_FAIL(DART_ERR_INVAL, "%s: the file is UTF-16, and is cut short", document->name);
  for (size_t at = 0; at < size; at += 2) {
    uint32_t point = (uint32_t)bytes[at + high] << 8 | bytes[at + 1 - high];
    if (point >> 10 == 0x36 && at + 2 < size && bytes[at + 2 + high] >> 2 == 0x37) {
      at += 2;
      const uint32_t low = ((uint32_t)bytes[at + high] & 3) << 8 | bytes[at + 1 - high];
      point = 0x10000 + ((point & 0x3ff) << 10 | low);
    }
    append_utf8(&document->text, point >> 11 == 0x1b ? 0xfffd : point);
  }
  return DART_OK;
}

static dart_ret_t decode(dart_document_t *document, const uint8_t *bytes, size_t size) {
  /* Without a mark, UTF-16 shows in the zero half of its first character. */
  if (size >= 2 && ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] != 0 && bytes[1] == 0)))
    return decode_utf16(document, bytes, size, 1);
  if (size >= 2 && ((bytes[0] == 0xfe && bytes[1] == 0xff) || (bytes[0] == 0 && bytes[1] != 0)))
    return decode_utf16(document, bytes, size, 0);
  dart_buffer_append(&document->text, bytes, size);
  return DART_OK;
}

static dart_ret_t clean(dart_document_t *document) {
  char *text = document->text.data;
  /* Most files have nothing that needs a look at each byte. */
  if (strcspn(dart_buffer_text(&document->text), "\r\xef") == document->text.size)
    return DART_OK;
  size_t kept = 0;
  int32_t line = 1;
  for (size_t at = 0; at < document->text.size; at++) {
    char c = text[at];
    if (c == '\0')
      return DART_FAIL(DART_ERR_INVAL, "%s:%d: a NUL byte: this is not a text file", document->name,
                       line);
    /* Files that were joined have a mark at the start of a later line too. */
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

dart_ret_t dart_document_from_bytes(dart_document_t *document, const char *name, const void *bytes,
                                    size_t size) {
  *document = (dart_document_t){.name = name};
  if (size > DART_LIMIT_FILE_BYTES)
    return DART_FAIL(DART_ERR_INVAL, "%s: the text is past the size limit of %d MiB", name,
                     DART_LIMIT_FILE_BYTES >> 20);
  DART_TRY(decode(document, bytes, size));
  DART_TRY(dart_buffer_status(&document->text));
  return clean(document);
}

dart_ret_t dart_document_load(dart_document_t *document, const char *path) {
  *document = (dart_document_t){.name = path};
  dart_buffer_t bytes = {0};
  dart_ret_t result = dart_file_read(path, &bytes);
  if (result == DART_OK)
    result = dart_document_from_bytes(document, path, dart_buffer_text(&bytes), bytes.size);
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
