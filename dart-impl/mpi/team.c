/* DART's calls on teams, and those that convert between teams and communicators. */
#include <dash/dart/if/dart_mpi.h>

#include <stdlib.h>

#include "base/array.h"
#include "domain/unit_set.h"
#include "mpi/runtime.h"

dart_ret_t dart_team_create(dart_team_t parent, dart_group_t group, dart_team_t *team_out) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find_live(parent, &state));
  int32_t *ids = NULL;
  dart_ret_t result = DART_CHECK_POINTER(team_out);
  if (result == DART_OK && group)
    result = dart_unit_set_list(group, &ids);
  for (int32_t i = 0; ids && i < group->count && result == DART_OK; i++)
    if (dart_members_index(&state->locality.members, ids[i]) < 0)
      result = DART_FAIL(DART_ERR_INVAL, "unit %d of the group is not in the parent team", ids[i]);
  const bool is_member = group && dart_unit_set_has(group, dart_runtime.my_id);
  result = dart_team_split_off(state, result, is_member ? ids : NULL, is_member ? group->count : 0,
                               team_out);
  free(ids);
  return result;
}

dart_ret_t dart_team_clone(dart_team_t team, dart_team_t *copy_out) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find_live(team, &state));
  MPI_Comm comm = MPI_COMM_NULL;
  DART_TRY(dart_split_comm(state->comm, DART_CHECK_POINTER(copy_out), 0, state->my_id, &comm));
  dart_members_t members = {0};
  const dart_ret_t result = dart_members_copy(&members, &state->locality.members);
  return dart_team_add(state->comm, result, comm, members, copy_out);
}

dart_ret_t dart_team_destroy(dart_team_t *team) {
  DART_TRY(dart_runtime_check());
  DART_REQUIRE(team);
  if (*team == DART_TEAM_NULL)
    return DART_OK;
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find(*team, &state));
  if (*team == DART_TEAM_ALL)
    return DART_FAIL(DART_ERR_INVAL, "DART_TEAM_ALL ends with dart_exit, and cannot be destroyed");
  dart_team_remove(*team);
  *team = DART_TEAM_NULL;
  return DART_OK;
}

dart_ret_t dart_team_comm(dart_team_t team, MPI_Comm *comm_out) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find_live(team, &state));
  DART_REQUIRE(comm_out);
  *comm_out = state->callers_comm;
  return DART_OK;
}

/* It only reads the caller's communicator, so our errors never reach the caller's handler. */
static dart_ret_t comm_of_same_ranks(MPI_Comm callers, MPI_Comm all, MPI_Comm *comm) {
  MPI_Group theirs;
  MPI_Group ours;
  MPI_Group both;
  int count = 0;
  MPI_Comm_group(callers, &theirs);
  MPI_Comm_group(all, &ours);
  MPI_Group_intersection(ours, theirs, &both);
  MPI_Group_size(both, &count);
  const dart_ret_t result =
      count == dart_size_of(callers)
          ? DART_MPI(MPI_Comm_create_group, all, both, 0, comm)
          : DART_FAIL(DART_ERR_INVAL, "the communicator has ranks that are no units");
  MPI_Group_free(&both);
  MPI_Group_free(&ours);
  MPI_Group_free(&theirs);
  DART_TRY(result);
  MPI_Comm_set_errhandler(*comm, MPI_ERRORS_RETURN);
  return DART_OK;
}

dart_ret_t dart_team_from_comm(MPI_Comm comm, dart_team_t *team_out) {
  dart_team_state_t *all = NULL;
  DART_TRY(dart_team_find_live(DART_TEAM_ALL, &all));
  if (comm == MPI_COMM_NULL) {
    DART_REQUIRE(team_out);
    *team_out = DART_TEAM_NULL;
    return DART_OK;
  }
  MPI_Comm own = MPI_COMM_NULL;
  DART_TRY(dart_check_callers_comm(comm));
  DART_TRY(comm_of_same_ranks(comm, all->comm, &own));
  const int count = dart_size_of(own);
  int32_t *ids = DART_NEW(int32_t, count);
  dart_members_t members = {0};
  dart_ret_t result = dart_agree(own, ids ? DART_CHECK_POINTER(team_out) : DART_ERR_NOMEM);
  if (result == DART_OK)
    result = DART_MPI(MPI_Allgather, &all->my_id, 1, MPI_INT32_T, ids, 1, MPI_INT32_T, own);
  if (result == DART_OK)
    result = dart_members_init(&members, ids, count);
  free(ids);
  return dart_team_add(own, result, own, members, team_out);
}

dart_ret_t dart_barrier(dart_team_t team) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find_live(team, &state));
  return DART_MPI(MPI_Barrier, state->comm);
}

dart_ret_t dart_team_get_group(dart_team_t team, dart_group_t *group_out) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find(team, &state));
  DART_REQUIRE(group_out);
  const dart_members_t *members = &state->locality.members;
  int32_t *ids = NULL;
  DART_TRY(DART_ALLOC(ids, members->count));
  for (int32_t i = 0; i < members->count; i++)
    ids[i] = dart_members_at(members, i);
  const dart_ret_t result = dart_unit_set_new(ids, members->count, group_out);
  free(ids);
  return result;
}

dart_ret_t dart_myid(dart_global_unit_t *unit_out) {
  DART_TRY(dart_runtime_check());
  DART_REQUIRE(unit_out);
  unit_out->id = dart_runtime.my_id;
  return DART_OK;
}

dart_ret_t dart_size(size_t *size_out) {
  return dart_team_size(DART_TEAM_ALL, size_out);
}

dart_ret_t dart_team_myid(dart_team_t team, dart_team_unit_t *unit_out) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find(team, &state));
  DART_REQUIRE(unit_out);
  unit_out->id = state->my_id;
  return DART_OK;
}

dart_ret_t dart_team_size(dart_team_t team, size_t *size_out) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find(team, &state));
  DART_REQUIRE(size_out);
  *size_out = (size_t)state->locality.members.count;
  return DART_OK;
}

dart_ret_t dart_team_unit_l2g(dart_team_t team, dart_team_unit_t unit,
                              dart_global_unit_t *global_out) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find_unit(team, unit, &state));
  DART_REQUIRE(global_out);
  global_out->id = dart_members_at(&state->locality.members, unit.id);
  return DART_OK;
}

dart_ret_t dart_team_unit_g2l(dart_team_t team, dart_global_unit_t unit,
                              dart_team_unit_t *local_out) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find(team, &state));
  DART_REQUIRE(local_out);
  DART_TRY(dart_job_check_unit(state->locality.job, unit.id));
  local_out->id = dart_members_index(&state->locality.members, unit.id);
  return DART_OK;
}
