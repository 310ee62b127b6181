/*
 * The domain tree: finding, copying and editing domains. All calls are local, and a failed one
 * changes nothing. The first four need dart_init. The others are in both libraries.
 *
 * Threads: any number may read a tree, also while the first of them builds it. An edit, and
 * dart_team_locality_finalize, need exclusive access to the tree and its team's unit records.
 */
#ifndef DART_IF_LOCALITY_H
#define DART_IF_LOCALITY_H

#include <dash/dart/if/dart_types.h>

DART_BEGIN_DECLS

/** Only validates the team: every team's locality is available from its creation. */
DART_API dart_ret_t dart_team_locality_init(dart_team_t team);

/** Frees the team's tree, with its edits. The next lookup builds it anew. */
DART_API dart_ret_t dart_team_locality_finalize(dart_team_t team);

/** A domain of the team's own tree, valid until the team ends. This unit may edit it. */
DART_API dart_ret_t dart_domain_team_locality(dart_team_t team, const char *tag,
                                              dart_domain_locality_t **domain_out);

/** A unit's record, valid until the team ends. Edits of the team's tree keep its tag current. */
DART_API dart_ret_t dart_unit_locality(dart_team_t team, dart_team_unit_t unit,
                                       dart_unit_locality_t **locality_out);

/** An empty domain, to assign to or add to. The caller destroys it. */
DART_API dart_ret_t dart_domain_create(dart_domain_locality_t **domain_out);

/** A deep copy of any subtree, with its tags. The caller destroys it. */
DART_API dart_ret_t dart_domain_clone(const dart_domain_locality_t *domain,
                                      dart_domain_locality_t **copy_out);

/**
 * Replaces `target` by a deep copy of `source`. `target` is the root of any tree, or a zeroed
 * struct of the caller's, which then needs dart_domain_destroy too.
 */
DART_API dart_ret_t dart_domain_assign(dart_domain_locality_t *target,
                                       const dart_domain_locality_t *source);

/**
 * Frees a tree that the caller owns, given its root. If the root is the caller's own struct, that
 * is zeroed and not freed. Accepts NULL. A borrowed or inner domain is DART_ERR_INVAL.
 */
DART_API dart_ret_t dart_domain_destroy(dart_domain_locality_t *domain);

/** Finds an absolute tag at or below `domain`. A miss is DART_ERR_NOTFOUND, and yields NULL. */
DART_API dart_ret_t dart_domain_find(const dart_domain_locality_t *domain, const char *tag,
                                     dart_domain_locality_t **found_out);

/** Keeps the named domains, their ancestors and their descendants. Unknown tags are ignored. */
DART_API dart_ret_t dart_domain_select(dart_domain_locality_t *domain, int num_tags,
                                       const char **tags);

/** Removes the named domains, which must be below `domain`. Unknown tags are ignored. */
DART_API dart_ret_t dart_domain_exclude(dart_domain_locality_t *domain, int num_tags,
                                        const char **tags);

/**
 * Takes over `subdomain`, the root of a tree that the caller owns, and retags it. A negative index
 * appends. A unit that the tree has already, or a domain of another job, is DART_ERR_INVAL.
 */
DART_API dart_ret_t dart_domain_add_subdomain(dart_domain_locality_t *domain,
                                              dart_domain_locality_t *subdomain, int index);

/** Moves a domain within its tree, and retags it. A negative index appends. */
DART_API dart_ret_t dart_domain_move_subdomain(dart_domain_locality_t *domain,
                                               dart_domain_locality_t *new_parent, int index);

/**
 * Lists the domains of a scope in pre-order, including `domain` but none below another match. The
 * caller frees the array. If there are none, it yields DART_ERR_NOTFOUND, 0 and NULL.
 */
DART_API dart_ret_t dart_domain_scope_domains(const dart_domain_locality_t *domain,
                                              dart_locality_scope_t scope, int *count_out,
                                              dart_domain_locality_t ***domains_out);

/** The same, as tags. The caller frees each tag, and the array. */
DART_API dart_ret_t dart_domain_scope_tags(const dart_domain_locality_t *domain,
                                           dart_locality_scope_t scope, int *count_out,
                                           char ***tags_out);

/**
 * Fills the caller's array with copies of `domain`, each pruned to a consecutive range of the
 * scope's domains. The ranges differ in length by at most one, so surplus parts are empty. Call
 * dart_domain_destroy on the address of each.
 */
DART_API dart_ret_t dart_domain_split_scope(const dart_domain_locality_t *domain,
                                            dart_locality_scope_t scope, int num_parts,
                                            dart_domain_locality_t *parts_out);

/**
 * Appends a GROUP domain to the lowest common proper ancestor of the named domains, and moves them
 * under it, with copies of the levels between. All others keep their tags and addresses.
 * `group_tag_out` has room for DART_LOCALITY_DOMAIN_TAG_MAX_SIZE bytes.
 */
DART_API dart_ret_t dart_domain_group(dart_domain_locality_t *domain, int num_tags,
                                      const char **tags, char *group_tag_out);

DART_END_DECLS

#endif
