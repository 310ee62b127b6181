#include "mpi/runtime.h"

#include <dash/dart/if/dart_initialization.h>

dart_runtime_t dart_runtime;

dart_ret_t dart_runtime_check(void) {
  if (!dart_initialized())
    return DART_FAIL(DART_ERR_NOTINIT, "dart_init has not been called");
  return DART_OK;
}

bool dart_initialized(void) {
  return atomic_load(&dart_runtime.is_initialized);
}

dart_ret_t dart_refuse_team(dart_team_t team) {
  DART_TRY(dart_runtime_check());
  return DART_FAIL(DART_ERR_INVAL, "this unit is in no team %d: it was destroyed, or never made",
                   team);
}

dart_ret_t dart_team_find_live(dart_team_t team, dart_team_state_t **state) {
  DART_TRY(dart_team_find(team, state));
  return dart_check_mpi_is_ready_for((*state)->comm);
}

dart_ret_t dart_refuse_team_unit(const dart_team_state_t *state, int32_t unit) {
  return DART_FAIL(DART_ERR_INVAL, "there is no unit %d in team %d, which has %d", unit,
                   state->locality.team, state->locality.members.count);
}
