/* The locality records. Of DART's other types, they need dart_ret_t, and those of units and teams.
 */
#ifndef DART_IF_LOCALITY_TYPES_H
#define DART_IF_LOCALITY_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <dash/dart/if/dart_base_types.h>

#if defined(DART_API) /* by a runtime that hosts the library */
#elif defined(__GNUC__)
#define DART_API __attribute__((visibility("default")))
#else
#define DART_API
#endif

#ifdef __cplusplus
#define DART_BEGIN_DECLS extern "C" {
#define DART_END_DECLS }
#else
#define DART_BEGIN_DECLS
#define DART_END_DECLS
#endif

/** What a domain stands for. Larger is deeper. */
typedef enum {
  DART_LOCALITY_SCOPE_UNDEFINED = -1,
  DART_LOCALITY_SCOPE_GLOBAL = 0,
  DART_LOCALITY_SCOPE_GROUP = 1,
  DART_LOCALITY_SCOPE_NETWORK = 50,
  DART_LOCALITY_SCOPE_NODE = 100,
  DART_LOCALITY_SCOPE_MODULE = 200,
  DART_LOCALITY_SCOPE_PROC_GROUP = 200,
  DART_LOCALITY_SCOPE_NUMA = 300,
  DART_LOCALITY_SCOPE_UNIT = 400,
  DART_LOCALITY_SCOPE_PACKAGE = 500,
  DART_LOCALITY_SCOPE_UNCORE = 510,
  DART_LOCALITY_SCOPE_CACHE = 530,
  DART_LOCALITY_SCOPE_CORE = 550,
  DART_LOCALITY_SCOPE_CPU = 600
} dart_locality_scope_t;

/** What a NUMA node is made of. */
typedef enum {
  DART_MEMORY_DRAM = 0,
  DART_MEMORY_HBM = 1,
  DART_MEMORY_NVM = 2,
  DART_MEMORY_GPU = 3,
  DART_MEMORY_CXL = 4
} dart_memory_kind_t;

#define DART_LOCALITY_HOST_MAX_SIZE 256
#define DART_LOCALITY_DOMAIN_TAG_MAX_SIZE 32
#define DART_LOCALITY_MAX_DOMAIN_SCOPES 12
#define DART_LOCALITY_MAX_CACHE_LEVELS 5

/** DART's sizes for arrays of the caller's. They bound nothing in this library. */
#define DART_LOCALITY_UNIT_MAX_CPUS 64
#define DART_LOCALITY_MAX_NUMA_ID 16

typedef struct {
  dart_locality_scope_t scope;
  int index; /**< Among the host's objects of that scope; for a cache, of that level. */
} dart_locality_scope_pos_t;

/**
 * The hardware under one unit's mask. Unknown is -1, and counts are never 0. DASH divides by the
 * clocks and the bandwidth, so in the unit records of a tree with CORE leaves those are positive.
 */
typedef struct {
  char host[DART_LOCALITY_HOST_MAX_SIZE];
  int num_cores;   /**< The unit's share, in whole cores. */
  int num_numa;    /**< NUMA nodes that its mask touches. */
  int numa_id;     /**< Logical index of the NUMA node nearest to its first CPU. */
  int num_sockets; /**< Sockets that its mask touches. */
  int core_id;     /**< Logical index of the first core in its mask. */
  int cpu_id;      /**< Logical index of the first CPU in its mask. */
  int min_cpu_mhz;
  int max_cpu_mhz;
  int cache_sizes[DART_LOCALITY_MAX_CACHE_LEVELS]; /**< In bytes, L1 first, of its first core. */
  int cache_line_sizes[DART_LOCALITY_MAX_CACHE_LEVELS];
  int cache_ids[DART_LOCALITY_MAX_CACHE_LEVELS];
  int min_threads;
  int max_threads;
  int max_shmem_mbps;      /**< DASH_MAX_SHMEM_MBPS, or the firmware's for its nearest memory. */
  int system_memory_bytes; /**< In MiB, despite the name: all of its host's memory. */
  int numa_memory_bytes;   /**< In MiB, despite the name: the memory nearest to its CPUs. */
  dart_locality_scope_pos_t scopes[DART_LOCALITY_MAX_DOMAIN_SCOPES]; /**< From the core upward. */
  int num_scopes;
} dart_hwinfo_t;

/**
 * A piece of hardware with the units on it. Above the leaves the figures describe hardware; on a
 * leaf, the unit's share. Unknown is -1.
 *
 * The private_ fields belong to the library. All but the last occupy what would be padding, so the
 * other fields have DART's offsets, and a million-unit tree takes under 512 bytes a unit.
 */
typedef struct dart_domain_locality_s {
  char host[DART_LOCALITY_HOST_MAX_SIZE];
  char domain_tag[DART_LOCALITY_DOMAIN_TAG_MAX_SIZE];
  struct dart_domain_locality_s **aliases; /**< The tree's other domains for this hardware. */
  int num_aliases;
  dart_locality_scope_t scope;
  int level;
  int global_index;   /**< Among the domains of its scope, in pre-order. Edits keep it. */
  int relative_index; /**< In parent->children. */
  uint32_t private_label;
  struct dart_domain_locality_s *parent;
  int num_domains;
  uint32_t private_next_label;
  struct dart_domain_locality_s **children; /**< NULL if there are none. */
  int is_symmetric;
  dart_team_t team;
  uint16_t private_part;
  int num_units;
  int32_t private_host;
  dart_global_unit_t *unit_ids; /**< Ascending. */
  int num_nodes;
  int node_id; /**< The node's number in the whole job; -1 over several nodes. */
  int num_cores;
  int shared_mem_bytes; /**< memory_bytes, capped at INT_MAX; 0 over several nodes. */
  int num_numa;
  int num_threads; /**< Threads to run on each core. */
  int min_threads; /**< Fewest CPUs in one core. */
  int max_threads; /**< Most CPUs in one core. */
  int min_cpu_mhz; /**< Lowest base clock. */
  int max_cpu_mhz; /**< Highest top clock. */
  int is_homogeneous;
  uint32_t private_seal;
  int64_t memory_bytes;
  double dmhz; /**< The sum of its CPUs' base clocks. */
  struct dart_domain_store *private_store;
} dart_domain_locality_t;

/** Where one unit of a team runs. */
typedef struct {
  dart_team_unit_t unit;
  dart_team_t team;
  dart_hwinfo_t hwinfo;
  char domain_tag[DART_LOCALITY_DOMAIN_TAG_MAX_SIZE]; /**< Of its leaf in the team's tree. */
} dart_unit_locality_t;

#endif
