/*
 * The memories of a domain, and placing data in them. All calls are local and thread-safe.
 * dart_memory_alloc and dart_replica_create need dart_init; what they make stays valid after
 * dart_exit. The others are in both libraries.
 */
#ifndef DART_IF_MEMORY_H
#define DART_IF_MEMORY_H

#include <dash/dart/if/dart_types.h>

DART_BEGIN_DECLS

/** One NUMA node. Unknown is -1. */
typedef struct {
  int64_t bytes;
  dart_memory_kind_t kind;
  int os_index; /**< The kernel's number, as numactl and dart_memory_locate give it. */
  int numa_id;  /**< Its logical index, as in dart_hwinfo_t. */
  int mbps;     /**< Its bandwidth, where the firmware states one. */
  int node_id;  /**< Of the node that has it. */
  int card;     /**< N if it is on the node's many-core card micN, else -1. */
} dart_memory_t;

typedef enum {
  DART_ALLOC_LOCAL = 0,       /**< In the memory nearest to the domain's CPUs. */
  DART_ALLOC_INTERLEAVED = 1, /**< Page by page over its CPUs' nearest memories. */
  DART_ALLOC_FASTEST = 2      /**< In its HBM, or its memory of the highest stated bandwidth. */
} dart_alloc_policy_t;

/** Where an allocation went. */
typedef enum {
  DART_PLACED_AS_ASKED = 0,
  DART_PLACED_LOCAL = 1,   /**< The domain has nothing faster than its nearest memory. */
  DART_PLACED_ANYWHERE = 2 /**< The system refused, or the job is not the live one. */
} dart_placed_t;

/**
 * Counts the memories that are local to a domain, and writes the first `capacity` of them, by node
 * and logical index, to the caller's array. That may be NULL if `capacity` is 0.
 */
DART_API dart_ret_t dart_domain_memories(const dart_domain_locality_t *domain, int capacity,
                                         dart_memory_t *memories_out, int *count_out);

/**
 * Allocates zeroed, page-aligned memory in a domain of the calling unit's host, or, if `domain` is
 * NULL, near the unit's own CPUs. Pages that do not fit there overflow to other memories.
 * `placed_out` may be NULL. The caller frees it with dart_memory_free.
 */
DART_API dart_ret_t dart_memory_alloc(const dart_domain_locality_t *domain,
                                      dart_alloc_policy_t policy, size_t bytes, void **memory_out,
                                      dart_placed_t *placed_out);

/** `bytes` is the size that was asked for. Accepts NULL. */
DART_API dart_ret_t dart_memory_free(void *memory, size_t bytes);

/**
 * The kernel's number of the NUMA node that holds an address of this process. A page that has not
 * been written yet has no node: that is DART_ERR_NOTFOUND.
 */
DART_API dart_ret_t dart_memory_locate(const void *address, int *os_index_out);

/** Read-only copies of some data: one in each NUMA node that is nearest to a CPU of the unit. */
typedef struct dart_replica dart_replica_t;

/** Copies the data, which stays the caller's. The caller destroys the replica. */
DART_API dart_ret_t dart_replica_create(const void *data, size_t bytes,
                                        dart_replica_t **replica_out);

/** The copy nearest to the calling thread's current CPU, valid until the replica is destroyed. */
DART_API dart_ret_t dart_replica_nearest(const dart_replica_t *replica, const void **data_out);

DART_API dart_ret_t dart_replica_count(const dart_replica_t *replica, int *num_copies_out);

/** Accepts NULL. */
DART_API void dart_replica_destroy(dart_replica_t *replica);

DART_END_DECLS

#endif
