/* Binding the running job's units and threads. */
#include <stdlib.h>

#include "base/array.h"
#include "base/log.h"
#include "bind/bind.h"
#include "hardware/affinity.h"
#include "hardware/process.h"
#include "mpi/runtime.h"

typedef struct {
  dart_locality_t *locality;
  dart_outline_t outline;
} team_update_t;

/* A prepared rebinding. It is committed only when every unit has prepared its own. */
typedef struct {
  dart_job_t *job;
  team_update_t *teams;
  int32_t num_teams, team_capacity;
  dart_affinity_change_t threads;
} rebinding_t;

static dart_ret_t check_machine_is_real(void) {
  if (dart_runtime.origin == DART_ORIGIN_MACHINE)
    return DART_OK;
  return DART_FAIL(DART_ERR_INVAL, "%s, so nothing on the real machine is bound",
                   dart_runtime.origin == DART_ORIGIN_JOB_FILE
                       ? "the job comes from a file, DART_JOB_FILE"
                       : "hwloc's variables describe another machine");
}

static dart_cpulist_t own_mask(const dart_job_t *job) {
  return dart_job_binding(job, dart_job_locate(job, dart_runtime.my_id))->mask;
}

static dart_ret_t prepare_teams(rebinding_t *rebinding) {
  for (int64_t team = 0; team <= DART_MIN(dart_runtime.ids_used, INT16_MAX); team++) {
    dart_team_state_t *state = atomic_load(&dart_runtime.teams[team]);
    if (!state)
      continue;
    DART_TRY(DART_RESERVE(rebinding->teams, rebinding->team_capacity, rebinding->num_teams + 1));
    team_update_t *update = &rebinding->teams[rebinding->num_teams++];
    update->locality = &state->locality;
    DART_TRY(dart_locality_prepare_job(update->locality, rebinding->job, &update->outline));
  }
  return DART_OK;
}

static dart_ret_t move_threads(rebinding_t *rebinding) {
  const dart_cpulist_t mask = own_mask(rebinding->job);
  if (dart_cpulist_is_equal(mask, own_mask(dart_runtime.job)))
    return DART_OK;
  const dart_ret_t result = dart_affinity_move_process(mask, &rebinding->threads);
  if (result != DART_OK)
    return DART_FAIL_WITHIN(result, "unit %d", dart_runtime.my_id);
  if (dart_openmp_binds())
    dart_log(DART_LOG_WARN,
             "OpenMP binds threads too, and keeps the places that it started with: "
             "pin them with dart_bind_thread, or unset OMP_PROC_BIND and OMP_PLACES");
  return DART_OK;
}

static void commit(rebinding_t *rebinding) {
  for (team_update_t *update = rebinding->teams; update < rebinding->teams + rebinding->num_teams;
       update++)
    dart_locality_commit_job(update->locality, rebinding->job, &update->outline);
  if (dart_runtime.launched_job)
    dart_job_destroy(dart_runtime.job);
  else
    dart_runtime.launched_job = dart_runtime.job;
  dart_runtime.job = rebinding->job;
}

/* Every unit works out the same plan, from the masks that the job was launched with. */
static dart_ret_t rebind(MPI_Comm all, dart_bind_policy_t policy, dart_binding_state_t state) {
  rebinding_t rebinding = {0};
  const dart_job_t *launched = dart_runtime.launched_job;
  dart_ret_t result = dart_job_bind(launched ? launched : dart_runtime.job, policy, &rebinding.job);
  if (result == DART_OK)
    result = prepare_teams(&rebinding);
  result = dart_agree(all, result);
  if (result == DART_OK && state == DART_BINDING_DONE)
    result = dart_agree(all, move_threads(&rebinding));
  dart_affinity_finish(&rebinding.threads, result == DART_OK);
  if (result == DART_OK) {
    commit(&rebinding);
    dart_runtime.binding = state;
  } else {
    for (int32_t i = 0; i < rebinding.num_teams; i++)
      dart_outline_release(&rebinding.teams[i].outline);
    dart_job_destroy(rebinding.job);
  }
  free(rebinding.teams);
  return result;
}

dart_ret_t dart_bind_units(dart_bind_policy_t policy) {
  dart_team_state_t *all = NULL;
  DART_TRY(dart_team_find(DART_TEAM_ALL, &all));
  DART_TRY(dart_agree_on_number(all->comm, check_machine_is_real(), policy, "binding policy"));
  return rebind(all->comm, policy, DART_BINDING_DONE);
}

dart_ret_t dart_bind_as_environment_asks(MPI_Comm all) {
  int policy = DART_BIND_UNASKED;
  const bool is_root = dart_runtime.my_id == 0;
  const dart_ret_t read = is_root ? dart_bind_policy_from_environment(&policy) : DART_OK;
  /* A job without DART_BIND pays for just this one reduction. */
  const int mine[3] = {is_root ? policy : 0, read != DART_OK,
                       dart_runtime.origin != DART_ORIGIN_MACHINE};
  int highest[3] = {0};
  DART_TRY(DART_MPI(MPI_Allreduce, mine, highest, 3, MPI_INT, MPI_MAX, all));
  if (highest[1])
    return dart_agree(all, read);
  if (highest[0] == DART_BIND_UNASKED)
    return DART_OK;
  const bool is_preview = highest[2];
  if (is_preview && is_root)
    dart_log(DART_LOG_WARN, "the job is only described, so DART_BIND binds nothing on the real "
                            "machine: the tree is a preview");
  const dart_ret_t result = rebind(all, (dart_bind_policy_t)highest[0],
                                   is_preview ? DART_BINDING_PREVIEW : DART_BINDING_DONE);
  return result == DART_OK ? DART_OK : DART_FAIL_WITHIN(result, "DART_BIND");
}

dart_ret_t dart_binding_state(dart_binding_state_t *state_out) {
  DART_TRY(dart_runtime_check());
  DART_REQUIRE(state_out);
  *state_out = dart_runtime.binding;
  return DART_OK;
}

dart_ret_t dart_bind_thread(int index, int count, dart_thread_policy_t policy, int *cpu_out) {
  DART_TRY(dart_runtime_check());
  DART_TRY(check_machine_is_real());
  if (dart_runtime.binding == DART_BINDING_PREVIEW)
    return DART_FAIL(DART_ERR_INVAL, "part of the job is only described, so nothing is bound");
  int cpu = -1;
  DART_TRY(dart_thread_cpu(dart_runtime.job, dart_runtime.my_id, index, count, policy, &cpu));
  DART_TRY(dart_affinity_pin_thread((dart_cpulist_t){1, &(int32_t){cpu}}));
  if (cpu_out)
    *cpu_out = cpu;
  return DART_OK;
}

dart_ret_t dart_restore_thread(void) {
  return dart_affinity_restore_thread();
}
