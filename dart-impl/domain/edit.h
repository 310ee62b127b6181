/*
 * One edit of a tree, as a transaction. An operation says which children each domain is to have.
 * dart_edit_finish then updates tags, units, totals and aliases, or rolls everything back.
 */
#ifndef DART_DOMAIN_EDIT_H
#define DART_DOMAIN_EDIT_H

#include "domain/store.h"

typedef struct {
  dart_domain_t *domain;
  dart_domain_t before;
} dart_saved_domain_t;

typedef struct {
  dart_store_t *store;
  const dart_job_t *job;
  dart_chunk_t *last_old_chunk;
  dart_saved_domain_t *saved;
  int32_t num_saved, capacity;
  bool changes_aliases;
  const dart_domain_t *unchanged; /* it and its ancestors keep their units and hardware */
  dart_intern_t marks;            /* by address, since the tree may not be written to yet */
  dart_arena_t scratch;
} dart_edit_t;

typedef enum {
  DART_MARK_NONE,
  DART_MARK_ABOVE, /* a named domain is below it */
  DART_MARK_NAMED
} dart_mark_t;

/* Refuses a domain that is no longer in its tree. Otherwise the edit must be finished. */
dart_ret_t dart_edit_begin(dart_edit_t *edit, dart_domain_t *domain);

/* The same for a new store, which needs no check. */
dart_edit_t dart_edit_of(dart_store_t *store);

/* Marks a domain that the caller named by tag, and its ancestors up to `top`. */
dart_ret_t dart_edit_select(dart_edit_t *edit, const dart_domain_t *top,
                            const dart_domain_t *domain);
dart_mark_t dart_edit_mark_of(const dart_edit_t *edit, const dart_domain_t *domain);

/* Call it before writing to a domain. */
dart_ret_t dart_edit_save(dart_edit_t *edit, dart_domain_t *domain);

/* Call it at most once for each domain. New children must have been attached first. */
dart_ret_t dart_edit_set_children(dart_edit_t *edit, dart_domain_t *domain,
                                  dart_domain_t *const *children, int count);

/* Gives `child` its new parent, and the next label there. */
dart_ret_t dart_edit_attach(dart_edit_t *edit, dart_domain_t *parent, dart_domain_t *child);

/* Commits if `so_far` is DART_OK and the updates succeed. Otherwise it restores the tree. */
dart_ret_t dart_edit_finish(dart_edit_t *edit, dart_ret_t so_far);

/* A step of dart_edit_finish: links the domains that represent the same hardware. */
dart_ret_t dart_edit_relink_aliases(dart_edit_t *edit);

/* Makes `copy` a domain of the store like `model`, with no parent, children, units or aliases. */
void dart_domain_init_like(dart_domain_t *copy, const dart_domain_t *model, dart_store_t *store);

/* The ancestor of `domain` at that level, or itself. */
static inline dart_domain_t *dart_domain_at_level(dart_domain_t *domain, int level) {
  while (domain->level > level)
    domain = domain->parent;
  return domain;
}

#endif
