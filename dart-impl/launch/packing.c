#include "launch/packing.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/array.h"

/* The borders between two cores. */
enum {
  KIND = 1,
  CACHE = 2,
  NUMA = 4,
  SOCKET = 8
};

typedef struct {
  const dart_layout_t *layout;
  dart_packing_t *packing;
  int32_t first_core;
  bool *is_taken;    /* from `first_core` on */
  int32_t only_kind; /* of the cores that a sweep takes, or -1 for any */
} packer_t;

static bool are_parted(const dart_layout_t *layout, int32_t a, int32_t b, unsigned borders) {
  const dart_core_t *first = &layout->cores[a];
  const dart_core_t *second = &layout->cores[b];
  return (borders & KIND && first->kind != second->kind) ||
         (borders & NUMA && first->numa != second->numa) ||
         (borders & SOCKET && first->package != second->package) ||
         (borders & CACHE && dart_layout_owner(layout, a, DART_LOCALITY_SCOPE_CACHE) !=
                                 dart_layout_owner(layout, b, DART_LOCALITY_SCOPE_CACHE));
}

static int32_t next_border(const packer_t *packer, int32_t core, int32_t end, unsigned borders) {
  do
    core++;
  while (core < end && !are_parted(packer->layout, core - 1, core, borders));
  return core;
}

/* Makes blocks of the free cores up to `end`. Each after the first starts at a border of `align`.
 */
static void sweep(packer_t *packer, int32_t core, int32_t end, unsigned align) {
  dart_packing_t *packing = packer->packing;
  for (int32_t found = 0; core < end;) {
    int32_t *block = packing->cores + (int64_t)packing->num_blocks * packing->size;
    if (!packer->is_taken[core - packer->first_core] &&
        (packer->only_kind < 0 || packer->layout->cores[core].kind == packer->only_kind))
      block[found++] = core;
    if (found < packing->size) {
      core++;
      continue;
    }
    for (; found > 0; found--)
      packer->is_taken[block[found - 1] - packer->first_core] = true;
    packing->num_blocks++;
    core = align ? next_border(packer, core, end, align) : core + 1;
  }
}

static void sweep_each(packer_t *packer, int32_t core, int32_t end, unsigned borders,
                       unsigned align) {
  while (core < end) {
    const int32_t border = next_border(packer, core, end, borders);
    sweep(packer, core, border, align);
    core = border;
  }
}

/* Cores of one kind need not be adjacent: each cluster of a CPU may have some of each. */
static void sweep_kinds(packer_t *packer, int32_t core, int32_t end) {
  for (packer->only_kind = 0; packer->only_kind < packer->layout->num_kinds; packer->only_kind++)
    sweep(packer, core, end, 0);
  packer->only_kind = -1;
}

static void pack(packer_t *packer, int32_t first, int32_t end) {
  dart_packing_t *packing = packer->packing;
  for (int32_t core = first; core < end;) {
    const int32_t border = next_border(packer, core, end, NUMA | SOCKET);
    sweep_each(packer, core, border, KIND | CACHE, 0);
    sweep_each(packer, core, border, KIND, CACHE);
    sweep_each(packer, core, border, KIND, 0);
    sweep_kinds(packer, core, border);
    sweep(packer, core, border, 0);
    core = border;
  }
  sweep_each(packer, first, end, NUMA, SOCKET);
  sweep_each(packer, first, end, NUMA, 0);

  /* Blocks that are larger than a NUMA domain start on one, and so span as few as they can. */
  static const unsigned later[][2] = {{SOCKET, NUMA}, {SOCKET, 0}, {0, NUMA}, {0, 0}};
  for (size_t i = 0; i < DART_COUNT_OF(later); i++) {
    if (packing->num_sound == 0)
      packing->num_sound = packing->num_blocks;
    sweep_each(packer, first, end, later[i][0], later[i][1]);
  }
}

