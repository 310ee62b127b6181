#include "check/fix.h"

#include <stdlib.h>

#include "base/array.h"

enum {
  MOST_LISTED_HOSTS = 32
};

/* Where the CPUs or the quota cannot hold all threads, the units get equal parts. */
static dart_ret_t find_masks(dart_fix_t *fix) {
  const dart_goal_t *goal = fix->goals.goals;
  int32_t *threads = NULL;
  DART_TRY(DART_ALLOC(threads, goal->num_units));
  const int32_t num_cpus = goal->sample->layout->num_cpus;
  int64_t total = 0;
  for (int32_t unit = 0; unit < goal->num_units; unit++) {
    threads[unit] = DART_MAX(1, dart_goal_threads(&fix->goals, goal, unit));
    if (goal->quota > 0 && goal->quota < threads[unit])
      threads[unit] = DART_MAX(1, dart_whole_cpus(goal->quota));
    total += threads[unit];
  }
  for (int32_t unit = 0; unit < goal->num_units; unit++) {
    if (total > num_cpus)
      threads[unit] = num_cpus / goal->num_units;
    fix->target.most_threads = DART_MAX(fix->target.most_threads, threads[unit]);
  }
  const dart_ret_t result = dart_fix_find_masks(&fix->goals, threads, &fix->masks);
  free(threads);
  if (result == DART_OK && !fix->masks.is_possible)
    return DART_FAIL(DART_ERR_OTHER, "found no placement of %d units on %d CPUs", goal->num_units,
                     num_cpus);
  return result;
}

static bool can_list_hosts(const dart_node_loads_t *loads) {
  if (loads->num_machines > MOST_LISTED_HOSTS)
    return false;
  for (int32_t host = 0; host < loads->job->num_hosts; host++)
    if (loads->machines[host].num_hosts > 0 &&
        !dart_is_plain_name(dart_job_host_name(loads->job, host)))
      return false;
  return true;
}

static bool adds_units_to_a_host(const dart_goals_t *goals) {
  const dart_node_loads_t *loads = goals->loads;
  for (int32_t host = 0; host < loads->job->num_hosts; host++)
    if (loads->machines[host].num_hosts > 0 &&
        !dart_peers_are_even(dart_node_loads_peers(loads, host)) &&
        dart_goals_of(goals, host).num_units > loads->machines[host].num_units)
      return true;
  return false;
}

static dart_ret_t set_target(dart_fix_t *fix) {
  const dart_goals_t *goals = &fix->goals;
  const dart_node_loads_t *loads = goals->loads;
  const int32_t num_listed = can_list_hosts(loads) ? loads->job->num_hosts : 0;
  for (int32_t host = 0; host < num_listed; host++)
    if (loads->machines[host].num_hosts > 0)
      dart_buffer_printf(&fix->hosts, "%s%s:%d", fix->hosts.size > 0 ? "," : "",
                         dart_job_host_name(loads->job, host),
                         dart_goals_of(goals, host).num_units);
  fix->target = (dart_fix_target_t){
      .layout = goals->goals[0].sample->layout,
      .ranks_per_host = goals->goals[0].num_units,
      .masks = &fix->masks.bindings,
      .size = goals->num_units,
      .num_hosts = loads->num_machines,
      .new_size = goals->num_units != loads->job->num_units ? goals->num_units : 0,
      .hosts = fix->hosts.data,
      .is_uniform = goals->is_uniform,
      .may_pass_slots = adds_units_to_a_host(goals),
      .are_hosts_alike = goals->num_goals == 1,
      .has_several_hosts = loads->num_machines > 1,
      .has_split_host = loads->has_split_host};
  for (int i = 0; i < goals->num_goals && !goals->has_more_goals; i++)
    fix->target.kinds[fix->target.num_kinds++] =
        (dart_fix_host_t){goals->goals[i].sample->layout, goals->goals[i].num_units};
  return dart_buffer_status(&fix->hosts);
}

typedef struct {
  dart_fix_search_t base;
  const dart_goals_t *goals;
  dart_candidate_t *best;
} search_t;

