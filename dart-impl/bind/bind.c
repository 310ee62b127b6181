/* The binding plan of a whole job. Machines that are alike are planned once. */

#include "bind/bind.h"
#include "base/array.h"
#include "base/environment.h"
#include "job/rebind.h"

typedef struct {
  const dart_job_t *job;
  dart_bind_policy_t policy;
  int32_t *next_on_machine;      /* by host; 0 after the last */
  int32_t *hosts, *host_classes; /* of the machine in hand */
  dart_intern_t machines;        /* by the host classes of their hosts */
  int32_t *first_class;          /* by entry of `machines`; its other hosts have the next classes */
  int32_t *class_of_host;
  const dart_cpulist_t **masks_of_class;
  int32_t num_classes;
  dart_arena_t arena;
} planner_t;

static dart_ret_t plan_machine(planner_t *planner, int32_t first_host) {
  const dart_job_t *job = planner->job;
  int32_t count = 0;
  for (int32_t host = first_host; count == 0 || host > 0; host = planner->next_on_machine[host]) {
    planner->hosts[count] = host;
    planner->host_classes[count++] = job->hosts[host].host_class;
  }
  const int32_t known = planner->machines.count;
  int32_t entry = 0;
  DART_TRY(dart_intern_add(&planner->machines, planner->host_classes,
                           (size_t)count * sizeof(int32_t), &entry));
  if (entry == known) {
    dart_cpulist_t *masks = NULL;
    DART_TRY(
        dart_bind_machine(job, planner->hosts, count, planner->policy, &planner->arena, &masks));
    planner->first_class[entry] = planner->num_classes;
    for (int32_t i = 0; i < count; i++) {
      planner->masks_of_class[planner->num_classes++] = masks;
      masks += dart_job_host_class(job, planner->hosts[i])->bindings.count;
    }
  }
  for (int32_t i = 0; i < count; i++)
    planner->class_of_host[planner->hosts[i]] = planner->first_class[entry] + i;
  return DART_OK;
}

static dart_ret_t take_mask(void *context, int32_t unit, dart_cpuset_t *mask,
                            dart_unit_settings_t *settings) {
  (void)settings;
  const planner_t *planner = context;
  const dart_place_t place = dart_job_locate(planner->job, unit);
  dart_cpuset_clear(mask);
  dart_cpulist_add_to(planner->masks_of_class[planner->class_of_host[place.host]][place.binding],
                      mask);
  return DART_OK;
}

static dart_ret_t plan_job(planner_t *planner, dart_job_t **bound) {
  const dart_job_t *job = planner->job;
  int32_t **const arrays[] = {&planner->next_on_machine, &planner->hosts, &planner->host_classes,
                              &planner->first_class, &planner->class_of_host};
  for (size_t i = 0; i < DART_COUNT_OF(arrays); i++)
    if (!(*arrays[i] = DART_ARENA_NEW(&planner->arena, int32_t, job->num_hosts)))
      return DART_ERR_NOMEM;
  DART_TRY(DART_ARENA_ALLOC(&planner->arena, planner->masks_of_class, job->num_hosts));
  for (int32_t host = job->num_hosts - 1; host >= 0; host--) {
    const int32_t first = job->hosts[host].machine;
    if (first != host) {
      planner->next_on_machine[host] = planner->next_on_machine[first];
      planner->next_on_machine[first] = host;
    }
  }
  for (int32_t host = 0; host < job->num_hosts; host++)
    if (job->hosts[host].machine == host)
      DART_TRY(plan_machine(planner, host));
  return dart_job_rebind(job, planner->class_of_host, take_mask, planner, bound);
}

dart_ret_t dart_job_bind(const dart_job_t *job, dart_bind_policy_t policy, dart_job_t **bound_out) {
  DART_REQUIRE(job);
  DART_REQUIRE(bound_out);
  if (policy != DART_BIND_COMPACT && policy != DART_BIND_SPREAD)
    return DART_FAIL(DART_ERR_INVAL, "%d is neither DART_BIND_COMPACT nor DART_BIND_SPREAD",
                     (int)policy);
  planner_t planner = {.job = job, .policy = policy};
  const dart_ret_t result = plan_job(&planner, bound_out);
  dart_intern_release(&planner.machines);
  dart_arena_release(&planner.arena);
  return result;
}

dart_ret_t dart_job_unit_cpus(const dart_job_t *job, dart_global_unit_t unit, int capacity,
                              int *cpus_out, int *count_out) {
  DART_REQUIRE(job);
  DART_REQUIRE(count_out);
  if (capacity < 0)
    return DART_FAIL(DART_ERR_INVAL, "%s: the capacity is %d", __func__, capacity);
  if (capacity > 0)
    DART_REQUIRE(cpus_out);
  DART_TRY(dart_job_check_unit(job, unit.id));
  const dart_cpulist_t mask = dart_job_binding(job, dart_job_locate(job, unit.id))->mask;
  for (int32_t i = 0; i < DART_MIN(capacity, mask.count); i++)
    cpus_out[i] = mask.at[i];
  *count_out = mask.count;
  return DART_OK;
}

dart_ret_t dart_bind_policy_from_environment(int *policy) {
  static const char *const names[] = {
      [DART_BIND_COMPACT] = "compact", [DART_BIND_SPREAD] = "spread", [DART_BIND_UNASKED] = "none"};
  *policy = DART_BIND_UNASKED;
  return dart_getenv_choice("DART_BIND", names, DART_COUNT_OF(names), policy);
}
