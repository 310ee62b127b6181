#include "network/mesh_cut.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "network/mesh_bound.h"
#include "network/mesh_strips.h"

dart_ret_t dart_mesh_lower_bound(const dart_lattice_t *lattice, const int32_t *sizes, int32_t count,
                                 int64_t *lower_bound) {
  int64_t *most_kept = DART_NEW(int64_t, count);
  if (!most_kept)
    return DART_ERR_NOMEM;
  const dart_ret_t result = dart_mesh_most_kept(lattice, sizes, count, most_kept);
  int64_t bound = dart_lattice_weight(lattice);
  for (int32_t p = 0; p < count; p++)
    bound -= most_kept[p];
  free(most_kept);
  *lower_bound = DART_MAX(bound, 0);
  return result;
}

typedef struct {
  const dart_lattice_t *lattice;
  int32_t sides[DART_MAX_AXES], best[DART_MAX_AXES];
  int64_t least_cut;
} box_search_t;

/* Tries the sides from axis `a` on whose product is `volume`, and that divide their axes. */
static void try_boxes(box_search_t *search, int32_t a, int32_t volume, int64_t cut) {
  const dart_lattice_t *lattice = search->lattice;
  if (cut >= search->least_cut)
    return;
  if (a == lattice->num_axes) {
    search->least_cut = cut;
    memcpy(search->best, search->sides, sizeof search->best);
    return;
  }
  const dart_axis_t *axis = &lattice->axes[a];
  for (int32_t side = DART_MAX(volume / axis->stride, 1); side <= DART_MIN(volume, axis->size);
       side++) {
    if (volume % side != 0 || axis->size % side != 0 || axis->stride % (volume / side) != 0)
      continue;
    const int32_t walls = axis->size / side - (!axis->wraps || side == axis->size);
    search->sides[a] = side;
    try_boxes(search, a + 1, volume / side,
              cut + axis->weight * walls * (lattice->num_cells / axis->size));
  }
}

/* Each pass extends the labels of the later axes along one more axis. */
static void paint_boxes(const dart_lattice_t *lattice, const int32_t *box, int32_t *part_at) {
  part_at[0] = 0;
  for (int32_t a = lattice->num_axes - 1, parts_in_layer = 1; a >= 0; a--) {
    const dart_axis_t *axis = &lattice->axes[a];
    for (int32_t c = 1; c < axis->size; c++) {
      int32_t *layer = part_at + (ptrdiff_t)c * axis->stride;
      const int32_t shift = c / box[a] * parts_in_layer;
      for (int32_t cell = 0; cell < axis->stride; cell++)
        layer[cell] = part_at[cell] + shift;
    }
    parts_in_layer *= axis->size / box[a];
  }
}

static int compare_descending(const void *a, const void *b) {
  return DART_COMPARE(*(const int32_t *)b, *(const int32_t *)a);
}

/* Row-major order cannot be bettered with one axis, or with parts of one cell. */
static void offer_rows(dart_cutting_t *cutting, const dart_parts_t *parts) {
  dart_part_cursor_t cursor = {.sizes = parts->sizes, .part = -1};
  for (int32_t cell = 0; cell < cutting->lattice->num_cells; cell++)
    cutting->draft[cell] = dart_part_cursor_next(&cursor);
  dart_cutting_offer(cutting, parts);
}

static dart_ret_t improve(dart_cutting_t *cutting, const dart_parts_t *parts, int64_t work) {
  if (cutting->lattice->num_axes == 1) {
    offer_rows(cutting, parts);
    return DART_OK;
  }
  return dart_mesh_cut_strips(cutting, parts, work);
}

dart_ret_t dart_mesh_cut(const dart_lattice_t *lattice, const int32_t *sizes, int32_t count,
                         int64_t work, dart_arena_t *arena, dart_cutting_t *cutting, int32_t *box) {
  *cutting = (dart_cutting_t){.lattice = lattice,
                              .cut = INT64_MAX,
                              .part_at = DART_ARENA_NEW(arena, int32_t, lattice->num_cells),
                              .draft = DART_ARENA_NEW(arena, int32_t, lattice->num_cells),
                              .sizes = dart_arena_copy(arena, sizes, count, sizeof *sizes)};
  int32_t *sorted = dart_arena_copy(arena, sizes, count, sizeof *sizes);
  if (!cutting->part_at || !cutting->draft || !cutting->sizes || !sorted)
    return DART_ERR_NOMEM;
  qsort(sorted, (size_t)count, sizeof *sorted, compare_descending);
  dart_parts_t parts;
  DART_TRY(dart_parts_init(&parts, sorted, count, arena));
  DART_TRY(dart_mesh_lower_bound(lattice, sorted, count, &cutting->lower_bound));

  /* Equal boxes win ties: they stack best on switches and divide best among NUMA domains. */
  box_search_t boxes = {.lattice = lattice, .least_cut = INT64_MAX};
  if (parts.num_runs == 1)
    try_boxes(&boxes, 0, sorted[0], 0);
  cutting->cut = boxes.least_cut;
  if (cutting->cut > cutting->lower_bound)
    DART_TRY(improve(cutting, &parts, work));
  box[0] = 0;
  if (cutting->cut == boxes.least_cut) {
    memcpy(box, boxes.best, sizeof boxes.best);
    paint_boxes(lattice, box, cutting->part_at);
  }
  return DART_OK;
}
