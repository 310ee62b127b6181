#include "bind/place.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/text.h"
#include "bind/divide.h"
#include "bind/fair.h"

/* A group is the ranks that are offered the same CPUs. Usually there is one. */
typedef struct {
  const dart_host_class_t *offered;
  const dart_run_options_t *options;
  dart_buffer_t *warning;
  dart_pus_t pus;
  dart_cpulist_t gpus; /* that any rank lists */
  bool has_all_gpus;   /* some rank has no list */
  dart_cpuset_users_t *groups;
  int32_t num_groups;
  int32_t *group_of;     /* by rank */
  dart_cpulist_t *masks; /* by rank */
  dart_arena_t arena;
} placer_t;

int32_t dart_fitting_threads(const dart_layout_t *layout, const dart_binding_t *binding, bool smt) {
  dart_cpuset_t cores = {0};
  for (int32_t i = 0; i < binding->mask.count; i++)
    dart_cpuset_add(&cores, dart_layout_core_of(layout, binding->mask.at[i]));
  const int32_t threads = smt ? binding->mask.count : dart_cpuset_count(&cores);
  const double quota = binding->settings.quota;
  return quota > 0 && quota < threads ? DART_MAX(1, (int32_t)(quota + 1e-9)) : threads;
}

static dart_ret_t form_groups(placer_t *placer, dart_cpuset_t *cpus) {
  const dart_host_bindings_t *bindings = &placer->offered->bindings;
  DART_TRY(DART_ARENA_ALLOC(&placer->arena, placer->groups, bindings->count));
  DART_TRY(DART_ARENA_ALLOC(&placer->arena, placer->group_of, bindings->count));
  DART_TRY(DART_ARENA_ALLOC(&placer->arena, placer->masks, bindings->count));
  dart_cpuset_t gpus = {0};
  for (int32_t rank = 0; rank < bindings->count; rank++) {
    dart_cpulist_add_to(bindings->at[rank].gpus, &gpus);
    placer->has_all_gpus |= bindings->at[rank].gpu_access == DART_GPUS_ANY;
    const dart_cpulist_t mask = placer->masks[rank] = bindings->at[rank].mask;
    int32_t group = 0;
    while (group < placer->num_groups &&
           !dart_cpulist_is_equal(placer->groups[group].allowed, mask))
      group++;
    if (group == placer->num_groups) {
      placer->groups[placer->num_groups++].allowed = mask;
      dart_cpulist_add_to(mask, cpus);
    }
    placer->groups[group].num_units++;
    placer->group_of[rank] = group;
  }
  return dart_cpulist_from_set(&placer->arena, &gpus, &placer->gpus);
}

/* The system's daemons and interrupts favour the first cores. Each domain keeps one for the job. */
static void reserve_cores(placer_t *placer, dart_cpuset_t *cpus) {
  const dart_layout_t *layout = placer->offered->layout;
  bool is_short = false;
  for (int32_t memory = -1; placer->options->reserve > 0 && memory < layout->num_memories;
       memory++) {
    dart_cpuset_t cores = {0};
    DART_CPUSET_EACH(cpu, cpus)
      if (layout->cores[dart_layout_core_of(layout, cpu)].numa == memory)
        dart_cpuset_add(&cores, dart_layout_core_of(layout, cpu));
    const int32_t count = dart_cpuset_count(&cores);
    is_short |= count > 0 && count <= placer->options->reserve;
    for (int32_t left = DART_MIN(placer->options->reserve, count - 1), core = -1; left > 0;
         left--) {
      core = dart_cpuset_next(&cores, core);
      for (int32_t i = 0; i < layout->cores[core].num_cpus; i++)
        dart_cpuset_remove(cpus, layout->cpus[layout->cores[core].first_cpu + i].os_index);
    }
  }
  if (is_short)
    dart_buffer_printf(placer->warning,
                       "a NUMA domain has no %d core%s to spare, so the job keeps one",
                       placer->options->reserve, dart_plural(placer->options->reserve));
}

/* The cores that give each rank the threads that were asked for, or 0 for an even share. */
static int32_t count_cores_wanted(placer_t *placer, const dart_pu_t *pus, int32_t count,
                                  int32_t num_ranks) {
  const int32_t threads = placer->options->threads;
  int32_t width = placer->options->smt ? count : 1;
  for (int32_t at = 0, end; at < count; at = end) {
    end = dart_pus_run_end(pus, count, at, DART_BORDER_CORE);
    width = DART_MIN(width, end - at);
  }
  const int32_t cores = (threads + width - 1) / width;
  const int32_t available = dart_pus_count_runs(pus, count, DART_BORDER_CORE);
  if ((int64_t)cores * num_ranks <= available)
    return cores;
  if (placer->warning->size == 0)
    dart_buffer_printf(
        placer->warning, "%d rank%s of %d thread%s need more than the %d core%s here", num_ranks,
        dart_plural(num_ranks), threads, dart_plural(threads), available, dart_plural(available));
  return 0;
}

