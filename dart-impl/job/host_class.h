/*
 * A host class is a layout and its units' bindings, with what is derived from them: the domains
 * within the host, and each unit's share. Hosts that are alike share one, so it is derived once.
 */
#ifndef DART_JOB_HOST_CLASS_H
#define DART_JOB_HOST_CLASS_H

#include "job/bindings.h"
#include "job/figures.h"

/* The levels of domains within a host. */
typedef enum {
  DART_LEVEL_GROUP,
  DART_LEVEL_NUMA,
  DART_LEVEL_CACHE,
  DART_NUM_LEVELS
} dart_level_t;

/* One domain within a host. Domains that a unit's mask spans are merged into one part. */
typedef struct {
  dart_locality_scope_t scope;
  int32_t parent, index_in_parent, num_children;
  dart_cpulist_t cpus;
  dart_figures_t figures;
  int32_t num_memories;
  const int32_t *memories; /* those local to it, in the layout's `memories` */
  bool is_merged;          /* a unit straddles what would have been several domains */
  bool has_unequal_shares; /* its units differ in their figures, or in their threads a core */
  int32_t first_binding;   /* of its first unit; -1 if it has none */
} dart_part_t;

enum {
  DART_PART_WHOLE = 0 /* the part that is the whole host */
};

/* One unit's share of its host. */
typedef struct {
  int32_t thread_limit, num_threads;
  dart_figures_t figures;         /* num_cores and the capacity are its share */
  double cpus;                    /* sum of 1/sharers over its CPUs, before quota or cap */
  double cores;                   /* the same over its cores */
  int32_t first_cpu;              /* of its mask, in the layout's `cpus` */
  int32_t parts[DART_NUM_LEVELS]; /* at the cache level, the NUMA part if no cache is known */
  int32_t package, cache, core;   /* ids of its domains, merged where masks span them */
  int32_t num_devices;
  const int32_t *devices; /* those that it should use, ascending, in the layout's `devices` */
} dart_share_t;

/* The GPUs that the job has on one host. */
typedef struct {
  dart_cpulist_t indexes; /* of those that are known */
  int32_t count;          /* more than that where a scheduler tells only how many there are */
  bool has_all;           /* that are dealt */
  bool are_unknown;       /* some unit's are */
} dart_job_gpus_t;

typedef struct {
  dart_layout_t *layout; /* retained */
  dart_host_bindings_t bindings;
  dart_share_t *shares; /* one per binding */
  dart_part_t *parts;   /* in pre-order */
  int32_t num_parts;
  int32_t parts_at[DART_NUM_LEVELS]; /* how many each level has */
  dart_capacity_t capacity;          /* of all its units */
  dart_job_gpus_t gpus;
  int32_t *set_mhz;    /* each CPU's DART_CPU_MHZ or 0; NULL if no unit sets it */
  bool has_own_clocks; /* its units differ in their DART_CPU_MHZ */
  dart_arena_t arena;
} dart_host_class_t;

/* Derives the rest from `layout` and `bindings`. Release the class after a failure too. */
dart_ret_t dart_host_class_derive(dart_host_class_t *host_class);
void dart_host_class_release(dart_host_class_t *host_class);

/* The figures of the hardware in `cpus`. */
dart_figures_t dart_host_class_measure(const dart_host_class_t *host_class,
                                       const dart_cpuset_t *cpus);

/* The id of the domain that holds binding `index`, at a scope from PROC_GROUP to CORE. */
int32_t dart_host_class_domain(const dart_host_class_t *host_class, int32_t index,
                               dart_locality_scope_t scope);

/* The first step of dart_host_class_derive: all but the parts, and the shares' domains. */
dart_ret_t dart_host_class_derive_shares(dart_host_class_t *host_class);

/*
 * Whether the device is assigned to units at all. It must be usable. Of GPUs, only those of the
 * vendor with the most are assigned, and Ethernet cards only if the host has no fabric card.
 */
bool dart_device_is_dealt(const dart_layout_t *layout, const dart_layout_device_t *device);

/* The GPUs that are dealt, on one package or, for -1, anywhere. */
int32_t dart_layout_count_gpus(const dart_layout_t *layout, int32_t package);

/* Whether the device is dealt, and is known to be the job's. */
bool dart_host_class_has_device(const dart_host_class_t *host_class,
                                const dart_layout_device_t *device);

/* Whether the device is usable, and is not known to be another job's. */
bool dart_host_class_may_use(const dart_host_class_t *host_class,
                             const dart_layout_device_t *device);

/* Lets a binding choose among the GPUs that the job has here. It borrows from the host class. */
void dart_host_class_offer_gpus(const dart_host_class_t *host_class, dart_binding_t *binding);

/* Replaces the set by the CPUs of the job's allocation. If just their count is known, by a guess.
 */
void dart_host_class_job_cpus(const dart_host_class_t *host_class, dart_cpuset_t *cpus);

/* The last steps of dart_host_class_derive_shares: `gpus`, and then the devices of each share. */
dart_ret_t dart_host_class_find_job_gpus(dart_host_class_t *host_class);
dart_ret_t dart_host_class_assign_devices(dart_host_class_t *host_class);

#endif
