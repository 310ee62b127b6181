/*
 * Teams from locality, in one call. The caller destroys each team. The calls on teams are
 * collective over the parent, and all units must pass the same scope or count.
 */
#ifndef DART_IF_TEAM_SPLIT_H
#define DART_IF_TEAM_SPLIT_H

#include <dash/dart/if/dart_types.h>

DART_BEGIN_DECLS

/**
 * The team of the units in the caller's NETWORK (lowest switch), NODE, PROC_GROUP, NUMA, PACKAGE,
 * CACHE (last level) or CORE. A mask that straddles several of these joins them into one.
 * `leaders_out` may be NULL, on all units. Otherwise unit 0 of each new team gets the team of all
 * those leaders, and the others get DART_TEAM_NULL.
 */
DART_API dart_ret_t dart_team_split_scope(dart_team_t parent, dart_locality_scope_t scope,
                                          dart_team_t *team_out, dart_team_t *leaders_out);

/**
 * Splits the parent into `num_parts` teams of nearly equal dmhz, at most one per unit, and yields
 * the caller's. `part_out`, unless NULL, gets that team's number.
 */
DART_API dart_ret_t dart_team_split_balanced(dart_team_t parent, int num_parts,
                                             dart_team_t *team_out, int *part_out);

/**
 * Local. Splits the members under `domain`, in the tree's order, into min(n, members) groups of
 * nearly equal dmhz. Each split moves to the highest domain boundary that is within 10% of a
 * group's dmhz from its ideal position. Later entries are left unchanged.
 */
DART_API dart_ret_t dart_group_balanced_split(dart_group_t group,
                                              const dart_domain_locality_t *domain, size_t n,
                                              size_t *num_groups_out, dart_group_t *groups_out);

DART_END_DECLS

#endif
