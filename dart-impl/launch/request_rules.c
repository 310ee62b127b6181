/* What a request's flags mean to one launcher, and which of them it would refuse. */
#include "launch/launcher.h"

/* Turns the ways to say "N ranks a host" into the one that the launcher has. */
static void settle_ranks_per_host(const dart_request_t *request, const dart_launcher_t *launcher,
                                  dart_rules_t *rules, dart_buffer_t *warnings) {
  dart_rule_t shorthand = request->shorthand;
  if (launcher->has_ranks_per_host) {
    if (shorthand.way == DART_WAY_PPR && shorthand.object == DART_OBJECT_NODE) {
      rules->ranks_per_host = shorthand.count;
      return;
    }
  } else if (rules->ranks_per_host > 0) {
    shorthand = (dart_rule_t){DART_WAY_PPR, DART_OBJECT_NODE, rules->ranks_per_host, NULL};
    rules->ranks_per_host = 0;
  }
  if (shorthand.way == DART_WAY_DEFAULT)
    return;
  if (request->has_map_by) {
    dart_buffer_printf(warnings,
                       "warning: --map-by makes Open MPI ignore the %d ranks a %s; write "
                       "--map-by ppr:%d:%s alone\n",
                       shorthand.count, dart_object_names[shorthand.object], shorthand.count,
                       dart_object_names[shorthand.object]);
    return;
  }
  if (rules->mapping.way == DART_WAY_NODE && rules->ranking.way == DART_WAY_DEFAULT)
    rules->ranking.way = DART_WAY_NODE;
  rules->mapping = shorthand;
}

static dart_ret_t check_cpus_per_rank(const dart_rules_t *rules) {
  const dart_object_t cpu = rules->counts_hwthreads ? DART_OBJECT_HWTHREAD : DART_OBJECT_CORE;
  if (rules->cpus_per_rank > 1 &&
      (dart_rule_is(rules->mapping, cpu) || dart_rule_is(rules->mapping, DART_OBJECT_HWTHREAD)))
    return DART_FAIL(DART_ERR_INVAL, "a %s is too small for PE=%d; write --map-by slot:PE=%d",
                     dart_object_names[rules->mapping.object], rules->cpus_per_rank,
                     rules->cpus_per_rank);
  if (rules->cpus_per_rank > 0 && rules->binding.way == DART_WAY_OBJECT &&
      rules->binding.object > cpu)
    return DART_FAIL(DART_ERR_INVAL, "PE=%d contradicts binding to a %s; write --bind-to %s",
                     rules->cpus_per_rank, dart_object_names[rules->binding.object],
                     dart_object_names[cpu]);
  return DART_OK;
}

dart_ret_t dart_request_rules(const dart_request_t *request, const dart_launcher_t *launcher,
                              dart_rules_t *rules, dart_buffer_t *warnings) {
  *rules = request->rules;
  if (launcher->settle_flags)
    return launcher->settle_flags(request, rules, warnings);
  if (!request->has_map_by)
    rules->mapping.way = request->old_way;
  if (rules->may_oversubscribe && rules->may_not_oversubscribe)
    return DART_FAIL(DART_ERR_INVAL, "give only one of --oversubscribe and --nooversubscribe");
  settle_ranks_per_host(request, launcher, rules, warnings);
  if ((rules->rankfile && rules->cpu_list) ||
      ((rules->rankfile || (rules->cpu_list && !rules->is_ordered)) &&
       (rules->mapping.way != DART_WAY_DEFAULT || rules->cpus_per_rank > 0)))
    return DART_FAIL(DART_ERR_INVAL,
                     "--rankfile, --cpu-set and --map-by each state the mapping; keep one");
  if (rules->is_ordered && !rules->cpu_list)
    return DART_FAIL(DART_ERR_INVAL, "cpu-list:ordered needs the CPUs; give --cpu-list too");
  if (launcher->settle_rules)
    launcher->settle_rules(request, rules);
  return check_cpus_per_rank(rules);
}

dart_ret_t dart_plan_settle_rules(dart_plan_t *plan) {
  const dart_request_t *request = &plan->request;
  plan->has_native_flags = !request->has_taskset;
  for (int32_t i = 0; i < request->num_flags; i++) {
    const dart_flag_t *flag = &request->flags[i];
    if (dart_launcher_knows(plan->launcher, flag))
      continue;
    const dart_launcher_t *owner = flag->owner;
    if (plan->launcher->uses_getopt || owner->uses_getopt)
      return DART_FAIL(DART_ERR_INVAL, "%s does not know %s; it is a flag for --launcher %s",
                       plan->launcher->title, flag->name, owner->name);
    plan->has_native_flags = false;
    const char *cure = flag->cure ? flag->cure : flag->option->cure;
    dart_error_set("%s does not know '%s%s%.80s'; %s", plan->launcher->title, flag->name,
                   flag->value ? " " : "", flag->value ? flag->value : "",
                   cure ? cure : "choose another --launcher, or launch by --emit command");
    DART_TRY(dart_plan_warn_unless_strict(plan));
  }
  const dart_way_t ranking = request->rules.ranking.way;
  if (request->old_way != DART_WAY_DEFAULT && !plan->launcher->settle_flags) {
    if (request->has_map_by && request->rules.mapping.way != request->old_way)
      return DART_FAIL(DART_ERR_INVAL, "--map-by contradicts --byslot or --bynode; keep --map-by");
    if (ranking != DART_WAY_DEFAULT && ranking != request->old_way) {
      plan->has_native_flags = false;
      dart_error_set(
          "Open MPI refuses --rank-by beside --byslot or --bynode; write --map-by instead");
      DART_TRY(dart_plan_warn_unless_strict(plan));
    }
  }
  return dart_request_rules(request, plan->launcher, &plan->rules, &plan->warnings);
}
