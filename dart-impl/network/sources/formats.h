/*
 * The kinds of network file. To add one, write a dart_network_format_t in a file of its own, and
 * list it here and in formats.c. Its reader only states cables; all else is derived.
 */
#ifndef DART_NETWORK_SOURCES_FORMATS_H
#define DART_NETWORK_SOURCES_FORMATS_H

#include "network/wiring.h"

typedef struct {
  const char *source;

  /* Whether a line shows that a file is of this kind. It comes without spaces at its start. */
  bool (*recognizes)(const char *line);

  /* Reads all lines. An error names the file and the line. */
  dart_ret_t (*read)(dart_document_t *document, dart_wiring_t *wiring);
} dart_network_format_t;

extern const dart_network_format_t dart_slurm_format, dart_slurm_yaml_format,
    dart_ibnetdiscover_format, dart_myrinet_format;

/* Hands each line that is neither blank nor a '#' comment to `read`, trimmed. Adds the
 * file and line to an error. */
typedef dart_ret_t dart_line_reader_t(char *line, void *context);
dart_ret_t dart_network_read_lines(dart_document_t *document, dart_line_reader_t *read,
                                   void *context);

/* Lines that were pasted from a web page hold no-break spaces. */
void dart_replace_no_break_spaces(dart_buffer_t *text);

/* Whether the text starts with this word, and then a space, a tab or the end of a line. */
bool dart_starts_with_word(const char *text, const char *word);

/* Reads a document of any of those kinds, or our JSON. It modifies the text. */
dart_ret_t dart_network_read(dart_document_t *document, dart_network_t **network);

/* These append a whole file. The first reports failure through the buffer. */
void dart_network_write_json(const dart_network_t *network, dart_buffer_t *text);
dart_ret_t dart_network_write_slurm(const dart_network_t *network, dart_buffer_t *text);

#endif
