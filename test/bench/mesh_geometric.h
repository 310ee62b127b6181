/* The geometric methods that the mapper is compared with. */
#ifndef DART_BENCH_MESH_GEOMETRIC_H
#define DART_BENCH_MESH_GEOMETRIC_H

#include "map/mesh/lattice.h"

/*
 * The least cut of one box a node, hyperplane bisection, a k-d tree and stencil strips. The last
 * three are after von Kirchbach et al., 2020. `node_of` gives each rank's node, and ascends.
 */
dart_ret_t geometric_cut(const dart_lattice_t *lattice, const int32_t *node_of, int64_t *cut);

#endif
