#include "catalog.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/intern.h"
#include "contents.h"

/* Each domain is serialized into a key, so one hash lookup finds its kind. */
typedef struct {
  dump_catalog_t *catalog;
  const dart_job_t *job;
  dart_buffer_t key;
  dump_contents_t contents;
  dart_intern_t kinds;
  dart_intern_t size_steps;
  int32_t *first_sizes; /* the first size seen in each 1% step */
  int32_t size_capacity;
} classifier_t;

/* Replaces a memory's size by the first size within 1% of it that was seen in this host class. */
static dart_ret_t round_size(classifier_t *classifier, int32_t host_class, int32_t memory,
                             int32_t *mib) {
  static const int32_t offsets[] = {0, -1, 1};
  if (*mib <= 0)
    return DART_OK;
  const int32_t step = (int32_t)(log(*mib) / log(1.01));
  int32_t number = -1;
  for (size_t i = 0; i < DART_COUNT_OF(offsets); i++) {
    const int32_t near[] = {host_class, memory, step + offsets[i]};
    number = dart_intern_find(&classifier->size_steps, near, sizeof near);
    if (number >= 0 && abs(classifier->first_sizes[number] - *mib) <=
                           DART_MAX(classifier->first_sizes[number], *mib) / 100) {
      *mib = classifier->first_sizes[number];
      return DART_OK;
    }
  }
  const int32_t own[] = {host_class, memory, step};
  DART_TRY(dart_intern_add(&classifier->size_steps, own, sizeof own, &number));
  DART_TRY(DART_RESERVE(classifier->first_sizes, classifier->size_capacity, number + 1));
  classifier->first_sizes[number] = *mib;
  return DART_OK;
}

/* The key of an edited node includes its remaining domains, and the bindings of their units. */
static dart_ret_t describe_contents(classifier_t *classifier, const dump_entry_t *entry) {
  const dump_contents_t *contents = &classifier->contents;
  DART_TRY(dump_contents_list(&classifier->contents, entry->domain, entry->is_node));
  const int32_t first_host = classifier->job->nodes[entry->domain->node_id].first_host;
  for (int32_t number = 0; number < contents->num_subdomains; number++) {
    const dump_subdomain_t *subdomain = &contents->subdomains[number];
    const int32_t facts[] = {
        subdomain->parent,        subdomain->host - first_host,    subdomain->num_leaves,
        subdomain->domain->scope, subdomain->domain->private_part, subdomain->domain->num_cores};
    dart_buffer_append(&classifier->key, facts, sizeof facts);
    dart_pack_text(&classifier->key,
                   subdomain->domain->domain_tag + strlen(entry->domain->domain_tag));
  }
  for (int32_t leaf = 0; leaf < contents->num_leaves; leaf++) {
    dart_pack_int(&classifier->key, contents->leaves[leaf].place.binding);
    dart_pack_int(&classifier->key, contents->leaves[leaf].label);
  }
  return DART_OK;
}

static dart_ret_t describe_node(classifier_t *classifier, int32_t entry) {
  const dart_job_t *job = classifier->job;
  const dart_domain_t *node = classifier->catalog->entries[entry].domain;
  const bool is_node = node->scope == DART_LOCALITY_SCOPE_NODE;
  dart_pack_int(&classifier->key, is_node ? -1 : entry);
  if (!is_node)
    return DART_OK;
  dart_pack_int(&classifier->key,
                job->nodes[node->node_id + 1].first_host - job->nodes[node->node_id].first_host);
  for (int32_t host = job->nodes[node->node_id].first_host;
       host < job->nodes[node->node_id + 1].first_host; host++) {
    dart_pack_int(&classifier->key, job->hosts[host].host_class);
    dart_pack_int(&classifier->key, job->hosts[host].card);
    for (int32_t memory = 0; memory < dart_job_host_class(job, host)->layout->num_memories;
         memory++) {
      int32_t mib = dart_job_memory_mib(job, host)[memory];
      DART_TRY(round_size(classifier, job->hosts[host].host_class, memory, &mib));
      dart_pack_int(&classifier->key, mib);
    }
  }
  return dart_domain_has(node, DART_IS_INTACT)
             ? DART_OK
             : describe_contents(classifier, &classifier->catalog->entries[entry]);
}

/* Domains above the nodes are alike if their children are, in any order. */
static dart_ret_t describe_children(classifier_t *classifier, int32_t parent) {
  const dump_entry_t *entries = classifier->catalog->entries;
  int32_t *kinds = DART_NEW(int32_t, entries[parent].domain->num_domains);
  if (!kinds)
    return DART_ERR_NOMEM;
  int32_t count = 0;
  for (int32_t child = parent + 1; child < entries[parent].end; child = entries[child].end)
    kinds[count++] = entries[child].kind;
  const dart_ret_t result = dart_ids_sort(kinds, count);
  dart_buffer_append(&classifier->key, kinds, (size_t)count * sizeof *kinds);
  free(kinds);
  return result;
}

static bool is_at_or_below_node(const dart_domain_t *domain) {
  const dart_domain_t *first = domain;
  while (first->scope == DART_LOCALITY_SCOPE_GROUP && first->num_domains > 0)
    first = first->children[0];
  return domain->scope == DART_LOCALITY_SCOPE_NODE || first->scope > DART_LOCALITY_SCOPE_NODE;
}

static dart_ret_t add_entry(classifier_t *classifier, const dart_domain_t *domain, int32_t parent) {
  dump_catalog_t *catalog = classifier->catalog;
  const int32_t entry = catalog->num_entries;
  const bool is_node = is_at_or_below_node(domain);
  DART_TRY(DART_RESERVE(catalog->entries, catalog->capacity, entry + 1));
  catalog->entries[catalog->num_entries++] =
      (dump_entry_t){.domain = domain, .parent = parent, .is_node = is_node};
  for (int i = 0; !is_node && i < domain->num_domains; i++)
    DART_TRY(add_entry(classifier, domain->children[i], entry));
  catalog->entries[entry].end = catalog->num_entries;

  dart_buffer_truncate(&classifier->key, 0);
  dart_pack_int(&classifier->key, is_node ? DART_LOCALITY_SCOPE_NODE : domain->scope);
  DART_TRY(is_node ? describe_node(classifier, entry) : describe_children(classifier, entry));
  DART_TRY(dart_buffer_status(&classifier->key));
  return dart_intern_add(&classifier->kinds, classifier->key.data, classifier->key.size,
                         &catalog->entries[entry].kind);
}

dart_ret_t dump_catalog_build(dump_catalog_t *catalog, const dump_view_t *view) {
  *catalog = (dump_catalog_t){0};
  classifier_t classifier = {.catalog = catalog, .job = view->job};
  dart_ret_t result = view->num_parts == 0 ? add_entry(&classifier, view->top, -1) : DART_OK;
  for (int part = 0; part < view->num_parts && result == DART_OK; part++)
    result = add_entry(&classifier, &view->parts[part], -1);
  catalog->num_kinds = classifier.kinds.count;
  dart_buffer_release(&classifier.key);
  dump_contents_release(&classifier.contents);
  dart_intern_release(&classifier.kinds);
  dart_intern_release(&classifier.size_steps);
  free(classifier.first_sizes);
  return result;
}

void dump_catalog_release(dump_catalog_t *catalog) {
  free(catalog->entries);
}
