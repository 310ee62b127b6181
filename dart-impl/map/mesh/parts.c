#include "map/mesh/cut.h"

#include <string.h>

#include "base/array.h"
#include "map/cost.h"

dart_ret_t dart_parts_init(dart_parts_t *parts, const int32_t *ascending, int32_t count,
                           int32_t skipped, dart_arena_t *arena) {
  const int32_t most_runs = DART_MIN(ascending[count - 1] - ascending[0] + 2, count);
  *parts = (dart_parts_t){count, .sizes = DART_ARENA_NEW(arena, int32_t, count),
                          .runs = DART_ARENA_NEW(arena, dart_part_run_t, most_runs)};
  if (!parts->sizes || !parts->runs)
    return DART_ERR_NOMEM;
  int32_t position = 0;
  for (int32_t p = 0; p < count; p++) {
    const int32_t size = parts->sizes[p] = ascending[count - 1 - (p + skipped) % count];
    if (p == 0 || size != parts->sizes[p - 1])
      parts->runs[parts->num_runs++] =
          (dart_part_run_t){.start = position, .size = size, .first_part = p};
    position += size;
    parts->runs[parts->num_runs - 1].end = position;
  }

  /* This leaves out the eighth of the cells in the smallest parts, and the eighth in the largest.
   */
  for (int32_t p = 0, before = 0; before < position - position / 8; before += ascending[p++]) {
    if (before <= position / 8)
      parts->small = ascending[p];
    parts->large = ascending[p];
  }
  return DART_OK;
}

/* Extends a box along `axes` to `volume` cells or all there are, with little weighted surface. */
static void grow_box(const dart_lattice_t *lattice, const uint8_t *axes, int32_t num_axes,
                     int64_t volume, int32_t *extent) {
  int64_t present = 1;
  for (int32_t i = 0; i < num_axes; i++)
    present *= extent[axes[i]];
  while (present < volume) {
    /* The best sides are in proportion to the weights. */
    int32_t best = -1;
    for (int32_t i = num_axes - 1; i >= 0; i--) {
      const int32_t a = axes[i];
      if (extent[a] < lattice->axes[a].size &&
          (best < 0 || (2 * extent[a] + 1) * lattice->axes[best].weight <
                           (2 * extent[best] + 1) * lattice->axes[a].weight))
        best = a;
    }
    if (best < 0)
      return;
    const int32_t step = DART_MIN(1 + extent[best] / 64, lattice->axes[best].size - extent[best]);
    present += present / extent[best] * step;
    extent[best] += step;
  }
}

void dart_parts_ideal_widths(const dart_parts_t *parts, const dart_lattice_t *lattice,
                             const uint8_t *axes, int32_t num_axes, int32_t across,
                             int32_t *widths) {
  const int32_t sizes[] = {parts->large, parts->small};
  for (size_t s = 0; s < DART_COUNT_OF(sizes); s++) {
    const int32_t volume = (sizes[s] + across / 2) / across;
    int32_t compact[DART_MAX_AXES];
    int32_t closed[DART_MAX_AXES];
    for (int32_t a = 0; a < DART_MAX_AXES; a++)
      compact[a] = closed[a] = 1;
    grow_box(lattice, axes, num_axes, volume, compact);
    for (int32_t i = 0; i < num_axes; i++) {
      const dart_axis_t *axis = &lattice->axes[axes[i]];
      if (axis->wraps && axis->size <= DART_MIN(3 * compact[axes[i]], volume))
        closed[axes[i]] = axis->size;
    }
    grow_box(lattice, axes, num_axes, volume, closed);
    *widths++ = compact[axes[0]];
    *widths++ = closed[axes[0]];
  }
}

void dart_cutting_offer(dart_cutting_t *cutting, const dart_parts_t *parts) {
  const dart_graph_t graph = dart_lattice_graph(cutting->lattice);
  const int64_t cut = dart_map_cut(&graph, cutting->candidate);
  if (cut >= cutting->cut)
    return;
  int32_t *former = cutting->part_at;
  cutting->part_at = cutting->candidate;
  cutting->candidate = former;
  cutting->cut = cut;
  memcpy(cutting->sizes, parts->sizes, (size_t)parts->count * sizeof *parts->sizes);
}
