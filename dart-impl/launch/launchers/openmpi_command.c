/* Open MPI's launch line: plain flags where some give the plan, and else a rankfile. */
#include <string.h>

#include "base/array.h"
#include "launch/launchers/openmpi.h"

static dart_rule_t rule_of(dart_way_t way, dart_object_t object, int32_t count) {
  return (dart_rule_t){way, object, count, NULL};
}

/* Whether the flags would bind the ranks of each host as planned. */
static dart_ret_t try_rules(const dart_plan_t *plan, const dart_rules_t *rules, bool *fits) {
  *fits = true;
  for (int32_t i = 0; i < plan->num_binding_sets && *fits; i++) {
    const dart_host_bindings_t *planned = &plan->binding_sets[i].bindings;
    dart_bind_order_t order = {plan->topologies[plan->binding_sets[i].topology].layout, *rules,
                               .num_ranks = planned->count};
    dart_host_bindings_t tried = {0};
    const dart_ret_t result = dart_openmpi_bind(&order, &tried);
    *fits = result == DART_OK && dart_bindings_are_prefix(planned, &tried);
    dart_host_bindings_release(&tried);
    dart_arena_release(&order.scratch);
    if (result == DART_ERR_NOMEM)
      return result;
  }
  return DART_OK;
}

/* ppr:N:OBJECT with the N that fills every host but the last, or no rule if there is none. */
static dart_ret_t find_ppr(dart_emission_t *emission, dart_object_t object, dart_rule_t *rule) {
  const dart_plan_t *plan = emission->plan;
  const int32_t first = emission->used_hosts[0];
  *rule = (dart_rule_t){0};
  dart_objects_t objects;
  DART_TRY(dart_objects_list(dart_plan_layout(plan, first), object, DART_NUMA_ALL, NULL,
                             &emission->arena, &objects));
  const int32_t num_ranks = plan->hosts[first].num_ranks;
  if (objects.count == 0 || num_ranks % objects.count != 0)
    return DART_OK;
  for (int32_t i = 1; i < emission->num_used; i++) {
    const dart_plan_host_t *host = &plan->hosts[emission->used_hosts[i]];
    if (host->topology != plan->hosts[first].topology || host->num_ranks > num_ranks ||
        (host->num_ranks < num_ranks && i < emission->num_used - 1))
      return DART_OK;
  }
  *rule = rule_of(DART_WAY_PPR, object, num_ranks / objects.count);
  return DART_OK;
}

/* Looks for flags that give the plan's masks, given a slot for each rank. */
static dart_ret_t find_rules(dart_emission_t *emission, dart_order_t order, dart_rules_t *rules,
                             bool *fits) {
  const dart_plan_t *plan = emission->plan;
  *rules = (dart_rules_t){.mapping.way = DART_WAY_SLOT, .binding.way = DART_WAY_NONE};
  *fits = order != DART_ORDER_OTHER;
  if (!*fits || !plan->is_bound)
    return DART_OK;
  if (plan->packs_threads) {
    rules->binding = rule_of(DART_WAY_OBJECT, DART_OBJECT_CORE, 1);
    rules->cpus_per_rank = plan->threads;
  } else if (plan->has_native_flags) {
    *rules = plan->rules;
    dart_openmpi_fill_defaults(rules, plan->num_ranks, false);
    if (order == DART_ORDER_BY_NODE || rules->ranking.way != DART_WAY_OBJECT)
      rules->ranking = (dart_rule_t){0};
    if (rules->mapping.way == DART_WAY_PPR)
      DART_TRY(find_ppr(emission, rules->mapping.object, &rules->mapping));
    if (rules->mapping.way < DART_WAY_OBJECT)
      rules->mapping.way = DART_WAY_SLOT;
  }
  if (rules->binding.way != DART_WAY_OBJECT || rules->binding.count > 1) {
    *fits = false;
    return DART_OK;
  }
  DART_TRY(try_rules(plan, rules, fits));

  static const dart_object_t objects[] = {DART_OBJECT_SOCKET, DART_OBJECT_NUMA,
                                          DART_OBJECT_L3CACHE};
  for (size_t i = 0; i < DART_COUNT_OF(objects) && !*fits; i++) {
    DART_TRY(find_ppr(emission, objects[i], &rules->mapping));
    if (rules->mapping.way == DART_WAY_PPR)
      DART_TRY(try_rules(plan, rules, fits));
    if (!*fits) {
      rules->mapping = rule_of(DART_WAY_OBJECT, objects[i], 1);
      DART_TRY(try_rules(plan, rules, fits));
    }
  }
  return DART_OK;
}

static void append_rules(const dart_rules_t *rules, dart_order_t order, dart_buffer_t *text) {
  dart_buffer_append_text(text, " --map-by ");
  dart_rule_format(rules->mapping, text);
  if (rules->cpus_per_rank > 0)
    dart_buffer_printf(text, ":PE=%d", rules->cpus_per_rank);
  if (order == DART_ORDER_BY_NODE)
    dart_buffer_append_text(text, " --rank-by node");
  else if (rules->ranking.way == DART_WAY_OBJECT)
    dart_buffer_printf(text, " --rank-by %s", dart_object_names[rules->ranking.object]);
  dart_buffer_append_text(text, " --bind-to ");
  dart_rule_format(rules->binding, text);
  if (rules->may_overload)
    dart_buffer_append_text(text, ":overload-allowed");
}

dart_ret_t dart_openmpi_write_command(dart_emission_t *emission) {
  DART_TRY(dart_openmpi_check_names(emission));
  if (dart_emit_as_typed(emission, "mpirun --hostfile", "-n"))
    return DART_OK;
  dart_buffer_t *lines = &emission->lines;
  const dart_plan_t *plan = emission->plan;
  dart_buffer_t *text = &emission->text;
  const dart_order_t order = dart_openmpi_order(emission);
  dart_rules_t rules;
  bool has_flags = false;
  DART_TRY(find_rules(emission, order, &rules, &has_flags));
  if (!has_flags) {
    DART_TRY(dart_openmpi_rank_lines(emission, lines, &rules.counts_hwthreads));
    DART_TRY(dart_emit_saving(emission, lines, "dart-plan.rankfile"));
  }
  if (dart_emit_can_list_hosts(emission)) {
    for (int32_t i = 0; i < emission->num_used; i++)
      dart_buffer_printf(text, "%s%s:%d", i == 0 ? "mpirun --host " : ",",
                         dart_plan_host_name(plan, emission->used_hosts[i]),
                         plan->hosts[emission->used_hosts[i]].num_ranks);
  } else {
    dart_openmpi_slots_lines(emission, lines);
    DART_TRY(dart_emit_saving(emission, lines, "dart-plan.hostfile"));
    dart_buffer_append_text(text, "mpirun --hostfile dart-plan.hostfile");
  }
  dart_buffer_printf(text, " -n %d", plan->num_ranks);
  if (has_flags)
    append_rules(&rules, order, text);
  else
    dart_buffer_append_text(text, " --rankfile dart-plan.rankfile");
  if (rules.counts_hwthreads)
    dart_buffer_append_text(text, " --use-hwthread-cpus");
  /* With a slot for each rank, Open MPI would not notice oversubscription, and ranks would spin. */
  if (plan->is_oversubscribed &&
      !strstr(dart_buffer_text(&plan->extra_flags), "mca mpi_yield_when_idle "))
    dart_buffer_append_text(text, " --mca mpi_yield_when_idle 1");
  return DART_OK;
}
