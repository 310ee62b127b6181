/*
 * The top of a team's tree: its root, switches and nodes, with their labels. That is enough to
 * size the tree, and to compute any unit's tag without building it.
 */
#ifndef DART_DOMAIN_OUTLINE_H
#define DART_DOMAIN_OUTLINE_H

#include "domain/members.h"
#include "domain/tag.h"

typedef struct {
  dart_locality_scope_t scope; /* GLOBAL, NETWORK or NODE */
  int32_t subject;             /* the job's node, or the network's group */
  int32_t parent, label;
  int32_t num_units;
  int32_t num_children, first_child; /* in `children`; a node has none here */
} dart_branch_t;

typedef struct {
  const dart_job_t *job;         /* borrowed */
  const dart_members_t *members; /* borrowed */
  unsigned flags;                /* DART_TREE_ */
  dart_branch_t *branches;       /* the root is the first */
  int32_t num_branches, capacity;
  int32_t *children;
  int32_t *branch_of_node; /* 0 for a node of the job that has no member */
} dart_outline_t;

/* Release it after a failure too. */
dart_ret_t dart_outline_init(dart_outline_t *outline, const dart_job_t *job,
                             const dart_members_t *members, unsigned flags);
void dart_outline_release(dart_outline_t *outline);

/* The tag that a member's leaf has in the tree as it is built. */
void dart_outline_unit_tag(const dart_outline_t *outline, int32_t unit, char tag[DART_TAG_SIZE]);

/* The part that a binding's leaf is directly under. */
static inline int32_t dart_parent_part(const dart_job_t *job, dart_place_t place, unsigned flags) {
  if (job->hosts[place.host].card >= 0)
    return DART_PART_WHOLE;
  return dart_job_share(job, place)
      ->parts[flags & DART_TREE_CACHE ? DART_LEVEL_CACHE : DART_LEVEL_NUMA];
}

/* Whether a switch group is a domain. One that spans all hosts is represented by the root. */
bool dart_switch_group_is_shown(const struct dart_network *network, int32_t group);

#endif
