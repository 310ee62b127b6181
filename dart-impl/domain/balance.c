/* The queries on domains. */
#include <dash/dart/if/dart_balance.h>

#include <stdlib.h>

#include "base/array.h"
#include "domain/totals.h"

dart_ret_t dart_domain_shares_memory(const dart_domain_t *domain, bool *answer_out) {
  DART_REQUIRE(domain);
  DART_REQUIRE(answer_out);
  *answer_out = domain->num_nodes == 1;
  return DART_OK;
}

dart_ret_t dart_domain_thread_limit(const dart_domain_t *leaf, int *threads_out) {
  DART_REQUIRE_DOMAIN(leaf);
  DART_REQUIRE(threads_out);
  if (!dart_domain_is_leaf(leaf))
    return DART_FAIL(DART_ERR_INVAL, "the domain %s is no unit, so it has no thread limit",
                     leaf->domain_tag);
  const dart_job_t *job = leaf->private_store->job;
  *threads_out = dart_job_share(job, dart_job_locate(job, leaf->unit_ids[0].id))->thread_limit;
  return DART_OK;
}

/* Fills `amounts` with the domains' capacities, on the best basis that is known for all of them. */
static dart_ret_t compare(const dart_domain_t *const *domains, int count, double *amounts) {
  dart_capacity_t *each = DART_NEW(dart_capacity_t, count);
  dart_capacity_t all = {0};
  dart_ret_t result = each ? DART_OK : DART_ERR_NOMEM;
  for (int i = 0; i < count && result == DART_OK; i++) {
    result = dart_domain_capacity(domains[i], &each[i]);
    dart_capacity_add(&all, &each[i]);
  }
  const dart_basis_t basis = dart_capacity_basis(&all);
  if (result == DART_OK && count > 0 && !(all.by[basis] > 0))
    result = DART_FAIL(DART_ERR_INVAL, "the domains have no cores to compare");
  for (int i = 0; i < count && result == DART_OK; i++)
    amounts[i] = each[i].by[basis];
  free(each);
  return result;
}

dart_ret_t dart_domain_balance_factor(const dart_domain_t *a, const dart_domain_t *b,
                                      double *factor_out) {
  DART_REQUIRE_DOMAIN(a);
  DART_REQUIRE_DOMAIN(b);
  DART_REQUIRE(factor_out);
  const dart_domain_t *const both[2] = {a, b};
  double amounts[2] = {0};
  DART_TRY(compare(both, 2, amounts));
  if (!(amounts[1] > 0))
    return DART_FAIL(DART_ERR_INVAL, "the domain %s has no cores to compare with", b->domain_tag);
  *factor_out = amounts[0] / amounts[1];
  return DART_OK;
}

dart_ret_t dart_domain_weights(const dart_domain_t *domain, double *weights_out) {
  DART_REQUIRE_DOMAIN(domain);
  const int count = domain->num_domains;
  if (count > 0)
    DART_REQUIRE(weights_out);
  DART_TRY(compare((const dart_domain_t *const *)domain->children, count, weights_out));
  long double sum = 0;
  for (int i = 0; i < count; i++)
    sum += weights_out[i];
  for (int i = 0; i < count; i++)
    weights_out[i] /= (double)(sum / count);
  return DART_OK;
}
