#include "launch/mapping.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/array.h"

void dart_placer_add_turn(dart_placer_t *placer, int32_t host, int32_t block, int32_t left) {
  if (block > 0 && left > 0)
    placer->turns[placer->num_turns++] = (dart_turn_t){host, block, left};
}

void dart_placer_deal(dart_placer_t *placer) {
  dart_plan_t *plan = placer->plan;
  while (placer->num_turns > 0 && placer->num_placed < plan->num_ranks) {
    const int32_t num_turns = placer->num_turns;
    placer->num_turns = 0;
    for (int32_t i = 0; i < num_turns; i++) {
      const dart_turn_t turn = placer->turns[i];
      const int32_t block =
          DART_MIN(DART_MIN(turn.block, turn.left), plan->num_ranks - placer->num_placed);
      for (int32_t k = 0; k < block; k++)
        plan->host_of_rank[placer->num_placed++] = turn.host;
      dart_placer_add_turn(placer, turn.host, turn.block, turn.left - block);
    }
  }
}

int64_t dart_plan_total_quota(const dart_plan_t *plan) {
  int64_t total = 0;
  for (int32_t host = 0; host < plan->num_hosts; host++)
    total += plan->hosts[host].quota;
  return total;
}

/* Settles the number of ranks: the one asked for, or else `fill`. */
static dart_ret_t set_size(dart_placer_t *placer, int64_t fill) {
  dart_plan_t *plan = placer->plan;
  const int64_t size = plan->request.num_ranks > 0 ? plan->request.num_ranks : fill;
  if (size == 0)
    return DART_FAIL(DART_ERR_INVAL, "no host has a slot; raise a count");
  if (size > DART_LIMIT_UNITS)
    return DART_FAIL(DART_ERR_INVAL, "%" PRId64 " slots are past the limit of %d ranks; give -n",
                     size, DART_LIMIT_UNITS);
  plan->num_ranks = (int32_t)size;
  plan->host_of_rank = DART_ARENA_NEW(&plan->arena, int32_t, size);
  return plan->host_of_rank ? DART_OK : DART_ERR_NOMEM;
}

dart_ret_t dart_placer_fill_slots(dart_placer_t *placer) {
  const dart_plan_t *plan = placer->plan;
  const int64_t slots = dart_plan_total_quota(plan);
  DART_TRY(set_size(placer, DART_MAX(slots, placer->least_size)));
  if (plan->num_ranks > slots && !placer->may_oversubscribe)
    return DART_FAIL(DART_ERR_INVAL,
                     "%d ranks are more than the %" PRId64
                     " slots; lower -n, add hosts, or pass --oversubscribe",
                     plan->num_ranks, slots);
  return DART_OK;
}

/* Numbers the ranks once the hosts have their counts: host by host, or round robin. */
static void rank_counts(dart_placer_t *placer) {
  const dart_rules_t *rules = &placer->plan->rules;
  const dart_way_t way =
      rules->ranking.way != DART_WAY_DEFAULT ? rules->ranking.way : rules->mapping.way;
  for (int32_t host = 0; host < placer->plan->num_hosts; host++)
    dart_placer_add_turn(placer, host, way == DART_WAY_NODE ? 1 : placer->counts[host],
                         placer->counts[host]);
  dart_placer_deal(placer);
}

/* The remainder goes to the earlier hosts, counted from the first that has a slot. */
static void split_evenly(dart_placer_t *placer, int32_t num_ranks) {
  const int32_t num_hosts = placer->plan->num_hosts;
  int32_t first = 0;
  while (first < num_hosts && placer->plan->hosts[first].quota == 0)
    first++;
  for (int32_t i = 0; i < num_hosts; i++)
    placer->counts[(first + i) % num_hosts] += num_ranks / num_hosts + (i < num_ranks % num_hosts);
}

static dart_ret_t place_by_slot(dart_placer_t *placer) {
  const dart_plan_t *plan = placer->plan;
  DART_TRY(dart_placer_fill_slots(placer));
  int32_t left = plan->num_ranks;
  for (int32_t host = 0; host < plan->num_hosts; host++) {
    placer->counts[host] = DART_MIN(left, plan->hosts[host].quota);
    left -= placer->counts[host];
  }
  split_evenly(placer, left);
  rank_counts(placer);
  return DART_OK;
}

/* As in Open MPI, each pass divides the remaining ranks by the number of hosts in the pass before.
 */
