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

typedef struct {
  int32_t within[DART_NUM_BORDERS]; /* at DART_BORDER_CPU, its OS number */
  int32_t item;                     /* the caller's */
  int32_t rank, place;              /* scratch space for sorting */
} dart_spot_t;

/* Start it as {0}, and free `at`. */
typedef struct {
  dart_spot_t *at;
  int32_t count, capacity;
} dart_spots_t;

/* Appends those of `cpus` that the layout has, in its logical order. */
dart_ret_t dart_spots_add(dart_spots_t *spots, const dart_layout_t *layout, int32_t layout_number,
                          const dart_cpuset_t *cpus);

/* A stable sort by one border. */
void dart_spots_sort(dart_spot_t *spots, int32_t count, dart_border_t border);

/* Reorders them so that the sides of a border take turns, each in its present order. */
void dart_spots_deal(dart_spot_t *spots, int32_t count, dart_border_t border);

/* Moves those before `first` to the end. */
void dart_spots_rotate(dart_spot_t *spots, int32_t count, int32_t first);

/* The end of the run that starts at `first` and does not cross the border. */
int32_t dart_spots_run_end(const dart_spot_t *spots, int32_t count, int32_t first,
                           dart_border_t border);
int32_t dart_spots_count_runs(const dart_spot_t *spots, int32_t count, dart_border_t border);

#endif
