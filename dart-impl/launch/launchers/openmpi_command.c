/* Open MPI's launch line: plain flags where some give the plan, and else a rankfile. */
#include <string.h>

#include "base/array.h"
#include "launch/launchers/openmpi.h"

static dart_rule_t rule_of(dart_way_t way, dart_object_t object, int32_t count) {
  return (dart_rule_t){way, object, count, NULL};
}

/* Whether the flags would bind the ranks of each host as planned. */
static dart_ret_t bind_as_planned(const dart_plan_t *plan, const dart_rules_t *rules, bool *fits) {
  *fits = true;
  for (int32_t i = 0; i < plan->num_binding_sets && *fits; i++) {
    const dart_host_bindings_t *planned = &plan->binding_sets[i].bindings;
    dart_bind_order_t order = {plan->topologies[plan->binding_sets[i].topology].layout, *rules,
                               .num_ranks = planned->count};
    dart_host_bindings_t tried = {0};
    const dart_ret_t result = plan->launcher->bind(&order, &tried);
    *fits = result == DART_OK && dart_bindings_are_prefix(planned, &tried);
    dart_host_bindings_release(&tried);
    dart_arena_release(&order.scratch);
    if (result == DART_ERR_NOMEM)
      return result;
  }
  return DART_OK;
}

