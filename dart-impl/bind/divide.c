#include "bind/divide.h"

#include <stdlib.h>

#include "base/array.h"

/* A run of CPUs, and the ranks that it is for. */
typedef struct {
  int32_t first, count;
  int32_t cores, numa_domains, ranks;
} region_t;

typedef struct {
  const dart_pu_t *pus;
  int32_t most_threads;
  dart_piece_t *pieces;
  int32_t num_pieces;
} cutter_t;

/* Each NUMA domain, or else each object, gets a rank. Each further rank goes where its share is
 * largest. */
static void apportion(region_t whole, region_t *objects, int32_t num_objects) {
  const bool lacks_cores = whole.ranks > whole.cores;
  const bool fills_numa = whole.ranks >= whole.numa_domains;
  int32_t left = whole.ranks;
  for (int32_t i = 0; i < num_objects; i++) {
    objects[i].ranks = lacks_cores ? objects[i].cores : fills_numa ? objects[i].numa_domains : 1;
    left -= objects[i].ranks;
  }
  for (; left > 0; left--) {
    region_t *best = objects;
    for (region_t *object = objects + 1; object < objects + num_objects; object++) {
      const int64_t size = lacks_cores ? object->count : object->cores;
      const int64_t best_size = lacks_cores ? best->count : best->cores;
      if (size * (best->ranks + 1) > best_size * (object->ranks + 1))
        best = object;
    }
    best->ranks++;
  }
}

/* Joins adjacent objects into one region a rank, as evenly as their sizes allow. */
static void join(region_t whole, region_t *objects, int32_t num_objects) {
  int32_t cores_left = whole.cores;
  for (int32_t rank = 0, next = 0; rank < whole.ranks; rank++) {
    const int32_t ranks_left = whole.ranks - rank;
    region_t joined = objects[next++];
    /* An object joins if no more than half of it lies past the even share. */
    while (num_objects - next >= ranks_left &&
           (2 * (int64_t)joined.cores + objects[next].cores) * ranks_left <=
               2 * (int64_t)cores_left) {
      joined.count += objects[next].count;
      joined.cores += objects[next++].cores;
    }
    joined.ranks = 1;
    cores_left -= joined.cores;
    objects[rank] = joined;
  }
}

/* The slowest rank sets a job's pace, so ignore a cache border that costs a rank many cores. */
static bool costs_too_much(const cutter_t *cutter, region_t whole, const region_t *objects,
                           int32_t num_objects) {
  const int32_t even = whole.cores / whole.ranks;
  int32_t least = even;
  for (int32_t i = 0; i < num_objects; i++)
    least = DART_MIN(least, objects[i].cores / objects[i].ranks);
  return 4 * least < 3 * even || (least < cutter->most_threads && cutter->most_threads <= even);
}

static dart_ret_t cut(cutter_t *cutter, region_t whole, dart_border_t border) {
  if (whole.ranks == 1 || whole.count == 1) {
    for (int32_t rank = 0; rank < whole.ranks; rank++)
      cutter->pieces[cutter->num_pieces++] = (dart_piece_t){whole.first, whole.count, 0};
    return DART_OK;
  }
  const dart_pu_t *pus = cutter->pus + whole.first;
  int32_t num_objects = dart_pus_count_runs(pus, whole.count, border);
  region_t *objects = NULL;
  DART_TRY(DART_ALLOC(objects, num_objects));
  whole.numa_domains = 0;
  whole.cores = 0; /* within one core, each of its CPUs counts as one */
  for (int32_t i = 0, first = 0; i < num_objects; i++) {
    const int32_t count = dart_pus_run_end(pus, whole.count, first, border) - first;
    objects[i] = (region_t){whole.first + first, count,
                            dart_pus_count_runs(pus + first, count, DART_BORDER_CORE),
                            dart_pus_count_runs(pus + first, count, DART_BORDER_NUMA), 0};
    whole.numa_domains += objects[i].numa_domains;
    whole.cores += objects[i].cores;
    first += count;
  }
  if (whole.ranks >= num_objects) {
    apportion(whole, objects, num_objects);
  } else {
    join(whole, objects, num_objects);
    num_objects = whole.ranks;
  }
  const bool is_cache = border >= DART_BORDER_LAST_CACHE && border < DART_BORDER_CORE;
  if (is_cache && costs_too_much(cutter, whole, objects, num_objects)) {
    objects[0] = whole;
    num_objects = 1;
  }
  dart_ret_t result = DART_OK;
  for (int32_t i = 0; i < num_objects && result == DART_OK; i++)
    result = cut(cutter, objects[i], border + 1);
  free(objects);
  return result;
}

