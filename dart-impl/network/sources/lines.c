/* What the readers of line-based network files share. */
#include <string.h>

#include "base/text.h"
#include "network/sources/formats.h"

bool dart_starts_with_word(const char *text, const char *word) {
  const size_t length = strlen(word);
  return strncmp(text, word, length) == 0 && (text[length] == '\0' || dart_is_space(text[length]));
}

dart_ret_t dart_network_read_lines(dart_document_t *document, dart_line_reader_t *read,
                                   void *context) {
  for (;;) {
    char *line = NULL;
    DART_TRY(dart_document_next_line(document, &line));
    if (!line)
      return DART_OK;
    line = dart_trim(line);
    const dart_ret_t result = *line == '\0' || *line == '#' ? DART_OK : read(line, context);
    if (result != DART_OK)
      return DART_FAIL_AT_LINE(result, document);
  }
}

void dart_replace_no_break_spaces(dart_buffer_t *text) {
  size_t kept = 0;
  for (size_t at = 0; at < text->size; at++) {
    if (text->data[at] == '\xc2' && text->data[at + 1] == '\xa0')
      text->data[++at] = ' ';
    text->data[kept++] = text->data[at];
  }
  dart_buffer_truncate(text, kept);
}
