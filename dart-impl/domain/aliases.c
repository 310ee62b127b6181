/* Linking the domains of a tree that represent the same hardware. */
#include <stdlib.h>

#include "base/array.h"
#include "base/intern.h"
#include "domain/edit.h"

typedef struct {
  dart_domain_t *domain;
  int32_t class_number, next; /* the next member of its class in pre-order, or -1 */
} member_t;

typedef struct {
  int32_t first, last, count;
} class_t;

typedef struct {
  dart_intern_t keys;
  member_t *members;
  class_t *classes;
  int32_t num_members, member_capacity, class_capacity;
} classes_t;

static dart_ret_t add_member(classes_t *found, dart_domain_t *domain) {
  const int32_t key[3] = {domain->scope, domain->private_host, domain->private_part};
  const int32_t known = found->keys.count;
  const int32_t member = found->num_members;
  int32_t number = 0;
  DART_TRY(DART_RESERVE(found->members, found->member_capacity, (int64_t)member + 1));
  DART_TRY(DART_RESERVE(found->classes, found->class_capacity, (int64_t)known + 1));
  DART_TRY(dart_intern_add(&found->keys, key, sizeof key, &number));
  found->members[found->num_members++] = (member_t){domain, number, -1};
  class_t *class = &found->classes[number];
  if (number == known)
    *class = (class_t){.first = member};
  else
    found->members[class->last].next = member;
  class->last = member;
  class->count++;
  return DART_OK;
}

static dart_ret_t classify(classes_t *found, dart_domain_t *domain) {
  if (dart_domain_is_leaf(domain))
    return DART_OK;
  if (domain->private_host != DART_NO_HOST)
    DART_TRY(add_member(found, domain));
  const bool has_only_leaves =
      dart_domain_has(domain, DART_IS_LEAF_PARENT) && dart_domain_has(domain, DART_IS_INTACT);
  for (int i = 0; !has_only_leaves && i < domain->num_domains; i++)
    DART_TRY(classify(found, domain->children[i]));
  return DART_OK;
}

static bool has_these_aliases(const classes_t *found, const dart_domain_t *domain,
                              const class_t *class) {
  if (domain->num_aliases != class->count - 1)
    return false;
  for (int32_t other = class->first, i = 0; other >= 0; other = found->members[other].next)
    if (found->members[other].domain != domain &&
        found->members[other].domain != domain->aliases[i++])
      return false;
  return true;
}

static dart_ret_t link_member(dart_edit_t *edit, const classes_t *found, const member_t *member) {
  dart_domain_t *domain = member->domain;
  const class_t *class = &found->classes[member->class_number];
  if (has_these_aliases(found, domain, class))
    return DART_OK;
  DART_TRY(dart_edit_save(edit, domain));
  dart_domain_mark(domain, DART_OWNS_ALIASES, true);
  domain->num_aliases = 0;
  domain->aliases = NULL;
  if (class->count == 1)
    return DART_OK;
  domain->aliases = dart_store_alloc(edit->store, (size_t)(class->count - 1) * sizeof domain);
  if (!domain->aliases)
    return DART_ERR_NOMEM;
  for (int32_t other = class->first; other >= 0; other = found->members[other].next)
    if (found->members[other].domain != domain)
      domain->aliases[domain->num_aliases++] = found->members[other].domain;
  return DART_OK;
}

dart_ret_t dart_edit_relink_aliases(dart_edit_t *edit) {
  classes_t found = {0};
  dart_ret_t result = classify(&found, edit->store->root);
  for (int32_t i = 0; i < found.num_members && result == DART_OK; i++)
    result = link_member(edit, &found, &found.members[i]);
  dart_intern_release(&found.keys);
  free(found.members);
  free(found.classes);
  return result;
}
