/* Scotch as the mapper's peer. */
#ifndef DART_BENCH_MESH_SCOTCH_H
#define DART_BENCH_MESH_SCOTCH_H

#include "map/mesh/lattice.h"
#include "peer.h"

/*
 * Maps with two strategies and four tolerances, and repairs each result to exact sizes. Returns the
 * best cost, and the time of the fastest call alone. The nodes are flat, or the first of a grid.
 */
dart_ret_t scotch_map(const dart_lattice_t *lattice, const dart_map_nodes_t *nodes,
                      dart_mesh_cost_t *cost, double *seconds);

#endif
