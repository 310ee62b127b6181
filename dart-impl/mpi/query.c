/* The public calls that read a team's locality. */
#include <dash/dart/if/dart_device.h>
#include <dash/dart/if/dart_query.h>

#include "domain/scope.h"
#include "domain/weights.h"
#include "mpi/runtime.h"

dart_ret_t dart_team_locality_init(dart_team_t team) {
  dart_team_state_t *state = NULL;
  return dart_team_find(team, &state);
}

dart_ret_t dart_team_locality_finalize(dart_team_t team) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find(team, &state));
  dart_locality_drop_trees(&state->locality);
  return DART_OK;
}

dart_ret_t dart_domain_team_locality(dart_team_t team, const char *tag,
                                     dart_domain_t **domain_out) {
  if (domain_out)
    *domain_out = NULL;
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find(team, &state));
  DART_REQUIRE(tag);
  DART_REQUIRE(domain_out);
  dart_domain_t *root = NULL;
  DART_TRY(dart_locality_root(&state->locality, &root));
  return dart_domain_find(root, tag, domain_out);
}

dart_ret_t dart_unit_locality(dart_team_t team, dart_team_unit_t unit,
                              dart_unit_locality_t **locality_out) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find_unit(team, unit, &state));
  DART_REQUIRE(locality_out);
  return dart_locality_record(&state->locality, unit.id, locality_out);
}

dart_ret_t dart_units_share_memory(dart_team_t team, dart_team_unit_t a, dart_team_unit_t b,
                                   bool *answer_out) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find_units(team, a, b, &state));
  DART_REQUIRE(answer_out);
  *answer_out = dart_locality_place(&state->locality, a.id).host ==
                dart_locality_place(&state->locality, b.id).host;
  return DART_OK;
}

dart_ret_t dart_units_closest_scope(dart_team_t team, dart_team_unit_t a, dart_team_unit_t b,
                                    dart_locality_scope_t *scope_out) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find_units(team, a, b, &state));
  DART_REQUIRE(scope_out);
  const dart_locality_t *locality = &state->locality;
  *scope_out =
      dart_closest_scope(locality->job, locality->flags, dart_members_at(&locality->members, a.id),
                         dart_members_at(&locality->members, b.id));
  return DART_OK;
}

dart_ret_t dart_unit_local_rank(dart_team_t team, dart_team_unit_t unit,
                                dart_locality_scope_t scope, int *rank_out, int *count_out) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find_unit(team, unit, &state));
  return dart_locality_local_rank(&state->locality, unit.id, scope, rank_out, count_out);
}

dart_ret_t dart_unit_thread_limit(dart_team_t team, dart_team_unit_t unit, int *threads_out,
                                  int *cores_out) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find_unit(team, unit, &state));
  const dart_share_t *share = dart_locality_share(&state->locality, unit.id);
  if (threads_out)
    *threads_out = share->thread_limit;
  if (cores_out)
    *cores_out = share->figures.num_cores;
  return DART_OK;
}

dart_ret_t dart_unit_dmhz(dart_team_t team, dart_team_unit_t unit, double *dmhz_out) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find_unit(team, unit, &state));
  DART_REQUIRE(dmhz_out);
  *dmhz_out = dart_capacity_dmhz(&dart_locality_share(&state->locality, unit.id)->figures.capacity);
  return DART_OK;
}

dart_ret_t dart_unit_weight(dart_team_t team, dart_team_unit_t unit, double *weight_out) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find_unit(team, unit, &state));
  DART_REQUIRE(weight_out);
  *weight_out = dart_locality_weight(&state->locality, unit.id);
  return DART_OK;
}

dart_ret_t dart_team_weights(dart_team_t team, double *weights_out) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find(team, &state));
  DART_REQUIRE(weights_out);
  for (int32_t unit = 0; unit < state->locality.members.count; unit++)
    weights_out[unit] = dart_locality_weight(&state->locality, unit);
  return DART_OK;
}

dart_ret_t dart_team_weights_by(dart_team_t team, dart_weigh_by_t by, double *weights_out) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find(team, &state));
  DART_REQUIRE(weights_out);
  const dart_locality_t *locality = &state->locality;
  return dart_members_weights(locality->job, &locality->members, locality->basis, by, weights_out);
}

dart_ret_t dart_unit_devices(dart_team_t team, dart_team_unit_t unit, unsigned kinds, int capacity,
                             dart_device_t *devices_out, int *count_out) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find_unit(team, unit, &state));
  const int32_t global = dart_members_at(&state->locality.members, unit.id);
  return dart_job_unit_devices(state->locality.job, DART_GLOBAL_UNIT_ID(global), kinds, capacity,
                               devices_out, count_out);
}

dart_ret_t dart_job_current(dart_job_t **job_out) {
  DART_TRY(dart_runtime_check());
  DART_REQUIRE(job_out);
  *job_out = dart_job_retain(dart_runtime.job);
  return DART_OK;
}