dart_ret_t dart_packing_make(const dart_layout_t *layout, dart_span_t span, int32_t size,
                             dart_packing_t *packing) {
  const int32_t num_cores = dart_span_count_cores(layout, span);
  const int32_t first = layout->cpus[span.first].core;
  *packing = (dart_packing_t){.size = size, .cores = DART_NEW(int32_t, num_cores)};
  packer_t packer = {layout, packing, first, DART_NEW(bool, num_cores), .only_kind = -1};
  const bool has_memory = packing->cores && packer.is_taken;
  if (has_memory)
    pack(&packer, first, first + num_cores);
  free(packer.is_taken);
  return has_memory ? DART_OK : DART_ERR_NOMEM;
}

/* ---- How many ranks each host takes ---- */

static int32_t count_fitting(const dart_plan_t *plan, int32_t host) {
  return dart_plan_layout(plan, host)->num_cores / plan->threads;
}

/* Raises the quotas in turn, to the slots or to all that fits, and yields what is still missing. */
static int64_t raise_quotas(dart_plan_t *plan, int64_t missing, bool passes_slots) {
  for (int32_t number = 0; number < plan->num_hosts && missing > 0; number++) {
    dart_plan_host_t *host = &plan->hosts[number];
    const int32_t limit = passes_slots ? count_fitting(plan, number) : host->slots;
    const int32_t more = (int32_t)DART_MIN(missing, DART_MAX(0, limit - host->quota));
    host->quota += more;
    missing -= more;
  }
  return missing;
}

/* `num_sound` has one number a topology. Yields the sum of the quotas. */
static int64_t set_quotas(dart_plan_t *plan, const int32_t *num_sound, bool fills_slots) {
  int64_t total = 0;
  for (int32_t number = 0; number < plan->num_hosts; number++) {
    dart_plan_host_t *host = &plan->hosts[number];
    const int32_t fitting = count_fitting(plan, number);
    /* A count that fits is one of ranks. A larger one is of cores. */
    const bool counts_ranks = host->has_count && host->slots <= fitting;
    if (!counts_ranks)
      host->slots = fitting;
    if (plan->rules.ranks_per_host == 0)
      host->quota = counts_ranks && fills_slots ? host->slots
                                                : DART_MIN(host->slots, num_sound[host->topology]);
    total += host->quota;
  }
  return total;
}

dart_ret_t dart_plan_fit_threads(dart_plan_t *plan, int32_t num_ranks, bool may_pass_slots) {
  int32_t *num_sound = DART_ARENA_NEW(&plan->arena, int32_t, plan->num_topologies);
  if (!num_sound)
    return DART_ERR_NOMEM;
  int32_t most_cores = 0;
  for (int32_t i = 0; i < plan->num_topologies; i++) {
    const dart_layout_t *layout = plan->topologies[i].layout;
    if (!layout)
      continue;
    dart_packing_t packing;
    const dart_ret_t result =
        dart_packing_make(layout, (dart_span_t){0, layout->num_cpus}, plan->threads, &packing);
    free(packing.cores);
    DART_TRY(result);
    num_sound[i] = packing.num_sound;
    most_cores = DART_MAX(most_cores, layout->num_cores);
  }
  if (most_cores < plan->threads && !plan->rules.may_oversubscribe)
    return DART_FAIL(DART_ERR_INVAL,
                     "%d threads need as many cores, and a host has %d; lower --threads, give "
                     "another --topology, or pass --oversubscribe",
                     plan->threads, most_cores);

  int64_t missing = num_ranks - set_quotas(plan, num_sound, num_ranks == 0);
  for (int32_t host = 0; host < plan->num_hosts && most_cores < plan->threads; host++)
    plan->hosts[host].quota = DART_MAX(1, plan->hosts[host].quota);
  if (plan->rules.ranks_per_host > 0 || plan->rules.mapping.way == DART_WAY_PPR)
    return DART_OK;
  missing = raise_quotas(plan, missing, false);
  if (may_pass_slots)
    missing = raise_quotas(plan, missing, true);
  if (missing > 0 && !plan->rules.may_oversubscribe)
    return DART_FAIL(DART_ERR_INVAL,
                     "the hosts' slots and cores hold %" PRId64
                     " ranks of %d threads, not %d; lower -n or --threads, add hosts, or pass "
                     "--oversubscribe",
                     num_ranks - missing, plan->threads, num_ranks);
  return DART_OK;
}
