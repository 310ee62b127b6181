/* The calls of dart_mesh.h, for callers that have ranks but no job. */
#ifndef DART_MAP_MESH_MAP_H
#define DART_MAP_MESH_MAP_H

#include "map/target.h"

/* The number of positions. Refuses a mesh that is malformed or past the limits. */
dart_ret_t dart_mesh_measure(const dart_mesh_t *mesh, int32_t *num_positions);

dart_ret_t dart_mesh_map_ranks(const dart_map_ranks_t *ranks, const dart_mesh_t *mesh,
                               dart_mesh_effort_t effort, int32_t *rank_at,
                               dart_mesh_report_t *report);

dart_ret_t dart_mesh_choose_dims(const dart_map_ranks_t *ranks, int num_dims,
                                 const int64_t *extents, const int *periods, int *dims,
                                 int *weights);

#endif
