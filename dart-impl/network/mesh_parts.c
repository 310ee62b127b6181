#include "network/mesh_parts.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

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

void dart_cutting_offer(dart_cutting_t *cutting, const dart_parts_t *parts) {
  const int64_t cut = dart_lattice_cut(cutting->lattice, cutting->draft);
  if (cut >= cutting->cut)
    return;
  int32_t *former = cutting->part_at;
  cutting->part_at = cutting->draft;
  cutting->draft = former;
  cutting->cut = cut;
  memcpy(cutting->sizes, parts->sizes, (size_t)parts->count * sizeof *parts->sizes);
}
