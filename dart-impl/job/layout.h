/*
 * The hardware of one host, without anything that differs between hosts of one model.
 * CPU sets and lists hold OS numbers everywhere. Arrays are in hwloc's logical order.
 */
#ifndef DART_JOB_LAYOUT_H
#define DART_JOB_LAYOUT_H

#include <stdatomic.h>

#include <dash/dart/if/dart_device.h>

#include "job/cpulist.h"

typedef enum {
  DART_MHZ_UNKNOWN,
  DART_MHZ_SETTING, /* DART_CPU_MHZ or --mhz */
  DART_MHZ_JOB_FILE,
  DART_MHZ_BASE, /* hwloc's FrequencyBaseMHz */
  DART_MHZ_MODEL,
  DART_MHZ_TOP, /* hwloc's FrequencyMaxMHz, standing in for a base clock */
  DART_MHZ_PAPI,
  DART_MHZ_NUM_SOURCES
} dart_mhz_source_t;

enum {
  DART_NUM_MEMORY_KINDS = DART_MEMORY_CXL + 1,
  DART_NUM_DEVICE_KINDS = DART_DEVICE_ETHERNET + 1, /* with gaps, since kinds are bits */
  DART_NUM_VENDORS = DART_VENDOR_INTEL + 1
};

extern const char *const dart_mhz_source_names[DART_MHZ_NUM_SOURCES];
extern const char *const dart_memory_kind_names[DART_NUM_MEMORY_KINDS];
extern const char *const dart_device_kind_names[DART_NUM_DEVICE_KINDS];
extern const char *const dart_vendor_names[DART_NUM_VENDORS];

typedef struct {
  const char *core_type;     /* hwloc's CoreType, or "" */
  int32_t base_mhz, top_mhz; /* -1 if unknown */
  dart_mhz_source_t source;  /* of base_mhz */
  int32_t capacity;          /* Linux's, if no clock tells it from the other kinds; otherwise 0 */
} dart_kind_t;

typedef struct {
  int32_t os_index, core;
} dart_cpu_t;

typedef struct {
  int32_t first_cpu, num_cpus; /* a core's CPUs are adjacent in `cpus` */
  int32_t kind;
  int32_t package;                                /* -1 if unknown, as are the next */
  int32_t numa;                                   /* its nearest, in `memories` */
  int32_t caches[DART_LOCALITY_MAX_CACHE_LEVELS]; /* in `caches`, L1 first */
} dart_core_t;

typedef struct {
  int32_t level; /* from 1 */
  int32_t index; /* among those of its level; set when it is added */
  int64_t bytes; /* -1 if unknown, as is the next */
  int32_t line_bytes;
} dart_cache_t;

/* One NUMA node. */
typedef struct {
  int32_t os_index;
  dart_memory_kind_t kind;
  dart_cpulist_t cpus; /* those that it is local to; may be empty */
  int32_t mbps;        /* -1 if unknown, as is the next */
  int32_t typical_mib; /* of the first host described; ignored in comparisons */
} dart_numa_t;

/* A many-core card, named micNUMBER, that the host can see. */
typedef struct {
  int32_t number, num_cores;
} dart_card_t;

enum {
  DART_MOST_BRIDGES = 4,
  DART_GPU_UUID_SIZE = 48
};

/* What tells one host's GPU from another's. Only a layout fresh from hwloc has it. */
typedef struct {
  int64_t address;               /* from dart_pci_address */
  int32_t model;                 /* the PCI device id */
  char uuid[DART_GPU_UUID_SIZE]; /* as its vendor's variable takes it; "" if unknown */
} dart_gpu_identity_t;

/* A GPU or a network card. See dart_device_t for the fields of the same name. */
typedef struct {
  dart_device_kind_t kind;
  dart_vendor_t vendor;
  int32_t index;
  int32_t part; /* of a partition, tile or MIG instance, its number on its card; otherwise -1 */
  bool is_usable;

  /* The host bridge and PCIe switches that it shares with other devices, from the outermost. */
  int32_t num_bridges, bridges[DART_MOST_BRIDGES];
  dart_gpu_identity_t identity;
  char pci[DART_DEVICE_PCI_MAX_SIZE], name[DART_DEVICE_NAME_MAX_SIZE];
  int32_t package;     /* -1 if it is not on just one; it follows from `cpus`, if there are any */
  dart_cpulist_t cpus; /* those that it is local to; none if the job has none of them */
  dart_cpulist_t memories; /* 1 + the nearest memory of each of those; set by dart_layout_finish */
} dart_layout_device_t;

/* The memory that the device is local to, or -1 if there is not just one. */
static inline int32_t dart_device_numa(const dart_layout_device_t *device) {
  return device->memories.count == 1 ? device->memories.at[0] - 1 : -1;
}

