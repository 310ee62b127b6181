/* Cutting a lattice by a walk that goes back and forth through straight strips. */
#ifndef DART_MAP_MESH_STRIPS_H
#define DART_MAP_MESH_STRIPS_H

#include "map/mesh/parts.h"

/* Always offers a cut, and searches on for about `work` instructions, of which some may be left. */
dart_ret_t dart_mesh_cut_strips(dart_cutting_t *cutting, const dart_parts_t *parts, int64_t *work);

#endif
