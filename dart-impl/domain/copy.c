/* Creating, copying and destroying trees that the caller owns. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "domain/edit.h"
#include "domain/totals.h"

/* The unused rest of each region of one block, and the sizes that `measure` finds for them. */
typedef struct {
  dart_store_t *store;
  dart_domain_t *domains;
  dart_domain_t **pointers;
  dart_global_unit_t *ids;
  size_t num_domains, num_pointers, num_ids;
} copier_t;

static size_t count_pointers(const dart_domain_t *domain) {
  return (size_t)domain->num_domains * (dart_domain_has(domain, DART_IS_SHUFFLED) ? 2 : 1);
}

static size_t count_ids(const dart_domain_t *domain) {
  return domain->unit_ids && domain->num_units > 0 ? (size_t)domain->num_units : 0;
}

/* An only child has its parent's units, and can share the array. */
static void measure(copier_t *copier, const dart_domain_t *domain, bool is_only_child) {
  copier->num_domains += (size_t)domain->num_domains;
  copier->num_pointers += count_pointers(domain);
  copier->num_ids += is_only_child ? 0 : count_ids(domain);
  for (int i = 0; i < domain->num_domains; i++)
    measure(copier, domain->children[i], domain->num_domains == 1);
}

static void copy_into(copier_t *copier, dart_domain_t *copy, const dart_domain_t *source,
                      dart_domain_t *parent) {
  dart_domain_init_like(copy, source, copier->store);
  copy->private_seal |= source->private_seal & (DART_IS_INTACT | DART_IS_SHUFFLED);
  copy->parent = parent;
  copy->num_units = (int)count_ids(source);
  if (parent && parent->num_domains == 1) {
    copy->num_units = parent->num_units;
    copy->unit_ids = parent->unit_ids;
  } else if (copy->num_units > 0) {
    copy->unit_ids = memcpy(copier->ids, source->unit_ids, count_ids(source) * sizeof *copier->ids);
    copier->ids += copy->num_units;
  }
  const int count = copy->num_domains = source->num_domains;
  if (count == 0)
    return;
  copy->children = copier->pointers;
  copier->pointers += count_pointers(source);
  for (int i = 0; i < count; i++) {
    copy->children[i] = copier->domains++;
    copy_into(copier, copy->children[i], source->children[i], copy);
  }
  for (int i = 0; dart_domain_has(source, DART_IS_SHUFFLED) && i < count; i++)
    copy->children[count + i] = copy->children[source->children[count + i]->relative_index];
}

/* Copies the subtree into one chunk, without its aliases. `*copy` is its top, or NULL for new. */
static dart_ret_t copy_subtree(dart_store_t *store, const dart_domain_t *source,
                               dart_domain_t **copy) {
  copier_t copier = {.store = store, .num_domains = *copy ? 0 : 1};
  measure(&copier, source, false);
  copier.domains = dart_store_alloc(store, copier.num_domains * sizeof *copier.domains +
                                               copier.num_pointers * sizeof *copier.pointers +
                                               copier.num_ids * sizeof *copier.ids);
  if (!copier.domains)
    return DART_ERR_NOMEM;
  copier.pointers = (dart_domain_t **)(copier.domains + copier.num_domains);
  copier.ids = (dart_global_unit_t *)(copier.pointers + copier.num_pointers);
  if (!*copy)
    *copy = copier.domains++;
  copy_into(&copier, *copy, source, NULL);
  return DART_OK;
}

