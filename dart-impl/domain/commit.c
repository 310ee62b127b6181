/* Finishing an edit: updating all that depends on it, or undoing it. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "domain/edit.h"
#include "domain/tag.h"
#include "domain/totals.h"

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
  dart_domain_update_host(domain, edit->job);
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

/* Writes only the fields that change, since each write to a shared tree copies a page. */
static void update_children(dart_store_t *store, dart_domain_t *domain, bool is_moved) {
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
      update_children(store, child, moves);
  }
}

static void commit(dart_edit_t *edit) {
  if (dart_domain_has(edit->store->root, DART_IS_DIRTY))
    update_children(edit->store, edit->store->root, false);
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
  dart_intern_release(&edit->marks);
  dart_arena_release(&edit->scratch);
  const dart_ret_t result = so_far == DART_OK ? prepare(edit) : so_far;
  if (result == DART_OK)
    commit(edit);
  else
    roll_back(edit);
  edit->store->may_have_aliases |= result == DART_OK && edit->changes_aliases;
  free(edit->saved);
  return result;
}
