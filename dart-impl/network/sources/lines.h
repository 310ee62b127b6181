/* What the readers of line-based network files share. */
#ifndef DART_NETWORK_SOURCES_LINES_H
#define DART_NETWORK_SOURCES_LINES_H

#include "base/document.h"

/* Hands each line that is neither blank nor a '#' comment to `read`, trimmed. Adds the
 * file and line to an error. */
typedef dart_ret_t dart_line_reader_t(char *line, void *context);
dart_ret_t dart_network_read_lines(dart_document_t *document, dart_line_reader_t *read,
                                   void *context);

/* Whether the text starts with this word, and then a space, a tab or the end of a line. */
bool dart_starts_with_word(const char *text, const char *word);

#endif
