#include "domain/edit.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "domain/tag.h"
#include "domain/totals.h"

typedef struct dart_saved_domain {
  dart_domain_t *domain;
  dart_domain_t before;
} saved_t;

dart_edit_t dart_edit_of(dart_store_t *store) {
  return (dart_edit_t){.store = store, .job = store->job, .last_old_chunk = store->chunks.next};
}

dart_ret_t dart_edit_begin(dart_edit_t *edit, dart_domain_t *domain) {
  dart_domain_t *top = domain;
  while (top->parent && top->relative_index < top->parent->num_domains &&
         top->parent->children[top->relative_index] == top)
    top = top->parent;
  if (!dart_domain_claim_root(top))
    return DART_FAIL(DART_ERR_INVAL,
                     "the domain %s cannot be edited: it was removed from its tree, or is a plain "
                     "copy of the struct",
                     domain->domain_tag);
  *edit = dart_edit_of(domain->private_store);
  return DART_OK;
}

dart_ret_t dart_edit_save(dart_edit_t *edit, dart_domain_t *domain) {
  if (dart_domain_has(domain, DART_IS_SAVED))
    return DART_OK;
  DART_TRY(DART_RESERVE(edit->saved, edit->capacity, (int64_t)edit->num_saved + 1));
  edit->saved[edit->num_saved++] = (saved_t){domain, *domain};
  dart_domain_mark(domain, DART_IS_SAVED, true);
  return DART_OK;
}

static dart_ret_t mark_dirty(dart_edit_t *edit, dart_domain_t *domain) {
  for (; domain && !dart_domain_has(domain, DART_IS_DIRTY); domain = domain->parent) {
    DART_TRY(dart_edit_save(edit, domain));
    dart_domain_mark(domain, DART_IS_DIRTY, true);
    dart_domain_mark(domain, DART_IS_INTACT, false);
  }
  return DART_OK;
}

static int compare_labels(const void *left, const void *right) {
  return DART_COMPARE((*(dart_domain_t *const *)left)->private_label,
                      (*(dart_domain_t *const *)right)->private_label);
}

dart_ret_t dart_edit_set_children(dart_edit_t *edit, dart_domain_t *domain,
                                  dart_domain_t *const *children, int count) {
  DART_TRY(mark_dirty(edit, domain));
  bool is_shuffled = false;
  for (int i = 1; i < count; i++)
    is_shuffled |= children[i]->private_label < children[i - 1]->private_label;
  const size_t bytes = (size_t)count * sizeof *children;
  dart_domain_t **array = NULL;
  if (count > 0) {
    array = dart_store_alloc(edit->store, is_shuffled ? 2 * bytes : bytes);
    if (!array)
      return DART_ERR_NOMEM;
    memcpy(array, children, bytes);
  }
  if (is_shuffled)
    qsort(memcpy(array + count, children, bytes), (size_t)count, sizeof *array, compare_labels);
  domain->children = array;
  domain->num_domains = count;
  if (domain->private_part == DART_PART_DECLARED)
    domain->private_part = DART_PART_NONE;
  dart_domain_mark(domain, DART_IS_SHUFFLED, is_shuffled);
  dart_domain_mark(domain, DART_OWNS_CHILDREN, true);
  return DART_OK;
}

dart_ret_t dart_edit_attach(dart_edit_t *edit, dart_domain_t *parent, dart_domain_t *child) {
  DART_TRY(mark_dirty(edit, parent));
  DART_TRY(dart_edit_save(edit, child));
  child->parent = parent;
  child->private_label = parent->private_next_label++;
  dart_domain_mark(child, DART_IS_MOVED, true);
  return DART_OK;
}

void dart_domain_copy_alone(dart_domain_t *copy, const dart_domain_t *model, dart_store_t *store) {
  *copy = *model;
  copy->parent = NULL;
  copy->children = copy->aliases = NULL;
  copy->unit_ids = NULL;
  copy->num_domains = copy->num_aliases = copy->num_units = 0;
  copy->private_seal &= DART_IS_FLOOR;
  dart_domain_seal(copy, store);
}

static dart_ret_t gather_units(dart_edit_t *edit, dart_domain_t *domain) {
  int count = 0;
  for (int i = 0; i < domain->num_domains; i++)
    count += domain->children[i]->num_units;
  dart_global_unit_t *units = NULL;
  if (count > 0 && !(units = dart_store_alloc(edit->store, (size_t)count * sizeof *units)))
    return DART_ERR_NOMEM;
  domain->unit_ids = units;
  domain->num_units = count;
  dart_domain_mark(domain, DART_OWNS_UNITS, true);
  for (int i = 0; units && i < domain->num_domains; i++)
    for (int unit = 0; unit < domain->children[i]->num_units; unit++)
      *units++ = domain->children[i]->unit_ids[unit];
  return dart_ids_sort(dart_domain_ids(domain), count);
}

