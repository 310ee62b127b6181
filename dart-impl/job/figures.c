#include "job/figures.h"

#include "base/array.h"

void dart_capacity_add(dart_capacity_t *sum, const dart_capacity_t *more) {
  for (int basis = 0; basis < DART_NUM_BASES; basis++)
    sum->by[basis] += more->by[basis];
  sum->dmhz += more->dmhz;
  sum->sources |= more->sources;
  sum->lacks_top |= more->lacks_top;
}

dart_basis_t dart_capacity_basis(const dart_capacity_t *sum) {
  const unsigned top_only = 1U << DART_MHZ_TOP;
  if (sum->sources & 1U << DART_MHZ_UNKNOWN)
    return DART_BASIS_CPU_COUNT;
  if (!(sum->sources & top_only) || sum->sources == top_only)
    return DART_BASIS_BASE_CLOCK;
  return sum->lacks_top ? DART_BASIS_CPU_COUNT : DART_BASIS_TOP_CLOCK;
}

double dart_capacity_dmhz(const dart_capacity_t *capacity) {
  return capacity->sources & 1U << DART_MHZ_UNKNOWN ? -1 : capacity->dmhz;
}

void dart_figures_add(dart_figures_t *sum, const dart_figures_t *more) {
  if (more->num_cores == 0)
    return;
  if (sum->num_cores == 0) {
    *sum = *more;
    return;
  }
  sum->is_mixed |= more->is_mixed || sum->core_type != more->core_type ||
                   (sum->max_mhz < 0) != (more->max_mhz < 0);
  sum->num_cores += more->num_cores;
  sum->num_numa += more->num_numa;
  sum->min_threads = DART_MIN(sum->min_threads, more->min_threads);
  sum->max_threads = DART_MAX(sum->max_threads, more->max_threads);
  sum->min_mhz = DART_MIN(sum->min_mhz, more->min_mhz);
  sum->max_mhz = sum->max_mhz < 0 || more->max_mhz < 0 ? -1 : DART_MAX(sum->max_mhz, more->max_mhz);
  sum->lowest_max_mhz = DART_MIN(sum->lowest_max_mhz, more->lowest_max_mhz);
  dart_capacity_add(&sum->capacity, &more->capacity);
}

bool dart_figures_are_equal(const dart_figures_t *a, const dart_figures_t *b) {
  for (int basis = 0; basis < DART_NUM_BASES; basis++)
    if (a->capacity.by[basis] != b->capacity.by[basis])
      return false;
  return a->capacity.dmhz == b->capacity.dmhz && a->capacity.sources == b->capacity.sources &&
         a->capacity.lacks_top == b->capacity.lacks_top && a->num_cores == b->num_cores &&
         a->num_numa == b->num_numa && a->min_threads == b->min_threads &&
         a->max_threads == b->max_threads && a->min_mhz == b->min_mhz && a->max_mhz == b->max_mhz &&
         a->core_type == b->core_type && a->lowest_max_mhz == b->lowest_max_mhz &&
         a->is_mixed == b->is_mixed;
}

bool dart_figures_are_homogeneous(const dart_figures_t *figures) {
  return !figures->is_mixed &&
         (figures->max_mhz < 0 || dart_clocks_are_alike(figures->lowest_max_mhz, figures->max_mhz));
}
