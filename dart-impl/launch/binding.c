#include "launch/binding.h"

#include <stdlib.h>

#include "base/array.h"
#include "launch/plan.h"

dart_ret_t dart_order_add(const dart_bind_order_t *order, const dart_cpuset_t *cpus,
                          dart_host_bindings_t *bindings) {
  const dart_unit_settings_t settings = {.omp_threads = order->threads};
  if (dart_cpuset_next(cpus, -1) >= 0)
    return dart_host_bindings_add(bindings, cpus, NULL, settings);
  dart_cpuset_t all = {0};
  dart_cpulist_add_to(order->layout->all_cpus, &all);
  return dart_host_bindings_add(bindings, &all, NULL, settings);
}

dart_ret_t dart_order_bind_unbound(const dart_bind_order_t *order, dart_host_bindings_t *bindings) {
  const dart_cpuset_t none = {0};
  for (int32_t i = 0; i < order->num_ranks; i++)
    DART_TRY(dart_order_add(order, &none, bindings));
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

dart_ret_t dart_order_rank(const dart_bind_order_t *order, const dart_span_t *locales,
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

static dart_binder_t *choose_binder(const dart_plan_t *plan, const dart_rules_t *rules) {
  if (rules->binding.way == DART_WAY_NONE)
    return dart_order_bind_unbound;
  if (plan->packs_threads)
    return dart_order_bind_threads;
  if (rules->binding.way == DART_WAY_LIST || rules->binding.count > 1 ||
      (rules->mapping.way == DART_WAY_OBJECT && rules->mapping.count > 1))
    return dart_order_bind_like_hydra;
  const bool needs_openmpi = rules->cpus_per_rank > 0 || rules->mapping.way == DART_WAY_PPR ||
                             rules->ranking.way == DART_WAY_OBJECT;
  return plan->launcher == DART_LAUNCHER_HYDRA && !needs_openmpi ? dart_order_bind_like_hydra
                                                                 : dart_order_bind_like_openmpi;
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

static dart_ret_t add_bindings(dart_plan_t *plan, int32_t number, bool is_oversubscribed) {
  const dart_plan_host_t *host = &plan->hosts[number];
  dart_rules_t rules = plan->rules;
  dart_bind_order_t order = {dart_plan_layout(plan, number), &rules, host->num_ranks, plan->threads,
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

  DART_TRY(DART_RESERVE(plan->binding_sets, plan->bindings_capacity, plan->num_binding_sets + 1));
  dart_plan_bindings_t *bindings = &plan->binding_sets[plan->num_binding_sets++];
  *bindings = (dart_plan_bindings_t){.topology = host->topology};
  const dart_ret_t result = choose_binder(plan, &rules)(&order, &bindings->bindings);
  if (result != DART_OK)
    return DART_FAIL_WITHIN(result, "on %s", dart_plan_host_name(plan, number));
  for (int32_t i = 0; i < bindings->bindings.count; i++)
    bindings->is_bound |= bindings->bindings.at[i].mask.count < order.layout->num_cpus;
  return DART_OK;
}

dart_ret_t dart_plan_bind_ranks(dart_plan_t *plan) {
  const bool is_oversubscribed = dart_plan_is_oversubscribed(plan);
  dart_intern_t kinds = {0};
  dart_ret_t result = DART_OK;
  for (int32_t number = 0; number < plan->num_hosts && result == DART_OK; number++) {
    dart_plan_host_t *host = &plan->hosts[number];
    if (host->num_ranks == 0)
      continue;
    const int32_t key[] = {host->topology, host->num_ranks, host->binding,
                           loses_binding(plan, number)};
    result = dart_intern_add(&kinds, key, sizeof key, &host->bindings);
    if (result == DART_OK && host->bindings == plan->num_binding_sets)
      result = add_bindings(plan, number, is_oversubscribed);
  }
  dart_intern_release(&kinds);
  return result;
}
