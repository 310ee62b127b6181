/* Cutting a lattice into nested slabs that each hold whole parts. */
#ifndef DART_MAP_MESH_SLABS_H
#define DART_MAP_MESH_SLABS_H

#include "map/mesh/parts.h"

/* Offers what about `work` instructions find, and leaves the rest. `cutting` must hold a cut
 * already. */
dart_ret_t dart_mesh_cut_slabs(dart_cutting_t *cutting, const dart_parts_t *parts, int64_t *work);

#endif
