/* The mapper's entries for callers that have no job. They work as those of dart_mesh.h do. */
#ifndef DART_MAP_MESH_MAP_H
#define DART_MAP_MESH_MAP_H

#include <dash/dart/if/dart_mesh.h>

#include "network/network.h"

/* Where the ranks run. Everything is borrowed. */
typedef struct {
  int32_t count;
  const int32_t *node_of;        /* from 0, below DART_LIMIT_HOSTS; numbers may go unused */
  const int32_t *numa_of;        /* from 0, compared only within a node; NULL if unknown */
  const dart_network_t *network; /* its host n is node n; NULL for a flat one */
} dart_mesh_ranks_t;

/* The number of positions. Refuses a mesh that is malformed or past the limits. */
dart_ret_t dart_mesh_measure(const dart_mesh_t *mesh, int32_t *num_positions);

/* Looks up units as dart_mesh_map takes them. The arrays live in `arena`. */
dart_ret_t dart_mesh_ranks_of_job(const dart_job_t *job, int32_t count, const dart_unit_t *units,
                                  dart_arena_t *arena, dart_mesh_ranks_t *ranks);

dart_ret_t dart_mesh_map_ranks(const dart_mesh_ranks_t *ranks, const dart_mesh_t *mesh,
                               dart_mesh_effort_t effort, int32_t *rank_at,
                               dart_mesh_report_t *report);

dart_ret_t dart_mesh_choose_dims(const dart_mesh_ranks_t *ranks, int num_dims,
                                 const int64_t *extents, const int *periods, int *dims,
                                 int *weights);

#endif
