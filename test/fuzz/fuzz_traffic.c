/* A graph in any of its three formats maps onto uneven nodes, each rank once, and never for the
 * worse. */
#include "fuzz/fuzz.h"
#include "map/general/map.h"
#include "map/traffic/traffic.h"

enum {
  MOST_RANKS = 64
};

static dart_arena_t arena;

static dart_ret_t read_traffic(dart_document_t *document, void *traffic) {
  return dart_traffic_parse(FUZZ_FILE_NAME, dart_buffer_text(&document->text), document->text.size,
                            &arena, traffic);
}

static void check_map(const dart_graph_t *graph) {
  int32_t node_of[MOST_RANKS];
  for (int32_t rank = 0; rank < graph->count; rank++)
    node_of[rank] = rank / 5;
  const dart_map_ranks_t ranks = {.count = graph->count, .node_of = node_of};
  dart_graph_map_t map;
  if (dart_graph_map_ranks(&ranks, graph, DART_MESH_EFFORT_DEFAULT, &arena, &map) != DART_OK)
    return; /* its weights are too large */
  uint64_t taken = 0;
  for (int32_t v = 0; v < graph->count; v++)
    taken |= UINT64_C(1) << map.rank_of[v];
  require(taken == UINT64_MAX >> (MOST_RANKS - graph->count) && map.rank_of[0] == 0);
  require(map.report.lower_bound <= map.report.cost.cut &&
          map.report.cost.cut <= map.report.rank_order.cut);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  dart_traffic_t traffic;
  if (fuzz_read(data, size, read_traffic, &traffic) && traffic.graph.count <= MOST_RANKS)
    check_map(&traffic.graph);
  dart_arena_release(&arena);
  return 0;
}
