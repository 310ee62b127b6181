#include "contents.h"

#include <stdlib.h>

#include "base/array.h"

/* A unit's colour follows its index, so sorting by CPU gives neighbours different colours. */
static int compare_leaves(const void *left, const void *right) {
  const dump_leaf_t *a = left;
  const dump_leaf_t *b = right;
  return a->first_cpu != b->first_cpu ? DART_COMPARE(a->first_cpu, b->first_cpu)
                                      : DART_COMPARE(a->place.binding, b->place.binding);
}

static dart_ret_t add_leaf(dump_contents_t *contents, const dart_domain_t *domain) {
  DART_TRY(DART_RESERVE(contents->leaves, contents->leaf_capacity, contents->num_leaves + 1));
  const int32_t unit = domain->unit_ids[0].id;
  const dart_job_t *job = domain->private_store->job;
  const dart_place_t place = dart_job_locate(job, unit);
  contents->leaves[contents->num_leaves++] =
      (dump_leaf_t){unit, place, dart_job_share(job, place)->first_cpu, domain->private_label};
  return DART_OK;
}

/* A group has no host of its own, and takes its first child's. */
static int32_t host_of(const dart_domain_t *domain) {
  while (domain->private_host < 0 && domain->num_domains > 0)
    domain = domain->children[0];
  return DART_MAX(domain->private_host, -1);
}

static dart_ret_t add_subdomain(dump_contents_t *contents, const dart_domain_t *domain,
                                int32_t parent, bool is_in_node) {
  const int count = is_in_node ? dart_domain_count_children(domain) : 0;
  dump_subdomain_t subdomain = {.domain = domain,
                                .parent = parent,
                                .depth = parent < 0 ? 0 : contents->subdomains[parent].depth + 1,
                                .host = is_in_node ? host_of(domain) : -1,
                                .first_leaf = contents->num_leaves};
  if (dart_domain_is_leaf(domain))
    DART_TRY(add_leaf(contents, domain));
  for (int i = 0; i < count; i++) {
    dart_domain_t scratch;
    const dart_domain_t *child = dart_domain_child(domain, i, &scratch);
    if (dart_domain_is_leaf(child))
      DART_TRY(add_leaf(contents, child));
    else
      subdomain.num_subdomains++;
  }
  subdomain.num_leaves = contents->num_leaves - subdomain.first_leaf;
  if (subdomain.num_leaves > 1)
    qsort(contents->leaves + subdomain.first_leaf, (size_t)subdomain.num_leaves,
          sizeof *contents->leaves, compare_leaves);

  const int32_t number = contents->num_subdomains;
  DART_TRY(DART_RESERVE(contents->subdomains, contents->subdomain_capacity, number + 1));
  contents->subdomains[contents->num_subdomains++] = subdomain;
  for (int i = 0; subdomain.num_subdomains > 0 && i < count; i++)
    if (!dart_domain_is_leaf(domain->children[i]))
      DART_TRY(add_subdomain(contents, domain->children[i], number, true));
  return DART_OK;
}

dart_ret_t dump_contents_list(dump_contents_t *contents, const dart_domain_t *top, bool is_node) {
  contents->num_subdomains = contents->num_leaves = 0;
  return add_subdomain(contents, top, -1, is_node);
}

void dump_contents_release(dump_contents_t *contents) {
  free(contents->subdomains);
  free(contents->leaves);
}
