#include "launch/hosts/rankfile.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/document.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/text.h"

/* Moves past the token and the spaces around it, if it is there. */
static bool skip(const char **cursor, const char *token) {
  const char *start = dart_skip_spaces(*cursor);
  if (strncmp(start, token, strlen(token)) != 0)
    return false;
  *cursor = dart_skip_spaces(start + strlen(token));
  return true;
}

static dart_ret_t keep_word(dart_rankfile_t *file, const char **cursor, int32_t *number) {
  const char *word = *cursor;
  *cursor += strcspn(word, " \t\v\f");
  const char *at_sign = memchr(word, '@', (size_t)(*cursor - word));
  word = at_sign ? at_sign + 1 : word;
  return dart_intern_add(&file->texts, word, (size_t)(*cursor - word), number);
}

static dart_ret_t refuse_line(const char *text) {
  return DART_FAIL(DART_ERR_INVAL, "write 'rank N=HOST slot=LIST', not '%.80s'", text);
}

static dart_ret_t read_line(dart_rankfile_t *file, const char *text, int32_t number) {
  const char *cursor = text;
  int64_t rank = 0;
  if (!skip(&cursor, "rank") || !dart_scan_digits(&cursor, &rank) || !skip(&cursor, "="))
    return refuse_line(text);
  if (rank >= DART_LIMIT_UNITS)
    return DART_FAIL(DART_ERR_INVAL, "the rank is past the limit of %d ranks", DART_LIMIT_UNITS);
  dart_rank_line_t line = {(int32_t)rank, .line = number};
  DART_TRY(keep_word(file, &cursor, &line.host));
  if (!(skip(&cursor, "slots") || skip(&cursor, "slot")) || !skip(&cursor, "=") || !*cursor)
    return refuse_line(text);
  DART_TRY(keep_word(file, &cursor, &line.slots));
  if (*cursor)
    return refuse_line(text);
  DART_TRY(DART_RESERVE(file->lines, file->capacity, file->num_lines + 1));
  file->lines[file->num_lines++] = line;
  return DART_OK;
}

static dart_ret_t read_lines(dart_rankfile_t *file, dart_document_t *document) {
  for (;;) {
    char *line = NULL;
    DART_TRY(dart_document_next_line(document, &line));
    if (!line)
      break;
    dart_quirks_note_encoding(&file->quirks, document, line);
    line[strcspn(line, "#")] = '\0';
    line = dart_trim(line);
    const bool is_blank = *line == '\0' || strncmp(line, "//", 2) == 0;
    const dart_ret_t result = is_blank ? DART_OK : read_line(file, line, document->line);
    if (result != DART_OK)
      return DART_FAIL_AT_LINE(result, document);
  }
  if (file->num_lines == 0)
    return DART_FAIL(DART_ERR_INVAL, "%s names no rank", document->name);
  return DART_OK;
}

dart_ret_t dart_rankfile_load(dart_rankfile_t *file) {
  DART_TRY(dart_buffer_status(&file->path));
  dart_document_t document;
  dart_ret_t result = dart_document_load(&document, dart_buffer_text(&file->path));
  if (result == DART_OK)
    result = read_lines(file, &document);
  dart_document_release(&document);
  return result;
}

void dart_rankfile_release(dart_rankfile_t *file) {
  dart_buffer_release(&file->path);
  free(file->lines);
  dart_intern_release(&file->texts);
  *file = (dart_rankfile_t){0};
}
