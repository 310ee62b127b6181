/*
 * The questions of dart_query.h, and teams, for any job: live, loaded, described or planned.
 * In both libraries; needs no dart_init. All calls are local and thread-safe.
 */
#ifndef DART_IF_JOB_QUERY_H
#define DART_IF_JOB_QUERY_H

#include <dash/dart/if/dart_job.h>

DART_BEGIN_DECLS

/** These are the calls of the same names without "job_", for the team of all units. */
DART_API dart_ret_t dart_job_units_share_memory(const dart_job_t *job, dart_global_unit_t a,
                                                dart_global_unit_t b, bool *answer_out);
DART_API dart_ret_t dart_job_unit_local_rank(const dart_job_t *job, dart_global_unit_t unit,
                                             dart_locality_scope_t scope, int *rank_out,
                                             int *count_out);
DART_API dart_ret_t dart_job_unit_thread_limit(const dart_job_t *job, dart_global_unit_t unit,
                                               int *threads_out, int *cores_out);
DART_API dart_ret_t dart_job_unit_dmhz(const dart_job_t *job, dart_global_unit_t unit,
                                       double *dmhz_out);
DART_API dart_ret_t dart_job_unit_weight(const dart_job_t *job, dart_global_unit_t unit,
                                         double *weight_out);

/** The same, in a tree with those DART_TREE_ flags. */
DART_API dart_ret_t dart_job_units_closest_scope(const dart_job_t *job, unsigned flags,
                                                 dart_global_unit_t a, dart_global_unit_t b,
                                                 dart_locality_scope_t *scope_out);

/** The locality of one of the caller's own teams: its tree, unit records, weights and splits. */
typedef struct dart_job_team dart_job_team_t;

/**
 * Team unit i is the job's `units[i]`, in any order; if `units` is NULL, it is unit i. The tree has
 * those DART_TREE_ flags, and its domains and records carry `id`. The job may be destroyed first.
 */
DART_API dart_ret_t dart_job_team_create(const dart_job_t *job, dart_team_t id, int num_units,
                                         const dart_unit_t *units, unsigned flags,
                                         dart_job_team_t **team_out);

/** Frees its tree and records too. Accepts NULL. */
DART_API void dart_job_team_destroy(dart_job_team_t *team);

/** dart_domain_team_locality. The team owns the tree, which the caller may edit. */
DART_API dart_ret_t dart_job_team_domain(dart_job_team_t *team, const char *tag,
                                         dart_domain_locality_t **domain_out);

/** dart_unit_locality. The team owns the record. */
DART_API dart_ret_t dart_job_team_unit_locality(dart_job_team_t *team, dart_team_unit_t unit,
                                                dart_unit_locality_t **locality_out);

/** dart_unit_local_rank. Within a domain, units rank by their ids in the job. */
DART_API dart_ret_t dart_job_team_local_rank(const dart_job_team_t *team, dart_team_unit_t unit,
                                             dart_locality_scope_t scope, int *rank_out,
                                             int *count_out);

/** dart_team_weights. */
DART_API dart_ret_t dart_job_team_weights(const dart_job_team_t *team, double *weights_out);

/**
 * The next two fill the caller's array with the part of each team unit, from 0, for the runtime's
 * own split. This makes the parts of dart_team_split_scope, numbered in the order of their first
 * team units. `num_parts_out` may be NULL.
 */
DART_API dart_ret_t dart_job_team_split_scope(const dart_job_team_t *team,
                                              dart_locality_scope_t scope, int *parts_out,
                                              int *num_parts_out);

/** This makes the parts of dart_team_split_balanced. */
DART_API dart_ret_t dart_job_team_split_balanced(const dart_job_team_t *team, int num_parts,
                                                 int *parts_out);

DART_END_DECLS

#endif
