/* --threads T: how many ranks each host takes. */
#include <inttypes.h>

#include "base/array.h"
#include "job/host_class.h"
#include "launch/threads.h"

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

/* `num_local` has one number a topology. Yields the sum of the quotas. */
static int64_t set_quotas(dart_plan_t *plan, const int32_t *num_local, bool fills_slots) {
  int64_t total = 0;
  for (int32_t number = 0; number < plan->num_hosts; number++) {
    dart_plan_host_t *host = &plan->hosts[number];
    const int32_t fitting = count_fitting(plan, number);
    /* A slot count that fits means ranks. A larger one was meant as a count of cores. */
    const bool counts_ranks = host->has_count && host->slots <= fitting;
    if (!counts_ranks)
      host->slots = fitting;
    if (plan->rules.ranks_per_host == 0)
      host->quota = counts_ranks && fills_slots ? host->slots
                                                : DART_MIN(host->slots, num_local[host->topology]);
    total += host->quota;
  }
  return total;
}

/* Where all hosts have GPUs, the ranks spread over them all before more share each GPU. The quotas
 * must hold them. */
static void spread_over_gpus(dart_plan_t *plan, const int32_t *num_gpus) {
  for (int32_t host = 0; host < plan->num_hosts; host++)
    if (num_gpus[plan->hosts[host].topology] == 0)
      return;
  dart_plan_host_t *const end = plan->hosts + plan->num_hosts;
  int32_t sharers = 0;
  for (int64_t held = 0; held < plan->request.num_ranks;) {
    sharers++;
    held = 0;
    for (const dart_plan_host_t *host = plan->hosts; host < end; host++)
      held += DART_MIN(host->quota, sharers * num_gpus[host->topology]);
  }
  for (dart_plan_host_t *host = plan->hosts; host < end; host++)
    host->quota = DART_MIN(host->quota, sharers * num_gpus[host->topology]);
}

dart_ret_t dart_plan_fit_threads(dart_plan_t *plan, bool may_pass_slots) {
  const int32_t num_ranks = plan->request.num_ranks;
  int32_t *num_local = NULL;
  DART_TRY(DART_ARENA_ALLOC(&plan->arena, num_local, plan->num_topologies));
  int32_t *num_gpus = NULL;
  DART_TRY(DART_ARENA_ALLOC(&plan->arena, num_gpus, plan->num_topologies));
  int32_t most_cores = 0;
  for (int32_t i = 0; i < plan->num_topologies; i++) {
    const dart_layout_t *layout = plan->topologies[i].layout;
    if (!layout)
      continue;
    DART_TRY(dart_count_local_blocks(layout, (dart_span_t){0, layout->num_cpus}, plan->threads,
                                     &num_local[i]));
    num_gpus[i] = dart_layout_count_gpus(layout, -1);
    most_cores = DART_MAX(most_cores, layout->num_cores);
  }
  if (most_cores < plan->threads && !plan->rules.may_oversubscribe)
    return DART_FAIL(DART_ERR_INVAL,
                     "%d threads need as many cores, and a host has %d; lower --threads, give "
                     "another --topology, or pass --oversubscribe",
                     plan->threads, most_cores);

  int64_t missing = num_ranks - set_quotas(plan, num_local, num_ranks == 0);
  for (int32_t host = 0; host < plan->num_hosts && most_cores < plan->threads; host++)
    plan->hosts[host].quota = DART_MAX(1, plan->hosts[host].quota);
  if (plan->rules.ranks_per_host > 0 || plan->rules.mapping.way == DART_WAY_PPR)
    return DART_OK;
  if (num_ranks > 0 && missing < 0)
    spread_over_gpus(plan, num_gpus);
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
