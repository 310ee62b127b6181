#include "launch/mapping.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/number.h"

/* Numbers the ranks once the hosts have their counts: host by host, or round robin. */
static dart_ret_t rank_counts(dart_placer_t *placer) {
  const dart_rules_t *rules = &placer->plan->rules;
  const dart_way_t way =
      rules->ranking.way != DART_WAY_DEFAULT ? rules->ranking.way : rules->mapping.way;
  int32_t *blocks = placer->counts;
  if (way == DART_WAY_SPAN) {
    const dart_object_t object = dart_rules_ranked_object(rules);
    if (!dart_rule_is(rules->mapping, object))
      return DART_FAIL(DART_ERR_INVAL,
                       "cannot plan a --rank-by that spans, unless it is beside --map-by %s",
                       dart_object_names[object]);
    DART_TRY(DART_ARENA_ALLOC(&placer->scratch, blocks, placer->plan->num_hosts));
    DART_TRY(dart_placer_count_objects(placer, object, "--rank-by", blocks));
  }
  for (int32_t host = 0; host < placer->plan->num_hosts; host++)
    dart_placer_add_turn(placer, host, way == DART_WAY_NODE ? 1 : blocks[host],
                         placer->counts[host]);
  dart_placer_deal(placer);
  return DART_OK;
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
  return rank_counts(placer);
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
  return rank_counts(placer);
}

/* SPAN divides the ranks among the objects of all hosts, whatever each host's slots are. */
static dart_ret_t place_across_hosts(dart_placer_t *placer) {
  const dart_plan_t *plan = placer->plan;
  DART_TRY(dart_placer_fill_slots(placer));
  DART_TRY(
      dart_placer_count_objects(placer, plan->rules.mapping.object, "--map-by", placer->counts));
  int64_t total = 0;
  for (int32_t host = 0; host < plan->num_hosts; host++) {
    placer->counts[host] *= !dart_placer_skips(placer, host);
    total += placer->counts[host];
  }
  const int64_t each = plan->num_ranks / DART_MAX(1, total);
  int64_t left = plan->num_ranks - each * total;
  for (int32_t host = 0; host < plan->num_hosts; host++) {
    const int64_t extra = DART_MIN(left, placer->counts[host]);
    placer->counts[host] = (int32_t)(each * placer->counts[host] + extra);
    left -= extra;
  }
  return rank_counts(placer);
}

static dart_ret_t place_per_resource(dart_placer_t *placer) {
  dart_plan_t *plan = placer->plan;
  DART_TRY(
      dart_placer_count_objects(placer, plan->rules.mapping.object, "--map-by", placer->counts));
  int64_t total = 0;
  for (int32_t host = 0; host < plan->num_hosts; host++) {
    const int64_t count = (int64_t)placer->counts[host] * plan->rules.mapping.count;
    placer->counts[host] =
        dart_placer_skips(placer, host) ? 0 : (int32_t)DART_MIN(count, DART_LIMIT_UNITS);
    total += placer->counts[host];
  }
  const int64_t slots = dart_plan_total_quota(plan);
  DART_TRY(dart_placer_set_size(
      placer, placer->is_sized_by_slots && slots > 0 ? DART_MIN(slots, total) : total));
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
  DART_TRY(dart_placer_check_counts(placer));
  return rank_counts(placer);
}

/* One rank for each line of a file or item of --host, and for each slot of another list. */
static dart_ret_t place_in_sequence(dart_placer_t *placer) {
  const dart_plan_t *plan = placer->plan;
  int64_t total = 0;
  for (int32_t entry = 0; entry < plan->file.num_entries; entry++) {
    const int32_t count =
        plan->file.origin == DART_HOSTS_FROM_FILE || plan->request.has_openmpi_host_list
            ? 1
            : dart_host_entry_count(&plan->file.entries[entry], 1);
    if (plan->host_of_entry[entry] >= 0) {
      dart_placer_add_turn(placer, plan->host_of_entry[entry], count, count);
      total += count;
    }
  }
  DART_TRY(dart_placer_set_size(placer, total));
  if (plan->num_ranks > total)
    return DART_FAIL(DART_ERR_INVAL,
                     "--map-by seq needs a line for each of the %d ranks, and has %" PRId64
                     "; lower -n",
                     plan->num_ranks, total);
  dart_placer_deal(placer);
  for (int32_t rank = 0; rank < plan->num_ranks; rank++)
    placer->counts[plan->host_of_rank[rank]]++;
  return dart_placer_check_counts(placer);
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

/* Hydra's -rankmap has the number of each rank's host, and starts over at its end. */
static dart_ret_t place_by_rank_map(dart_placer_t *placer) {
  dart_plan_t *plan = placer->plan;
  DART_TRY(dart_placer_fill_slots(placer));
  const char *cursor = plan->rules.rank_map;
  for (int32_t rank = 0; rank < plan->num_ranks; rank++, cursor += *cursor == ',') {
    int64_t host = 0;
    cursor = *cursor ? cursor : plan->rules.rank_map;
    if (!dart_scan_digits(&cursor, &host) || host >= plan->num_hosts)
      return DART_FAIL(DART_ERR_INVAL, "-rankmap has no host from 0 to %d for rank %d; mend it",
                       plan->num_hosts - 1, rank);
    plan->host_of_rank[rank] = (int32_t)host;
  }
  return DART_OK;
}

dart_ret_t dart_place_by_rules(dart_placer_t *placer) {
  const dart_rules_t *rules = &placer->plan->rules;
  if (rules->rankfile) {
    DART_TRY(dart_place_by_rankfile(placer));
    return dart_placer_check_counts(placer);
  }
  if (rules->rank_map)
    return place_by_rank_map(placer);
  switch (rules->mapping.way) {
  case DART_WAY_SEQ:
    return place_in_sequence(placer);
  case DART_WAY_PPR:
    return place_per_resource(placer);
  case DART_WAY_NODE:
    return place_by_node(placer);
  default:
    return rules->spans && rules->mapping.way == DART_WAY_OBJECT ? place_across_hosts(placer)
                                                                 : place_by_slot(placer);
  }
}