/* The first GPU of a rank that is not free to choose among those of all, or else NULL. */
static const dart_layout_device_t *find_own_gpu(const placer_t *placer, int32_t rank) {
  const dart_host_class_t *offered = placer->offered;
  const dart_layout_t *layout = offered->layout;
  const dart_cpulist_t gpus = offered->bindings.at[rank].gpus;
  for (int32_t i = 0; gpus.count < placer->gpus.count && i < layout->num_devices; i++)
    if (layout->devices[i].kind == DART_DEVICE_GPU &&
        dart_cpulist_has(gpus, layout->devices[i].index) &&
        dart_device_is_dealt(layout, &layout->devices[i]))
      return &layout->devices[i];
  return NULL;
}

/* The ranks of one group, and the pieces that they take in turn. */
typedef struct {
  dart_pu_t *pus;
  int32_t count;
  int32_t *ranks;
  const dart_layout_device_t **gpus; /* their own; NULL unless all have some */
  dart_piece_t *pieces;
  dart_pu_t *order; /* the first CPU of each piece, with the piece as its `item` */
} deal_t;

/* Where each rank has its GPU already, the divider sees that GPU once for each. */
static dart_ret_t offer_gpus(placer_t *placer, deal_t *deal, dart_division_t *division) {
  const dart_host_class_t *offered = placer->offered;
  dart_cpulist_t *homes = NULL;
  DART_TRY(DART_ARENA_ALLOC(&placer->arena, deal->gpus, deal->count));
  DART_TRY(DART_ARENA_ALLOC(&placer->arena, homes, deal->count));
  for (int32_t i = 0; i < deal->count; i++) {
    if (!(deal->gpus[i] = find_own_gpu(placer, deal->ranks[i]))) {
      deal->gpus = NULL;
      return dart_division_add_gpus(division, offered->layout,
                                    placer->has_all_gpus ? NULL : &placer->gpus, &placer->arena);
    }
    homes[i] = deal->gpus[i]->cpus;
  }
  division->gpus = homes;
  division->num_gpus = deal->count;
  return DART_OK;
}

typedef enum {
  NEAR_CPUS, /* some machines attach a GPU to one cache */
  NEAR_NUMA,
  NEAR_PACKAGE,
  NEAR_HOST
} nearness_t;

static bool is_near(const deal_t *deal, dart_piece_t piece, const dart_layout_device_t *gpu,
                    nearness_t nearness) {
  for (const dart_pu_t *pu = deal->pus + piece.first; pu < deal->pus + piece.first + piece.count;
       pu++)
    if (nearness == NEAR_CPUS   ? dart_cpulist_has(gpu->cpus, pu->within[DART_BORDER_CPU])
        : nearness == NEAR_NUMA ? dart_cpulist_has(gpu->memories, pu->within[DART_BORDER_NUMA] + 1)
                                : gpu->package == pu->within[DART_BORDER_PACKAGE])
      return true;
  return nearness == NEAR_HOST;
}

static dart_ret_t hand_out(placer_t *placer, deal_t *deal) {
  static const dart_border_t turns[] = {DART_BORDER_CORE, DART_BORDER_LAST_CACHE,
                                        DART_BORDER_PACKAGE, DART_BORDER_NUMA};
  for (int32_t i = 0; i < deal->count; i++) {
    deal->order[i] = deal->pus[deal->pieces[i].first];
    deal->order[i].item = i;
  }
  for (size_t i = 0; placer->options->spread && i < DART_COUNT_OF(turns); i++)
    dart_pus_interleave(deal->order, deal->count, turns[i]);
  /* Each rank takes the first free piece that is near enough, and both are then struck off. */
  for (nearness_t nearness = deal->gpus ? NEAR_CPUS : NEAR_HOST; nearness <= NEAR_HOST; nearness++)
    for (int32_t i = 0, first_free = 0; i < deal->count; i++)
      for (int32_t at = first_free; at < deal->count && deal->ranks[i] >= 0; at++) {
        int32_t *piece = &deal->order[at].item;
        first_free += *piece < 0 && at == first_free;
        if (*piece < 0 ||
            (deal->gpus && !is_near(deal, deal->pieces[*piece], deal->gpus[i], nearness)))
          continue;
        DART_TRY(dart_piece_mask(deal->pus, deal->pieces[*piece], &placer->arena,
                                 &placer->masks[deal->ranks[i]]));
        *piece = deal->ranks[i] = -1;
      }
  return DART_OK;
}

