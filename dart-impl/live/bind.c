/* Binding the running job's units and threads. */
#include "bind/bind.h"
#include "base/log.h"
#include "hardware/affinity.h"
#include "hardware/process.h"
#include "live/live.h"

dart_ret_t dart_live_check(const dart_job_t *job) {
  if (!job)
    return DART_FAIL(DART_ERR_INVAL, "the job is NULL");
  if (job->own.origin == DART_ORIGIN_NONE)
    return DART_FAIL(DART_ERR_INVAL, "the job was not discovered, so this process is none of its "
                                     "units");
  return DART_OK;
}

static dart_ret_t check_machine_is_real(const dart_job_t *job) {
  DART_TRY(dart_live_check(job));
  if (job->own.origin == DART_ORIGIN_MACHINE)
    return DART_OK;
  return DART_FAIL(DART_ERR_INVAL, "%s, so nothing on the real machine is bound",
                   job->own.origin == DART_ORIGIN_JOB_FILE
                       ? "the job comes from a file, DART_JOB_FILE"
                       : "hwloc's variables describe another machine");
}

static dart_cpulist_t own_mask(const dart_job_t *job) {
  return dart_job_binding(job, dart_job_locate(job, job->own.unit))->mask;
}

/* Every unit works out the same plan, from the masks that the job was launched with. */
static dart_ret_t plan(const dart_job_t *job, dart_bind_policy_t policy, dart_binding_state_t state,
                       dart_job_t **bound) {
  const dart_job_t *launched = job->own.launched ? job->own.launched : job;
  DART_TRY(dart_job_bind(launched, policy, bound));
  (*bound)->own =
      (dart_own_unit_t){job->own.origin, job->own.unit, state, dart_job_retain(launched)};
  return DART_OK;
}

dart_ret_t dart_live_plan_binding(const dart_peer_set_t *all, dart_ret_t so_far,
                                  const dart_job_t *job, dart_bind_policy_t policy,
                                  dart_job_t **bound) {
  if (so_far == DART_OK)
    so_far = check_machine_is_real(job);
  if (so_far == DART_OK && (job->num_units != all->size || job->own.unit != all->rank))
    so_far = DART_FAIL(DART_ERR_INVAL, "the bootstrap has rank %d of %d, and the job unit %d of %d",
                       all->rank, all->size, job->own.unit, job->num_units);
  DART_TRY(dart_peers_agree_on(all, so_far, policy, "binding policy"));
  return plan(job, policy, DART_BINDING_DONE, bound);
}

static dart_ret_t move_threads(const dart_job_t *job, const dart_job_t *bound,
                               dart_affinity_change_t *threads) {
  if (dart_cpulist_is_equal(own_mask(bound), own_mask(job)))
    return DART_OK;
  const dart_ret_t result = dart_affinity_move_process(own_mask(bound), threads);
  if (result != DART_OK)
    return DART_FAIL_WITHIN(result, "unit %d", job->own.unit);
  if (dart_openmp_binds())
    dart_log(DART_LOG_WARN,
             "OpenMP binds threads too, and keeps the places that it started with: "
             "pin them with dart_bind_thread, or unset OMP_PROC_BIND and OMP_PLACES");
  return DART_OK;
}

dart_ret_t dart_live_apply_binding(const dart_peer_set_t *all, dart_ret_t so_far,
                                   const dart_job_t *job, dart_job_t **bound) {
  dart_affinity_change_t threads = {0};
  dart_ret_t result = dart_peers_agree(all, so_far);
  if (result == DART_OK && (*bound)->own.binding == DART_BINDING_DONE)
    result = dart_peers_agree(all, move_threads(job, *bound, &threads));
  dart_affinity_finish(&threads, result == DART_OK);
  if (result != DART_OK) {
    dart_job_destroy(*bound);
    *bound = NULL;
  }
  return result;
}

dart_ret_t dart_live_bind_as_chosen(const dart_peer_set_t *all, dart_discovery_t *found) {
  if (found->choices.bind_policy == DART_BIND_UNASKED)
    return DART_OK;
  if (!found->is_all_real && all->rank == 0)
    dart_log(DART_LOG_WARN, "the job is only described, so DART_BIND binds nothing on the real "
                            "machine: the tree is a preview");
  dart_job_t *bound = NULL;
  dart_ret_t result = plan(found->job, (dart_bind_policy_t)found->choices.bind_policy,
                           found->is_all_real ? DART_BINDING_DONE : DART_BINDING_PREVIEW, &bound);
  result = dart_live_apply_binding(all, result, found->job, &bound);
  dart_job_destroy(found->job);
  found->job = bound;
  return result == DART_OK ? DART_OK : DART_FAIL_WITHIN(result, "DART_BIND");
}

dart_ret_t dart_job_myid(const dart_job_t *job, dart_global_unit_t *unit_out) {
  DART_TRY(dart_live_check(job));
  DART_REQUIRE(unit_out);
  unit_out->id = job->own.unit;
  return DART_OK;
}

dart_ret_t dart_job_binding_state(const dart_job_t *job, dart_binding_state_t *state_out) {
  DART_TRY(dart_live_check(job));
  DART_REQUIRE(state_out);
  *state_out = job->own.binding;
  return DART_OK;
}

dart_ret_t dart_job_bind_thread(const dart_job_t *job, int index, int count,
                                dart_thread_policy_t policy, int *cpu_out) {
  DART_TRY(check_machine_is_real(job));
  if (job->own.binding == DART_BINDING_PREVIEW)
    return DART_FAIL(DART_ERR_INVAL, "part of the job is only described, so nothing is bound");
  int cpu = -1;
  DART_TRY(dart_thread_cpu(job, job->own.unit, index, count, policy, &cpu));
  DART_TRY(dart_affinity_pin_thread((dart_cpulist_t){1, &(int32_t){cpu}}));
  if (cpu_out)
    *cpu_out = cpu;
  return DART_OK;
}

dart_ret_t dart_restore_thread(void) {
  return dart_affinity_restore_thread();
}
