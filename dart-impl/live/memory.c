/* Allocating in a domain's memories, and replicas. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "domain/memories.h"
#include "domain/totals.h"
#include "hardware/pages.h"
#include "live/live.h"

/* The CPUs of the calling unit's machine near which memory is to be placed. */
typedef struct {
  const dart_job_t *live, *job; /* the second is the domain's */
  int32_t own_host;
  int32_t host; /* that has the CPUs; -1 until one is found */
  dart_cpuset_t cpus;
} location_t;

static const dart_layout_t *layout_of(const location_t *location) {
  return dart_job_host_class(location->job, location->host)->layout;
}

/* It compares pointers: a loaded or described job never shares a layout with the running one. */
static bool is_real(const location_t *location) {
  const dart_job_t *live = location->live;
  return live->own.origin == DART_ORIGIN_MACHINE && location->host < live->num_hosts &&
         layout_of(location) == dart_job_host_class(live, location->host)->layout;
}

static dart_ret_t consider_host(void *context, int32_t host, const dart_cpuset_t *cpus) {
  location_t *location = context;
  const dart_host_t *hosts = location->job->hosts;
  if (location->host == location->own_host || location->own_host >= location->job->num_hosts ||
      hosts[host].machine != hosts[location->own_host].machine)
    return DART_OK;
  location->host = host;
  dart_cpuset_clear(&location->cpus);
  if (cpus)
    dart_cpuset_unite(&location->cpus, cpus);
  else
    dart_cpulist_add_to(layout_of(location)->all_cpus, &location->cpus);
  return DART_OK;
}

/* Without a domain, they are the unit's own CPUs. */
static dart_ret_t find_location(const dart_job_t *live, const dart_domain_t *domain,
                                location_t *location) {
  const dart_place_t place = dart_job_locate(live, live->own.unit);
  if (!domain) {
    *location = (location_t){live, live, .own_host = place.host, .host = place.host};
    dart_cpulist_add_to(dart_job_binding(location->job, place)->mask, &location->cpus);
    return DART_OK;
  }
  *location = (location_t){live, domain->private_store->job, .own_host = place.host, .host = -1};
  DART_TRY(dart_domain_visit_hosts(domain, consider_host, location));
  if (location->host < 0)
    return DART_FAIL(DART_ERR_INVAL, "the domain %s has no hardware on the host of unit %d",
                     domain->domain_tag, live->own.unit);
  return DART_OK;
}

dart_ret_t dart_job_memory_alloc(const dart_job_t *job, const dart_domain_t *domain,
                                 dart_alloc_policy_t policy, size_t bytes, void **memory_out,
                                 dart_placed_t *placed_out) {
  DART_REQUIRE(memory_out);
  *memory_out = NULL;
  DART_TRY(dart_live_check(job));
  if ((unsigned)policy > DART_ALLOC_FASTEST)
    return DART_FAIL(DART_ERR_INVAL, "%d is none of the DART_ALLOC_ policies", (int)policy);
  if (domain)
    DART_TRY(dart_domain_check(domain, __func__));
  location_t location;
  DART_TRY(find_location(job, domain, &location));
  /* An empty share of a partition is no error. */
  bytes = DART_MAX(bytes, 1);
  DART_TRY(dart_pages_map(bytes, memory_out));
  dart_cpuset_t memories = {0};
  dart_placed_t placed =
      dart_choose_memories(layout_of(&location), &location.cpus, policy, &memories);
  if (placed == DART_PLACED_ANYWHERE || !is_real(&location) ||
      !dart_pages_place(*memory_out, bytes, &memories, policy == DART_ALLOC_INTERLEAVED))
    placed = DART_PLACED_ANYWHERE;
  if (placed_out)
    *placed_out = placed;
  return DART_OK;
}

dart_ret_t dart_memory_free(void *memory, size_t bytes) {
  return memory ? dart_pages_unmap(memory, DART_MAX(bytes, 1)) : DART_OK;
}

