/* The traffic between a program's ranks as a graph, from a file or from a list of flows. */
#ifndef DART_MAP_TRAFFIC_TRAFFIC_H
#define DART_MAP_TRAFFIC_TRAFFIC_H

#include "map/graph.h"

enum {
  DART_TRAFFIC_VERSION = 1
};

typedef struct {
  int32_t from, to;
  int64_t weight;
} dart_flow_t;

/* Start it as {0}. */
typedef struct {
  int32_t count, capacity;
  dart_flow_t *at; /* to free() */
  int64_t weight;  /* of all */
} dart_flows_t;

/* Refuses a negative weight, and flows past the limits. Drops those that no placement changes. */
dart_ret_t dart_flows_add(dart_flows_t *flows, int32_t from, int32_t to, int64_t weight);

/* All flows between two ranks add up to one edge. The order of the flows makes no difference. */
dart_ret_t dart_flows_to_graph(const dart_flow_t *flows, int32_t count, int32_t num_ranks,
                               dart_arena_t *arena, dart_graph_t *graph);

/* Its arrays live in an arena. */
typedef struct {
  dart_graph_t graph;
  bool is_in_bytes;
  int32_t decimals; /* the weights are those of the file times 10 to this power */
} dart_traffic_t;

/* Reads a traffic file, a METIS graph or a Matrix Market matrix, which it tells by the contents. */
dart_ret_t dart_traffic_load(const char *path, dart_arena_t *arena, dart_traffic_t *traffic);
dart_ret_t dart_traffic_parse(const char *name, const char *bytes, size_t size, dart_arena_t *arena,
                              dart_traffic_t *traffic);

#endif
