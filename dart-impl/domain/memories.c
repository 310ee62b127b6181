#include "domain/memories.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "domain/totals.h"

typedef struct {
  const dart_job_t *job;
  dart_memory_list_t *list;
} lister_t;

static dart_ret_t list_host(void *context, int32_t host, const dart_cpuset_t *cpus) {
  const dart_job_t *job = ((const lister_t *)context)->job;
  dart_memory_list_t *list = ((const lister_t *)context)->list;
  const dart_layout_t *layout = dart_job_host_class(job, host)->layout;
  for (int32_t index = 0; index < layout->num_memories; index++) {
    const dart_numa_t *memory = &layout->memories[index];
    if (cpus && !dart_cpulist_meets(memory->cpus, cpus))
      continue;
    DART_TRY(DART_RESERVE(list->at, list->capacity, (int64_t)list->count + 1));
    list->at[list->count++] = (dart_memory_t){.bytes = dart_job_memory_bytes(job, host, &index, 1),
                                              .kind = memory->kind,
                                              .os_index = memory->os_index,
                                              .numa_id = index,
                                              .mbps = memory->mbps,
                                              .node_id = job->hosts[host].node,
                                              .card = job->hosts[host].card};
  }
  return DART_OK;
}

dart_ret_t dart_domain_list_memories(const dart_domain_t *domain, dart_memory_list_t *list) {
  *list = (dart_memory_list_t){0};
  lister_t lister = {domain->private_store->job, list};
  const dart_ret_t result = dart_domain_visit_hosts(domain, list_host, &lister);
  if (result != DART_OK) {
    free(list->at);
    *list = (dart_memory_list_t){0};
  }
  return result;
}

dart_ret_t dart_domain_memories(const dart_domain_t *domain, int capacity,
                                dart_memory_t *memories_out, int *count_out) {
  DART_REQUIRE_DOMAIN(domain);
  DART_REQUIRE(count_out);
  if (capacity < 0)
    return DART_FAIL(DART_ERR_INVAL, "%s: the capacity is %d", __func__, capacity);
  if (capacity > 0)
    DART_REQUIRE(memories_out);
  dart_memory_list_t list;
  DART_TRY(dart_domain_list_memories(domain, &list));
  if (capacity > 0 && list.count > 0)
    memcpy(memories_out, list.at, (size_t)DART_MIN(capacity, list.count) * sizeof *list.at);
  *count_out = list.count;
  free(list.at);
  return DART_OK;
}

/* A GPU's memory is never chosen: the CPUs reach it slowly, and the GPU needs it. */
static bool is_faster(const dart_numa_t *memory, const dart_numa_t *than) {
  if (memory->kind == DART_MEMORY_GPU)
    return false;
  if (memory->mbps > 0 && than->mbps > 0)
    return memory->mbps > than->mbps;
  return memory->kind == DART_MEMORY_HBM && than->kind != DART_MEMORY_HBM;
}

/* The fastest of the memories that are local to a CPU. */
static const dart_numa_t *fastest_for(const dart_layout_t *layout, int32_t cpu,
                                      const dart_numa_t *nearest) {
  const dart_numa_t *fastest = nearest;
  for (int32_t index = 0; index < layout->num_memories; index++) {
    const dart_numa_t *memory = &layout->memories[index];
    if (dart_cpulist_has(memory->cpus, cpu) && is_faster(memory, fastest))
      fastest = memory;
  }
  return fastest;
}

dart_placed_t dart_choose_memories(const dart_layout_t *layout, const dart_cpuset_t *cpus,
                                   dart_alloc_policy_t policy, dart_cpuset_t *memories) {
  dart_cpuset_t fast = {0};
  dart_cpuset_clear(memories);
  DART_CPUSET_EACH(cpu, cpus) {
    const int32_t index = layout->cores[dart_layout_core_of(layout, cpu)].numa;
    if (index < 0 || dart_cpuset_has(memories, layout->memories[index].os_index))
      continue;
    const dart_numa_t *nearest = &layout->memories[index];
    const dart_numa_t *fastest = fastest_for(layout, cpu, nearest);
    dart_cpuset_add(memories, nearest->os_index);
    if (fastest != nearest || fastest->kind == DART_MEMORY_HBM)
      dart_cpuset_add(&fast, fastest->os_index);
  }
  if (dart_cpuset_count(memories) == 0)
    return DART_PLACED_ANYWHERE;
  if (policy != DART_ALLOC_FASTEST)
    return DART_PLACED_AS_ASKED;
  if (dart_cpuset_count(&fast) == 0)
    return DART_PLACED_LOCAL;
  *memories = fast;
  return DART_PLACED_AS_ASKED;
}
