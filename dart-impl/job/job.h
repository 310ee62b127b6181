/*
 * The job description: plain, read-only data, from which everything else is derived.
 * A host is a set of units that MPI says share memory. A node is a host with its many-core cards,
 * each of which is a host too.
 */
#ifndef DART_JOB_JOB_H
#define DART_JOB_JOB_H

#include <dash/dart/if/dart_bind.h>

#include "job/host_class.h"
#include "job/unit_map.h"
#include "job/usage.h"
#include "network/network.h"

typedef struct {
  int32_t host_class, node;
  int32_t name;    /* in `names` */
  int32_t memory;  /* the first of its sizes in `memory_mib` */
  int32_t machine; /* the first host with the same name and boot id; usually this one */
  int16_t card;    /* N of HOST-micN; -1 if it is no card */
  bool is_implied; /* an idle card, known only from its host's layout */
} dart_host_t;

typedef struct {
  int32_t first_host; /* the node's hosts are adjacent: the main one, if any, then its cards */
  int32_t name;
} dart_node_t;

/* Where the job's description of the calling unit's host comes from. */
typedef enum {
  DART_ORIGIN_NONE,     /* this process is no unit of the job */
  DART_ORIGIN_MACHINE,  /* the real host */
  DART_ORIGIN_REPLACED, /* what hwloc's variables describe */
  DART_ORIGIN_JOB_FILE
} dart_origin_t;

/* What discovery adds to the description. It is never saved or sent. */
typedef struct {
  dart_origin_t origin;
  int32_t unit; /* this process */
  dart_binding_state_t binding;
  dart_job_t *launched; /* retained; with the masks from before any binding, or NULL if these are */
} dart_own_unit_t;

struct dart_job {
  char name[DART_LOCALITY_HOST_MAX_SIZE]; /* may be "" */
  int32_t num_units, num_hosts, num_nodes, num_host_classes;
  int32_t launched_tasks; /* if the launcher started more than MPI sees; otherwise 0 */
  dart_host_t *hosts;
  dart_node_t *nodes; /* by lowest unit id, empty ones last; then a sentinel */
  dart_host_class_t *host_classes;
  dart_unit_map_t map;
  char *names;
  int32_t *memory_mib;      /* -1 where unknown */
  dart_network_t *network;  /* NULL if unknown; its host n is node n */
  dart_usage_t *usage;      /* NULL unless it was watched; not sent to other units */
  dart_capacity_t capacity; /* of all units */
  dart_own_unit_t own;
  atomic_int extra_owners; /* besides the first, so that a zeroed job has one */
};

/*
 * Sums `num_units` and `capacity` over the hosts, for the builder and the wire format only. Returns
 * the `first_binding` that the unit map takes over, or NULL if out of memory.
 */
int32_t *dart_job_sum_hosts(dart_job_t *job);

/* Adds a reference, which dart_job_destroy drops. */
dart_job_t *dart_job_retain(const dart_job_t *job);

static inline dart_place_t dart_job_locate(const dart_job_t *job, int32_t unit) {
  return dart_unit_map_locate(&job->map, unit);
}

static inline int32_t dart_job_unit_at(const dart_job_t *job, int32_t host, int32_t index) {
  return dart_unit_map_unit_at(&job->map, (dart_place_t){host, index});
}

static inline const dart_host_class_t *dart_job_host_class(const dart_job_t *job, int32_t host) {
  return &job->host_classes[job->hosts[host].host_class];
}

static inline const dart_share_t *dart_job_share(const dart_job_t *job, dart_place_t place) {
  return &dart_job_host_class(job, place.host)->shares[place.binding];
}

static inline const dart_binding_t *dart_job_binding(const dart_job_t *job, dart_place_t place) {
  return &dart_job_host_class(job, place.host)->bindings.at[place.binding];
}

static inline int32_t dart_job_node_of(const dart_job_t *job, int32_t unit) {
  return job->hosts[dart_job_locate(job, unit).host].node;
}

static inline const char *dart_job_host_name(const dart_job_t *job, int32_t host) {
  return job->names + job->hosts[host].name;
}

static inline const char *dart_job_node_name(const dart_job_t *job, int32_t node) {
  return job->names + job->nodes[node].name;
}

/* One size for each memory of the host's layout. */
static inline const int32_t *dart_job_memory_mib(const dart_job_t *job, int32_t host) {
  return job->memory_mib + job->hosts[host].memory;
}

/* The size of some of a host's memories together, or -1 if none of them has a known size. */
int64_t dart_job_memory_bytes(const dart_job_t *job, int32_t host, const int32_t *memories,
                              int32_t count);

static inline int64_t dart_job_part_bytes(const dart_job_t *job, int32_t host,
                                          const dart_part_t *part) {
  return dart_job_memory_bytes(job, host, part->memories, part->num_memories);
}

/* For a job with `launched_tasks`: sets the error text, which names the cure. */
dart_ret_t dart_job_refuse_as_torn(const dart_job_t *job);

/* Makes unknown clocks and bandwidth those of the first host that has them, or else a constant. */
void dart_hwinfo_assume(const dart_job_t *job, dart_hwinfo_t *info);

/* Refuses a unit that the job does not have. */
dart_ret_t dart_job_check_unit(const dart_job_t *job, int32_t unit);

/* The node names. Free the array but not the names. NULL if out of memory. */
const char **dart_job_node_names(const dart_job_t *job);

/* dart_network_bind, to the nodes of a job. It does not change the job. */
dart_ret_t dart_network_bind_to_job(const dart_network_t *network, const dart_job_t *job,
                                    dart_network_t **bound);

#endif
