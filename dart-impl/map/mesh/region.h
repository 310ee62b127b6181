/* A set of cells as a few boxes, so that it can be split and measured without visiting them. */
#ifndef DART_MAP_MESH_REGION_H
#define DART_MAP_MESH_REGION_H

#include "map/mesh/lattice.h"

enum {
  DART_REGION_MAX_AXES = 5,
  DART_REGION_MAX_BOXES = 96
};

typedef struct {
  int32_t low[DART_REGION_MAX_AXES], high[DART_REGION_MAX_AXES]; /* `high` is just outside */
  int32_t volume;
} dart_box_t;

/* The boxes do not overlap, and none is empty. */
typedef struct {
  int32_t count;
  dart_box_t boxes[DART_REGION_MAX_BOXES];
} dart_region_t;

/*
 * Sorts the cells by their coordinates, with order[0] the most significant axis, and splits them
 * after `count`. `tail` may be `region`. False if a result would have too many boxes.
 */
bool dart_region_split(const dart_region_t *region, const uint8_t *order, int32_t num_axes,
                       int32_t count, dart_region_t *head, dart_region_t *tail);

/* The weight of the edges within the region. */
int64_t dart_region_kept(const dart_region_t *region, const dart_lattice_t *lattice);

void dart_region_paint(const dart_region_t *region, const dart_lattice_t *lattice, int32_t label,
                       int32_t *label_at);

#endif
