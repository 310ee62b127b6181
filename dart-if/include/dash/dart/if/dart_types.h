/* The types of DART's interface, and the locality records. */
#ifndef DART_IF_TYPES_H
#define DART_IF_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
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

/** What a call returns. After any code but DART_OK, dart_last_error() names the cause. */
typedef enum {
  DART_OK = 0,
  DART_PENDING = 1,
  DART_ERR_INVAL = 2,
  DART_ERR_NOTFOUND = 3,
  DART_ERR_NOTINIT = 4,
  DART_ERR_NOMEM = 5,
  DART_ERR_OTHER = 999
} dart_ret_t;

/** A unit is one MPI process. */
typedef int32_t dart_unit_t;
#define DART_UNDEFINED_UNIT_ID ((dart_unit_t)-1)

/** A unit's id in DART_TEAM_ALL. */
typedef struct dart_global_unit {
  dart_unit_t id;
#ifdef __cplusplus
  constexpr dart_global_unit() : id(DART_UNDEFINED_UNIT_ID) {
  }
  constexpr dart_global_unit(dart_unit_t unit) : id(unit) {
  }
#endif
} dart_global_unit_t;

/** A unit's id within one team. */
typedef struct dart_local_unit {
  dart_unit_t id;
#ifdef __cplusplus
  constexpr dart_local_unit() : id(DART_UNDEFINED_UNIT_ID) {
  }
  constexpr dart_local_unit(dart_unit_t unit) : id(unit) {
  }
#endif
} dart_team_unit_t;

#ifdef __cplusplus
#define DART_GLOBAL_UNIT_ID(unit) (dart_global_unit_t(static_cast<dart_unit_t>(unit)))
#define DART_TEAM_UNIT_ID(unit) (dart_team_unit_t(static_cast<dart_unit_t>(unit)))
#else
#define DART_GLOBAL_UNIT_ID(unit) ((dart_global_unit_t){(dart_unit_t)(unit)})
#define DART_TEAM_UNIT_ID(unit) ((dart_team_unit_t){(dart_unit_t)(unit)})
#endif
#define DART_UNDEFINED_GLOBAL_UNIT_ID DART_GLOBAL_UNIT_ID(DART_UNDEFINED_UNIT_ID)
#define DART_UNDEFINED_TEAM_UNIT_ID DART_TEAM_UNIT_ID(DART_UNDEFINED_UNIT_ID)

/** A team is an ordered set of units with a communicator and a tree of its own. */
typedef int16_t dart_team_t;
#define DART_TEAM_ALL ((dart_team_t)0)
#define DART_TEAM_NULL ((dart_team_t)-1)
#define DART_UNDEFINED_TEAM_ID ((dart_team_t)-1)

/** A group is a local set of global unit ids, kept ascending. */
typedef struct dart_group_struct *dart_group_t;
#define DART_GROUP_NULL ((dart_group_t)NULL)

typedef enum {
  DART_THREAD_SINGLE = 0,
  DART_THREAD_MULTIPLE = 10
} dart_thread_support_level_t;

typedef struct {
  int log_enabled; /**< Set it to 0 to silence what DART_LOG_LEVEL asked for. */
} dart_config_t;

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

typedef struct {
  dart_locality_scope_t scope;
  int index; /**< Among the host's objects of that scope; for a cache, of that level. */
} dart_locality_scope_pos_t;

/** The hardware under one unit's mask. Unknown is -1, and counts are never 0. */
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
  int max_shmem_mbps;      /**< Bandwidth of its nearest memory, where the firmware states one. */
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
