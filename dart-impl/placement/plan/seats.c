#include "placement/plan/seats.h"

#include <stdlib.h>

#include "base/array.h"
#include "placement/plan/plan.h"

dart_ret_t dart_seat_add(const dart_seat_order_t *order, const dart_cpuset_t *cpus,
                         dart_seating_t *seating) {
  const dart_seat_settings_t settings = {.omp_threads = order->threads};
  if (dart_cpuset_next(cpus, -1) >= 0)
    return dart_seating_add(seating, cpus, NULL, settings);
  dart_cpuset_t all = {0};
  dart_cpulist_add_to(order->layout->all_cpus, &all);
  return dart_seating_add(seating, &all, NULL, settings);
}

dart_ret_t dart_seat_unbound(const dart_seat_order_t *order, dart_seating_t *seating) {
  const dart_cpuset_t none = {0};
  for (int32_t i = 0; i < order->num_ranks; i++)
    DART_TRY(dart_seat_add(order, &none, seating));
  return DART_OK;
}

/* Goes round the objects, and each takes the first rank that is left within it. */
static void rank_round_objects(int32_t num_ranks, const dart_span_t *locales,
                               dart_objects_t objects, int32_t *cursors, bool *is_ranked,
                               int32_t *sequence) {
  int32_t done = 0;
  for (int32_t before = -1; done > before;) {
    before = done;
    for (int32_t object = 0; object < objects.count; object++) {
      int32_t *next = &cursors[object];
      while (*next < num_ranks &&
             (is_ranked[*next] || !dart_spans_meet(locales[*next], objects.at[object])))
        ++*next;
      if (*next < num_ranks) {
        is_ranked[*next] = true;
        sequence[done++] = *next;
      }
    }
  }
  for (int32_t i = 0; i < num_ranks; i++)
    if (!is_ranked[i])
      sequence[done++] = i;
}

dart_ret_t dart_seat_rank(const dart_seat_order_t *order, const dart_span_t *locales,
                          int32_t *sequence) {
  const dart_rule_t rule = order->rules->ranking;
  for (int32_t i = 0; i < order->num_ranks; i++)
    sequence[i] = i;
  if (rule.way != DART_WAY_OBJECT || order->rules->mapping.way == DART_WAY_SEQ)
    return DART_OK;
  dart_objects_t objects;
  dart_ret_t result = dart_objects_require(order->layout, rule.object, "--rank-by", &objects);
  int32_t *cursors = DART_NEW(int32_t, objects.count);
  bool *is_ranked = DART_NEW(bool, order->num_ranks);
  if (!cursors || !is_ranked)
    result = DART_ERR_NOMEM;
  if (result == DART_OK)
    rank_round_objects(order->num_ranks, locales, objects, cursors, is_ranked, sequence);
  free(is_ranked);
  free(cursors);
  free(objects.at);
  return result;
}

static dart_seater_t *choose_seater(const dart_plan_t *plan, const dart_rules_t *rules) {
  if (rules->binding.way == DART_WAY_NONE)
    return dart_seat_unbound;
  if (plan->packs_threads)
    return dart_seat_threads;
  if (rules->binding.way == DART_WAY_LIST || rules->binding.count > 1 ||
      (rules->mapping.way == DART_WAY_OBJECT && rules->mapping.count > 1))
    return dart_seat_like_hydra;
  const bool needs_openmpi = rules->cpus_per_rank > 0 || rules->mapping.way == DART_WAY_PPR ||
                             rules->ranking.way == DART_WAY_OBJECT;
  return plan->launcher == DART_LAUNCHER_HYDRA && !needs_openmpi ? dart_seat_like_hydra
                                                                 : dart_seat_like_openmpi;
}

static dart_ret_t read_host_binding(const dart_plan_t *plan, const dart_plan_host_t *host,
                                    dart_rules_t *rules) {
  const dart_hostfile_t *file = &plan->file;
  if (dart_rule_parse_binding(dart_intern_key(&file->texts, host->binding), rules) != DART_OK)
    return DART_FAIL_WITHIN(DART_ERR_INVAL, "%s:%d", dart_buffer_text(&file->source),
                            file->entries[host->entry].line);
  return DART_OK;
}

/* Whatever its flags say, Open MPI binds ranks that it maps in sequence only where it runs. */
static bool loses_binding(const dart_plan_t *plan, int32_t host) {
  return plan->rules.mapping.way == DART_WAY_SEQ && plan->launcher == DART_LAUNCHER_OPENMPI &&
         !plan->packs_threads && host != plan->local_host;
}

static dart_ret_t add_seating(dart_plan_t *plan, int32_t number, bool is_oversubscribed) {
  const dart_plan_host_t *host = &plan->hosts[number];
  dart_rules_t rules = plan->rules;
  dart_seat_order_t order = {dart_plan_layout(plan, number), &rules, host->num_ranks, plan->threads,
                             false};
  if (host->binding >= 0)
    DART_TRY(read_host_binding(plan, host, &rules));
  if (loses_binding(plan, number))
    rules.binding = (dart_rule_t){.way = DART_WAY_NONE};
  if (!plan->packs_threads) {
    if (plan->launcher == DART_LAUNCHER_OPENMPI || rules.cpus_per_rank > 0)
      order.unbinds_on_overload =
          dart_rules_settle_openmpi(&rules, plan->num_ranks, is_oversubscribed);
    else if (rules.binding.way == DART_WAY_DEFAULT)
      rules.binding.way = DART_WAY_NONE;
  }

  DART_TRY(DART_RESERVE(plan->seatings, plan->seating_capacity, plan->num_seatings + 1));
  dart_plan_seating_t *seating = &plan->seatings[plan->num_seatings++];
  *seating = (dart_plan_seating_t){.topology = host->topology};
  const dart_ret_t result = choose_seater(plan, &rules)(&order, &seating->seats);
  if (result != DART_OK)
    return DART_FAIL_WITHIN(result, "on %s", dart_plan_host_name(plan, number));
  for (int32_t i = 0; i < seating->seats.count; i++)
    seating->is_bound |= seating->seats.seats[i].mask.count < order.layout->num_cpus;
  return DART_OK;
}

dart_ret_t dart_plan_seat_ranks(dart_plan_t *plan) {
  const bool is_oversubscribed = dart_plan_is_oversubscribed(plan);
  dart_intern_t kinds = {0};
  dart_ret_t result = DART_OK;
  for (int32_t number = 0; number < plan->num_hosts && result == DART_OK; number++) {
    dart_plan_host_t *host = &plan->hosts[number];
    if (host->num_ranks == 0)
      continue;
    const int32_t key[] = {host->topology, host->num_ranks, host->binding,
                           loses_binding(plan, number)};
    result = dart_intern_add(&kinds, key, sizeof key, &host->seating);
    if (result == DART_OK && host->seating == plan->num_seatings)
      result = add_seating(plan, number, is_oversubscribed);
  }
  dart_intern_release(&kinds);
  return result;
}
