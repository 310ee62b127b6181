#include "check/candidate.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "launch/request.h"

enum {
  /* Those in which threads compete for CPUs. */
  GRAVE_FAULTS = DART_FAULT_BIT(DART_FAULT_UNEVEN_NODES) - 1
};

typedef struct {
  const dart_goals_t *goals;
  dart_binder_t *bind;
  dart_rules_t rules;
  bool knows_allocation; /* the binder keeps to it */
  dart_candidate_t candidate;
} tester_t;

/* Reads the flags as dart-plan does. The rules borrow from `text`, which is cut up. */
static dart_ret_t read_rules(const dart_launcher_t *launcher, char *text, dart_rules_t *rules) {
  dart_request_t request = {.launcher = launcher};
  dart_buffer_t warnings = {0};
  dart_ret_t result = dart_request_take_text(&request, text);
  if (result == DART_OK)
    result = dart_request_rules(&request, launcher, rules, &warnings);
  dart_buffer_release(&warnings);
  free(request.flags);
  return result;
}

/* An mpirun that sees the whole node counts from that node's first core, which may be another
 * job's. */
static dart_ret_t check_fence(const tester_t *tester, const dart_goal_t *goal,
                              const dart_host_bindings_t *within) {
  if (tester->knows_allocation || !dart_goal_is_unfenced(goal))
    return DART_OK;
  dart_bind_order_t order = {goal->sample->layout->whole, tester->rules, goal->num_units,
                             .job_size = tester->goals->num_units};
  dart_host_bindings_t real = {0};
  dart_ret_t result = tester->bind(&order, &real);
  if (result == DART_OK && !dart_bindings_are_prefix(within, &real))
    result = DART_FAIL(DART_ERR_INVAL, "the flags leave the job's CPUs");
  dart_arena_release(&order.scratch);
  dart_host_bindings_release(&real);
  return result;
}

/* Fills in the host class's bindings and shares. */
static dart_ret_t bind_units(const tester_t *tester, const dart_goal_t *goal,
                             dart_host_class_t *host_class) {
  dart_bind_order_t order = {host_class->layout, tester->rules, goal->num_units,
                             .job_size = tester->goals->num_units};
  const dart_ret_t result = tester->bind(&order, &host_class->bindings);
  dart_arena_release(&order.scratch);
  DART_TRY(result);
  DART_TRY(check_fence(tester, goal, &host_class->bindings));
  for (int32_t unit = 0; unit < goal->num_units; unit++) {
    host_class->bindings.at[unit].settings = (dart_unit_settings_t){
        .quota = goal->quota, .omp_threads = dart_goal_threads(tester->goals, goal, unit)};
    dart_host_class_offer_gpus(goal->sample, &host_class->bindings.at[unit]);
  }
  return dart_host_class_derive_shares(host_class);
}

/* If any unit has too many threads, all get the count that the smallest share can hold. */
static void fit_threads(const dart_goal_t *goal, const dart_host_class_t *host_class,
                        dart_candidate_t *candidate) {
  int32_t fitting = INT32_MAX;
  bool is_crowded = false;
  int32_t most = 0;
  int64_t total = 0;
  for (int32_t unit = 0; unit < goal->num_units; unit++) {
    const int32_t wanted = host_class->bindings.at[unit].settings.omp_threads;
    is_crowded |= wanted > host_class->shares[unit].thread_limit;
    fitting = DART_MIN(fitting, host_class->shares[unit].thread_limit);
    most = DART_MAX(most, wanted);
    total += wanted;
  }
  candidate->threads = is_crowded ? DART_MIN(fitting, most) : goal->threads;
  /* If the threads exceed the CPUs anyway, giving up a quarter more for sound masks is no loss. */
  const int32_t num_cpus = host_class->layout->num_cpus;
  const int32_t bearable = total > num_cpus ? 3 * num_cpus / (4 * goal->num_units) : INT32_MAX;
  for (int32_t unit = 0; unit < goal->num_units && is_crowded; unit++) {
    const int32_t wanted = host_class->bindings.at[unit].settings.omp_threads;
    candidate->lost_threads += DART_MAX(0, wanted - fitting);
    candidate->needlessly_lost += DART_MAX(0, DART_MIN(wanted, bearable) - fitting);
  }
}

