#include "map/traffic/traffic.h"

#include <stdlib.h>

#include "base/limits.h"
#include "base/text.h"
#include "map/traffic/formats.h"

static dart_ret_t read_any(dart_traffic_reader_t *reader, dart_ret_t so_far,
                           dart_traffic_t *traffic) {
  const char *start = dart_skip_spaces(dart_buffer_text(&reader->document.text));
  dart_ret_t result = so_far;
  if (result == DART_OK)
    result = *start == '{'                             ? dart_traffic_read_json(reader)
             : dart_skip_word(start, "%%MatrixMarket") ? dart_traffic_read_matrix(reader)
                                                       : dart_traffic_read_metis(reader);
  if (result == DART_OK)
    *traffic = reader->traffic;
  free(reader->flows.at);
  dart_document_release(&reader->document);
  return result;
}

dart_ret_t dart_traffic_load(const char *path, dart_arena_t *arena, dart_traffic_t *traffic) {
  dart_traffic_reader_t reader = {.arena = arena};
  return read_any(&reader, dart_document_load_up_to(&reader.document, path, DART_LIMIT_GRAPH_BYTES),
                  traffic);
}

dart_ret_t dart_traffic_parse(const char *name, const char *bytes, size_t size, dart_arena_t *arena,
                              dart_traffic_t *traffic) {
  dart_traffic_reader_t reader = {.arena = arena};
  return read_any(&reader, dart_document_from_bytes(&reader.document, name, bytes, size), traffic);
}
