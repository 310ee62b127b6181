/* Building the tree of structs from an outline, in one block. */
#ifndef DART_DOMAIN_BUILD_H
#define DART_DOMAIN_BUILD_H

#include "domain/outline.h"

/*
 * One more flag, for programs that only read: it leaves out the leaves, which are most of a tree.
 * dart_domain_child then makes each when it is wanted. Such a tree cannot be copied or edited.
 */
enum {
  DART_TREE_BARE = 1 << 16
};

/* The size of the block for all domains but the root. */
size_t dart_tree_bytes(const dart_outline_t *outline);

/* Fills store->root and `block`, which are zeroed. They point only at each other and the store. */
dart_ret_t dart_tree_build_in(const dart_outline_t *outline, dart_team_t team, dart_store_t *store,
                              void *block);

/* The same, in a new store. Its root is DART_ROOT_OWNED. */
dart_ret_t dart_tree_build(const dart_outline_t *outline, dart_team_t team, dart_store_t **store);

/* The tree of some of a job's units. The caller ends it with dart_domain_destroy. */
dart_ret_t dart_tree_of_members(const dart_job_t *job, const dart_members_t *members,
                                unsigned flags, dart_domain_t **root);

static inline int dart_domain_count_children(const dart_domain_t *domain) {
  return dart_domain_has(domain, DART_IS_BARE) ? domain->num_units : domain->num_domains;
}

/* The child, which in a bare tree may be made in `scratch`. */
const dart_domain_t *dart_domain_child(const dart_domain_t *domain, int index,
                                       dart_domain_t *scratch);

#endif
