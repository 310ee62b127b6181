/* Building the tree of structs from an outline, in one block. */
#ifndef DART_DOMAIN_BUILD_H
#define DART_DOMAIN_BUILD_H

#include "domain/outline.h"

/*
 * A private flag for read-only users: it omits the leaves, which take most of a tree's memory.
 * dart_domain_child then makes each on demand. Such a tree cannot be copied or edited.
 */
enum {
  DART_TREE_LEAFLESS = 1 << 16
};

/* Refuses all but the public flags. The message names `call`. */
dart_ret_t dart_tree_flags_check(unsigned flags, const char *call);

/* The size of the block for all domains but the root. */
size_t dart_tree_bytes(const dart_outline_t *outline);

/* Fills the zeroed store->root and `block`. They point only at each other and the store. */
dart_ret_t dart_tree_build_in(const dart_outline_t *outline, dart_team_t team, dart_store_t *store,
                              void *block);

/* The same, in a new store. Its root is DART_ROOT_OWNED. */
dart_ret_t dart_tree_build(const dart_outline_t *outline, dart_team_t team, dart_store_t **store);

/* The tree of some of a job's units. The caller frees it with dart_domain_destroy. */
dart_ret_t dart_tree_of_members(const dart_job_t *job, const dart_members_t *members,
                                unsigned flags, dart_domain_t **root);

static inline int dart_domain_count_children(const dart_domain_t *domain) {
  return dart_domain_has(domain, DART_IS_LEAFLESS) ? domain->num_units : domain->num_domains;
}

/* The child at `index`. A leaf that was not built is made in `scratch`. */
const dart_domain_t *dart_domain_child(const dart_domain_t *domain, int index,
                                       dart_domain_t *scratch);

#endif
