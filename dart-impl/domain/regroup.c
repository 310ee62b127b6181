/* Gathering domains under a new GROUP domain. */
#include <string.h>

#include "domain/edit.h"
#include "domain/tag.h"

static dart_ret_t select_all(dart_edit_t *edit, dart_domain_t *top, int count,
                             const char *const *tags, dart_domain_t **ancestor) {
  *ancestor = NULL;
  for (int i = 0; i < count; i++) {
    dart_domain_t *named = NULL;
    DART_TRY(dart_domain_find(top, tags[i], &named));
    if (named == top)
      return DART_FAIL(DART_ERR_INVAL, "the domain %s cannot be put in a group below itself",
                       tags[i]);
    DART_TRY(dart_edit_select(edit, top, named));
    if (!*ancestor)
      *ancestor = named->parent;
    while (dart_domain_at_level(named->parent, (*ancestor)->level) != *ancestor)
      *ancestor = (*ancestor)->parent;
  }
  return DART_OK;
}

/* A domain like `model` under `parent`, whose children get labels from 0. */
static dart_domain_t *new_child(dart_edit_t *edit, dart_domain_t *parent,
                                const dart_domain_t *model) {
  dart_domain_t *child = dart_store_alloc(edit->store, sizeof *child);
  if (!child)
    return NULL;
  dart_domain_init_like(child, model, edit->store);
  child->private_next_label = 0;
  return dart_edit_attach(edit, parent, child) == DART_OK ? child : NULL;
}

/* Moves the selected domains from `source` to `target`. `source` also gains `extra`, if any. */
static dart_ret_t move_marked(dart_edit_t *edit, dart_domain_t *source, dart_domain_t *target,
                              dart_domain_t *extra) {
  const int count = source->num_domains;
  dart_domain_t **staying = DART_ARENA_NEW(&edit->scratch, dart_domain_t *, (int64_t)count + 1);
  dart_domain_t **going = DART_ARENA_NEW(&edit->scratch, dart_domain_t *, count);
  if (!staying || !going)
    return DART_ERR_NOMEM;
  int num_staying = 0;
  int num_going = 0;
  for (int i = 0; i < count; i++) {
    dart_domain_t *child = source->children[i];
    const dart_mark_t mark = dart_edit_mark_of(edit, child);
    if (mark == DART_MARK_NAMED) {
      DART_TRY(dart_edit_attach(edit, target, child));
      going[num_going++] = child;
    } else {
      staying[num_staying++] = child;
    }
    if (mark == DART_MARK_ABOVE) {
      dart_domain_t *copy = going[num_going++] = new_child(edit, target, child);
      DART_TRY(copy ? move_marked(edit, child, copy, NULL) : DART_ERR_NOMEM);
      edit->changes_aliases = true;
    }
  }
  if (extra)
    staying[num_staying++] = extra;
  DART_TRY(dart_edit_set_children(edit, source, staying, num_staying));
  return dart_edit_set_children(edit, target, going, num_going);
}

dart_ret_t dart_domain_group(dart_domain_t *domain, int num_tags, const char **tags,
                             char *group_tag_out) {
  DART_REQUIRE_DOMAIN(domain);
  DART_REQUIRE(group_tag_out);
  DART_TRY(dart_tags_check(num_tags, tags, __func__));
  if (num_tags < 1)
    return DART_FAIL(DART_ERR_INVAL, "a group needs at least one domain");
  dart_edit_t edit;
  DART_TRY(dart_edit_begin(&edit, domain));
  const dart_domain_t model = {.scope = DART_LOCALITY_SCOPE_GROUP,
                               .global_index = edit.store->next_group_index,
                               .private_host = DART_NO_HOST,
                               .private_part = DART_PART_NONE};
  dart_domain_t *ancestor = NULL;
  dart_domain_t *group = NULL;
  dart_ret_t result = select_all(&edit, domain, num_tags, tags, &ancestor);
  if (result == DART_OK) {
    edit.unchanged = ancestor;
    group = new_child(&edit, ancestor, &model);
    result = group ? move_marked(&edit, ancestor, group, group) : DART_ERR_NOMEM;
  }
  result = dart_edit_finish(&edit, result);
  if (result == DART_OK && group) {
    edit.store->next_group_index++;
    memcpy(group_tag_out, group->domain_tag, strlen(group->domain_tag) + 1);
  }
  return result;
}
