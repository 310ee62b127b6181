#include "check/fix_trial.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "job/share.h"
#include "launch/binding.h"

enum {
  MOST_WORDS = 7,
  /* Where CPUs are fought over. */
  GRAVE_FAULTS = DART_FAULT_BIT(DART_FAULT_UNEVEN_NODES) - 1
};

typedef struct {
  const dart_goals_t *goals;
  dart_launcher_t launcher;
  dart_rules_t rules;
  dart_candidate_t trial;
} tester_t;

/* Reads the flags as dart-plan does. The rules borrow from `text`, which is cut up. */
static dart_ret_t read_rules(tester_t *tester, char *text) {
  const char *words[MOST_WORDS + 1] = {0};
  char *rest = NULL;
  for (int i = 0; i < MOST_WORDS; i++)
    words[i] = strtok_r(i == 0 ? text : NULL, " ", &rest);
  dart_request_t request = {.is_strict = true};
  dart_buffer_t warnings = {0};
  bool are_native = false;
  dart_ret_t result = DART_OK;
  for (const char *const *next = words; *next && result == DART_OK;)
    result = dart_request_take(&request, &next);
  if (result == DART_OK)
    result = dart_request_rules(&request, tester->launcher, &tester->rules, &are_native, &warnings);
  dart_buffer_release(&warnings);
  dart_request_release(&request);
  return result;
}

/* Fills in the host class's host bindings and shares. */
static dart_ret_t binding_units(const tester_t *tester, const dart_goal_t *goal,
                                dart_host_class_t *host_class) {
  const dart_bind_order_t order = {host_class->layout, &tester->rules,
                                   .num_ranks = goal->num_units};
  dart_binder_t *binding_ranks =
      tester->rules.binding.way == DART_WAY_NONE ? dart_order_bind_unbound
      : tester->launcher == DART_LAUNCHER_HYDRA  ? dart_order_bind_like_hydra
                                                 : dart_order_bind_like_openmpi;
  DART_TRY(binding_ranks(&order, &host_class->bindings));
  for (int32_t binding = 0; binding < goal->num_units; binding++)
    host_class->bindings.at[binding].settings = (dart_unit_settings_t){
        .quota = goal->quota, .omp_threads = dart_goal_threads(tester->goals, goal, binding)};
  return dart_host_class_derive_shares(host_class);
}

/* If any unit has too many threads, all get the count that the smallest share can hold. */
static void fit_threads(const dart_goal_t *goal, const dart_host_class_t *host_class,
                        dart_candidate_t *trial) {
  int32_t fitting = INT32_MAX;
  bool is_crowded = false;
  int32_t most = 0;
  int64_t total = 0;
  for (int32_t binding = 0; binding < goal->num_units; binding++) {
    const int32_t wanted = host_class->bindings.at[binding].settings.omp_threads;
    is_crowded |= wanted > host_class->shares[binding].thread_limit;
    fitting = DART_MIN(fitting, host_class->shares[binding].thread_limit);
    most = DART_MAX(most, wanted);
    total += wanted;
  }
  trial->threads = is_crowded ? DART_MIN(fitting, most) : goal->threads;
  /* Where the count must fall anyway, a quarter more is a fair price for sound masks. */
  const int32_t num_cpus = host_class->layout->num_cpus;
  const int32_t bearable = total > num_cpus ? 3 * num_cpus / (4 * goal->num_units) : INT32_MAX;
  for (int32_t binding = 0; binding < goal->num_units && is_crowded; binding++) {
    const int32_t wanted = host_class->bindings.at[binding].settings.omp_threads;
    trial->lost_threads += DART_MAX(0, wanted - fitting);
    trial->needlessly_lost += DART_MAX(0, DART_MIN(wanted, bearable) - fitting);
  }
}

static void look_at_masks(const dart_host_class_t *host_class, dart_candidate_t *trial) {
  double least = INT32_MAX;
  double total = 0;
  double wanted = 0;
  trial->fastest_kind = INT32_MAX;
  for (int32_t binding = 0; binding < host_class->bindings.count; binding++) {
    const dart_share_t *share = &host_class->shares[binding];
    const double threads = DART_MAX(1, host_class->bindings.at[binding].settings.omp_threads);
    trial->overlaps |= dart_whole_cpus(share->cpus) < host_class->bindings.at[binding].mask.count;
    least = DART_MIN(least, share->figures.num_cores / threads);
    const dart_core_t *core =
        &host_class->layout->cores[host_class->layout->cpus[share->first_cpu].core];
    trial->fastest_kind = DART_MIN(trial->fastest_kind, share->figures.is_mixed ? 0 : core->kind);
    total += share->figures.num_cores;
    wanted += threads;
  }
  trial->is_lopsided = least < 0.8 * total / wanted;
}

static bool strays_from_devices(const dart_host_class_t *host_class, bool uses_network) {
  const dart_layout_t *layout = host_class->layout;
  dart_cpuset_t homes = {0};
  dart_layout_device_homes(layout, uses_network, &homes);
  for (int32_t binding = 0; binding < host_class->bindings.count; binding++) {
    const dart_cpulist_t mask = host_class->bindings.at[binding].mask;
    for (int32_t i = 0; i < mask.count; i++)
      if (!dart_cpuset_has(&homes, layout->cores[dart_layout_core_of(layout, mask.at[i])].numa + 1))
        return true;
  }
  return false;
}

