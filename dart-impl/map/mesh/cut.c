#include "map/mesh/cut.h"

#include <string.h>

#include "base/array.h"
#include "map/anneal.h"
#include "map/mesh/bound.h"

enum {
  /* The least work, in instructions, at which each of these is worth starting. */
  WORK_OF_ORDER = 80000000,
  WORK_OF_SLABS = 20000, /* for each part */
  WORK_OF_POLISH = 400,  /* for each cell, as is the next */
  WORK_OF_PLENTY = 5000
};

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

/* Spends up to `allowed`, and subtracts that from `work`. */
static dart_ret_t cut_in_order(dart_cutting_t *cutting, const dart_parts_t *parts, int64_t allowed,
                               int64_t *work) {
  const int64_t for_slabs = allowed > WORK_OF_ORDER / 2 ? allowed / 2 : 0;
  int64_t left = allowed - for_slabs;
  DART_TRY(dart_mesh_cut_strips(cutting, parts, &left));
  left += for_slabs;
  if (left > (int64_t)parts->count * WORK_OF_SLABS)
    DART_TRY(dart_mesh_cut_slabs(cutting, parts, &left));
  *work -= allowed - left;
  return DART_OK;
}

/* The order of unequal parts decides which of them meet, so a few are tried if the work allows. */
static dart_ret_t construct(dart_cutting_t *cutting, const int32_t *sorted, int32_t count,
                            int64_t *work, dart_arena_t *arena) {
  static const int32_t rotation_eighths[] = {0, 4, 2, 6, 1, 5};
  const int32_t num_orders = sorted[0] == sorted[count - 1]
                                 ? 1
                                 : DART_MIN((int32_t)DART_COUNT_OF(rotation_eighths), count);
  const int64_t share = *work / DART_MIN(1 + *work / WORK_OF_ORDER, num_orders);

  int64_t taken = 0;
  for (int32_t o = 0; o < num_orders && cutting->cut > cutting->lower_bound; o++) {
    if (o > 0 && *work < taken / 2)
      break;
    dart_parts_t parts;
    DART_TRY(dart_parts_init(&parts, sorted, count, rotation_eighths[o] * count / 8, arena));
    if (cutting->lattice->num_axes == 1) { /* nothing is better than one part after another */
      dart_part_cursor_t cursor = {.sizes = parts.sizes, .part = -1};
      for (int32_t cell = 0; cell < cutting->lattice->num_cells; cell++)
        cutting->candidate[cell] = dart_part_cursor_next(&cursor);
      dart_cutting_offer(cutting, &parts);
      break;
    }
    taken = *work;
    DART_TRY(cut_in_order(cutting, &parts, DART_MIN(share, *work), work));
    taken -= *work;
  }
  return DART_OK;
}

dart_ret_t dart_mesh_cut(dart_lattice_t *lattice, const int32_t *sizes, int32_t count, int64_t work,
                         dart_arena_t *arena, dart_cutting_t *cutting) {
  *cutting = (dart_cutting_t){.lattice = lattice,
                              .cut = INT64_MAX,
                              .part_at = DART_ARENA_NEW(arena, int32_t, lattice->num_cells),
                              .candidate = DART_ARENA_NEW(arena, int32_t, lattice->num_cells),
                              .sizes = DART_ARENA_NEW(arena, int32_t, count)};
  int32_t *sorted = dart_arena_copy(arena, sizes, count, sizeof *sizes);
  if (!cutting->part_at || !cutting->candidate || !cutting->sizes || !sorted)
    return DART_ERR_NOMEM;
  DART_TRY(dart_ids_sort(sorted, count));
  DART_TRY(dart_mesh_lower_bound(lattice, sorted, count, &cutting->lower_bound));

  /* Equal boxes win ties: they stack best on switches and divide best among NUMA domains. */
  box_search_t boxes = {.lattice = lattice, .least_cut = INT64_MAX};
  if (sorted[0] == sorted[count - 1])
    try_boxes(&boxes, 0, sorted[0], 0);
  if (boxes.least_cut < INT64_MAX) {
    paint_boxes(lattice, boxes.best, cutting->candidate);
    dart_cutting_offer(cutting, &(dart_parts_t){.count = count, .sizes = sorted});
  }

  /* Polishing gets two thirds of the work if there is plenty, and otherwise what is left over. */
  const int64_t cells = lattice->num_cells;
  const int64_t held_back = work > cells * WORK_OF_PLENTY ? work / 3 * 2 : 0;
  work -= held_back;
  DART_TRY(construct(cutting, sorted, count, &work, arena));
  work += held_back;
  const bool polishes = work > cells * WORK_OF_POLISH && cutting->cut > cutting->lower_bound;
  if (polishes) {
    int64_t *most_kept = NULL;
    DART_TRY(DART_ARENA_ALLOC(arena, most_kept, count));
    DART_TRY(dart_mesh_most_kept(lattice, cutting->sizes, count, most_kept));
    const dart_graph_t graph = dart_lattice_graph(lattice);
    DART_TRY(dart_map_polish(&graph, count, most_kept, cutting->lower_bound, work, cutting->part_at,
                             &cutting->cut));
  }
  if (cutting->cut == boxes.least_cut) {
    memcpy(cutting->box, boxes.best, sizeof boxes.best);
    if (polishes)
      paint_boxes(lattice, boxes.best, cutting->part_at);
  }
  return DART_OK;
}