/* Fills `copy` with the paths from `source` to each of `kept`, and their subtrees. */
static dart_ret_t copy_pruned(dart_edit_t *edit, dart_domain_t *copy, const dart_domain_t *source,
                              dart_domain_t *const *kept, int32_t count) {
  dart_domain_t **children = NULL;
  DART_TRY(DART_ARENA_ALLOC(&edit->scratch, children, DART_MIN(count, source->num_domains)));
  int num_children = 0;
  for (int32_t first = 0, end = 0; first < count; first = end) {
    const dart_domain_t *model = dart_domain_at_level(kept[first], source->level + 1);
    while (end < count && dart_domain_at_level(kept[end], model->level) == model)
      end++;
    if (model == kept[first]) {
      DART_TRY(copy_subtree(edit->store, model, &children[num_children++]));
      continue;
    }
    dart_domain_t *child = children[num_children++] = dart_store_alloc(edit->store, sizeof *child);
    if (!child)
      return DART_ERR_NOMEM;
    dart_domain_init_like(child, model, edit->store);
    child->parent = copy;
    DART_TRY(copy_pruned(edit, child, model, kept + first, end - first));
  }
  return dart_edit_set_children(edit, copy, children, num_children);
}

/* A new tree with `kept`, which are in pre-order, their ancestors and their descendants. */
static dart_ret_t copy_tree(const dart_domain_t *source, dart_domain_t *const *kept, int32_t count,
                            dart_store_t **store) {
  const dart_store_t *from = source->private_store;
  DART_TRY(dart_store_new(from->job, store));
  dart_domain_t *root = (*store)->root;
  (*store)->flags = from->flags;
  (*store)->next_group_index = from->next_group_index;
  dart_edit_t edit = dart_edit_of(*store);
  edit.changes_aliases = from->may_have_aliases;
  dart_ret_t result = DART_OK;
  if (count == 1 && kept[0] == source) {
    result = copy_subtree(*store, source, &root);
  } else {
    dart_domain_init_like(root, source, *store);
    if (count == 0) {
      root->private_part = dart_domain_is_leaf(root) ? DART_PART_NONE : root->private_part;
      dart_domain_mark(root, DART_IS_LEAF_PARENT, false);
    }
    result = copy_pruned(&edit, root, source, kept, count);
  }
  result = dart_edit_finish(&edit, result);
  if (result != DART_OK) {
    dart_store_destroy(*store);
    *store = NULL;
  }
  return result;
}

static dart_ret_t copy_whole(const dart_domain_t *source, dart_store_t **store) {
  dart_domain_t *const all = dart_domain_writable(source);
  return copy_tree(source, &all, 1, store);
}

/* Moves the root of a new tree out of its chunk, to `place`. */
static void move_root(dart_store_t *store, dart_domain_t *place, dart_root_kind_t kind) {
  dart_domain_t *old = store->root;
  *place = *old;
  for (int i = 0; i < place->num_domains; i++)
    place->children[i]->parent = place;
  for (int i = 0; i < place->num_aliases; i++)
    for (int back = 0; back < place->aliases[i]->num_aliases; back++)
      if (place->aliases[i]->aliases[back] == old)
        place->aliases[i]->aliases[back] = place;
  dart_store_free(old);
  store->root = place;
  store->root_kind = kind;
}

dart_ret_t dart_domain_create(dart_domain_t **domain_out) {
  DART_REQUIRE(domain_out);
  dart_store_t *store = NULL;
  DART_TRY(dart_store_new(NULL, &store));
  dart_domain_t *domain = *domain_out = store->root;
  *domain = (dart_domain_t){.domain_tag = ".",
                            .scope = DART_LOCALITY_SCOPE_UNDEFINED,
                            .is_symmetric = 1,
                            .team = DART_UNDEFINED_TEAM_ID,
                            .private_part = DART_PART_DECLARED,
                            .private_host = DART_NO_HOST};
  dart_domain_set_totals(domain, &(dart_totals_t){0});
  dart_domain_seal(domain, store);
  return DART_OK;
}

dart_ret_t dart_domain_clone(const dart_domain_t *domain, dart_domain_t **copy_out) {
  DART_REQUIRE_DOMAIN(domain);
  DART_REQUIRE(copy_out);
  dart_store_t *store = NULL;
  DART_TRY(copy_whole(domain, &store));
  *copy_out = store->root;
  return DART_OK;
}

static void adopt(dart_store_t *store, dart_domain_t *domain, dart_team_t team) {
  dart_domain_seal(domain, store);
  domain->team = team;
  if (dart_domain_is_leaf(domain) && store->watcher.retag)
    store->watcher.retag(store->watcher.context, domain);
  for (int i = 0; i < domain->num_domains; i++)
    adopt(store, domain->children[i], team);
}

