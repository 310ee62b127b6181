/* Linking the domains of a tree that represent the same hardware. */
#include <stdlib.h>

#include "base/array.h"
#include "domain/edit.h"

typedef struct {
  dart_domain_t *domain;
  int32_t class_number;
  int32_t next, num_later; /* of its class, in pre-order; `next` is -1 after the last */
} member_t;

typedef struct {
  dart_intern_t keys; /* with the first member of each class */
  member_t *members;
  int32_t num_members, capacity;
} classes_t;

/* Walks in reverse pre-order, and puts each domain at the head of its class. */
static dart_ret_t classify(classes_t *found, dart_domain_t *domain) {
  const bool has_only_leaves =
      dart_domain_has(domain, DART_IS_LEAF_PARENT) && dart_domain_has(domain, DART_IS_INTACT);
  for (int i = domain->num_domains - 1; !has_only_leaves && i >= 0; i--)
    DART_TRY(classify(found, domain->children[i]));
  if (dart_domain_is_leaf(domain) || domain->private_host == DART_NO_HOST)
    return DART_OK;
  const int32_t key[3] = {domain->scope, domain->private_host, domain->private_part};
  int32_t number = 0;
  DART_TRY(DART_RESERVE(found->members, found->capacity, (int64_t)found->num_members + 1));
  DART_TRY(dart_intern_add(&found->keys, key, sizeof key, &number));
  int32_t *first = dart_intern_value(&found->keys, number);
  found->members[found->num_members] =
      (member_t){domain, number, *first, *first < 0 ? 0 : found->members[*first].num_later + 1};
  *first = found->num_members++;
  return DART_OK;
}

static dart_ret_t link_member(dart_edit_t *edit, const classes_t *found, const member_t *member) {
  dart_domain_t *domain = member->domain;
  const member_t *members = found->members;
  const int32_t first = *dart_intern_value(&found->keys, member->class_number);
  const int32_t count = members[first].num_later;
  bool is_linked = domain->num_aliases == count;
  for (int32_t other = first, i = 0; is_linked && other >= 0; other = members[other].next)
    is_linked = members[other].domain == domain || members[other].domain == domain->aliases[i++];
  if (is_linked)
    return DART_OK;
  DART_TRY(dart_edit_save(edit, domain));
  dart_domain_mark(domain, DART_OWNS_ALIASES, true);
  domain->num_aliases = 0;
  domain->aliases = NULL;
  if (count == 0)
    return DART_OK;
  domain->aliases = dart_store_alloc(edit->store, (size_t)count * sizeof domain);
  if (!domain->aliases)
    return DART_ERR_NOMEM;
  for (int32_t other = first; other >= 0; other = members[other].next)
    if (members[other].domain != domain)
      domain->aliases[domain->num_aliases++] = members[other].domain;
  return DART_OK;
}

dart_ret_t dart_edit_relink_aliases(dart_edit_t *edit) {
  classes_t found = {0};
  dart_ret_t result = classify(&found, edit->store->root);
  for (int32_t i = 0; i < found.num_members && result == DART_OK; i++)
    result = link_member(edit, &found, &found.members[i]);
  dart_intern_release(&found.keys);
  free(found.members);
  return result;
}