dart_ret_t dart_memory_locate(const void *address, int *os_index_out) {
  DART_REQUIRE(os_index_out);
  *os_index_out = -1;
  DART_REQUIRE(address);
  return dart_pages_locate(address, os_index_out);
}

struct dart_replica {
  size_t bytes;
  int32_t num_copies, os_limit;
  void **copies;
  int32_t *copy_of_cpu; /* by OS number; the first copy for a CPU whose memory has none */
};

/* `memory` is an OS number, or -1 for the default policy. */
static dart_ret_t add_copy(dart_replica_t *replica, const void *data, size_t bytes,
                           const dart_layout_t *layout, int32_t memory) {
  void *copy = NULL;
  DART_TRY(dart_pages_map(replica->bytes, &copy));
  if (memory >= 0) {
    dart_cpuset_t only = {0};
    dart_cpuset_add(&only, memory);
    dart_pages_place(copy, replica->bytes, &only, false);
  }
  DART_EACH(const dart_cpu_t, cpu, layout->cpus, layout->num_cpus) {
    const int32_t nearest = layout->cores[cpu->core].numa;
    if (nearest >= 0 && layout->memories[nearest].os_index == memory)
      replica->copy_of_cpu[cpu->os_index] = replica->num_copies;
  }
  replica->copies[replica->num_copies++] = copy;
  if (bytes > 0)
    memcpy(copy, data, bytes);
  return dart_pages_forbid_writes(copy, replica->bytes);
}

static dart_ret_t fill_replica(const dart_job_t *job, dart_replica_t *replica, const void *data,
                               size_t bytes) {
  location_t location;
  DART_TRY(find_location(job, NULL, &location));
  const dart_layout_t *layout = layout_of(&location);
  dart_cpuset_t memories = {0};
  if (is_real(&location))
    dart_choose_memories(layout, &location.cpus, DART_ALLOC_LOCAL, &memories);
  replica->bytes = DART_MAX(bytes, 1);
  replica->os_limit = layout->os_limit;
  DART_TRY(DART_ALLOC(replica->copies, dart_cpuset_count(&memories) + 1));
  DART_TRY(DART_ALLOC(replica->copy_of_cpu, layout->os_limit));
  DART_CPUSET_EACH(memory, &memories)
    DART_TRY(add_copy(replica, data, bytes, layout, memory));
  return replica->num_copies > 0 ? DART_OK : add_copy(replica, data, bytes, layout, -1);
}

dart_ret_t dart_job_replica_create(const dart_job_t *job, const void *data, size_t bytes,
                                   dart_replica_t **replica_out) {
  DART_REQUIRE(replica_out);
  *replica_out = NULL;
  DART_TRY(dart_live_check(job));
  if (bytes > 0)
    DART_REQUIRE(data);
  dart_replica_t *replica = DART_NEW(dart_replica_t, 1);
  const dart_ret_t result = replica ? fill_replica(job, replica, data, bytes) : DART_ERR_NOMEM;
  if (result == DART_OK)
    *replica_out = replica;
  else
    dart_replica_destroy(replica);
  return result;
}

dart_ret_t dart_replica_nearest(const dart_replica_t *replica, const void **data_out) {
  DART_REQUIRE(replica);
  DART_REQUIRE(data_out);
  const int32_t cpu = sched_getcpu();
  *data_out = replica->copies[cpu >= 0 && cpu < replica->os_limit ? replica->copy_of_cpu[cpu] : 0];
  return DART_OK;
}

dart_ret_t dart_replica_count(const dart_replica_t *replica, int *num_copies_out) {
  DART_REQUIRE(replica);
  DART_REQUIRE(num_copies_out);
  *num_copies_out = replica->num_copies;
  return DART_OK;
}

void dart_replica_destroy(dart_replica_t *replica) {
  if (!replica)
    return;
  for (int32_t i = 0; i < replica->num_copies; i++)
    dart_pages_unmap(replica->copies[i], replica->bytes);
  free(replica->copies);
  free(replica->copy_of_cpu);
  free(replica);
}
