/* Counts and clocks of a set of CPUs, or of a unit's share of one. Disjoint sets add up. */
#ifndef DART_JOB_FIGURES_H
#define DART_JOB_FIGURES_H

#include "job/layout.h"

/* What a comparison of capacities is based on. */
typedef enum {
  DART_BASIS_BASE_CLOCK,
  DART_BASIS_TOP_CLOCK,
  DART_BASIS_CPU_COUNT,
  DART_NUM_BASES
} dart_basis_t;

typedef struct {
  double by[DART_NUM_BASES];
  double dmhz;      /* the sum of the base clocks, which the kinds' capacities do not scale */
  uint16_t sources; /* a bit for each dart_mhz_source_t among the CPUs */
  bool lacks_top;   /* some CPU has no known top clock */
} dart_capacity_t;

/* {0} is no hardware at all. */
typedef struct {
  int32_t num_cores, num_numa;
  int32_t min_threads, max_threads;
  int32_t min_mhz, max_mhz; /* -1 if any core's is unknown */
  dart_capacity_t capacity;

  /* For deciding whether all cores are of one kind. */
  uint32_t core_type;     /* a hash of the first core's */
  int32_t lowest_max_mhz; /* the slowest core's max_mhz */
  bool is_mixed;
} dart_figures_t;

void dart_capacity_add(dart_capacity_t *sum, const dart_capacity_t *more);

/* The best basis that is known for every CPU in `sum`. */
dart_basis_t dart_capacity_basis(const dart_capacity_t *sum);

/* The sum of the base clocks, or -1 if one is unknown. */
double dart_capacity_dmhz(const dart_capacity_t *capacity);

void dart_figures_add(dart_figures_t *sum, const dart_figures_t *more);
bool dart_figures_are_equal(const dart_figures_t *a, const dart_figures_t *b);
bool dart_figures_are_homogeneous(const dart_figures_t *figures);

/* Whether a core with a top clock of `mhz` is of the same kind as one with `fastest_mhz`. */
static inline bool dart_clocks_are_alike(int32_t mhz, int32_t fastest_mhz) {
  return 10 * (int64_t)mhz >= 9 * (int64_t)fastest_mhz;
}

#endif
