/* Removing domains: select and exclude. */
#include "domain/edit.h"
#include "domain/tag.h"

static dart_ret_t prune(dart_edit_t *edit, dart_domain_t *domain, dart_mark_t removed) {
  dart_domain_t **kept = NULL;
  DART_TRY(DART_ARENA_ALLOC(&edit->scratch, kept, domain->num_domains));
  int count = 0;
  for (int i = 0; i < domain->num_domains; i++) {
    const dart_mark_t mark = dart_edit_mark_of(edit, domain->children[i]);
    if (mark != removed)
      kept[count++] = domain->children[i];
    if (mark == DART_MARK_ABOVE)
      DART_TRY(prune(edit, domain->children[i], removed));
  }
  return count < domain->num_domains ? dart_edit_set_children(edit, domain, kept, count) : DART_OK;
}

static dart_ret_t prune_by_tags(dart_domain_t *domain, int count, const char *const *tags,
                                dart_mark_t removed) {
  dart_edit_t edit;
  DART_TRY(dart_edit_begin(&edit, domain));
  edit.changes_aliases = edit.store->may_have_aliases;
  dart_ret_t result = DART_OK;
  for (int i = 0; i < count && result == DART_OK; i++) {
    const dart_domain_t *named = dart_domain_lookup(domain, tags[i]);
    if (named)
      result = dart_edit_select(&edit, domain, named);
  }
  return dart_edit_finish(&edit, result == DART_OK ? prune(&edit, domain, removed) : result);
}

dart_ret_t dart_domain_select(dart_domain_t *domain, int num_tags, const char **tags) {
  DART_REQUIRE_DOMAIN(domain);
  DART_TRY(dart_tags_check(num_tags, tags, __func__));
  for (int i = 0; i < num_tags; i++)
    if (dart_tag_is_within(domain->domain_tag, tags[i]))
      return DART_OK;
  return prune_by_tags(domain, num_tags, tags, DART_MARK_NONE);
}

dart_ret_t dart_domain_exclude(dart_domain_t *domain, int num_tags, const char **tags) {
  DART_REQUIRE_DOMAIN(domain);
  DART_TRY(dart_tags_check(num_tags, tags, __func__));
  for (int i = 0; i < num_tags; i++)
    if (dart_tag_is_within(domain->domain_tag, tags[i]))
      return DART_FAIL(DART_ERR_INVAL, "excluding %s would remove the domain %s from itself",
                       tags[i], domain->domain_tag);
  return prune_by_tags(domain, num_tags, tags, DART_MARK_NAMED);
}
