/* Dividing among GPUs first: each group of GPUs gets the CPUs around it, and its part of the ranks.
 */
#include <string.h>

#include "base/array.h"
#include "bind/divide.h"
#include "job/host_class.h"

/*
 * A site is the GPUs that are local to the same CPUs, its home. Its outskirts are other CPUs of
 * that socket. One more site, after the others, has the sockets without a GPU.
 */
typedef struct {
  dart_cpulist_t home;
  int32_t num_gpus, package;
  int32_t first, in_home, count;          /* its CPUs, those of its home first */
  int32_t room_in_home, room_apart, room; /* for ranks: in the home, in each part, and in all */
  int32_t num_ranks;
} site_t;

typedef struct {
  dart_pu_t *pus; /* an `item` is twice the CPU's site, plus 1 in the outskirts */
  int32_t count;
  const dart_division_t *division;
  site_t *sites;
  int32_t num_sites, num_gpus; /* of the sites that have CPUs and GPUs */
  dart_piece_t *pieces;
  int32_t num_pieces;
  dart_pu_t *scratch;
} splitter_t;

static int32_t find_smallest_home(const splitter_t *work, const dart_pu_t *pu) {
  const dart_cpulist_t *homes = work->division->gpus;
  int32_t best = -1;
  for (int32_t gpu = 0; gpu < work->division->num_gpus; gpu++)
    if (dart_cpulist_has(homes[gpu], pu->within[DART_BORDER_CPU]) &&
        (best < 0 || homes[gpu].count < homes[best].count))
      best = gpu;
  return best;
}

/* Sites come in the order of the CPUs, so that neighbours stay neighbours. */
static void find_homes(splitter_t *work) {
  const dart_division_t *division = work->division;
  DART_EACH(dart_pu_t, pu, work->pus, work->count) {
    const int32_t gpu = find_smallest_home(work, pu);
    pu->item = -1;
    if (gpu < 0)
      continue;
    site_t *site = work->sites;
    while (site < work->sites + work->num_sites &&
           !dart_cpulist_is_equal(site->home, division->gpus[gpu]))
      site++;
    if (site->count++ == 0) {
      *site = (site_t){division->gpus[gpu], .package = pu->within[DART_BORDER_PACKAGE], .count = 1};
      for (int32_t other = 0; other < division->num_gpus; other++)
        site->num_gpus += dart_cpulist_is_equal(site->home, division->gpus[other]);
      work->num_gpus += site->num_gpus;
      work->num_sites++;
    }
    site->in_home++;
    pu->item = 2 * (int32_t)(site - work->sites);
  }
}

/* Each run of other CPUs joins the site of its socket that has the fewest for each GPU. */
static void add_outskirts(splitter_t *work) {
  site_t *const rest = &work->sites[work->num_sites];
  for (int32_t first = 0, end = 1; first < work->count; first = end++) {
    dart_pu_t *pu = &work->pus[first];
    if (pu->item >= 0)
      continue;
    while (end < work->count && work->pus[end].item < 0 &&
           dart_pus_are_in_one_pool(pu, &work->pus[end]))
      end++;
    site_t *best = rest;
    for (site_t *site = work->sites; site < rest; site++)
      if (site->package == pu->within[DART_BORDER_PACKAGE] &&
          (best == rest || site->count * best->num_gpus < best->count * site->num_gpus))
        best = site;
    best->count += end - first;
    for (int32_t i = first; i < end; i++)
      work->pus[i].item = 2 * (int32_t)(best - work->sites) + 1;
  }
  dart_pus_sort_by_item(work->pus, work->count);
  for (site_t *site = work->sites + 1; site <= rest; site++)
    site->first = site[-1].first + site[-1].count;
}

/* The ranks that fit into a run of CPUs without crossing a border that they need not cross. */
static int32_t count_room(const splitter_t *work, int32_t first, int32_t count) {
  if (work->division->cores == 0)
    return dart_pus_count_runs(work->pus + first, count, DART_BORDER_CORE);
  int32_t room = 0;
  memcpy(work->scratch, work->pus + first, (size_t)count * sizeof *work->scratch);
  dart_pack_blocks(work->scratch, count,
                   &(dart_blocks_t){INT32_MAX, NULL, work->division->cores, true, DART_BORDER_CORE},
                   &room);
  return room;
}

static void measure_sites(splitter_t *work) {
  for (site_t *site = work->sites; site <= work->sites + work->num_sites; site++) {
    site->room_in_home = count_room(work, site->first, site->in_home);
    site->room_apart = site->room_in_home +
                       count_room(work, site->first + site->in_home, site->count - site->in_home);
    const int32_t together = count_room(work, site->first, site->count);
    site->room = DART_MAX(site->room_apart, together);
  }
}

static int32_t ranks_in_package(const splitter_t *work, const site_t *site) {
  int32_t count = 0;
  DART_EACH(const site_t, other, work->sites, work->num_sites)
    count += other->package == site->package ? other->num_ranks : 0;
  return count;
}

