/* The cross-section of a strip, and the cheapest way to share one between two parts. */
#ifndef DART_MAP_MESH_SECTION_H
#define DART_MAP_MESH_SECTION_H

#include "map/mesh/lattice.h"

/* Its cells are numbered row-major over `axes`. */
typedef struct {
  int32_t num_axes, area;
  uint8_t axes[DART_MAX_AXES];
  int32_t extent[DART_MAX_AXES]; /* of each of `axes` */
  int64_t kept;                  /* the weight of its inner edges */

  /* To give n cells to one part, take the first n of order_for[n]. That cuts split_cost[n]. */
  const int32_t **order_for;
  int64_t *split_cost;
} dart_section_t;

/* `extent` has an entry for each axis of the lattice. The arrays live in `arena`. */
dart_ret_t dart_section_init(dart_section_t *section, const dart_lattice_t *lattice,
                             const uint8_t *axes, int32_t num_axes, const int32_t *extent,
                             dart_arena_t *arena);

#endif
