/*
 * Questions about a team's units. All are local and thread-safe, build no tree, and ignore edits.
 * They need dart_init.
 */
#ifndef DART_IF_QUERY_H
#define DART_IF_QUERY_H

#include <dash/dart/if/dart_balance.h>

DART_BEGIN_DECLS

/** As MPI sees it: a host and its many-core card are one node, but share no memory. */
DART_API dart_ret_t dart_units_share_memory(dart_team_t team, dart_team_unit_t a,
                                            dart_team_unit_t b, bool *answer_out);

/** The scope of the lowest domain that holds both, in the team's tree as it was built. */
DART_API dart_ret_t dart_units_closest_scope(dart_team_t team, dart_team_unit_t a,
                                             dart_team_unit_t b, dart_locality_scope_t *scope_out);

/**
 * The unit's rank among the team's units in its NODE, PROC_GROUP, NUMA, PACKAGE, CACHE or CORE, and
 * their number. Either output may be NULL.
 */
DART_API dart_ret_t dart_unit_local_rank(dart_team_t team, dart_team_unit_t unit,
                                         dart_locality_scope_t scope, int *rank_out,
                                         int *count_out);

/**
 * How many threads the unit may run without taking another's CPUs: one on each hardware thread,
 * or one on each whole core. Both are at least 1. Either output may be NULL.
 */
DART_API dart_ret_t dart_unit_thread_limit(dart_team_t team, dart_team_unit_t unit,
                                           int *threads_out, int *cores_out);

/** The sum of the base clocks in the unit's share, or -1 if a clock is unknown. */
DART_API dart_ret_t dart_unit_dmhz(dart_team_t team, dart_team_unit_t unit, double *dmhz_out);

/** The unit's capacity divided by the team's mean. It is known even where clocks are not. */
DART_API dart_ret_t dart_unit_weight(dart_team_t team, dart_team_unit_t unit, double *weight_out);

/** Fills the caller's array with the weight of each of the team's units. */
DART_API dart_ret_t dart_team_weights(dart_team_t team, double *weights_out);

/** The same by cores, or by the threads that each unit runs. */
DART_API dart_ret_t dart_team_weights_by(dart_team_t team, dart_weigh_by_t by, double *weights_out);

/** The description of the running job, as for dart_job_save. The caller destroys it. */
DART_API dart_ret_t dart_job_current(dart_job_t **job_out);

DART_END_DECLS

#endif
