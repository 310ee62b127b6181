#include "fold.h"

#include <stdlib.h>
#include <string.h>

#include <dash/dart/if/dart_device.h>

#include "base/array.h"
#include "base/hostlist.h"
#include "domain/totals.h"

static bool sizes_are_alike(int64_t a, int64_t b) {
  return (a < 0) == (b < 0) && (a == b || llabs(a - b) < DART_MAX(a, b) / 100);
}

/* A shortcut: unedited nodes of the same host classes are alike, in any order of their units. */
static bool have_same_host_classes(const dart_domain_t *a, const dart_domain_t *b) {
  if (a->scope != DART_LOCALITY_SCOPE_NODE || !dart_domain_has(a, DART_IS_INTACT) ||
      !dart_domain_has(b, DART_IS_INTACT))
    return false;
  const dart_job_t *job = a->private_store->job;
  const int32_t count = job->nodes[a->node_id + 1].first_host - a->private_host;
  if (count != job->nodes[b->node_id + 1].first_host - b->private_host)
    return false;
  for (int32_t i = 0; i < count; i++) {
    const int32_t host_a = a->private_host + i;
    const int32_t host_b = b->private_host + i;
    if (job->hosts[host_a].host_class != job->hosts[host_b].host_class)
      return false;
    for (int32_t memory = 0; memory < dart_job_host_class(job, host_a)->layout->num_memories;
         memory++)
      if (!sizes_are_alike(dart_job_memory_bytes(job, host_a, &memory, 1),
                           dart_job_memory_bytes(job, host_b, &memory, 1)))
        return false;
  }
  return true;
}

static int32_t mask_size_of(const dart_domain_t *leaf) {
  const dart_job_t *job = leaf->private_store->job;
  return dart_job_binding(job, dart_job_locate(job, leaf->unit_ids[0].id))->mask.count;
}

/* Whether they have as many GPUs, and as many fabric cards. */
static bool have_like_devices(const dart_domain_t *a, const dart_domain_t *b) {
  bool are_alike = true;
  for (unsigned kind = DART_DEVICE_GPU; kind <= DART_DEVICE_FABRIC && are_alike; kind *= 2) {
    int counts[2] = {0};
    are_alike = dart_domain_devices(a, kind, 0, NULL, &counts[0]) == DART_OK &&
                dart_domain_devices(b, kind, 0, NULL, &counts[1]) == DART_OK &&
                counts[0] == counts[1];
  }
  return are_alike;
}

bool dump_are_alike(const dart_domain_t *a, const dart_domain_t *b) {
  const int count = dart_domain_count_children(a);
  if (a->scope != b->scope || a->num_units != b->num_units || !dart_domains_agree(a, b) ||
      count != dart_domain_count_children(b) || a->is_homogeneous != b->is_homogeneous ||
      !sizes_are_alike(a->memory_bytes, b->memory_bytes) || a->num_aliases + b->num_aliases > 0)
    return false;
  if (dart_domain_is_leaf(a) && dart_domain_is_leaf(b))
    return dart_leaf_share(a)->thread_limit == dart_leaf_share(b)->thread_limit &&
           dart_leaf_weight(a) == dart_leaf_weight(b) && mask_size_of(a) == mask_size_of(b) &&
           have_like_devices(a, b);
  if (have_same_host_classes(a, b))
    return true;
  if (a->num_nodes == 1 && !have_like_devices(a, b))
    return false;
  for (int i = 0; i < count; i++) {
    dart_domain_t scratch[2];
    if (!dump_are_alike(dart_domain_child(a, i, &scratch[0]), dart_domain_child(b, i, &scratch[1])))
      return false;
  }
  return true;
}

int dump_count_alike(const dart_domain_t *parent, int first) {
  dart_domain_t scratch[2];
  const dart_domain_t *model = dart_domain_child(parent, first, &scratch[0]);
  int end = first + 1;
  while (end < dart_domain_count_children(parent) &&
         dump_are_alike(model, dart_domain_child(parent, end, &scratch[1])))
    end++;
  return end - first;
}

dart_ret_t dump_units_of_run(const dart_domain_t *parent, int first, int end, int32_t **ids,
                             int32_t *count) {
  dart_domain_t scratch;
  const int each = dart_domain_child(parent, first, &scratch)->num_units;
  *count = each * (end - first);
  *ids = DART_NEW(int32_t, *count);
  if (!*ids)
    return DART_ERR_NOMEM;
  for (int i = first; i < end && each > 0; i++)
    memcpy(*ids + (size_t)(i - first) * (size_t)each,
           dart_domain_child(parent, i, &scratch)->unit_ids, (size_t)each * sizeof **ids);
  return dart_ids_sort(*ids, *count);
}

dart_ret_t dump_hosts_of_run(const dart_domain_t *parent, int first, int end, dart_buffer_t *list) {
  const char **names = DART_NEW(const char *, end - first);
  if (!names)
    return DART_ERR_NOMEM;
  for (int i = first; i < end; i++)
    names[i - first] =
        dart_domain_has(parent, DART_IS_LEAFLESS) ? parent->host : parent->children[i]->host;
  dart_hostlist_fold(names, end - first, list);
  free(names);
  return dart_buffer_status(list);
}