static dart_ret_t try_goal(tester_t *tester, int number) {
  const dart_goal_t *goal = &tester->goals->goals[number];
  dart_candidate_t *trial = &tester->trial;
  dart_host_class_t host_class = {.layout = dart_layout_retain(goal->sample->layout)};
  dart_verdict_t verdict = {0};
  dart_ret_t result = binding_units(tester, goal, &host_class);
  if (result == DART_OK && number == 0)
    fit_threads(goal, &host_class, trial);
  const dart_circumstances_t circumstances = {trial->threads,
                                              tester->goals->loads->circumstances.uses_network};
  if (result == DART_OK)
    result = dart_host_class_judge(&host_class, circumstances, &verdict);
  if (result == DART_OK && number == 0) {
    look_at_masks(&host_class, trial);
    trial->strays = tester->goals->fault == DART_FAULT_REMOTE_DEVICE &&
                    strays_from_devices(&host_class, circumstances.uses_network);
    trial->is_possible = true;
    trial->found = verdict.found;
    trial->present = verdict.present;
    trial->bindings = host_class.bindings;
    host_class.bindings = (dart_host_bindings_t){0};
  } else {
    trial->elsewhere |= result == DART_OK ? verdict.found : GRAVE_FAULTS;
  }
  free(verdict.of_binding);
  dart_host_class_release(&host_class);
  return result == DART_ERR_NOMEM ? result : DART_OK;
}

static dart_ret_t try_flags(tester_t *tester, dart_buffer_t *flags) {
  dart_buffer_append_text(&tester->trial.flags, dart_buffer_text(flags));
  DART_TRY(dart_buffer_status(flags));
  DART_TRY(dart_buffer_status(&tester->trial.flags));
  const dart_ret_t result = read_rules(tester, flags->data);
  if (result != DART_OK)
    return result == DART_ERR_NOMEM ? result : DART_OK;
  DART_TRY(try_goal(tester, 0));
  for (int goal = 1; goal < tester->goals->num_goals && tester->trial.is_possible; goal++)
    DART_TRY(try_goal(tester, goal));
  return DART_OK;
}

static bool is_perfect(const dart_candidate_t *trial) {
  return trial->is_possible && trial->lost_threads == 0 &&
         (trial->present | trial->elsewhere) == 0 && !trial->is_lopsided && !trial->overlaps &&
         !trial->strays;
}

dart_ret_t dart_candidate_enter(const dart_goals_t *goals, dart_launcher_t launcher,
                                dart_buffer_t *flags, dart_candidate_t *best) {
  tester_t tester = {.goals = goals, .launcher = launcher};
  const dart_ret_t result = is_perfect(best) ? DART_OK : try_flags(&tester, flags);
  dart_buffer_truncate(flags, 0);
  if (result == DART_OK &&
      dart_candidate_compare(&tester.trial, best, goals->fault, DART_CARE_NICETIES) < 0) {
    dart_candidate_release(best);
    *best = tester.trial;
  } else {
    dart_candidate_release(&tester.trial);
  }
  return result;
}

/* A number in which one fault outweighs all the lesser ones. */
static int64_t gravity_of(dart_faults_t faults) {
  int64_t gravity = 0;
  for (int fault = 0; fault < DART_NUM_FAULTS; fault++)
    gravity = 2 * gravity + (faults >> fault & 1);
  return gravity;
}

enum {
  NUM_COSTS = 13
};

/* The weightiest first. A fault that is only no longer avoidable has not been cured. */
static void list_costs(const dart_candidate_t *trial, dart_fault_t fault,
                       int64_t costs[NUM_COSTS]) {
  const int64_t list[NUM_COSTS] = {
      !trial->is_possible,
      trial->present & DART_FAULT_BIT(fault),
      gravity_of(trial->found & GRAVE_FAULTS),
      trial->needlessly_lost,
      gravity_of(trial->elsewhere & (GRAVE_FAULTS | DART_FAULT_BIT(fault))),
      trial->fastest_kind,
      trial->strays,
      gravity_of(trial->found),
      gravity_of(trial->elsewhere),
      trial->lost_threads,
      trial->is_lopsided,
      trial->overlaps,
      gravity_of(trial->present)};
  memcpy(costs, list, sizeof list);
}

int dart_candidate_compare(const dart_candidate_t *a, const dart_candidate_t *b, dart_fault_t fault,
                           dart_care_t care) {
  static const int counts[] = {[DART_CARE_CURE] = 7, [DART_CARE_NICETIES] = NUM_COSTS};
  int64_t costs[2][NUM_COSTS];
  list_costs(a, fault, costs[0]);
  list_costs(b, fault, costs[1]);
  for (int i = 0; i < counts[care]; i++)
    if (costs[0][i] != costs[1][i])
      return DART_COMPARE(costs[0][i], costs[1][i]);
  return 0;
}

void dart_candidate_release(dart_candidate_t *trial) {
  dart_buffer_release(&trial->flags);
  dart_host_bindings_release(&trial->bindings);
  *trial = (dart_candidate_t){0};
}