static void count_in_passes(dart_placer_t *placer) {
  const dart_plan_t *plan = placer->plan;
  for (int32_t host = 0; host < plan->num_hosts; host++)
    dart_placer_add_turn(placer, host, 1, plan->hosts[host].quota);
  int32_t takers = placer->may_oversubscribe ? plan->num_hosts : placer->num_turns;
  for (int32_t left = plan->num_ranks; left > 0 && takers > 0;) {
    const int32_t share = DART_MAX(1, left / takers);
    const int32_t num_larger = left >= takers ? left % takers : 0;
    takers = placer->num_turns;
    placer->num_turns = 0;
    for (int32_t i = 0; i < takers; i++) {
      const dart_turn_t turn = placer->turns[i];
      const int32_t taken = DART_MIN(DART_MIN(share + (i < num_larger), turn.left), left);
      placer->counts[turn.host] += taken;
      left -= taken;
      dart_placer_add_turn(placer, turn.host, 1, turn.left - taken);
    }
  }
  placer->num_turns = 0;
}

static dart_ret_t place_by_node(dart_placer_t *placer) {
  DART_TRY(dart_placer_fill_slots(placer));
  if (placer->plan->num_ranks > dart_plan_total_quota(placer->plan))
    split_evenly(placer, placer->plan->num_ranks);
  else
    count_in_passes(placer);
  rank_counts(placer);
  return DART_OK;
}

static dart_ret_t check_counts(const dart_placer_t *placer) {
  const dart_plan_t *plan = placer->plan;
  for (int32_t host = 0; host < plan->num_hosts && !placer->may_oversubscribe; host++)
    if (placer->counts[host] > plan->hosts[host].slots)
      return DART_FAIL(DART_ERR_INVAL,
                       "%s would get %d ranks, more than its %d slots; give it fewer, or pass "
                       "--oversubscribe",
                       dart_plan_host_name(plan, host), placer->counts[host],
                       plan->hosts[host].slots);
  return DART_OK;
}

bool dart_placer_skips(const dart_placer_t *placer, int32_t host) {
  return placer->plan->hosts[host].slots == 0 && !placer->may_oversubscribe &&
         !placer->plan->packs_threads;
}

/* Sets each count to what ppr:N:OBJECT allows. `room` is scratch, with one number a topology. */
static dart_ret_t count_per_resource(dart_placer_t *placer, int32_t *room, int64_t *total) {
  const dart_plan_t *plan = placer->plan;
  const dart_rule_t rule = plan->rules.mapping;
  for (int32_t host = 0; host < plan->num_hosts; host++) {
    int32_t *count = &room[plan->hosts[host].topology];
    if (*count == 0) {
      dart_objects_t objects;
      DART_TRY(dart_objects_list(dart_plan_layout(plan, host), rule.object,
                                 plan->packs_threads ? DART_NUMA_NEAREST : DART_NUMA_ALL,
                                 "--map-by", &placer->plan->arena, &objects));
      *count = (int32_t)DART_MIN((int64_t)objects.count * rule.count, DART_LIMIT_UNITS);
    }
    placer->counts[host] = dart_placer_skips(placer, host) ? 0 : *count;
    *total += placer->counts[host];
  }
  return DART_OK;
}

static dart_ret_t place_per_resource(dart_placer_t *placer) {
  dart_plan_t *plan = placer->plan;
  int32_t *room = NULL;
  DART_TRY(DART_ARENA_ALLOC(&plan->arena, room, plan->num_topologies));
  int64_t total = 0;
  DART_TRY(count_per_resource(placer, room, &total));
  const int64_t slots = dart_plan_total_quota(plan);
  DART_TRY(
      set_size(placer, placer->is_sized_by_slots && slots > 0 ? DART_MIN(slots, total) : total));
  if (plan->num_ranks > total)
    return DART_FAIL(DART_ERR_INVAL,
                     "%d ranks are more than the %" PRId64
                     " that %d a %s give; lower -n, or raise --npernode or the N of ppr:N",
                     plan->num_ranks, total, plan->rules.mapping.count,
                     dart_object_names[plan->rules.mapping.object]);
  for (int32_t host = 0, left = plan->num_ranks; host < plan->num_hosts; host++) {
    placer->counts[host] = DART_MIN(placer->counts[host], left);
    left -= placer->counts[host];
  }
  DART_TRY(check_counts(placer));
  rank_counts(placer);
  return DART_OK;
}