static dart_ret_t divide_group(placer_t *placer, int32_t group, dart_pu_t *pus, int32_t count) {
  const dart_host_bindings_t *bindings = &placer->offered->bindings;
  deal_t deal = {pus, placer->groups[group].num_units};
  int32_t *threads = NULL;
  DART_TRY(DART_ARENA_ALLOC(&placer->arena, threads, deal.count));
  DART_TRY(DART_ARENA_ALLOC(&placer->arena, deal.ranks, deal.count));
  DART_TRY(DART_ARENA_ALLOC(&placer->arena, deal.pieces, deal.count));
  DART_TRY(DART_ARENA_ALLOC(&placer->arena, deal.order, deal.count));
  for (int32_t rank = 0, i = 0; rank < bindings->count; rank++)
    if (placer->group_of[rank] == group) {
      deal.ranks[i] = rank;
      threads[i++] = placer->options->threads > 0 ? placer->options->threads
                                                  : bindings->at[rank].settings.omp_threads;
    }
  const int32_t cores = count_cores_wanted(placer, pus, count, deal.count);
  dart_division_t division = {deal.count, cores > 0 ? NULL : threads, cores};
  DART_TRY(offer_gpus(placer, &deal, &division));
  DART_TRY(dart_divide(pus, count, &division, deal.pieces));
  return hand_out(placer, &deal);
}

/* Groups get whole cores, unless that leaves some rank without a CPU. */
static dart_ret_t divide_groups(placer_t *placer) {
  const dart_pus_t *pus = &placer->pus;
  dart_pu_t *share = NULL;
  DART_TRY(DART_ARENA_ALLOC(&placer->arena, share, pus->count));
  bool has_enough = false;
  for (dart_border_t grain = DART_BORDER_CORE; grain <= DART_BORDER_CPU && !has_enough; grain++) {
    if (placer->num_groups > 1)
      DART_TRY(dart_share_among_cpusets(pus->at, pus->count, grain, placer->groups,
                                        placer->num_groups, &placer->arena));
    has_enough = true;
    for (int32_t group = 0; group < placer->num_groups; group++) {
      int32_t count = 0;
      DART_EACH(const dart_pu_t, pu, pus->at, pus->count)
        if (pu->item == group &&
            dart_cpulist_has(placer->groups[group].allowed, pu->within[DART_BORDER_CPU]))
          share[count++] = *pu;
      has_enough &= count >= placer->groups[group].num_units || placer->num_groups == 1;
      if (count > 0) /* ranks that get nothing keep what they were offered */
        DART_TRY(divide_group(placer, group, share, count));
    }
  }
  return DART_OK;
}

static dart_ret_t place(placer_t *placer, dart_host_class_t *placed) {
  const dart_run_options_t *options = placer->options;
  dart_cpuset_t cpus = {0};
  DART_TRY(form_groups(placer, &cpus));
  reserve_cores(placer, &cpus);
  DART_TRY(dart_pus_add(&placer->pus, placed->layout, 0, &cpus));
  dart_pus_sort_for_division(placer->pus.at, placer->pus.count);
  DART_TRY(divide_groups(placer));
  for (int32_t rank = 0; rank < placer->offered->bindings.count; rank++) {
    dart_binding_t binding = placer->offered->bindings.at[rank];
    dart_unit_settings_t *settings = &binding.settings;
    binding.mask = placer->masks[rank];
    if (options->threads > 0)
      settings->omp_threads = options->threads;
    else if (settings->omp_threads == 0)
      settings->omp_threads = dart_fitting_threads(placed->layout, &binding, options->smt);
    if (options->pin != DART_PIN_NONE) {
      settings->omp_proc_bind =
          options->pin == DART_PIN_CLOSE ? DART_OMP_BIND_CLOSE : DART_OMP_BIND_SPREAD;
      settings->omp_places = options->smt ? "threads" : "cores";
    }
    DART_TRY(dart_host_bindings_append(&placed->bindings, &binding));
  }
  return dart_host_class_derive_shares(placed);
}

dart_ret_t dart_place_ranks(const dart_host_class_t *offered, const dart_run_options_t *options,
                            dart_host_class_t *placed, dart_buffer_t *warning) {
  *placed = (dart_host_class_t){.layout = dart_layout_retain(offered->layout)};
  placer_t placer = {offered, options, warning};
  const dart_ret_t result = place(&placer, placed);
  free(placer.pus.at);
  dart_arena_release(&placer.arena);
  return result;
}
