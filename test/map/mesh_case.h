/* Meshes to map in tests, and a check of each map that shares no code with the mapper. */
#ifndef TEST_MAP_MESH_CASE_H
#define TEST_MAP_MESH_CASE_H

#include "map/mesh/map.h"
#include "support/test.h"

enum {
  CASE_MAX_DIMS = 8
};

/* Write it with designated initialisers. The dims end at the first 0. No weights mean all 1. */
typedef struct {
  int dims[CASE_MAX_DIMS + 1], periods[CASE_MAX_DIMS], weights[CASE_MAX_DIMS];
  bool has_weights, has_numa;
  dart_mesh_effort_t effort;
  dart_network_t *network; /* owned */

  int32_t num_ranks, num_nodes;
  int32_t *node_of, *numa_of;

  int32_t *rank_at;
  dart_mesh_report_t report;
} mesh_case_t;

/* Appends nodes, each with its ranks dealt round `num_domains` NUMA domains. */
void case_add_nodes(mesh_case_t *c, int32_t count, int32_t size, int32_t num_domains);
void case_shuffle(int32_t *items, int32_t count, uint64_t seed);
void case_shuffle_ranks(mesh_case_t *c, uint64_t seed);

/* Puts the nodes, shuffled, on the first hosts of a topology.conf. */
void case_use_switches(mesh_case_t *c, const char *topology, uint64_t seed);

dart_mesh_t case_mesh(const mesh_case_t *c);
dart_map_ranks_t case_ranks(const mesh_case_t *c);
int32_t case_positions(const mesh_case_t *c);

/* What a map costs, by the definition. */
dart_mesh_cost_t case_cost(const mesh_case_t *c, const int32_t *rank_at);

/* Maps it, and checks the map, the reported costs, and that it is no worse than rank order. */
void case_map(mesh_case_t *c);

void case_release(mesh_case_t *c);

#endif
