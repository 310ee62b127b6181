/* Adding and removing teams: their ids, their communicators, and the table that holds them. */
#include <stdlib.h>

#include "base/array.h"
#include "base/intern.h"
#include "mpi/runtime.h"

static dart_team_t id_of_serial(int64_t serial) {
  return (dart_team_t)(serial % INT16_MAX + 1);
}

/* Collective. Finds the first serial number that no unit has used, and whose id is free on all. */
static dart_ret_t agree_on_serial(MPI_Comm parent, bool is_member, int64_t *serial) {
  const int64_t mine[2] = {dart_runtime.ids_used, is_member};
  int64_t highest[2] = {0};
  DART_TRY(DART_MPI(MPI_Allreduce, mine, highest, 2, MPI_INT64_T, MPI_MAX, parent));
  *serial = highest[1] ? highest[0] : -1;
  /* Until ids wrap, an unused number always has a free id. */
  if (*serial < INT16_MAX)
    return DART_OK;
  for (const int64_t end = *serial + INT16_MAX; *serial < end;) {
    int64_t free_serial = *serial;
    while (is_member && free_serial < end &&
           atomic_load(&dart_runtime.teams[id_of_serial(free_serial)]))
      free_serial++;
    const int64_t proposed = *serial;
    DART_TRY(DART_MPI(MPI_Allreduce, &free_serial, serial, 1, MPI_INT64_T, MPI_MAX, parent));
    if (*serial == proposed)
      return DART_OK;
  }
  return DART_FAIL(DART_ERR_OTHER, "none of the %d team ids is free on all members", INT16_MAX);
}

static dart_ret_t copy_for_caller(MPI_Comm comm, MPI_Comm *copy) {
  const dart_ret_t result = DART_MPI(MPI_Comm_dup, comm, copy);
  if (result != DART_OK)
    *copy = MPI_COMM_NULL;
  else if (dart_runtime.callers_handler != MPI_ERRHANDLER_NULL)
    MPI_Comm_set_errhandler(*copy, dart_runtime.callers_handler);
  return result;
}

void dart_team_enter(dart_team_state_t *state, dart_members_t members, dart_team_t id) {
  state->my_id = dart_rank_in(state->comm);
  dart_locality_init(&state->locality, dart_runtime.job, members, dart_runtime.tree_flags, id);
  state->locality.pool = dart_runtime.pool;
  atomic_store(&dart_runtime.teams[id], state);
}

dart_ret_t dart_team_add(MPI_Comm parent, dart_ret_t so_far, MPI_Comm comm, dart_members_t members,
                         dart_team_t *team) {
  const bool is_member = comm != MPI_COMM_NULL;
  dart_team_state_t *state = NULL;
  MPI_Comm callers_comm = MPI_COMM_NULL;
  int64_t serial = -1;
  if (so_far == DART_OK && is_member && !(state = DART_NEW(dart_team_state_t, 1)))
    so_far = DART_ERR_NOMEM;
  dart_ret_t result = dart_agree(parent, so_far);
  if (result == DART_OK)
    result = agree_on_serial(parent, is_member, &serial);
  if (result == DART_OK)
    result = dart_agree(parent, is_member ? copy_for_caller(comm, &callers_comm) : DART_OK);
  if (result == DART_OK && serial >= 0)
    dart_runtime.ids_used = serial + 1;
  if (result != DART_OK || !state) {
    dart_free_comm(&callers_comm);
    dart_free_comm(&comm);
    dart_members_release(&members);
    free(state);
    if (result == DART_OK)
      *team = DART_TEAM_NULL;
    return result;
  }
  state->comm = comm;
  state->callers_comm = callers_comm;
  *team = id_of_serial(serial);
  dart_team_enter(state, members, *team);
  return DART_OK;
}

/* Each member's list holds its own id, so equal lists of the right length name just the members. */
static dart_ret_t check_same_members(MPI_Comm comm, const int32_t *ids, int32_t count) {
  const int64_t hash = (int64_t)dart_hash(ids, (size_t)count * sizeof *ids);
  if (dart_agree_on_number(comm, DART_OK, hash, "group") != DART_OK || dart_size_of(comm) != count)
    return DART_FAIL(DART_ERR_INVAL,
                     "the group of unit %d overlaps another, or not all of its members pass it",
                     dart_runtime.my_id);
  return DART_OK;
}

dart_ret_t dart_team_split_off(const dart_team_state_t *parent, dart_ret_t so_far,
                               const int32_t *ids, int32_t count, dart_team_t *team) {
  MPI_Comm comm = MPI_COMM_NULL;
  dart_members_t members = {0};
  DART_TRY(
      dart_split_comm(parent->comm, so_far, ids ? ids[0] : MPI_UNDEFINED, parent->my_id, &comm));
  dart_ret_t result = ids ? check_same_members(comm, ids, count) : DART_OK;
  if (result == DART_OK && ids)
    result = dart_members_init(&members, ids, count);
  return dart_team_add(parent->comm, result, comm, members, team);
}

void dart_team_remove(dart_team_t team) {
  dart_team_state_t *state = atomic_load(&dart_runtime.teams[team]);
  if (!state)
    return;
  atomic_store(&dart_runtime.teams[team], NULL);
  if (!dart_mpi_has_ended()) {
    dart_free_comm(&state->callers_comm);
    dart_free_comm(&state->comm);
  }
  dart_locality_release(&state->locality);
  free(state);
}
