#include "domain/devices.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"

static dart_ret_t add_device(const dart_job_t *job, dart_device_ref_t ref, unsigned kinds,
                             dart_device_list_t *list) {
  if (!(dart_job_device(job, ref)->kind & kinds))
    return DART_OK;
  DART_TRY(DART_RESERVE(list->at, list->capacity, (int64_t)list->count + 1));
  list->at[list->count++] = ref;
  return DART_OK;
}

static dart_ret_t add_those_of_unit(const dart_job_t *job, int32_t unit, unsigned kinds,
                                    dart_device_list_t *list) {
  const dart_place_t place = dart_job_locate(job, unit);
  const dart_share_t *share = dart_job_share(job, place);
  for (int32_t i = 0; i < share->num_devices; i++)
    DART_TRY(add_device(job, (dart_device_ref_t){place.host, share->devices[i]}, kinds, list));
  return DART_OK;
}

static dart_ret_t add_those_of_part(const dart_job_t *job, int32_t host, int32_t part,
                                    unsigned kinds, dart_device_list_t *list) {
  const dart_host_class_t *host_class = dart_job_host_class(job, host);
  if (host_class->layout->num_devices == 0)
    return DART_OK;
  dart_cpuset_t cpus = {0};
  dart_cpulist_add_to(host_class->parts[part].cpus, &cpus);
  for (int32_t number = 0; number < host_class->layout->num_devices; number++)
    if (part == DART_PART_WHOLE ||
        dart_cpulist_meets(host_class->layout->devices[number].cpus, &cpus))
      DART_TRY(add_device(job, (dart_device_ref_t){host, number}, kinds, list));
  return DART_OK;
}

/* An edited domain has the devices of its children. */
static dart_ret_t collect(const dart_domain_t *domain, unsigned kinds, dart_device_list_t *list) {
  const dart_job_t *job = domain->private_store->job;
  const int32_t host = domain->private_host;
  if (dart_domain_is_leaf(domain))
    return add_those_of_unit(job, domain->unit_ids[0].id, kinds, list);
  if (host >= 0 && dart_domain_has(domain, DART_IS_INTACT | DART_IS_LEAF_PARENT)) {
    const int32_t end = domain->scope == DART_LOCALITY_SCOPE_NODE
                            ? job->nodes[job->hosts[host].node + 1].first_host
                            : host + 1;
    for (int32_t each = host; each < end; each++)
      DART_TRY(add_those_of_part(job, each, domain->private_part, kinds, list));
    return DART_OK;
  }
  for (int i = 0; i < domain->num_domains; i++)
    DART_TRY(collect(domain->children[i], kinds, list));
  return DART_OK;
}

static int compare_refs(const void *left, const void *right) {
  const dart_device_ref_t *a = left;
  const dart_device_ref_t *b = right;
  return a->host != b->host ? DART_COMPARE(a->host, b->host) : DART_COMPARE(a->number, b->number);
}

dart_ret_t dart_domain_list_devices(const dart_domain_t *domain, unsigned kinds,
                                    dart_device_list_t *list) {
  list->count = 0;
  DART_TRY(collect(domain, kinds, list));
  if (list->count < 2)
    return DART_OK;
  qsort(list->at, (size_t)list->count, sizeof *list->at, compare_refs);
  int32_t kept = 1;
  for (int32_t i = 1; i < list->count; i++)
    if (compare_refs(&list->at[i], &list->at[kept - 1]) != 0)
      list->at[kept++] = list->at[i];
  list->count = kept;
  return DART_OK;
}

static dart_ret_t check_request(unsigned kinds, int capacity, const dart_device_t *devices) {
  if (kinds == 0 || kinds & ~(unsigned)DART_DEVICE_ANY)
    return DART_FAIL(DART_ERR_INVAL, "%u is no combination of the DART_DEVICE_ kinds", kinds);
  if (capacity < 0)
    return DART_FAIL(DART_ERR_INVAL, "the capacity for devices is negative");
  if (capacity > 0 && !devices)
    return DART_FAIL(DART_ERR_INVAL, "devices_out is NULL, and its capacity is not 0");
  return DART_OK;
}

/* Copies the list to the caller's array, and frees it. */
static dart_ret_t copy_out(dart_ret_t so_far, const dart_job_t *job, dart_device_list_t *list,
                           int capacity, dart_device_t *devices, int *count) {
  *count = so_far == DART_OK ? list->count : 0;
  for (int i = 0; i < DART_MIN(capacity, *count); i++) {
    const dart_layout_device_t *device = dart_job_device(job, list->at[i]);
    devices[i] = (dart_device_t){.kind = device->kind,
                                 .vendor = device->vendor,
                                 .index = device->index,
                                 .node_id = job->hosts[list->at[i].host].node,
                                 .numa_id = dart_device_numa(device),
                                 .is_usable = dart_job_may_use(job, list->at[i])};
    snprintf(devices[i].pci_address, sizeof devices[i].pci_address, "%s", device->pci);
    snprintf(devices[i].name, sizeof devices[i].name, "%s", device->name);
  }
  free(list->at);
  return so_far;
}

dart_ret_t dart_domain_devices(const dart_domain_t *domain, unsigned kinds, int capacity,
                               dart_device_t *devices_out, int *count_out) {
  DART_REQUIRE_DOMAIN(domain);
  DART_REQUIRE(count_out);
  DART_TRY(check_request(kinds, capacity, devices_out));
  dart_device_list_t list = {0};
  const dart_ret_t result = dart_domain_list_devices(domain, kinds, &list);
  return copy_out(result, domain->private_store->job, &list, capacity, devices_out, count_out);
}

dart_ret_t dart_job_unit_devices(const dart_job_t *job, dart_global_unit_t unit, unsigned kinds,
                                 int capacity, dart_device_t *devices_out, int *count_out) {
  DART_REQUIRE(job);
  DART_REQUIRE(count_out);
  DART_TRY(dart_job_check_unit(job, unit.id));
  DART_TRY(check_request(kinds, capacity, devices_out));
  dart_device_list_t list = {0};
  const dart_ret_t result = add_those_of_unit(job, unit.id, kinds, &list);
  return copy_out(result, job, &list, capacity, devices_out, count_out);
}