static void look_at_masks(const dart_host_class_t *host_class, dart_candidate_t *candidate) {
  double least = INT32_MAX;
  double total = 0;
  double wanted = 0;
  candidate->fastest_kind = INT32_MAX;
  candidate->is_exact = true;
  for (int32_t unit = 0; unit < host_class->bindings.count; unit++) {
    const dart_share_t *share = &host_class->shares[unit];
    const double threads = DART_MAX(1, host_class->bindings.at[unit].settings.omp_threads);
    candidate->overlaps |= dart_whole_cpus(share->cpus) < host_class->bindings.at[unit].mask.count;
    least = DART_MIN(least, share->figures.num_cores / threads);
    const dart_core_t *core =
        &host_class->layout->cores[host_class->layout->cpus[share->first_cpu].core];
    candidate->fastest_kind =
        DART_MIN(candidate->fastest_kind, share->figures.is_mixed ? 0 : core->kind);
    candidate->is_exact &=
        share->figures.num_cores == host_class->bindings.at[unit].settings.omp_threads;
    total += share->figures.num_cores;
    wanted += threads;
  }
  candidate->is_lopsided = least < 0.8 * total / wanted;
}

/* Whether two units get hardware threads of one core, though there are cores for all. */
static bool splits_cores(const dart_host_class_t *host_class) {
  dart_cpuset_t all = {0};
  dart_cpuset_t own = {0};
  int32_t count = 0;
  for (int32_t unit = 0; unit < host_class->bindings.count; unit++) {
    dart_objects_touched(host_class->layout, DART_OBJECT_CORE, host_class->bindings.at[unit].mask,
                         &own);
    dart_cpuset_unite(&all, &own);
    count += dart_cpuset_count(&own);
  }
  return count > dart_cpuset_count(&all) &&
         host_class->bindings.count <= host_class->layout->num_cores;
}

static bool strays_from_devices(const dart_host_class_t *host_class, bool uses_network) {
  const dart_layout_t *layout = host_class->layout;
  dart_cpuset_t homes = {0};
  dart_host_class_device_homes(host_class, uses_network, &homes);
  for (int32_t unit = 0; unit < host_class->bindings.count; unit++) {
    const dart_cpulist_t mask = host_class->bindings.at[unit].mask;
    for (int32_t i = 0; i < mask.count; i++)
      if (!dart_cpuset_has(&homes, layout->cores[dart_layout_core_of(layout, mask.at[i])].numa + 1))
        return true;
  }
  return false;
}

static dart_ret_t try_goal(tester_t *tester, int number) {
  const dart_goal_t *goal = &tester->goals->goals[number];
  dart_candidate_t *candidate = &tester->candidate;
  dart_host_class_t host_class = {.layout = dart_layout_retain(goal->sample->layout)};
  dart_verdict_t verdict = {0};
  dart_ret_t result = bind_units(tester, goal, &host_class);
  if (result == DART_OK && number == 0)
    fit_threads(goal, &host_class, candidate);
  const dart_circumstances_t circumstances = {candidate->threads,
                                              tester->goals->loads->circumstances.uses_network};
  if (result == DART_OK)
    result = dart_host_class_judge(&host_class, circumstances, &verdict);
  if (result == DART_OK && number == 0) {
    look_at_masks(&host_class, candidate);
    candidate->splits_cores = !candidate->overlaps && splits_cores(&host_class);
    candidate->strays = tester->goals->fault == DART_FAULT_REMOTE_DEVICE &&
                        strays_from_devices(&host_class, circumstances.uses_network);
    candidate->is_possible = true;
    candidate->found = verdict.found;
    candidate->present = verdict.present;
    candidate->bindings = host_class.bindings;
    host_class.bindings = (dart_host_bindings_t){0};
  } else {
    candidate->is_possible &= result == DART_OK; /* a refusal on any host ends the job */
    candidate->elsewhere |= verdict.found;
  }
  free(verdict.of_binding);
  dart_host_class_release(&host_class);
  return result == DART_ERR_NOMEM ? result : DART_OK;
}

bool dart_candidate_is_perfect(const dart_candidate_t *candidate) {
  /* Plans give each thread a core, so accept the faults that this makes unavoidable. */
  const dart_faults_t faults = candidate->is_exact ? candidate->found : candidate->present;
  return candidate->is_possible && candidate->lost_threads == 0 &&
         (faults | candidate->elsewhere) == 0 && !candidate->is_lopsided && !candidate->overlaps &&
         !candidate->strays && !candidate->splits_cores;
}

