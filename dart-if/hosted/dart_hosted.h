/*
 * The locality-only library, libdart-locality-hosted, for a runtime that has DART's init, teams and
 * groups of its own. It supplies the calls of dart_locality.h for that runtime's teams, and all of
 * the core library but dart_config. Only that library has the calls below.
 *
 * Include it as <dart-locality/dart_hosted.h>, after the runtime's own types.
 */
#ifndef DART_IF_HOSTED_H
#define DART_IF_HOSTED_H

#include <dash/dart/if/dart_bootstrap.h>
#include <dash/dart/if/dart_error.h>
#include <dash/dart/if/dart_job_query.h>
#include <dash/dart/if/dart_locality.h>

DART_BEGIN_DECLS

/** The runtime's own calls of these names. Both must be local. */
typedef struct {
  size_t struct_size; /**< sizeof(dart_hosted_teams_t) */
  dart_ret_t (*team_size)(dart_team_t team, size_t *size_out);
  dart_ret_t (*team_unit_l2g)(dart_team_t team, dart_team_unit_t unit,
                              dart_global_unit_t *global_out);
} dart_hosted_teams_t;

/**
 * Collective over all units, at the end of the runtime's init. It is dart_job_discover, and keeps
 * the job and a copy of `teams`. From then on dart_team_locality_init, which is local, reads a
 * team's units, as does the first lookup in a team. dart_team_locality_finalize forgets the team,
 * with its tree and unit records. Leaves have CORE scope, as in DART.
 */
DART_API dart_ret_t dart_hosted_init(const dart_bootstrap_t *bootstrap,
                                     const dart_hosted_teams_t *teams);

/** Local, while no other thread is inside the library. Forgets the job and every team. */
DART_API void dart_hosted_exit(void);

/** The live job, for the calls that take one. The caller destroys it. */
DART_API dart_ret_t dart_hosted_job(dart_job_t **job_out);

DART_END_DECLS

#endif
