/* Lowering a cut by reshaping a few neighbouring parts at a time. */
#ifndef DART_MAP_MESH_POLISH_H
#define DART_MAP_MESH_POLISH_H

#include "map/mesh/parts.h"

/* Changes `part_at` in place, for about `work` instructions. Sizes stay, and the cut never rises.
 */
dart_ret_t dart_mesh_polish(dart_cutting_t *cutting, int32_t num_parts, int64_t work);

#endif
