/* The library's one piece of global state: what dart_init found, and the teams. */
#ifndef DART_MPI_RUNTIME_H
#define DART_MPI_RUNTIME_H

#include "domain/locality.h"
#include "live/live.h"
#include "mpi/collective.h"

typedef struct {
  MPI_Comm comm;         /* the library's own; it returns its errors */
  MPI_Comm callers_comm; /* what dart_team_comm lends */
  int32_t my_id;
  dart_locality_t locality;
} dart_team_state_t;

typedef struct {
  atomic_bool is_initialized;
  bool owns_mpi;
  dart_job_t *job;
  unsigned tree_flags;
  dart_pool_t *pool; /* NULL if trees are not shared */
  int32_t my_id;
  MPI_Errhandler callers_handler;
  int64_t ids_used; /* never wraps, so that the counts of units can be compared */
  _Atomic(dart_team_state_t *) teams[INT16_MAX + 1];
} dart_runtime_t;

extern dart_runtime_t dart_runtime;

/* DART_ERR_NOTINIT before dart_init. */
dart_ret_t dart_runtime_check(void);

dart_ret_t dart_refuse_team(dart_team_t team);
dart_ret_t dart_refuse_team_unit(const dart_team_state_t *state, int32_t unit);

static inline dart_ret_t dart_team_find(dart_team_t team, dart_team_state_t **state) {
  *state = team < 0 ? NULL : atomic_load_explicit(&dart_runtime.teams[team], memory_order_acquire);
  if (*state)
    return DART_OK;
  return dart_refuse_team(team) == DART_ERR_NOTINIT ? DART_ERR_NOTINIT : DART_ERR_INVAL;
}

/* The same for a call that needs MPI, which may have ended since. */
dart_ret_t dart_team_find_live(dart_team_t team, dart_team_state_t **state);

/* These also refuse a unit that the team does not have. */
static inline dart_ret_t dart_team_find_units(dart_team_t team, dart_team_unit_t a,
                                              dart_team_unit_t b, dart_team_state_t **state) {
  DART_TRY(dart_team_find(team, state));
  const uint32_t count = (uint32_t)(*state)->locality.members.count;
  if ((uint32_t)a.id >= count || (uint32_t)b.id >= count)
    return dart_refuse_team_unit(*state, (uint32_t)a.id >= count ? a.id : b.id);
  return DART_OK;
}

static inline dart_ret_t dart_team_find_unit(dart_team_t team, dart_team_unit_t unit,
                                             dart_team_state_t **state) {
  return dart_team_find_units(team, unit, unit, state);
}

/* Local. It takes ownership of `state`, which has its communicators, and of `members`. */
void dart_team_enter(dart_team_state_t *state, dart_members_t members, dart_team_t id);

/*
 * Collective over `parent`, which starts with an agreement on `so_far`. Units that have a `comm`
 * become the team of `members`, under a new id. It takes ownership of `comm` and `members`, also if
 * it fails.
 */
dart_ret_t dart_team_add(MPI_Comm parent, dart_ret_t so_far, MPI_Comm comm, dart_members_t members,
                         dart_team_t *team);

/* The same, but it splits `parent` first. `ids` are global and ascending; NULL for no team. */
dart_ret_t dart_team_split_off(const dart_team_state_t *parent, dart_ret_t so_far,
                               const int32_t *ids, int32_t count, dart_team_t *team);

/*
 * Collective over `host`, the units that share memory on the real machine. `flags` are the trees'.
 * It cannot fail: a unit that gets NULL builds trees of its own. The caller destroys the pool.
 */
dart_pool_t *dart_share_pool(MPI_Comm host, dart_sharing_t sharing, const dart_job_t *job,
                             unsigned flags);

/* Collective over the team, unless MPI has ended. */
void dart_team_remove(dart_team_t team);

#endif
