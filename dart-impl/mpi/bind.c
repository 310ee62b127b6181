/* Binding the running job's units and threads. */
#include <stdlib.h>

#include "base/array.h"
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
} rebinding_t;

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

static void commit(rebinding_t *rebinding) {
  DART_EACH(team_update_t, update, rebinding->teams, rebinding->num_teams)
    dart_locality_commit_job(update->locality, rebinding->job, &update->outline);
  dart_job_destroy(dart_runtime.job);
  dart_runtime.job = rebinding->job;
}

dart_ret_t dart_bind_units(dart_bind_policy_t policy) {
  dart_team_state_t *team = NULL;
  DART_TRY(dart_team_find_live(DART_TEAM_ALL, &team));
  const dart_peer_set_t all = dart_mpi_peers(team->comm);
  rebinding_t rebinding = {0};
  dart_ret_t result =
      dart_live_plan_binding(&all, DART_OK, dart_runtime.job, policy, &rebinding.job);
  if (result == DART_OK)
    result = prepare_teams(&rebinding);
  result = dart_live_apply_binding(&all, result, dart_runtime.job, &rebinding.job);
  if (result == DART_OK)
    commit(&rebinding);
  for (int32_t i = 0; result != DART_OK && i < rebinding.num_teams; i++)
    dart_outline_release(&rebinding.teams[i].outline);
  free(rebinding.teams);
  return result;
}

dart_ret_t dart_binding_state(dart_binding_state_t *state_out) {
  DART_TRY(dart_runtime_check());
  DART_REQUIRE(state_out);
  return dart_job_binding_state(dart_runtime.job, state_out);
}

dart_ret_t dart_bind_thread(int index, int count, dart_thread_policy_t policy, int *cpu_out) {
  DART_TRY(dart_runtime_check());
  return dart_job_bind_thread(dart_runtime.job, index, count, policy, cpu_out);
}
