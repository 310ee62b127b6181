/* The target of a map: the selected ranks, on their nodes, NUMA domains and network. */
#ifndef DART_MAP_TARGET_H
#define DART_MAP_TARGET_H

#include <dash/dart/if/dart_mesh.h>

#include "map/nodes.h"

/* Where all the ranks run. Everything is borrowed. */
typedef struct {
  int32_t count;
  const int32_t *node_of;        /* from 0, below DART_LIMIT_HOSTS; numbers may go unused */
  const int32_t *numa_of;        /* from 0, compared only within a node; NULL if unknown */
  const dart_network_t *network; /* its host n is node n; NULL for a flat one */
} dart_map_ranks_t;

/* Its arrays live in an arena. */
typedef struct {
  dart_map_nodes_t nodes;
  int32_t *node_index;    /* the index in `nodes` of each selected node of dart_map_ranks_t */
  int32_t *first_rank;    /* of each node in `ranks`, and one more */
  int32_t *ranks;         /* those of a node grouped by NUMA domain, and then ascending */
  const int32_t *numa_of; /* borrowed from dart_map_ranks_t */
} dart_map_target_t;

/* Refuses a count or a node number that is out of range. */
dart_ret_t dart_map_check_ranks(const dart_map_ranks_t *ranks);

/* Rank r is the job's unit units[r], or r if `units` is NULL. The arrays live in `arena`. */
dart_ret_t dart_map_ranks_of_job(const dart_job_t *job, int32_t count, const dart_unit_t *units,
                                 dart_arena_t *arena, dart_map_ranks_t *ranks);

/* The first `count` ranks. */
dart_ret_t dart_map_select_first(const dart_map_ranks_t *ranks, int32_t count, dart_arena_t *arena,
                                 dart_map_target_t *target);

/* `count` ranks on few nodes that are close together. Rank 0 is one of them. */
dart_ret_t dart_map_select_closest(const dart_map_ranks_t *ranks, int32_t count,
                                   dart_arena_t *arena, dart_map_target_t *target);

#endif