/* Open MPI 5 numbers ranks object by object, unless it is told to keep the order of mapping. */
static dart_ret_t try_rules(const dart_plan_t *plan, dart_rules_t *rules, bool *fits) {
  DART_TRY(bind_as_planned(plan, rules, fits));
  if (*fits || rules->ranking.way != DART_WAY_DEFAULT || !dart_openmpi_is_5(plan->launcher))
    return DART_OK;
  rules->ranking.way = DART_WAY_SLOT;
  DART_TRY(bind_as_planned(plan, rules, fits));
  if (!*fits)
    rules->ranking.way = DART_WAY_DEFAULT;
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

/* The plan's own mapping and binding, without what chooses hosts. */
static dart_ret_t restate_rules(dart_emission_t *emission, dart_rules_t *rules) {
  const dart_plan_t *plan = emission->plan;
  dart_rules_t own = plan->rules;
  dart_openmpi_fill_defaults(&own, plan->num_ranks, false);
  if (own.mapping.way == DART_WAY_PPR)
    DART_TRY(find_ppr(emission, own.mapping.object, &own.mapping));
  if (own.mapping.way == DART_WAY_PPR ||
      (own.mapping.way == DART_WAY_OBJECT && own.mapping.count == 1))
    rules->mapping = own.mapping;
  if (rules->ranking.way == DART_WAY_DEFAULT && own.ranking.way == DART_WAY_OBJECT &&
      !dart_openmpi_is_5(plan->launcher))
    rules->ranking = own.ranking;
  rules->binding = own.binding;
  rules->cpus_per_rank = own.cpus_per_rank;
  rules->counts_hwthreads = own.counts_hwthreads;
  rules->may_overload = own.may_overload;
  return DART_OK;
}

/* Looks for flags that give the plan's masks, given a slot for each rank. */
static dart_ret_t find_rules(dart_emission_t *emission, dart_rules_t *rules, bool *fits) {
  const dart_plan_t *plan = emission->plan;
  const dart_order_t order = dart_openmpi_order(emission);
  *rules =
      (dart_rules_t){.mapping.way = DART_WAY_SLOT,
                     .binding.way = DART_WAY_NONE,
                     .ranking.way = order == DART_ORDER_BY_NODE ? DART_WAY_NODE : DART_WAY_DEFAULT};
  *fits = order != DART_ORDER_OTHER;
  if (!*fits || !plan->is_bound)
    return DART_OK;
  if (plan->packs_threads) {
    rules->binding = rule_of(DART_WAY_OBJECT, DART_OBJECT_CORE, 1);
    rules->cpus_per_rank = plan->threads;
  } else if (plan->has_native_flags || dart_openmpi_is_5(plan->launcher)) {
    DART_TRY(restate_rules(emission, rules));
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

static void append_rule(const char *flag, dart_rule_t rule, bool is_5, dart_buffer_t *text) {
  dart_buffer_append_text(text, flag);
  if (rule.way == DART_WAY_PPR)
    dart_buffer_printf(text, "ppr:%d:", rule.count);
  if (dart_rule_has_objects(rule))
    dart_buffer_append_text(text, dart_openmpi_object_name(rule.object, is_5));
  else
    dart_rule_format(rule, text);
}

static void append_rules(const dart_rules_t *rules, bool is_5, dart_buffer_t *text) {
  append_rule(" --map-by ", rules->mapping, is_5, text);
  if (rules->cpus_per_rank > 0)
    dart_buffer_printf(text, ":PE=%d", rules->cpus_per_rank);
  if (rules->ranking.way != DART_WAY_DEFAULT)
    append_rule(" --rank-by ", rules->ranking, is_5, text);
  append_rule(" --bind-to ", rules->binding, is_5, text);
  if (rules->may_overload)
    dart_buffer_append_text(text, ":overload-allowed");
  if (rules->counts_hwthreads)
    dart_buffer_append_text(text, " --use-hwthread-cpus");
}

static dart_ret_t write_own_command(dart_emission_t *emission) {
  const dart_plan_t *plan = emission->plan;
  const bool is_5 = dart_openmpi_is_5(plan->launcher);
  const char *rankfile =
      is_5 ? "dart_plan.rankfile" : "dart-plan.rankfile"; /* 5 refuses a hyphen */
  dart_buffer_t *lines = &emission->lines;
  dart_buffer_t *text = &emission->text;
  dart_rules_t rules;
  bool has_flags = false;
  DART_TRY(find_rules(emission, &rules, &has_flags));
  if (!has_flags) {
    DART_TRY(dart_openmpi_rank_lines(emission, lines));
    DART_TRY(dart_emit_saving(emission, lines, rankfile));
  }
  const bool lists_hosts = dart_emit_can_list_hosts(emission);
  if (!lists_hosts) {
    dart_openmpi_slots_lines(emission, lines);
    DART_TRY(dart_emit_saving(emission, lines, "dart-plan.hostfile"));
  }
  dart_settings_unset(plan->launcher->settings, text);
  dart_buffer_append_text(text,
                          lists_hosts ? "mpirun --host " : "mpirun --hostfile dart-plan.hostfile");
  if (lists_hosts)
    dart_openmpi_host_list(emission, text);
  dart_buffer_printf(text, " -n %d", plan->num_ranks);
  if (has_flags) {
    append_rules(&rules, is_5, text);
  } else {
    dart_buffer_printf(text, " %s%s", is_5 ? "--map-by rankfile:file=" : "--rankfile ", rankfile);
    dart_openmpi_rankfile_flags(plan, text);
  }
  /* With a slot for each rank, Open MPI would not notice oversubscription, and ranks would spin. */
  if (plan->is_oversubscribed &&
      !strstr(dart_buffer_text(&plan->extra_flags), "mca mpi_yield_when_idle "))
    dart_buffer_append_text(text, " --mca mpi_yield_when_idle 1");
  return DART_OK;
}

dart_ret_t dart_openmpi_write_command(dart_emission_t *emission) {
  const dart_plan_t *plan = emission->plan;
  dart_buffer_t *text = &emission->text;
  DART_TRY(dart_openmpi_check_names(emission));
  dart_settings_unset(plan->launcher->settings, text);
  if (!dart_emit_as_typed(emission, "mpirun --hostfile", "-n")) {
    dart_buffer_truncate(text, 0);
    DART_TRY(write_own_command(emission));
  }
  dart_openmpi_keep_names(plan, text);
  return DART_OK;
}