typedef struct dart_layout {
  int32_t num_cpus, num_cores, num_packages, num_kinds, num_caches, num_memories, num_cards;
  dart_cpu_t *cpus;
  dart_core_t *cores;
  dart_kind_t *kinds; /* fastest first */
  dart_cache_t *caches;
  dart_numa_t *memories;
  dart_card_t *cards;
  int32_t num_devices;
  dart_layout_device_t *devices; /* by kind, then vendor and index, then address */
  dart_cpulist_t all_cpus;
  int32_t memory_cpus; /* in all the memories' lists */
  int32_t caches_at_level[DART_LOCALITY_MAX_CACHE_LEVELS];

  struct dart_layout *whole; /* the node that this is a part of, or NULL; never saved */

  int32_t os_limit;   /* all OS numbers are below it */
  int32_t *cpu_of_os; /* -1 for a CPU that the host lacks */

  struct {
    int32_t cpus, cores, kinds, caches, memories, cards, devices, cpu_of_os;
  } capacity;
  dart_arena_t arena;
  atomic_int references;
} dart_layout_t;

/*
 * To make a layout, add its cores, then the rest in any order, and finish it. From then on it is
 * read-only, and may be shared. Every CPU set after the cores must consist of whole cores.
 */
dart_ret_t dart_layout_new(dart_layout_t **layout);
dart_ret_t dart_layout_add_core(dart_layout_t *layout, const dart_cpuset_t *cpus);
dart_ret_t dart_layout_add_package(dart_layout_t *layout, const dart_cpuset_t *cpus);
dart_ret_t dart_layout_add_kind(dart_layout_t *layout, const dart_cpuset_t *cpus, dart_kind_t kind);
dart_ret_t dart_layout_add_cache(dart_layout_t *layout, const dart_cpuset_t *cpus,
                                 dart_cache_t cache);
dart_ret_t dart_layout_add_memory(dart_layout_t *layout, const dart_cpuset_t *cpus,
                                  dart_numa_t memory);
dart_ret_t dart_layout_add_card(dart_layout_t *layout, dart_card_t card);
dart_ret_t dart_layout_add_device(dart_layout_t *layout, const dart_cpuset_t *cpus,
                                  dart_layout_device_t device);

/* Adds cores whose CPUs take the next OS numbers. */
dart_ret_t dart_layout_add_cores(dart_layout_t *layout, int32_t count, int32_t threads);

/* Orders the kinds and devices, gives the remaining cores a kind, and finds nearest memories. */
dart_ret_t dart_layout_finish(dart_layout_t *layout);

dart_layout_t *dart_layout_retain(dart_layout_t *layout);
void dart_layout_release(dart_layout_t *layout);

/* The CPU's index in `cpus`, or -1. */
static inline int32_t dart_layout_cpu_index(const dart_layout_t *layout, int32_t os_index) {
  return os_index < layout->os_limit ? layout->cpu_of_os[os_index] : -1;
}

/* The core of a CPU that the host has. */
static inline int32_t dart_layout_core_of(const dart_layout_t *layout, int32_t os_index) {
  return layout->cpus[layout->cpu_of_os[os_index]].core;
}

/*
 * The number of the core's PROC_GROUP (kind), PACKAGE, NUMA (nearest memory), CACHE (last level)
 * or CORE, or -1 if it has none. Each is below dart_layout_count(layout, scope).
 */
int32_t dart_layout_owner(const dart_layout_t *layout, int32_t core, dart_locality_scope_t scope);
int32_t dart_layout_count(const dart_layout_t *layout, dart_locality_scope_t scope);

/* How many caches, from `first` on, have its level and sizes. */
int32_t dart_layout_count_like_caches(const dart_layout_t *layout, int32_t first);

/* Adds the core's CPUs to the set. */
void dart_layout_core_cpus(const dart_layout_t *layout, int32_t core, dart_cpuset_t *cpus);

/* Replaces the set by the CPUs of one object of the scope. A cache may be of any level. */
void dart_layout_object_cpus(const dart_layout_t *layout, dart_locality_scope_t scope,
                             int32_t owner, dart_cpuset_t *cpus);

/* A new layout with just those CPUs, and no many-core cards. The caller releases it. */
dart_ret_t dart_layout_restrict(dart_layout_t *layout, const dart_cpuset_t *cpus,
                                dart_layout_t **part);

/* Sets `cpus` to slice `index` of `count` nearly equal ones: of cores, or of CPUs if too few. */
void dart_layout_slice(const dart_layout_t *layout, int32_t index, int32_t count,
                       dart_cpuset_t *cpus);

/* Replaces the set by a list of the host's CPUs, or by all of them for "all". */
dart_ret_t dart_layout_parse_cpus(const dart_layout_t *layout, const char *text,
                                  dart_cpuset_t *cpus);

/* Refuses a set with a CPU that the host lacks. The message lists the host's CPUs. */
dart_ret_t dart_layout_check_cpus(const dart_layout_t *layout, const dart_cpuset_t *cpus);

#endif
