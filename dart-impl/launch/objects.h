/* A layout as launchers see it: lists of sockets, NUMA nodes, caches, cores and threads. */
#ifndef DART_LAUNCH_OBJECTS_H
#define DART_LAUNCH_OBJECTS_H

#include "job/layout.h"

typedef enum {
  DART_OBJECT_HWTHREAD,
  DART_OBJECT_CORE,
  DART_OBJECT_L1CACHE,
  DART_OBJECT_L2CACHE,
  DART_OBJECT_L3CACHE,
  DART_OBJECT_NUMA,
  DART_OBJECT_SOCKET,
  DART_OBJECT_NODE,
  DART_NUM_OBJECTS
} dart_object_t;

extern const char *const dart_object_names[DART_NUM_OBJECTS];

/* An object's CPUs, as places in the layout's `cpus`. */
typedef struct {
  int32_t first, end;
} dart_span_t;

/* In hwloc's logical order. NUMA nodes may overlap; those without CPUs are left out. */
typedef struct {
  dart_span_t *at;
  int32_t count;
} dart_objects_t;

typedef enum {
  DART_NUMA_ALL,
  DART_NUMA_NEAREST /* only each core's nearest, so that none overlap */
} dart_numa_choice_t;

/* If the layout has no such object, that is an error that names `flag`, unless `flag` is NULL. */
dart_ret_t dart_objects_list(const dart_layout_t *layout, dart_object_t kind,
                             dart_numa_choice_t numa, const char *flag, dart_arena_t *arena,
                             dart_objects_t *objects);

/*
 * The core's object, or -1. Of several NUMA nodes it is the nearest, and a layout without packages
 * is one socket. Not for threads.
 */
int32_t dart_object_of_core(const dart_layout_t *layout, dart_object_t kind, int32_t core);

static inline dart_span_t dart_span_of_core(const dart_layout_t *layout, int32_t core) {
  const dart_core_t *it = &layout->cores[core];
  return (dart_span_t){it->first_cpu, it->first_cpu + it->num_cpus};
}

static inline bool dart_spans_meet(dart_span_t a, dart_span_t b) {
  return a.first < b.end && b.first < a.end;
}

/* Whether each CPU has one NUMA node. Launchers disagree on how to count a second, such as HBM. */
bool dart_layout_has_plain_memories(const dart_layout_t *layout);

/* Whether all cores have equally many hardware threads. */
bool dart_layout_has_equal_cores(const dart_layout_t *layout);

int32_t dart_span_count_cores(const dart_layout_t *layout, dart_span_t span);

/* Adds the span's CPUs to the set, by their OS numbers. */
void dart_span_add_to(const dart_layout_t *layout, dart_span_t span, dart_cpuset_t *cpus);

/* Adds cores or hardware threads by their logical numbers. False if the layout lacks some. */
bool dart_add_logical_cpus(const dart_layout_t *layout, bool counts_hwthreads, int64_t first,
                           int64_t last, dart_cpuset_t *cpus);

/* Replaces the set by the numbers of the objects that a mask touches, as dart_object_of_core. */
void dart_objects_touched(const dart_layout_t *layout, dart_object_t kind, dart_cpulist_t mask,
                          dart_cpuset_t *numbers);

#endif
