/* The masks of a fix: the divider's, on the best choice of a host's CPUs. */
#include <stdlib.h>

#include "base/array.h"
#include "bind/divide.h"
#include "check/fix.h"

/* The ways to narrow the choice. A pool is all cores that are alike in the first three. */
enum {
  BY_KIND = 1,
  BY_NUMA = 2,
  BY_PACKAGE = 4,
  NEAR_DEVICES = 8,
  ONE_POOL_EACH = 16, /* with fewer units than pools, leave the worst pools idle */
  FOR_GPUS = 32       /* follow the GPUs, even if shares then differ or sockets stay idle */
};

typedef struct {
  const dart_goals_t *goals;
  const dart_layout_t *layout;
  dart_division_t division;
  dart_cpuset_t homes; /* from dart_host_class_device_homes */
  dart_pus_t pus;
  dart_piece_t *pieces; /* one a unit */
  dart_arena_t arena;
} search_t;

static bool is_near_device(const search_t *search, int32_t cpu) {
  const dart_layout_t *layout = search->layout;
  return dart_cpuset_has(&search->homes, layout->cores[dart_layout_core_of(layout, cpu)].numa + 1);
}

/* Lists the CPUs to divide, with the borders that are not wanted wiped out. */
static dart_ret_t list_cpus(search_t *search, unsigned ways) {
  dart_cpuset_t cpus = {0};
  for (int32_t i = 0; i < search->layout->num_cpus; i++)
    if (!(ways & NEAR_DEVICES) || is_near_device(search, search->layout->cpus[i].os_index))
      dart_cpuset_add(&cpus, search->layout->cpus[i].os_index);
  search->pus.count = 0;
  DART_TRY(dart_pus_add(&search->pus, search->layout, 0, &cpus));
  for (int32_t i = 0; i < search->pus.count; i++) {
    int32_t *within = search->pus.at[i].within;
    within[DART_BORDER_KIND] *= (ways & BY_KIND) != 0;
    within[DART_BORDER_PACKAGE] *= (ways & BY_PACKAGE) != 0;
    within[DART_BORDER_NUMA] *= (ways & BY_NUMA) != 0;
    within[DART_BORDER_WIDE_NUMA] *= (ways & BY_NUMA) != 0;
  }
  dart_pus_sort_for_division(search->pus.at, search->pus.count);
  return DART_OK;
}

static int32_t pool_end(const dart_pus_t *pus, int32_t first) {
  int32_t end = first + 1;
  while (end < pus->count && dart_pus_are_in_one_pool(&pus->at[first], &pus->at[end]))
    end++;
  return end;
}

/* Keeps a pool for each unit: those that hold its threads, then those near devices, then by kind.
 */
static void keep_best_pools(search_t *search) {
  dart_pus_t *pus = &search->pus;
  int32_t most_threads = 0;
  for (int32_t unit = 0; unit < search->division.num_ranks; unit++)
    most_threads = DART_MAX(most_threads, search->division.threads[unit]);
  for (int32_t first = 0, end = 0; first < pus->count; first = end) {
    end = pool_end(pus, first);
    bool is_near = false;
    for (int32_t i = first; i < end; i++)
      is_near |= is_near_device(search, pus->at[i].within[DART_BORDER_CPU]);
    for (int32_t i = first; i < end; i++)
      pus->at[i].item = 2 * DART_MAX(0, most_threads - (end - first)) + !is_near;
  }
  dart_pus_sort_by_item(pus->at, pus->count);
  int32_t kept = 0;
  for (int32_t unit = 0; unit < search->division.num_ranks && kept < pus->count; unit++)
    kept = pool_end(pus, kept);
  pus->count = kept;
  dart_pus_sort_for_division(pus->at, pus->count);
}

static dart_ret_t try_division(search_t *search, unsigned ways, dart_candidate_t *best) {
  const dart_job_gpus_t *gpus = &search->goals->goals[0].sample->gpus;
  search->division.stays_even = !(ways & FOR_GPUS);
  if (ways & FOR_GPUS && gpus->count == 0)
    return DART_OK;
  DART_TRY(dart_division_add_gpus(&search->division, search->layout,
                                  gpus->has_all ? NULL : &gpus->indexes, &search->arena));
  DART_TRY(list_cpus(search, ways));
  if (ways & ONE_POOL_EACH)
    keep_best_pools(search);
  if (search->pus.count < search->division.num_ranks)
    return DART_OK;
  DART_TRY(dart_divide(search->pus.at, search->pus.count, &search->division, search->pieces));
  dart_binding_t *masks = NULL;
  DART_TRY(DART_ARENA_ALLOC(&search->arena, masks, search->division.num_ranks));
  for (int32_t unit = 0; unit < search->division.num_ranks; unit++)
    DART_TRY(
        dart_piece_mask(search->pus.at, search->pieces[unit], &search->arena, &masks[unit].mask));
  return dart_candidate_try_masks(
      search->goals, &(dart_host_bindings_t){masks, .count = search->division.num_ranks}, best);
}

dart_ret_t dart_fix_find_masks(const dart_goals_t *goals, const int32_t *threads,
                               dart_candidate_t *best) {
  /* The first is what DART_BIND does, and a later one must be better to replace it. */
  static const unsigned choices[] = {BY_KIND | BY_NUMA | BY_PACKAGE,
                                     BY_KIND | BY_NUMA | BY_PACKAGE | FOR_GPUS,
                                     BY_KIND | BY_NUMA | BY_PACKAGE | ONE_POOL_EACH,
                                     BY_KIND | BY_NUMA | NEAR_DEVICES | ONE_POOL_EACH,
                                     BY_NUMA | ONE_POOL_EACH,
                                     BY_NUMA | NEAR_DEVICES | ONE_POOL_EACH,
                                     BY_KIND | BY_PACKAGE | ONE_POOL_EACH,
                                     BY_PACKAGE | ONE_POOL_EACH,
                                     BY_KIND | ONE_POOL_EACH,
                                     0};
  const int32_t num_units = goals->goals[0].num_units;
  search_t search = {goals, goals->goals[0].sample->layout,
                     .division = {num_units, .threads = threads},
                     .pieces = DART_NEW(dart_piece_t, num_units)};
  dart_host_class_device_homes(goals->goals[0].sample, goals->loads->circumstances.uses_network,
                               &search.homes);
  dart_ret_t result = search.pieces ? DART_OK : DART_ERR_NOMEM;
  for (size_t i = 0;
       i < 2 * DART_COUNT_OF(choices) && result == DART_OK && !dart_candidate_is_perfect(best);
       i++) {
    search.division.keeps_borders = i >= DART_COUNT_OF(choices);
    result = try_division(&search, choices[i % DART_COUNT_OF(choices)], best);
    dart_arena_release(&search.arena);
  }
  free(search.pus.at);
  free(search.pieces);
  return result;
}
