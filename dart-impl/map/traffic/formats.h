/* The readers of the kinds of file that hold traffic. */
#ifndef DART_MAP_TRAFFIC_FORMATS_H
#define DART_MAP_TRAFFIC_FORMATS_H

#include "base/document.h"
#include "map/traffic/traffic.h"

typedef struct {
  dart_document_t document;
  const char *at; /* within the present line, for the formats that have lines */
  dart_flows_t flows;
  dart_arena_t *arena;
  dart_traffic_t traffic;
} dart_traffic_reader_t;

/* Each makes the graph. Errors give the file and the line. */
dart_ret_t dart_traffic_read_json(dart_traffic_reader_t *reader);
dart_ret_t dart_traffic_read_metis(dart_traffic_reader_t *reader);
dart_ret_t dart_traffic_read_matrix(dart_traffic_reader_t *reader);

/* Moves to the next line that is no % comment, and maybe no blank one. False after the last. */
bool dart_traffic_next_line(dart_traffic_reader_t *reader, bool skips_blank);

/* Skips spaces, and tells whether the line has another word. */
bool dart_traffic_has_word(dart_traffic_reader_t *reader);

/* Reads the next word as a whole number from `low` to `high`. The error calls it `what`. */
dart_ret_t dart_traffic_read_int(dart_traffic_reader_t *reader, const char *what, int64_t low,
                                 int64_t high, int64_t *number);

/* The error for a next word that is not `what`, or that is missing. */
dart_ret_t dart_traffic_refuse_word(const dart_traffic_reader_t *reader, const char *what);

#endif