/* A team's tree takes the copy into its own store, so that its old domains stay readable. */
static dart_ret_t replace_borrowed(dart_store_t *store, const dart_domain_t *source) {
  if (source->private_store->job != store->job || strcmp(source->domain_tag, ".") != 0)
    return DART_FAIL(DART_ERR_INVAL, "a team's tree can only be replaced by a root of its own job");
  if (store->watcher.prepare)
    DART_TRY(store->watcher.prepare(store->watcher.context));
  dart_store_t *copy = NULL;
  DART_TRY(copy_whole(source, &copy));
  const dart_team_t team = store->root->team;
  move_root(copy, store->root, DART_ROOT_BORROWED);
  dart_store_take_all(store, copy);
  store->may_have_aliases = copy->may_have_aliases;
  store->next_group_index = DART_MAX(store->next_group_index, copy->next_group_index);
  dart_store_destroy(copy);
  adopt(store, store->root, team);
  return DART_OK;
}

dart_ret_t dart_domain_assign(dart_domain_t *target, const dart_domain_t *source) {
  DART_REQUIRE(target);
  DART_REQUIRE_DOMAIN(source);
  if (target == source)
    return DART_OK;
  const bool is_sealed = dart_domain_is_sealed(target);
  if (is_sealed && target->parent)
    return DART_FAIL(DART_ERR_INVAL, "dart_domain_assign: the target %s is inside a tree",
                     target->domain_tag);
  dart_store_t *old = is_sealed && dart_domain_claim_root(target) ? target->private_store : NULL;
  if (old && old->root_kind == DART_ROOT_BORROWED)
    return replace_borrowed(old, source);
  dart_store_t *store = NULL;
  DART_TRY(copy_whole(source, &store));
  move_root(store, target, old ? old->root_kind : DART_ROOT_CALLERS);
  if (store->root_kind == DART_ROOT_OWNED)
    dart_store_take(store, target);
  dart_store_destroy(old);
  return DART_OK;
}

dart_ret_t dart_domain_destroy(dart_domain_t *domain) {
  if (!domain)
    return DART_OK;
  DART_REQUIRE_DOMAIN(domain);
  dart_store_t *store = domain->private_store;
  if (store->root_kind == DART_ROOT_BORROWED || !dart_domain_claim_root(domain))
    return DART_FAIL(DART_ERR_INVAL, "dart_domain_destroy: the domain %s is borrowed from %s",
                     domain->domain_tag,
                     store->root_kind == DART_ROOT_BORROWED ? "a team" : "a tree");
  if (store->root_kind == DART_ROOT_CALLERS)
    memset(domain, 0, sizeof *domain);
  dart_store_destroy(store);
  return DART_OK;
}

dart_ret_t dart_domain_split_scope(const dart_domain_t *domain, dart_locality_scope_t scope,
                                   int num_parts, dart_domain_t *parts_out) {
  DART_REQUIRE_DOMAIN(domain);
  DART_REQUIRE(parts_out);
  if (num_parts < 1)
    return DART_FAIL(DART_ERR_INVAL, "a domain cannot be split into %d parts", num_parts);
  int count = 0;
  dart_domain_t **found = NULL;
  DART_TRY(dart_domain_scope_domains(domain, scope, &count, &found));
  dart_store_t **stores = DART_NEW(dart_store_t *, num_parts);
  dart_ret_t result = stores ? DART_OK : DART_ERR_NOMEM;
  for (int part = 0, first = 0; part < num_parts && result == DART_OK; part++) {
    const int length = count / num_parts + (part < count % num_parts);
    result = copy_tree(domain, found + first, length, &stores[part]);
    first += length;
  }
  for (int part = 0; stores && part < num_parts; part++)
    if (result == DART_OK)
      move_root(stores[part], &parts_out[part], DART_ROOT_CALLERS);
    else
      dart_store_destroy(stores[part]);
  free(stores);
  free(found);
  return result;
}
