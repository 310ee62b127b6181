/*
 * Groups and teams. A call is local unless it says collective, and a failed call changes nothing.
 * A collective fails on all units or on none; only an invalid team handle fails locally.
 *
 * Threads: any thread may read a team or a group. A group may not be changed, nor a team destroyed,
 * while another thread uses it. Make and destroy teams from one thread at a time.
 */
#ifndef DART_IF_TEAM_GROUP_H
#define DART_IF_TEAM_GROUP_H

#include <dash/dart/if/dart_types.h>

DART_BEGIN_DECLS

/** The caller owns each group that a call yields. Groups outlive dart_exit. */
DART_API dart_ret_t dart_group_create(dart_group_t *group_out);

/** Frees the group and sets it to DART_GROUP_NULL, which is also valid input. */
DART_API dart_ret_t dart_group_destroy(dart_group_t *group);
DART_API dart_ret_t dart_group_clone(dart_group_t group, dart_group_t *copy_out);
DART_API dart_ret_t dart_group_union(dart_group_t a, dart_group_t b, dart_group_t *group_out);
DART_API dart_ret_t dart_group_intersect(dart_group_t a, dart_group_t b, dart_group_t *group_out);

/** Adding a member again, or deleting one that is absent, is harmless. */
DART_API dart_ret_t dart_group_addmember(dart_group_t group, dart_global_unit_t unit);
DART_API dart_ret_t dart_group_delmember(dart_group_t group, dart_global_unit_t unit);
DART_API dart_ret_t dart_group_ismember(dart_group_t group, dart_global_unit_t unit,
                                        int32_t *is_member_out);
DART_API dart_ret_t dart_group_size(dart_group_t group, size_t *size_out);

/** Fills the caller's array, ascending. */
DART_API dart_ret_t dart_group_getmembers(dart_group_t group, dart_global_unit_t *units_out);

/**
 * Splits the members into consecutive parts of ceil(size / n). All n entries get a group, and
 * `num_filled_out` counts those that are not empty.
 */
DART_API dart_ret_t dart_group_split(dart_group_t group, size_t n, size_t *num_filled_out,
                                     dart_group_t *groups_out);

/**
 * Of the domains of the scope under `domain`, m hold members. Splits those into min(n, m)
 * consecutive ranges, whose lengths differ by at most one, and leaves later entries unchanged. A
 * member that is under `domain` but in none of them joins the previous one. PACKAGE, CACHE and CORE
 * work even if the tree has no such level.
 */
DART_API dart_ret_t dart_group_locality_split(dart_group_t group, dart_domain_locality_t *domain,
                                              dart_locality_scope_t scope, size_t n,
                                              size_t *num_groups_out, dart_group_t *groups_out);

/**
 * Collective over the parent. Callers may pass different groups, if those are disjoint, and each
 * member of a group must pass it. Others get DART_TEAM_NULL, also for a NULL or empty group. Unit
 * ids follow the global order.
 */
DART_API dart_ret_t dart_team_create(dart_team_t parent, dart_group_t group, dart_team_t *team_out);

/** Collective over the team. Sets it to DART_TEAM_NULL, which is also valid input. */
DART_API dart_ret_t dart_team_destroy(dart_team_t *team);

/** Collective over the team. */
DART_API dart_ret_t dart_team_clone(dart_team_t team, dart_team_t *copy_out);
DART_API dart_ret_t dart_team_get_group(dart_team_t team, dart_group_t *group_out);

DART_API dart_ret_t dart_myid(dart_global_unit_t *unit_out);
DART_API dart_ret_t dart_size(size_t *size_out);
DART_API dart_ret_t dart_team_myid(dart_team_t team, dart_team_unit_t *unit_out);
DART_API dart_ret_t dart_team_size(dart_team_t team, size_t *size_out);
DART_API dart_ret_t dart_team_unit_l2g(dart_team_t team, dart_team_unit_t unit,
                                       dart_global_unit_t *global_out);

/** For a unit of the job that is not in the team, it yields DART_OK and -1. */
DART_API dart_ret_t dart_team_unit_g2l(dart_team_t team, dart_global_unit_t unit,
                                       dart_team_unit_t *local_out);

DART_END_DECLS

#endif
