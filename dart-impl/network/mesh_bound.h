/* How many edges a set of cells can keep inside itself. The lower bound on cut follows from it. */
#ifndef DART_NETWORK_MESH_BOUND_H
#define DART_NETWORK_MESH_BOUND_H

#include "network/mesh_lattice.h"

/* No set of sizes[i] cells keeps more weight of edges than most_kept[i]. Sizes are 1 or more. */
dart_ret_t dart_mesh_most_kept(const dart_lattice_t *lattice, const int32_t *sizes, int32_t count,
                               int64_t *most_kept);

#endif
