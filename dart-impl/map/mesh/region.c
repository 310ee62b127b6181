#include "map/mesh/region.h"

#include "base/array.h"

/* Adds the layers of a box from `low` to `high`, if it has any. Each has `face` cells. */
static inline bool add_layers(dart_region_t *region, const dart_box_t *box, int32_t axis,
                              int32_t low, int32_t high, int32_t face) {
  low = DART_MAX(low, box->low[axis]);
  high = DART_MIN(high, box->high[axis]);
  if (low >= high)
    return true;
  if (region->count == DART_REGION_MAX_BOXES)
    return false;
  dart_box_t *added = &region->boxes[region->count++];
  *added = *box;
  added->low[axis] = low;
  added->high[axis] = high;
  added->volume = (high - low) * face;
  return true;
}

/* The layer of the cell after the first `count`. Subtracts the earlier layers from `count`. */
static int32_t find_layer(const dart_region_t *region, int32_t axis, int32_t *faces,
                          int32_t *count) {
  int32_t layer = INT32_MAX;
  for (int32_t b = 0; b < region->count; b++) {
    const dart_box_t *box = &region->boxes[b];
    faces[b] = box->volume / (box->high[axis] - box->low[axis]);
    layer = DART_MIN(layer, box->low[axis]);
  }
  while (*count > 0) {
    /* Layers are equal up to the next end of a box. */
    int32_t face = 0;
    int32_t end = INT32_MAX;
    for (int32_t b = 0; b < region->count; b++) {
      const dart_box_t *box = &region->boxes[b];
      if (box->low[axis] > layer) {
        end = DART_MIN(end, box->low[axis]);
      } else if (box->high[axis] > layer) {
        end = DART_MIN(end, box->high[axis]);
        face += faces[b];
      }
    }
    if (face * (end - layer) > *count) {
      layer += *count / face;
      *count %= face;
      break;
    }
    *count -= face * (end - layer);
    layer = end;
  }
  return layer;
}

bool dart_region_split(const dart_region_t *region, const uint8_t *order, int32_t num_axes,
                       int32_t count, dart_region_t *head, dart_region_t *tail) {
  dart_region_t shared[2]; /* the layer that is split along this axis, and along the next */
  int32_t faces[DART_REGION_MAX_BOXES];
  bool fits = true;
  shared[0].count = region->count;
  for (int32_t b = 0; b < region->count; b++)
    shared[0].boxes[b] = region->boxes[b];
  head->count = tail->count = 0;
  for (int32_t i = 0; i < num_axes && shared[i % 2].count > 0; i++) {
    const dart_region_t *rest = &shared[i % 2];
    dart_region_t *next = &shared[1 - i % 2];
    const int32_t layer = find_layer(rest, order[i], faces, &count);
    const int32_t after = layer + (count > 0);
    next->count = 0;
    for (int32_t b = 0; b < rest->count; b++) {
      fits &= add_layers(head, &rest->boxes[b], order[i], 0, layer, faces[b]);
      fits &= add_layers(next, &rest->boxes[b], order[i], layer, after, faces[b]);
      fits &= add_layers(tail, &rest->boxes[b], order[i], after, INT32_MAX, faces[b]);
    }
  }
  return fits;
}

/* Two boxes touch if they overlap along all axes but one, where one follows the other. */
static int64_t weight_between(const dart_box_t *a, const dart_box_t *b,
                              const dart_lattice_t *lattice) {
  int64_t weight = 1;
  bool are_apart = false;
  for (int32_t i = 0; i < lattice->num_axes; i++) {
    const int32_t overlap = DART_MIN(a->high[i], b->high[i]) - DART_MAX(a->low[i], b->low[i]);
    if (overlap > 0) {
      weight *= overlap;
      continue;
    }
    const dart_axis_t *axis = &lattice->axes[i];
    const int32_t span = DART_MAX(a->high[i], b->high[i]) - DART_MIN(a->low[i], b->low[i]);
    const int32_t faces = (overlap == 0) + (axis->wraps && span == axis->size);
    if (are_apart || faces == 0)
      return 0;
    are_apart = true;
    weight *= axis->weight * faces;
  }
  return weight;
}

int64_t dart_region_kept(const dart_region_t *region, const dart_lattice_t *lattice) {
  int64_t kept = 0;
  for (int32_t b = 0; b < region->count; b++) {
    const dart_box_t *box = &region->boxes[b];
    for (int32_t a = 0; a < lattice->num_axes; a++) {
      const dart_axis_t *axis = &lattice->axes[a];
      const int32_t length = box->high[a] - box->low[a];
      const bool is_ring = axis->wraps && length == axis->size;
      if (length > 1)
        kept += axis->weight * (box->volume - (is_ring ? 0 : box->volume / length));
    }
    for (int32_t other = 0; other < b; other++)
      kept += weight_between(box, &region->boxes[other], lattice);
  }
  return kept;
}

void dart_region_paint(const dart_region_t *region, const dart_lattice_t *lattice, int32_t label,
                       int32_t *label_at) {
  const int32_t last = lattice->num_axes - 1;
  DART_EACH(const dart_box_t, box, region->boxes, region->count) {
    int32_t extent[DART_REGION_MAX_AXES] = {0};
    int32_t at[DART_REGION_MAX_AXES] = {0};
    for (int32_t a = 0; a < last; a++)
      extent[a] = box->high[a] - box->low[a];
    do {
      int32_t row = 0;
      for (int32_t a = 0; a < last; a++)
        row += (box->low[a] + at[a]) * lattice->axes[a].stride;
      for (int32_t c = box->low[last]; c < box->high[last]; c++)
        label_at[row + c] = label;
    } while (dart_box_advance(last, extent, at));
  }
}