static bool meets_needs(const dart_pu_t *pus, const dart_blocks_t *needs,
                        const dart_piece_t *pieces) {
  const dart_border_t unit = needs->counts_cores ? DART_BORDER_CORE : DART_BORDER_CPU;
  for (int32_t rank = 0; rank < needs->num_blocks; rank++) {
    const int32_t size = dart_pus_count_runs(pus + pieces[rank].first, pieces[rank].count, unit);
    if (needs->sizes ? size < needs->sizes[rank] : size != needs->size)
      return false;
  }
  return true;
}

/* Gives each CPU that no block needed to the block before it, if that is in its NUMA domain. */
static void hand_out_spares(dart_pu_t *pus, int32_t count) {
  for (int32_t i = 1; i < count; i++)
    if (pus[i].item < 0 && dart_pus_are_in_one_pool(&pus[i], &pus[i - 1]))
      pus[i].item = pus[i - 1].item;
}

/* The caller has made sure that there are enough CPUs. */
static void pack(dart_pu_t *pus, int32_t count, dart_blocks_t blocks, dart_piece_t *pieces) {
  int32_t num_local = 0;
  if (dart_pack_blocks(pus, count, &blocks, &num_local) < blocks.num_blocks) {
    blocks.grain = DART_BORDER_CPU;
    dart_pack_blocks(pus, count, &blocks, &num_local);
  }
  if (blocks.sizes)
    hand_out_spares(pus, count);

  dart_pus_sort_by_item(pus, count);
  for (int32_t rank = blocks.num_blocks - 1, at = count; rank >= 0; rank--) {
    const int32_t end = at;
    while (at > 0 && pus[at - 1].item == rank)
      at--;
    pieces[rank] = (dart_piece_t){at, end - at, 0};
  }
}

static int compare_pieces(const void *a, const void *b) {
  return DART_COMPARE(((const dart_piece_t *)a)->lowest_index,
                      ((const dart_piece_t *)b)->lowest_index);
}

void dart_pieces_sort(const dart_pu_t *pus, const dart_division_t *division, dart_piece_t *pieces) {
  const int32_t count = division->num_ranks;
  for (int32_t rank = 0; division->cores == 0 && rank < count; rank++)
    if (division->threads[rank] != division->threads[0])
      return;
  DART_EACH(dart_piece_t, piece, pieces, count) {
    piece->lowest_index = INT32_MAX;
    for (int32_t i = piece->first; i < piece->first + piece->count; i++)
      piece->lowest_index = DART_MIN(piece->lowest_index, pus[i].index);
  }
  qsort(pieces, (size_t)count, sizeof *pieces, compare_pieces);
}

dart_ret_t dart_divide_evenly(dart_pu_t *pus, int32_t count, const dart_division_t *division,
                              dart_piece_t *pieces) {
  cutter_t cutter = {pus, division->cores, pieces, 0};
  int64_t total_threads = 0;
  for (int32_t rank = 0; division->cores == 0 && rank < division->num_ranks; rank++) {
    cutter.most_threads = DART_MAX(cutter.most_threads, division->threads[rank]);
    total_threads += DART_MAX(1, division->threads[rank]);
  }
  DART_TRY(
      cut(&cutter, (region_t){.count = count, .ranks = division->num_ranks}, DART_BORDER_LAYOUT));
  /* A thread needs a core if there are enough of those, and otherwise a CPU. */
  const dart_blocks_t needs = {division->num_ranks, division->threads, division->cores,
                               total_threads <= dart_pus_count_runs(pus, count, DART_BORDER_CORE),
                               DART_BORDER_CORE};
  if (!division->keeps_borders && total_threads <= count && !meets_needs(pus, &needs, pieces))
    pack(pus, count, needs, pieces);
  dart_pieces_sort(pus, division, pieces);
  return DART_OK;
}

dart_ret_t dart_piece_mask(const dart_pu_t *pus, dart_piece_t piece, dart_arena_t *arena,
                           dart_cpulist_t *mask) {
  dart_cpuset_t cpus = {0};
  for (int32_t i = piece.first; i < piece.first + piece.count; i++)
    dart_cpuset_add(&cpus, pus[i].within[DART_BORDER_CPU]);
  return dart_cpulist_from_set(arena, &cpus, mask);
}
