#include "check/fix_goal.h"

#include "base/array.h"

static bool may_grow(dart_fault_t fault) {
  return fault == DART_FAULT_UNEVEN_NODES || fault == DART_FAULT_IDLE_CORES ||
         fault == DART_FAULT_SHARED_GPU || fault == DART_FAULT_IDLE_GPUS;
}

/* The CPUs that the units' quotas add up to, or 0 if one has none. */
static double sum_quotas(const dart_host_bindings_t *bindings) {
  double sum = 0;
  for (int32_t unit = 0; unit < bindings->count; unit++) {
    if (bindings->at[unit].settings.quota <= 0)
      return 0;
    sum += bindings->at[unit].settings.quota;
  }
  return sum;
}

static int32_t count_wanted(const dart_goals_t *goals, int32_t machine) {
  const dart_peers_t *peers = dart_node_loads_peers(goals->loads, machine);
  if (dart_peers_are_even(peers))
    return goals->loads->machines[machine].num_units;
  const int32_t rounding =
      may_grow(goals->fault) ? peers->num_machines / 2 : peers->num_machines - 1;
  return (peers->num_units + rounding) / peers->num_machines;
}

/* The goal without the effect of quotas, which is slow to work out. */
static dart_goal_t sketch(const dart_goals_t *goals, int32_t machine) {
  const dart_peers_t *peers = dart_node_loads_peers(goals->loads, machine);
  const bool is_even = dart_peers_are_even(peers);
  const dart_host_class_t *sample =
      dart_job_host_class(goals->loads->job, is_even ? machine : peers->fullest);
  const bool must_state = !is_even && peers->fewest_threads != peers->most_threads;
  return (dart_goal_t){
      .sample = sample,
      .num_units = DART_MAX(1, DART_MIN(count_wanted(goals, machine), sample->layout->num_cpus)),
      .threads = must_state ? peers->most_threads : 0};
}

static dart_goal_t obey_quota(dart_goal_t goal) {
  const double quota = sum_quotas(&goal.sample->bindings);
  if (quota > 0 && quota < goal.num_units)
    goal.num_units = DART_MAX(1, dart_whole_cpus(quota));
  goal.quota = quota / goal.num_units;
  return goal;
}

dart_goal_t dart_goals_of(const dart_goals_t *goals, int32_t machine) {
  return obey_quota(sketch(goals, machine));
}

/* Hosts that differ only in their present masks have the same goal. */
static bool are_alike(const dart_goals_t *goals, const dart_goal_t *a, const dart_goal_t *b) {
  if (a->sample->layout != b->sample->layout || a->num_units != b->num_units ||
      a->quota != b->quota)
    return false;
  for (int32_t unit = 0; unit < a->num_units && a->sample != b->sample; unit++)
    if (dart_goal_threads(goals, a, unit) != dart_goal_threads(goals, b, unit))
      return false;
  return true;
}

static void note_goal(dart_goals_t *goals, const dart_goal_t *goal) {
  for (int i = 0; i < goals->num_goals; i++)
    if (are_alike(goals, goal, &goals->goals[i]))
      return;
  if (goals->num_goals == DART_MOST_GOALS)
    goals->has_more_goals = true;
  else
    goals->goals[goals->num_goals++] = *goal;
}

void dart_goals_set(dart_goals_t *goals, const dart_node_loads_t *loads, dart_fault_t fault,
                    int32_t model) {
  *goals = (dart_goals_t){loads, fault, model, .num_goals = 1, .is_uniform = true};
  goals->goals[0] = dart_goals_of(goals, model);
  int64_t total = 0;
  dart_goal_t sketched = {0};
  dart_goal_t goal = {0};
  for (int32_t machine = 0; machine < loads->job->num_hosts; machine++) {
    if (loads->machines[machine].num_hosts == 0)
      continue;
    const dart_goal_t next = sketch(goals, machine);
    if (next.sample != sketched.sample || next.num_units != sketched.num_units) {
      sketched = next;
      goal = obey_quota(next);
      note_goal(goals, &goal);
      goals->is_uniform &= goal.num_units == goals->goals[0].num_units;
    }
    total += goal.num_units;
  }
  goals->num_units =
      (int32_t)DART_MIN(total, may_grow(fault) ? DART_LIMIT_UNITS : loads->job->num_units);
}

int32_t dart_goal_threads(const dart_goals_t *goals, const dart_goal_t *goal, int32_t unit) {
  const dart_host_bindings_t *bindings = &goal->sample->bindings;
  const int32_t threads = goals->loads->circumstances.threads;
  if (goal->threads > 0)
    return goal->threads;
  return bindings->count > 0 ? dart_stated_threads(&bindings->at[unit % bindings->count], threads)
                             : threads;
}
