#include "domain/edit.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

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

dart_ret_t dart_edit_select(dart_edit_t *edit, const dart_domain_t *top,
                            const dart_domain_t *domain) {
  for (int32_t mark = DART_MARK_NAMED;; mark = DART_MARK_ABOVE, domain = domain->parent) {
    int32_t number = 0;
    DART_TRY(dart_intern_add(&edit->marks, &domain, sizeof domain, &number));
    int32_t *stored = dart_intern_value(&edit->marks, number);
    const bool was_marked = *stored >= 0;
    *stored = DART_MAX(*stored, mark);
    if (was_marked || domain == top)
      return DART_OK;
  }
}

dart_mark_t dart_edit_mark_of(const dart_edit_t *edit, const dart_domain_t *domain) {
  const int32_t number = dart_intern_find(&edit->marks, &domain, sizeof domain);
  return number < 0 ? DART_MARK_NONE : (dart_mark_t)*dart_intern_value(&edit->marks, number);
}

dart_ret_t dart_edit_save(dart_edit_t *edit, dart_domain_t *domain) {
  if (dart_domain_has(domain, DART_IS_SAVED))
    return DART_OK;
  DART_TRY(DART_RESERVE(edit->saved, edit->capacity, (int64_t)edit->num_saved + 1));
  edit->saved[edit->num_saved++] = (dart_saved_domain_t){domain, *domain};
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

void dart_domain_init_like(dart_domain_t *copy, const dart_domain_t *model, dart_store_t *store) {
  *copy = *model;
  copy->parent = NULL;
  copy->children = copy->aliases = NULL;
  copy->unit_ids = NULL;
  copy->num_domains = copy->num_aliases = copy->num_units = 0;
  copy->private_seal &= DART_IS_LEAF_PARENT;
  dart_domain_seal(copy, store);
}
