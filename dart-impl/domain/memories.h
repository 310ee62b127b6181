/* The memories that are local to a domain, and which of them an allocation uses. */
#ifndef DART_DOMAIN_MEMORIES_H
#define DART_DOMAIN_MEMORIES_H

#include <dash/dart/if/dart_memory.h>

#include "domain/store.h"

typedef struct {
  dart_memory_t *at; /* to free() */
  int32_t count, capacity;
} dart_memory_list_t;

/* The list is empty after a failure. */
dart_ret_t dart_domain_list_memories(const dart_domain_t *domain, dart_memory_list_t *list);

/*
 * Replaces `memories` by the OS numbers of the NUMA nodes that a policy picks for some of a host's
 * CPUs, and tells whether that is the policy's first choice. The set is empty if none is known.
 */
dart_placed_t dart_choose_memories(const dart_layout_t *layout, const dart_cpuset_t *cpus,
                                   dart_alloc_policy_t policy, dart_cpuset_t *memories);

#endif