static dart_ret_t try_flags(dart_fix_search_t *base) {
  const search_t *search = (search_t *)base;
  return dart_candidate_try_flags(search->goals, base->launcher, &base->flags, search->best);
}

/* Whether every kind of host surely has the masks' CPUs. Without a cpuset, only those in use are
 * sure. */
static bool are_masks_granted(const dart_fix_t *fix) {
  const dart_host_bindings_t *masks = &fix->masks.bindings;
  DART_EACH(const dart_goal_t, goal, fix->goals.goals, fix->goals.num_goals) {
    const dart_host_bindings_t *present = &goal->sample->bindings;
    dart_cpuset_t granted = {0};
    for (int32_t unit = 0; unit < present->count; unit++)
      dart_cpulist_add_to(present->at[unit].mask, &granted);
    if (!dart_goal_is_unfenced(goal))
      dart_cpulist_add_to(goal->sample->layout->all_cpus, &granted);
    for (int32_t unit = 0; unit < masks->count; unit++)
      for (int32_t i = 0; i < masks->at[unit].mask.count; i++)
        if (!dart_cpuset_has(&granted, masks->at[unit].mask.at[i]))
          return false;
  }
  return true;
}

static bool are_good_enough(const dart_fix_t *fix, const dart_launcher_t *launcher,
                            dart_faults_t known, const dart_candidate_t *flags) {
  const dart_candidate_t *masks = &fix->masks;
  /* A scheduler refuses masks that leave the job's CPUs. */
  if (launcher->allocation && !are_masks_granted(fix))
    return true;
  /* Where masks need a shell, plain flags only have to cure the fault and add no new one. */
  if (launcher->masks_need_shell)
    return dart_candidate_compare(flags, masks, fix->goals.fault, DART_COMPARE_CURE) <= 0 &&
           !(flags->found & ~(known | masks->found | DART_FAULT_BIT(DART_FAULT_IDLE_CORES)));
  /* Units that fill a node exactly get what a plan and a binding give them. */
  if (masks->is_exact && masks->found == 0 &&
      !dart_bindings_are_prefix(&flags->bindings, &masks->bindings))
    return false;
  return dart_candidate_compare(flags, masks, fix->goals.fault, DART_COMPARE_ALL) <= 0;
}

static dart_ret_t find_flags(const dart_fix_t *fix, const dart_launcher_t *launcher,
                             dart_faults_t known, dart_candidate_t *best) {
  search_t search = {{&fix->target, launcher, .try_flags = try_flags}, &fix->goals, best};
  const dart_ret_t result = launcher->propose_fixes(&search.base);
  dart_buffer_release(&search.base.flags);
  dart_arena_release(&search.base.scratch);
  if (!are_good_enough(fix, launcher, known, best))
    dart_candidate_release(best);
  return result;
}

dart_ret_t dart_fix_find(dart_fix_t *fix, const dart_node_loads_t *loads, dart_fault_t fault,
                         int32_t model, dart_faults_t known) {
  *fix = (dart_fix_t){.flags = DART_NEW(dart_candidate_t, dart_num_launchers)};
  if (!fix->flags)
    return DART_ERR_NOMEM;
  dart_goals_set(&fix->goals, loads, fault, model);
  DART_TRY(set_target(fix));
  DART_TRY(find_masks(fix));
  for (int i = 0; i < dart_num_launchers; i++)
    if (dart_launchers[i]->fix_key)
      DART_TRY(find_flags(fix, dart_launchers[i], known, &fix->flags[i]));
  return DART_OK;
}

void dart_fix_write_flags(const dart_fix_t *fix, int launcher, dart_buffer_t *text) {
  const dart_candidate_t *chosen = dart_fix_choice(fix, launcher);
  dart_launchers[launcher]->write_fix(
      &fix->target, &(dart_fix_choice_t){chosen->flags.data, chosen->threads}, text);
}

void dart_fix_release(dart_fix_t *fix) {
  for (int i = 0; fix->flags && i < dart_num_launchers; i++)
    dart_candidate_release(&fix->flags[i]);
  free(fix->flags);
  dart_candidate_release(&fix->masks);
  dart_buffer_release(&fix->hosts);
}