static dart_ret_t enter(tester_t *tester, dart_candidate_t *best) {
  dart_ret_t result = try_goal(tester, 0);
  for (int goal = 1;
       goal < tester->goals->num_goals && tester->candidate.is_possible && result == DART_OK;
       goal++)
    result = try_goal(tester, goal);
  if (result == DART_OK && dart_candidate_compare(&tester->candidate, best, tester->goals->fault,
                                                  DART_COMPARE_ALL) < 0) {
    dart_candidate_release(best);
    *best = tester->candidate;
    tester->candidate = (dart_candidate_t){0};
  }
  return result;
}

dart_ret_t dart_candidate_try_flags(const dart_goals_t *goals, const dart_launcher_t *launcher,
                                    dart_buffer_t *flags, dart_candidate_t *best) {
  tester_t tester = {
      .goals = goals, .bind = launcher->bind, .knows_allocation = launcher->allocation};
  dart_buffer_append_text(&tester.candidate.flags, dart_buffer_text(flags));
  flags->failed |= tester.candidate.flags.failed;
  dart_ret_t result = dart_buffer_status(flags);
  if (result == DART_OK && !dart_candidate_is_perfect(best))
    result = read_rules(launcher, flags->data, &tester.rules);
  if (result == DART_OK && !dart_candidate_is_perfect(best))
    result = enter(&tester, best);
  dart_candidate_release(&tester.candidate);
  dart_buffer_truncate(flags, 0);
  return result == DART_ERR_NOMEM ? result : DART_OK; /* refused flags are no error */
}

dart_ret_t dart_candidate_try_masks(const dart_goals_t *goals, const dart_host_bindings_t *masks,
                                    dart_candidate_t *best) {
  dart_buffer_t list = {0};
  dart_emit_mask_list(masks, &list);
  tester_t tester = {goals, dart_bind_list, .rules.binding = {DART_WAY_LIST, .list = list.data},
                     .knows_allocation = true};
  const dart_ret_t result = list.failed ? DART_FAIL_NOMEM() : enter(&tester, best);
  dart_candidate_release(&tester.candidate);
  dart_buffer_release(&list);
  return result;
}

/* Orders sets of faults: one fault counts for more than all lesser ones together. */
static int64_t severity_of(dart_faults_t faults) {
  int64_t severity = 0;
  for (int fault = 0; fault < DART_NUM_FAULTS; fault++)
    severity = 2 * severity + (faults >> fault & 1);
  return severity;
}

enum {
  NUM_COSTS = 14
};

/* Most important first. The fault in hand counts as long as it is present, avoidable or not. */
static void list_costs(const dart_candidate_t *candidate, dart_fault_t fault,
                       int64_t costs[NUM_COSTS]) {
  const int64_t list[NUM_COSTS] = {
      !candidate->is_possible,
      candidate->present & DART_FAULT_BIT(fault),
      severity_of(candidate->found & GRAVE_FAULTS),
      candidate->needlessly_lost,
      severity_of(candidate->elsewhere & (GRAVE_FAULTS | DART_FAULT_BIT(fault))),
      candidate->fastest_kind,
      candidate->strays,
      candidate->splits_cores,
      severity_of(candidate->found),
      severity_of(candidate->elsewhere),
      candidate->lost_threads,
      candidate->is_lopsided,
      candidate->overlaps,
      severity_of(candidate->present)};
  memcpy(costs, list, sizeof list);
}

int dart_candidate_compare(const dart_candidate_t *a, const dart_candidate_t *b, dart_fault_t fault,
                           dart_comparison_t comparison) {
  static const int counts[] = {[DART_COMPARE_CURE] = 8, [DART_COMPARE_ALL] = NUM_COSTS};
  int64_t costs[2][NUM_COSTS];
  list_costs(a, fault, costs[0]);
  list_costs(b, fault, costs[1]);
  for (int i = 0; i < counts[comparison]; i++)
    if (costs[0][i] != costs[1][i])
      return DART_COMPARE(costs[0][i], costs[1][i]);
  return 0;
}

void dart_candidate_release(dart_candidate_t *candidate) {
  dart_buffer_release(&candidate->flags);
  dart_host_bindings_release(&candidate->bindings);
  *candidate = (dart_candidate_t){0};
}
