/* Giving a subtree a new parent: add and move. */
#include <string.h>

#include "base/array.h"
#include "domain/edit.h"

/* Removes `leaving`, and puts `coming` at `index` (last if negative). Either may be NULL. */
static dart_ret_t swap_child(dart_edit_t *edit, dart_domain_t *parent, const dart_domain_t *leaving,
                             dart_domain_t *coming, int index) {
  dart_domain_t **children = NULL;
  DART_TRY(DART_ARENA_ALLOC(&edit->scratch, children, (int64_t)parent->num_domains + 1));
  int count = 0;
  for (int i = 0; i < parent->num_domains; i++)
    if (parent->children[i] != leaving)
      children[count++] = parent->children[i];
  if (coming) {
    index = index < 0 ? count : DART_MIN(index, count);
    memmove(children + index + 1, children + index, (size_t)(count++ - index) * sizeof *children);
    children[index] = coming;
  }
  return dart_edit_set_children(edit, parent, children, count);
}

static dart_ret_t move(dart_edit_t *edit, dart_domain_t *domain, dart_domain_t *parent, int index) {
  if (domain->parent && domain->parent != parent)
    DART_TRY(swap_child(edit, domain->parent, domain, NULL, 0));
  if (domain->parent != parent)
    DART_TRY(dart_edit_attach(edit, parent, domain));
  return swap_child(edit, parent, domain, domain, index);
}

static dart_ret_t check_place(const dart_domain_t *parent, int index) {
  if (dart_domain_is_leaf(parent))
    return DART_FAIL(DART_ERR_INVAL, "the domain %s is a unit, and can have no subdomain",
                     parent->domain_tag);
  if (index > parent->num_domains)
    return DART_FAIL(DART_ERR_INVAL, "the index %d is past the %d subdomains of %s", index,
                     parent->num_domains, parent->domain_tag);
  return DART_OK;
}

dart_ret_t dart_domain_move_subdomain(dart_domain_t *domain, dart_domain_t *new_parent, int index) {
  DART_REQUIRE_DOMAIN(domain);
  DART_REQUIRE_DOMAIN(new_parent);
  if (domain->private_store != new_parent->private_store)
    return DART_FAIL(DART_ERR_INVAL, "a domain cannot move to another tree: add a clone there");
  DART_TRY(check_place(new_parent, index));
  dart_edit_t edit;
  DART_TRY(dart_edit_begin(&edit, domain));
  DART_TRY(dart_edit_begin(&edit, new_parent));
  if (dart_domain_at_level(new_parent, domain->level) == domain)
    return DART_FAIL(DART_ERR_INVAL, "moving %s under %s would make a cycle", domain->domain_tag,
                     new_parent->domain_tag);
  return dart_edit_finish(&edit, move(&edit, domain, new_parent, index));
}

static dart_ret_t check_units(const dart_domain_t *root, const dart_domain_t *added) {
  if (added->num_units < 0 || (added->num_units > 0 && !added->unit_ids))
    return DART_FAIL(DART_ERR_INVAL, "the subdomain's num_units does not match its unit_ids");
  for (int i = 0, at = 0; i < added->num_units; i++) {
    const int32_t unit = added->unit_ids[i].id;
    if (unit < 0 || (i > 0 && unit <= added->unit_ids[i - 1].id))
      return DART_FAIL(DART_ERR_INVAL, "the subdomain's unit_ids must ascend from 0 or more");
    while (root->unit_ids && at < root->num_units && root->unit_ids[at].id < unit)
      at++;
    if (root->unit_ids && at < root->num_units && root->unit_ids[at].id == unit)
      return DART_FAIL(DART_ERR_INVAL, "unit %d is in the tree already", unit);
  }
  return DART_OK;
}

static dart_ret_t check_added(const dart_store_t *store, dart_domain_t *added) {
  const dart_store_t *from = added->private_store;
  if (from == store)
    return DART_FAIL(DART_ERR_INVAL,
                     "%s is in this tree already: adding it would make a cycle or "
                     "repeat its units",
                     added->domain_tag);
  if (from->root_kind == DART_ROOT_BORROWED || !dart_domain_claim_root(added))
    return DART_FAIL(DART_ERR_INVAL, "%s belongs to another tree: add a clone of it",
                     added->domain_tag);
  if (from->job && store->job && from->job != store->job)
    return DART_FAIL(DART_ERR_INVAL, "%s is a domain of another job", added->domain_tag);
  return check_units(store->root, added);
}

/* Copies the caller's memory into the store: a root struct, or a declared domain's units. */
static dart_ret_t take_over(dart_edit_t *edit, dart_domain_t **added) {
  if ((*added)->private_store->root_kind == DART_ROOT_CALLERS) {
    dart_domain_t *copy = dart_store_alloc(edit->store, sizeof *copy);
    if (!copy)
      return DART_ERR_NOMEM;
    *copy = **added;
    *added = copy;
  }
  dart_domain_t *domain = *added;
  if (domain->private_part != DART_PART_DECLARED || domain->num_units == 0)
    return DART_OK;
  const size_t bytes = (size_t)domain->num_units * sizeof *domain->unit_ids;
  void *units = dart_store_alloc(edit->store, bytes);
  if (!units)
    return DART_ERR_NOMEM;
  DART_TRY(dart_edit_save(edit, domain));
  domain->unit_ids = memcpy(units, domain->unit_ids, bytes);
  return DART_OK;
}

dart_ret_t dart_domain_add_subdomain(dart_domain_t *domain, dart_domain_t *subdomain, int index) {
  DART_REQUIRE_DOMAIN(domain);
  DART_REQUIRE_DOMAIN(subdomain);
  DART_TRY(check_place(domain, index));
  dart_edit_t edit;
  DART_TRY(dart_edit_begin(&edit, domain));
  dart_store_t *store = edit.store;
  dart_store_t *from = subdomain->private_store;
  DART_TRY(check_added(store, subdomain));
  edit.job = store->job ? store->job : from->job;
  edit.changes_aliases = true;
  dart_domain_t *added = subdomain;
  const dart_ret_t result = take_over(&edit, &added);
  DART_TRY(dart_edit_finish(&edit, result == DART_OK ? move(&edit, added, domain, index) : result));

  if (added != subdomain)
    memset(subdomain, 0, sizeof *subdomain);
  if (!store->job && from->job)
    store->job = dart_job_retain(from->job);
  store->next_group_index = DART_MAX(store->next_group_index, from->next_group_index);
  dart_store_take_all(store, from);
  dart_store_destroy(from);
  return DART_OK;
}