/* Each rank goes where the GPUs are least loaded, and then to the emptier socket. */
static bool apportion(splitter_t *work) {
  site_t *const rest = &work->sites[work->num_sites];
  for (int32_t rank = 0; rank < work->division->num_ranks; rank++) {
    site_t *best = rest;
    for (site_t *site = work->sites; site < rest; site++) {
      const int order =
          DART_COMPARE(site->num_ranks * best->num_gpus, best->num_ranks * site->num_gpus);
      if (site->num_ranks < site->room &&
          (best == rest || order < 0 ||
           (order == 0 && ranks_in_package(work, site) < ranks_in_package(work, best))))
        best = site;
    }
    if (best->num_ranks++ == best->room)
      return false;
  }
  return true;
}

static dart_ret_t divide_run(splitter_t *work, int32_t first, int32_t count, int32_t num_ranks) {
  if (num_ranks == 0)
    return DART_OK;
  const dart_division_t *whole = work->division;
  const dart_division_t division = {num_ranks,
                                    whole->threads ? whole->threads + work->num_pieces : NULL,
                                    whole->cores, whole->keeps_borders};
  dart_piece_t *pieces = work->pieces + work->num_pieces;
  dart_pus_sort_for_division(work->pus + first, count);
  DART_TRY(dart_divide_evenly(work->pus + first, count, &division, pieces));
  for (int32_t i = 0; i < num_ranks; i++)
    pieces[i].first += first;
  work->num_pieces += num_ranks;
  return DART_OK;
}

static dart_ret_t divide_site(splitter_t *work, const site_t *site) {
  if (work->division->cores == 0 || site->num_ranks > site->room_apart)
    return divide_run(work, site->first, site->count, site->num_ranks);
  const int32_t in_home = DART_MIN(site->num_ranks, site->room_in_home);
  DART_TRY(divide_run(work, site->first, site->in_home, in_home));
  return divide_run(work, site->first + site->in_home, site->count - site->in_home,
                    site->num_ranks - in_home);
}

/* With fewer ranks than sites, each rank takes several whole ones. */
static dart_ret_t join_sites(splitter_t *work) {
  const int32_t num_ranks = work->division->num_ranks;
  for (int32_t rank = 0; rank < num_ranks; rank++) {
    const int32_t first = work->sites[rank * work->num_sites / num_ranks].first;
    const int32_t end = work->sites[(rank + 1) * work->num_sites / num_ranks].first;
    DART_TRY(divide_run(work, first, end - first, 1));
  }
  return DART_OK;
}

static int32_t count_in_homes(const splitter_t *work) {
  int32_t count = 0;
  for (int32_t site = 0; site < work->num_sites; site++)
    count += work->sites[site].in_home;
  return count;
}

static dart_ret_t split(splitter_t *work) {
  const dart_division_t *division = work->division;
  find_homes(work);
  const bool has_choice = work->num_sites > 1 || work->sites->count < work->count;
  if (work->num_sites == 0 || !has_choice ||
      (division->cores == 0 && division->num_ranks > work->num_gpus))
    return DART_OK;
  add_outskirts(work);
  /* Where every CPU has a GPU beside it, even shares keep to the NUMA domains as well. */
  if (division->cores == 0 && division->num_ranks < work->num_sites &&
      count_in_homes(work) == work->count)
    return DART_OK;
  if (division->cores == 0 && division->num_ranks < work->num_sites)
    return join_sites(work);
  measure_sites(work);
  if (apportion(work))
    for (int32_t site = 0; site <= work->num_sites; site++)
      DART_TRY(divide_site(work, &work->sites[site]));
  return DART_OK;
}

dart_ret_t dart_divide(dart_pu_t *pus, int32_t count, const dart_division_t *division,
                       dart_piece_t *pieces) {
  if (division->num_gpus == 0)
    return dart_divide_evenly(pus, count, division, pieces);
  dart_arena_t arena = {0};
  splitter_t work = {dart_arena_copy(&arena, pus, count, sizeof *pus),
                     count,
                     division,
                     DART_ARENA_NEW(&arena, site_t, division->num_gpus + 1),
                     .pieces = pieces,
                     .scratch = DART_ARENA_NEW(&arena, dart_pu_t, count)};
  const dart_ret_t result = work.pus && work.sites && work.scratch ? split(&work) : DART_ERR_NOMEM;
  bool is_done = result == DART_OK && work.num_pieces == division->num_ranks;
  for (int32_t rank = 0; is_done && division->threads && rank < division->num_ranks; rank++)
    is_done = (division->keeps_borders || pieces[rank].count >= division->threads[rank]) &&
              (!division->stays_even || (int64_t)pieces[rank].count * division->num_ranks == count);
  if (is_done) {
    memcpy(pus, work.pus, (size_t)count * sizeof *pus);
    dart_pieces_sort(pus, division, pieces);
  }
  dart_arena_release(&arena);
  return is_done || result != DART_OK ? result : dart_divide_evenly(pus, count, division, pieces);
}

dart_ret_t dart_division_add_gpus(dart_division_t *division, const dart_layout_t *layout,
                                  const dart_cpulist_t *indexes, dart_arena_t *arena) {
  dart_cpulist_t *homes = NULL;
  DART_TRY(DART_ARENA_ALLOC(arena, homes, layout->num_devices));
  division->gpus = homes;
  division->num_gpus = 0;
  DART_EACH(const dart_layout_device_t, it, layout->devices, layout->num_devices)
    if (it->kind == DART_DEVICE_GPU && dart_device_is_dealt(layout, it) &&
        (!indexes || dart_cpulist_has(*indexes, it->index)))
      homes[division->num_gpus++] = it->cpus;
  return DART_OK;
}