/* One rank for each line of a file, and for each slot of an allocation. */
static dart_ret_t place_in_sequence(dart_placer_t *placer) {
  const dart_plan_t *plan = placer->plan;
  int64_t total = 0;
  for (int32_t entry = 0; entry < plan->file.num_entries; entry++) {
    const int32_t count = plan->file.origin == DART_HOSTS_FROM_FILE
                              ? 1
                              : dart_host_entry_count(&plan->file.entries[entry], 1);
    if (plan->host_of_entry[entry] >= 0) {
      dart_placer_add_turn(placer, plan->host_of_entry[entry], count, count);
      total += count;
    }
  }
  DART_TRY(set_size(placer, total));
  if (plan->num_ranks > total)
    return DART_FAIL(DART_ERR_INVAL,
                     "--map-by seq needs a line for each of the %d ranks, and has %" PRId64
                     "; lower -n",
                     plan->num_ranks, total);
  dart_placer_deal(placer);
  for (int32_t rank = 0; rank < plan->num_ranks; rank++)
    placer->counts[plan->host_of_rank[rank]]++;
  return check_counts(placer);
}

dart_ret_t dart_place_in_rounds(dart_placer_t *placer, bool stops_at_ceilings) {
  const dart_plan_t *plan = placer->plan;
  DART_TRY(dart_placer_fill_slots(placer));
  const bool stops_at_slots =
      !placer->may_oversubscribe ||
      (plan->packs_threads && plan->num_ranks <= dart_plan_total_quota(plan));
  for (int32_t number = 0; number < plan->num_hosts; number++) {
    const dart_plan_host_t *host = &plan->hosts[number];
    int32_t limit = INT32_MAX;
    if (stops_at_slots)
      limit = host->quota;
    else if (stops_at_ceilings && host->ceiling > 0)
      limit = DART_MAX(host->ceiling, host->quota);
    dart_placer_add_turn(
        placer, number,
        plan->rules.mapping.way == DART_WAY_NODE ? DART_MIN(1, host->quota) : host->quota, limit);
  }
  dart_placer_deal(placer);
  if (placer->num_placed < plan->num_ranks)
    return DART_FAIL(DART_ERR_INVAL,
                     "%d ranks are more than the %d that the hosts' ceilings allow; lower -n, or "
                     "raise max_slots",
                     plan->num_ranks, placer->num_placed);
  return DART_OK;
}

dart_ret_t dart_place_by_rules(dart_placer_t *placer) {
  switch (placer->plan->rules.mapping.way) {
  case DART_WAY_SEQ:
    return place_in_sequence(placer);
  case DART_WAY_PPR:
    return place_per_resource(placer);
  case DART_WAY_NODE:
    return place_by_node(placer);
  default:
    return place_by_slot(placer);
  }
}

static dart_ret_t group_by_host(dart_plan_t *plan) {
  DART_TRY(DART_ARENA_ALLOC(&plan->arena, plan->binding_of_rank, plan->num_ranks));
  DART_TRY(DART_ARENA_ALLOC(&plan->arena, plan->ranks_by_host, plan->num_ranks));
  for (int32_t rank = 0; rank < plan->num_ranks; rank++)
    plan->binding_of_rank[rank] = plan->hosts[plan->host_of_rank[rank]].num_ranks++;
  for (int32_t host = 0, first = 0; host < plan->num_hosts; host++) {
    if (plan->hosts[host].num_ranks > DART_LIMIT_HOST_UNITS)
      return DART_FAIL(DART_ERR_INVAL,
                       "%s would get %d ranks, past the limit of %d a host; lower -n, or add hosts",
                       dart_plan_host_name(plan, host), plan->hosts[host].num_ranks,
                       DART_LIMIT_HOST_UNITS);
    plan->hosts[host].first_rank = first;
    first += plan->hosts[host].num_ranks;
    plan->is_oversubscribed |= plan->hosts[host].num_ranks > plan->hosts[host].slots;
  }
  for (int32_t rank = 0; rank < plan->num_ranks; rank++) {
    const int32_t first = plan->hosts[plan->host_of_rank[rank]].first_rank;
    plan->ranks_by_host[first + plan->binding_of_rank[rank]] = rank;
  }
  return DART_OK;
}

dart_ret_t dart_plan_place_ranks(dart_plan_t *plan, bool may_oversubscribe,
                                 dart_ret_t (*place)(dart_placer_t *placer)) {
  dart_placer_t placer = {plan, may_oversubscribe,
                          .turns = DART_NEW(dart_turn_t, plan->file.num_entries + 1),
                          .counts = DART_NEW(int32_t, plan->num_hosts)};
  const dart_ret_t result = placer.turns && placer.counts ? place(&placer) : DART_ERR_NOMEM;
  free(placer.turns);
  free(placer.counts);
  DART_TRY(result);
  return group_by_host(plan);
}