static bool is_unchanged(const dart_edit_t *edit, const dart_domain_t *domain) {
  for (const dart_domain_t *same = edit->unchanged; same; same = same->parent)
    if (same == domain)
      return true;
  return false;
}

static dart_ret_t refresh(dart_edit_t *edit, dart_domain_t *domain) {
  for (int i = 0; i < domain->num_domains; i++)
    if (dart_domain_has(domain->children[i], DART_IS_DIRTY))
      DART_TRY(refresh(edit, domain->children[i]));
  domain->is_symmetric = dart_children_agree(domain);
  if (is_unchanged(edit, domain))
    return DART_OK;
  dart_totals_t totals;
  DART_TRY(dart_totals_of_domain(edit->job, domain, &totals));
  dart_domain_set_totals(domain, &totals);
  dart_domain_name_summary(domain, edit->job);
  return gather_units(edit, domain);
}

static dart_ret_t check_tags(const dart_domain_t *domain, size_t stem, bool is_moved) {
  for (int i = 0; i < domain->num_domains; i++) {
    const dart_domain_t *child = domain->children[i];
    if (!is_moved && !dart_domain_has(child, DART_IS_MOVED | DART_IS_DIRTY))
      continue;
    const size_t length = stem + dart_label_length(child->private_label);
    if (length >= DART_TAG_SIZE)
      return dart_refuse_long_tag();
    DART_TRY(check_tags(child, length, is_moved || dart_domain_has(child, DART_IS_MOVED)));
  }
  return DART_OK;
}

static void retag(dart_store_t *store, const dart_domain_t *parent, dart_domain_t *child) {
  memcpy(child->domain_tag, parent->domain_tag, DART_TAG_SIZE);
  dart_tag_append(child->domain_tag, dart_tag_stem(parent->domain_tag), child->private_label);
  child->level = parent->level + 1;
  child->team = parent->team;
  dart_domain_seal(child, store);
  if (dart_domain_is_leaf(child) && store->watcher.retag)
    store->watcher.retag(store->watcher.context, child);
}

/* It writes only what differs, since a write costs a tree that units share a page. */
static void settle(dart_store_t *store, dart_domain_t *domain, bool is_moved) {
  for (int i = 0; i < domain->num_domains; i++) {
    dart_domain_t *child = domain->children[i];
    const bool moves = is_moved || dart_domain_has(child, DART_IS_MOVED);
    if (child->relative_index != i || child->parent != domain) {
      child->relative_index = i;
      child->parent = domain;
    }
    if (dart_domain_is_leaf(child) && child->memory_bytes != domain->memory_bytes) {
      child->memory_bytes = domain->memory_bytes;
      child->shared_mem_bytes = (int)DART_MIN(child->memory_bytes, INT32_MAX);
    }
    if (moves)
      retag(store, domain, child);
    if (moves || dart_domain_has(child, DART_IS_DIRTY))
      settle(store, child, moves);
  }
}

static void commit(dart_edit_t *edit) {
  if (dart_domain_has(edit->store->root, DART_IS_DIRTY))
    settle(edit->store, edit->store->root, false);
  for (int32_t i = 0; i < edit->num_saved; i++) {
    dart_domain_t *domain = edit->saved[i].domain;
    const dart_domain_t *before = &edit->saved[i].before;
    dart_domain_mark(domain, DART_IS_SAVED | DART_IS_DIRTY | DART_IS_MOVED, false);
    if (dart_domain_has(before, DART_OWNS_CHILDREN) && before->children != domain->children)
      dart_store_free(before->children);
    if (dart_domain_has(before, DART_OWNS_UNITS) && before->unit_ids != domain->unit_ids)
      dart_store_free(before->unit_ids);
    if (dart_domain_has(before, DART_OWNS_ALIASES) && before->aliases != domain->aliases)
      dart_store_free(before->aliases);
  }
}

static void roll_back(dart_edit_t *edit) {
  for (int32_t i = 0; i < edit->num_saved; i++)
    *edit->saved[i].domain = edit->saved[i].before;
  while (edit->store->chunks.next != edit->last_old_chunk)
    dart_store_free(edit->store->chunks.next + 1);
}

static dart_ret_t prepare(dart_edit_t *edit) {
  dart_store_t *store = edit->store;
  if (dart_domain_has(store->root, DART_IS_DIRTY)) {
    DART_TRY(check_tags(store->root, dart_tag_stem(store->root->domain_tag), false));
    DART_TRY(refresh(edit, store->root));
  }
  if (edit->changes_aliases)
    DART_TRY(dart_edit_relink_aliases(edit));
  return store->watcher.prepare ? store->watcher.prepare(store->watcher.context) : DART_OK;
}

dart_ret_t dart_edit_finish(dart_edit_t *edit, dart_ret_t so_far) {
  const dart_ret_t result = so_far == DART_OK ? prepare(edit) : so_far;
  if (result == DART_OK)
    commit(edit);
  else
    roll_back(edit);
  edit->store->may_have_aliases |= result == DART_OK && edit->changes_aliases;
  free(edit->saved);
  return result;
}
