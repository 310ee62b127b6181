/* A header, and then a line for each vertex with its neighbours. Each edge is in two lines. */
#include "map/traffic/formats.h"

#include <inttypes.h>

#include "base/limits.h"

typedef struct {
  int64_t num_vertices, num_edges;
  int64_t num_skipped; /* a vertex's size and weights, which come first; each is one rank here */
  bool has_weights;
} header_t;

static dart_ret_t read_header(dart_traffic_reader_t *reader, header_t *header) {
  int64_t format = 0;
  int64_t num_weights = 1;
  if (dart_traffic_read_int(reader, "the number of vertices", 1, DART_LIMIT_UNITS,
                            &header->num_vertices) != DART_OK)
    return DART_FAIL_WITHIN(DART_ERR_INVAL, "no traffic file, Matrix Market matrix or METIS graph");
  DART_TRY(dart_traffic_read_int(reader, "the number of edges", 0, DART_LIMIT_FLOWS / 2,
                                 &header->num_edges));
  if (dart_traffic_has_word(reader))
    DART_TRY(dart_traffic_read_int(reader, "the format", 0, 111, &format));
  if (format % 10 > 1 || format / 10 % 10 > 1)
    return DART_FAIL(DART_ERR_INVAL, "the format is %" PRId64 ", but its digits must be 0 or 1",
                     format);
  if (dart_traffic_has_word(reader))
    DART_TRY(dart_traffic_read_int(reader, "the number of vertex weights", 0, 1024, &num_weights));
  header->has_weights = format % 10;
  header->num_skipped = format / 100 + format / 10 % 10 * (num_weights > 0 ? num_weights : 1);
  return dart_traffic_has_word(reader) ? dart_traffic_refuse_word(reader, "the end of the header")
                                       : DART_OK;
}

static dart_ret_t read_vertex(dart_traffic_reader_t *reader, const header_t *header, int32_t vertex,
                              int64_t *num_ends) {
  int64_t number = 0;
  for (int64_t i = 0; i < header->num_skipped; i++)
    DART_TRY(dart_traffic_read_int(reader, "a vertex weight", 0, INT64_MAX, &number));
  while (dart_traffic_has_word(reader)) {
    int64_t weight = 1;
    DART_TRY(dart_traffic_read_int(reader, "a vertex", 1, header->num_vertices, &number));
    if (header->has_weights)
      DART_TRY(dart_traffic_read_int(reader, "a weight", -INT64_MAX, INT64_MAX, &weight));
    DART_TRY(dart_flows_add(&reader->flows, vertex, (int32_t)number - 1, weight));
    *num_ends += number - 1 != vertex;
  }
  return DART_OK;
}

static int64_t weight_between(const dart_graph_t *graph, int32_t from, int32_t to) {
  int32_t low = graph->first_edge[from];
  for (int32_t high = graph->first_edge[from + 1] - 1; low < high;) {
    const int32_t middle = low + (high - low) / 2;
    if (graph->edges[middle].to < to)
      low = middle + 1;
    else
      high = middle;
  }
  return graph->edges[low].weight;
}

/* The two lines of an edge were added up. */
static dart_ret_t halve_weights(dart_traffic_reader_t *reader, const int32_t *line_of) {
  const dart_graph_t *graph = &reader->traffic.graph;
  for (int32_t f = 0; f < reader->flows.count; f++) {
    const dart_flow_t *flow = &reader->flows.at[f];
    if (weight_between(graph, flow->from, flow->to) == 2 * flow->weight)
      continue;
    reader->document.line = line_of[flow->from];
    return DART_FAIL(DART_ERR_INVAL,
                     "the edge from %d to %d must be listed once here, and once with the same "
                     "weight in line %d",
                     flow->from + 1, flow->to + 1, line_of[flow->to]);
  }
  for (int32_t e = 0; e < graph->first_edge[graph->count]; e++)
    graph->edges[e].weight /= 2;
  return DART_OK;
}

static dart_ret_t read_graph(dart_traffic_reader_t *reader, dart_arena_t *scratch) {
  header_t header;
  if (!dart_traffic_next_line(reader, true))
    return DART_FAIL(DART_ERR_INVAL, "the file holds no graph");
  DART_TRY(read_header(reader, &header));
  const int32_t header_line = reader->document.line;
  int32_t *line_of = NULL;
  int64_t num_ends = 0;
  DART_TRY(DART_ARENA_ALLOC(scratch, line_of, header.num_vertices));
  for (int32_t v = 0; v < header.num_vertices; v++) {
    /* Editors drop the blank lines at the end, which are vertices without edges. */
    if (dart_traffic_next_line(reader, false))
      DART_TRY(read_vertex(reader, &header, v, &num_ends));
    else if (num_ends != 2 * header.num_edges)
      return DART_FAIL(DART_ERR_INVAL, "the file is cut short, after %d of %" PRId64 " vertices", v,
                       header.num_vertices);
    line_of[v] = reader->document.line;
  }
  if (dart_traffic_next_line(reader, true))
    return DART_FAIL(DART_ERR_INVAL, "the header has only %" PRId64 " vertices",
                     header.num_vertices);
  DART_TRY(dart_flows_to_graph(reader->flows.at, reader->flows.count, (int32_t)header.num_vertices,
                               reader->arena, &reader->traffic.graph));
  DART_TRY(halve_weights(reader, line_of));
  reader->document.line = header_line;
  if (num_ends != 2 * header.num_edges)
    return DART_FAIL(DART_ERR_INVAL,
                     "the header has %" PRId64 " edges, but the lines have %" PRId64,
                     header.num_edges, num_ends / 2);
  return DART_OK;
}

dart_ret_t dart_traffic_read_metis(dart_traffic_reader_t *reader) {
  dart_arena_t scratch = {0};
  const dart_ret_t result = read_graph(reader, &scratch);
  dart_arena_release(&scratch);
  reader->document.line += reader->document.line == 0;
  return result == DART_ERR_INVAL ? DART_FAIL_AT_LINE(result, &reader->document) : result;
}
