/* CPUs with their places in the hardware, in the orders that binding needs. */
#ifndef DART_BIND_CPUS_H
#define DART_BIND_CPUS_H

#include "job/layout.h"

/* The borders between CPUs, from the one that it costs most to cross. */
typedef enum {
  DART_BORDER_LAYOUT, /* two containers on one machine may each see a part of it */
  DART_BORDER_KIND,
  DART_BORDER_WIDE_NUMA, /* only on a machine where a NUMA domain spans packages */
  DART_BORDER_PACKAGE,
  DART_BORDER_NUMA,
  DART_BORDER_LAST_CACHE,
  DART_BORDER_L3,
  DART_BORDER_L2,
  DART_BORDER_CORE,
  DART_BORDER_CPU,
  DART_NUM_BORDERS
} dart_border_t;

/* A processing unit, which is hwloc's name for a CPU, with the objects that it is in. */
typedef struct {
  int32_t within[DART_NUM_BORDERS]; /* at DART_BORDER_CPU, its OS number */
  int32_t index;                    /* in logical order */
  int32_t item;                     /* the caller's */
  int32_t key, place;               /* scratch space for sorting */
} dart_pu_t;

/* Start it as {0}, and free `at`. */
typedef struct {
  dart_pu_t *at;
  int32_t count, capacity;
} dart_pus_t;

/* Sorts CPUs that are in logical order by kind of core, and then by socket and NUMA domain. */
void dart_pus_sort_for_division(dart_pu_t *pus, int32_t count);

/* Appends those of `cpus` that the layout has, in its logical order. */
dart_ret_t dart_pus_add(dart_pus_t *pus, const dart_layout_t *layout, int32_t layout_number,
                        const dart_cpuset_t *cpus);

/* Stable sorts. */
void dart_pus_sort(dart_pu_t *pus, int32_t count, dart_border_t border);
void dart_pus_sort_by_item(dart_pu_t *pus, int32_t count);

/* Orders them round robin over the objects at a border, keeping the order within each. */
void dart_pus_interleave(dart_pu_t *pus, int32_t count, dart_border_t border);

/* Moves those before `first` to the end. */
void dart_pus_rotate(dart_pu_t *pus, int32_t count, int32_t first);

/* Whether two CPUs have the same kind of core, socket and NUMA domain. */
bool dart_pus_are_in_one_pool(const dart_pu_t *a, const dart_pu_t *b);

/* The end of the run that starts at `first` and does not cross the border. */
int32_t dart_pus_run_end(const dart_pu_t *pus, int32_t count, int32_t first, dart_border_t border);
int32_t dart_pus_count_runs(const dart_pu_t *pus, int32_t count, dart_border_t border);

#endif
