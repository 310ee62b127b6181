/* Listing the domains of one scope. */
#include <stdlib.h>

#include "base/array.h"
#include "domain/scope.h"
#include "domain/store.h"

typedef struct {
  dart_domain_t **at;
  int32_t count, capacity;
} list_t;

static dart_ret_t list_scope(list_t *list, const dart_domain_t *domain,
                             dart_locality_scope_t scope) {
  if (domain->scope == scope) {
    DART_TRY(DART_RESERVE(list->at, list->capacity, (int64_t)list->count + 1));
    list->at[list->count++] = dart_domain_writable(domain);
    return DART_OK;
  }
  /* An unedited leaf parent has only leaves below it, all of one scope. */
  if (dart_domain_has(domain, DART_IS_LEAF_PARENT) && dart_domain_has(domain, DART_IS_INTACT) &&
      domain->num_domains > 0 && domain->children[0]->scope != scope)
    return DART_OK;
  for (int i = 0; i < domain->num_domains; i++)
    DART_TRY(list_scope(list, domain->children[i], scope));
  return DART_OK;
}

dart_ret_t dart_domain_scope_domains(const dart_domain_t *domain, dart_locality_scope_t scope,
                                     int *count_out, dart_domain_t ***domains_out) {
  DART_REQUIRE(count_out);
  DART_REQUIRE(domains_out);
  *count_out = 0;
  *domains_out = NULL;
  DART_REQUIRE(domain);
  DART_TRY(dart_scope_check(scope));
  list_t list = {0};
  const dart_ret_t result = list_scope(&list, domain, scope);
  if (result != DART_OK) {
    free(list.at);
    return result;
  }
  *count_out = list.count;
  *domains_out = list.at;
  if (list.count == 0)
    return DART_FAIL(DART_ERR_NOTFOUND, "there is no domain of scope %s under %s",
                     dart_scope_name(scope), domain->domain_tag);
  return DART_OK;
}

dart_ret_t dart_domain_scope_tags(const dart_domain_t *domain, dart_locality_scope_t scope,
                                  int *count_out, char ***tags_out) {
  DART_REQUIRE(count_out);
  DART_REQUIRE(tags_out);
  *count_out = 0;
  *tags_out = NULL;
  int count = 0;
  dart_domain_t **domains = NULL;
  DART_TRY(dart_domain_scope_domains(domain, scope, &count, &domains));
  char **tags = DART_NEW(char *, count);
  int copied = 0;
  while (
      tags && copied < count &&
      (tags[copied] = dart_array_copy(domains[copied]->domain_tag, 1, sizeof domain->domain_tag)))
    copied++;
  free(domains);
  if (tags && copied == count) {
    *count_out = count;
    *tags_out = tags;
    return DART_OK;
  }
  while (copied > 0)
    free(tags[--copied]);
  free(tags);
  return DART_ERR_NOMEM;
}
