/*
 * A team's locality data, independent of MPI. Its tree and its unit records are built on first
 * use, by any thread.
 */
#ifndef DART_DOMAIN_LOCALITY_H
#define DART_DOMAIN_LOCALITY_H

#include "domain/pool.h"
#include "domain/split.h"

typedef struct {
  dart_job_t *job; /* retained */
  dart_members_t members;
  unsigned flags;
  dart_team_t team;
  dart_basis_t basis;
  double mean_capacity;
  dart_pool_t *pool; /* borrowed; NULL if all trees are private */

  pthread_mutex_t lock; /* held while building the fields below */
  _Atomic(dart_store_t *) tree;
  dart_outline_t outline;
  struct dart_team_tree *trees; /* the present one, and those from before a rebinding */
  int32_t num_trees, tree_capacity;
  struct dart_record_page **pages;
  const dart_domain_t **moved_leaves; /* by team unit, once an edit may have retagged one */
} dart_locality_t;

/* Takes over `members`. It allocates nothing, and so cannot fail. */
void dart_locality_init(dart_locality_t *locality, const dart_job_t *job, dart_members_t members,
                        unsigned flags, dart_team_t team);
void dart_locality_release(dart_locality_t *locality);

dart_ret_t dart_locality_root(dart_locality_t *locality, dart_domain_t **root);

/* `unit` is an id within the team, here and below. */
dart_ret_t dart_locality_record(dart_locality_t *locality, int32_t unit,
                                dart_unit_locality_t **record);

/* Frees the trees. Records stay valid, and get the tags of an unedited tree. */
void dart_locality_drop_trees(dart_locality_t *locality);

/*
 * Moves to a job of the same units with other masks, in two steps, of which only the first can
 * fail. Earlier trees stay readable, and records are rewritten in place. An outline that is not
 * committed must be released.
 */
dart_ret_t dart_locality_prepare_job(const dart_locality_t *locality, const dart_job_t *job,
                                     dart_outline_t *outline);
void dart_locality_commit_job(dart_locality_t *locality, const dart_job_t *job,
                              dart_outline_t *outline);

static inline dart_place_t dart_locality_place(const dart_locality_t *locality, int32_t unit) {
  return dart_job_locate(locality->job, dart_members_at(&locality->members, unit));
}

static inline const dart_share_t *dart_locality_share(const dart_locality_t *locality,
                                                      int32_t unit) {
  return dart_job_share(locality->job, dart_locality_place(locality, unit));
}

static inline double dart_locality_weight(const dart_locality_t *locality, int32_t unit) {
  return dart_locality_share(locality, unit)->figures.capacity.by[locality->basis] /
         locality->mean_capacity;
}

/* See dart_unit_local_rank. It checks the scope, and either output may be NULL. */
dart_ret_t dart_locality_local_rank(const dart_locality_t *locality, int32_t unit,
                                    dart_locality_scope_t scope, int *rank, int *count);

/* See dart_team_split_balanced. It checks the number of parts. */
dart_ret_t dart_locality_split_balanced(const dart_locality_t *locality, int num_parts,
                                        dart_split_t *split);

#endif
