/* What can be wrong with a placement, and finding those faults that one host shows by itself. */
#ifndef DART_CHECK_FAULTS_H
#define DART_CHECK_FAULTS_H

#include <dash/dart/if/dart_check.h>

#include "job/host_class.h"

/* The most severe first. */
typedef enum {
  DART_FAULT_THREADS_STACKED, /* these four are measured; see measured.h */
  DART_FAULT_CPU_CONTENTION,
  DART_FAULT_THROTTLED,
  DART_FAULT_REMOTE_MEMORY,
  DART_FAULT_SPLIT_HOST,
  DART_FAULT_OVERSUBSCRIBED,
  DART_FAULT_UNBOUND,
  DART_FAULT_THREADS_EXCEED_CPUS,
  DART_FAULT_QUOTA_BELOW_THREADS,
  DART_FAULT_UNEVEN_NODES,
  DART_FAULT_SHARED_GPU,
  DART_FAULT_MIXED_CORE_KINDS,
  DART_FAULT_STRADDLES_NUMA,
  DART_FAULT_REMOTE_DEVICE,
  DART_FAULT_IDLE_CORES,
  DART_FAULT_OVERLAPPING_MASKS, /* the first of the notes, which a careful user could have meant */
  DART_FAULT_IDLE_GPUS,
  DART_FAULT_UNUSED_CPUS, /* measured too */
  DART_NUM_FAULTS
} dart_fault_t;

extern const char *const dart_fault_ids[DART_NUM_FAULTS];

static inline dart_severity_t dart_fault_severity(dart_fault_t fault) {
  return fault < DART_FAULT_OVERLAPPING_MASKS ? DART_SEVERITY_FAULT : DART_SEVERITY_NOTE;
}

/* A bit for each fault. */
typedef unsigned dart_faults_t;
#define DART_FAULT_BIT(fault) (1U << (fault))

/* What the whole job adds to a host class. */
typedef struct {
  int32_t threads;   /* unless 0, it stands for each unit's OMP_NUM_THREADS */
  bool uses_network; /* otherwise the distance to network cards does not matter */
} dart_circumstances_t;

typedef struct {
  dart_faults_t *of_binding; /* to free() */
  dart_faults_t found;       /* of any unit; idle cores count on a host without units too */
  dart_faults_t present;     /* those, and the ones that no other placement would avoid */
  int32_t idle_cores, idle_gpus;
} dart_verdict_t;

/* Needs only the host class's shares. Free `of_binding` after a failure too. */
dart_ret_t dart_host_class_judge(const dart_host_class_t *host_class,
                                 dart_circumstances_t circumstances, dart_verdict_t *verdict);

/* The threads that the unit says it runs, or 0. */
static inline int32_t dart_stated_threads(const dart_binding_t *binding, int32_t threads) {
  return threads > 0 ? threads : binding->settings.omp_threads;
}

/* How many threads fit on some CPUs, whose count may be a sum of rounded fractions. */
static inline int32_t dart_whole_cpus(double cpus) {
  return (int32_t)(cpus + 1e-9);
}

/*
 * The kind of device that the host's units should be near: the job's GPUs, or else its fabric
 * cards. Replaces the set by 1 + the number of each memory that such a device is local to.
 */
dart_device_kind_t dart_host_class_device_homes(const dart_host_class_t *host_class,
                                                bool uses_network, dart_cpuset_t *homes);

#endif
