#include "map/mesh/section.h"

/* Appends the cells of a box, row-major, and returns the new end. */
static int32_t *list_box(const dart_axis_t *axes, int32_t num_axes, int32_t corner,
                         const int32_t *extent, int32_t *cells) {
  int32_t count = 1;
  cells[0] = corner;
  for (int32_t a = num_axes - 1; a >= 0; a--) {
    for (int32_t i = count; i < count * extent[a]; i++)
      cells[i] = cells[i - count] + axes[a].stride;
    count *= extent[a];
  }
  return cells + count;
}

/* Adds face after face to a box: along `first` only if it is not -1, or else keeping it compact. */
static void list_growth(const dart_axis_t *axes, int32_t num_axes, int32_t first, int32_t *cells) {
  int32_t extent[DART_MAX_AXES] = {0};
  for (int32_t a = 0; a < num_axes; a++)
    extent[a] = first < 0 || a == first ? 1 : axes[a].size;
  cells = list_box(axes, num_axes, 0, extent, cells);
  for (;;) {
    int32_t best = -1;
    for (int32_t a = num_axes - 1; a >= 0; a--)
      if (extent[a] < axes[a].size &&
          (best < 0 || extent[a] * axes[best].weight < extent[best] * axes[a].weight))
        best = a;
    if (best < 0)
      return;
    const int32_t reached = extent[best];
    extent[best] = 1;
    cells = list_box(axes, num_axes, reached * axes[best].stride, extent, cells);
    extent[best] = reached + 1;
  }
}

/* Every order adds a cell after its lower neighbours, so it changes the cut equally in all. */
static void find_changes(dart_section_t *section, const dart_axis_t *axes, int64_t *change) {
  int32_t at[DART_MAX_AXES] = {0};
  for (int32_t cell = 0; cell < section->area; cell++) {
    for (int32_t a = 0; a < section->num_axes; a++) {
      const dart_axis_t *axis = &axes[a];
      const int32_t closes = axis->wraps && at[a] == axis->size - 1;
      const int32_t opens = axis->wraps && at[a] == 0;
      const int32_t below = (at[a] > 0) + closes;
      change[cell] += axis->weight * ((at[a] < axis->size - 1) + opens - below);
      section->kept += axis->weight * below;
    }
    dart_box_advance(section->num_axes, section->extent, at);
  }
}

static void offer(dart_section_t *section, const int64_t *change, const int32_t *order) {
  int64_t cost = 0;
  for (int32_t n = 0; n < section->area; n++) {
    if (!section->order_for[n] || cost < section->split_cost[n]) {
      section->order_for[n] = order;
      section->split_cost[n] = cost;
    }
    cost += change[order[n]];
  }
}

dart_ret_t dart_section_init(dart_section_t *section, const dart_lattice_t *lattice,
                             const uint8_t *axes, int32_t num_axes, const int32_t *extent,
                             dart_arena_t *arena) {
  *section = (dart_section_t){.num_axes = num_axes, .area = 1};
  dart_axis_t own_axes[DART_MAX_AXES] = {0}; /* with the section's sizes and strides */
  for (int32_t a = num_axes - 1; a >= 0; a--) {
    const dart_axis_t *whole = &lattice->axes[axes[a]];
    const int32_t size = extent[axes[a]];
    own_axes[a] =
        (dart_axis_t){size, section->area, whole->weight, whole->wraps && size == whole->size};
    section->axes[a] = axes[a];
    section->extent[a] = size;
    section->area *= size;
  }
  const int32_t area = section->area;
  const int32_t num_orders = num_axes < 2 ? 1 : num_axes + 2;
  section->order_for = DART_ARENA_NEW(arena, const int32_t *, area);
  section->split_cost = DART_ARENA_NEW(arena, int64_t, area);
  int64_t *change = DART_ARENA_NEW(arena, int64_t, area); /* of the cut, as a cell is added */
  int32_t *order = DART_ARENA_NEW(arena, int32_t, (int64_t)num_orders * area);
  if (!section->order_for || !section->split_cost || !change || !order)
    return DART_ERR_NOMEM;
  find_changes(section, own_axes, change);
  for (int32_t o = 0; o < num_orders; o++, order += area) {
    if (o <= num_axes) {
      list_growth(own_axes, num_axes, o < num_axes ? o : -1, order);
    } else { /* the compact box grows from the far corner, and goes to the second part */
      for (int32_t n = 0; n < area; n++)
        order[n] = area - 1 - order[-1 - n];
    }
    offer(section, change, order);
  }
  return DART_OK;
}
