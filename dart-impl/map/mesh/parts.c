#include "map/mesh/parts.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "map/cost.h"

static int compare_sizes(const void *a, const void *b) {
  return DART_COMPARE(((const dart_part_run_t *)a)->size, ((const dart_part_run_t *)b)->size);
}

/* Leaves out the eighth of the cells in the smallest parts, and the eighth in the largest. */
static dart_ret_t find_usual_sizes(dart_parts_t *parts, int32_t num_cells, dart_arena_t *arena) {
  dart_part_run_t *runs = dart_arena_copy(arena, parts->runs, parts->num_runs, sizeof *runs);
  if (!runs)
    return DART_ERR_NOMEM;
  qsort(runs, (size_t)parts->num_runs, sizeof *runs, compare_sizes);
  int32_t before = 0;
  for (int32_t r = 0; r < parts->num_runs; r++) {
    if (before <= num_cells / 8)
      parts->small = runs[r].size;
    if (before < num_cells - num_cells / 8)
      parts->large = runs[r].size;
    before += runs[r].end - runs[r].start;
  }
  return DART_OK;
}

dart_ret_t dart_parts_init(dart_parts_t *parts, const int32_t *sizes, int32_t count,
                           dart_arena_t *arena) {
  int32_t num_runs = 1;
  for (int32_t p = 1; p < count; p++)
    num_runs += sizes[p] != sizes[p - 1];
  *parts = (dart_parts_t){
      .count = count, .sizes = sizes, .runs = DART_ARENA_NEW(arena, dart_part_run_t, num_runs)};
  if (!parts->runs)
    return DART_ERR_NOMEM;
  int32_t position = 0;
  for (int32_t p = 0; p < count; p++) {
    if (p == 0 || sizes[p] != sizes[p - 1])
      parts->runs[parts->num_runs++] =
          (dart_part_run_t){.start = position, .size = sizes[p], .first_part = p};
    position += sizes[p];
    parts->runs[parts->num_runs - 1].end = position;
  }
  return find_usual_sizes(parts, position, arena);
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
