#include "bind/cpus.h"

#include <stdlib.h>

#include "base/array.h"

static bool numa_spans_packages(const dart_layout_t *layout) {
  const dart_core_t *const end = layout->cores + layout->num_cores;
  for (const dart_core_t *core = layout->cores + 1; core < end; core++)
    if (core->numa == core[-1].numa && core->package != core[-1].package)
      return true;
  return false;
}

dart_ret_t dart_spots_add(dart_spots_t *spots, const dart_layout_t *layout, int32_t layout_number,
                          const dart_cpuset_t *cpus) {
  const bool has_wide_numa = numa_spans_packages(layout);
  for (int32_t index = 0; index < layout->num_cpus; index++) {
    const dart_cpu_t cpu = layout->cpus[index];
    if (!dart_cpuset_has(cpus, cpu.os_index))
      continue;
    const dart_core_t *core = &layout->cores[cpu.core];
    const int32_t last_cache = dart_layout_owner(layout, cpu.core, DART_LOCALITY_SCOPE_CACHE);
    DART_TRY(DART_RESERVE(spots->at, spots->capacity, spots->count + 1));
    spots->at[spots->count++] = (dart_spot_t){
        .within = {[DART_BORDER_LAYOUT] = layout_number,
                   [DART_BORDER_KIND] = core->kind,
                   [DART_BORDER_WIDE_NUMA] = has_wide_numa ? core->numa : 0,
                   [DART_BORDER_PACKAGE] = core->package,
                   [DART_BORDER_NUMA] = core->numa,
                   [DART_BORDER_LAST_CACHE] = last_cache,
                   [DART_BORDER_L3] = core->caches[2],
                   [DART_BORDER_L2] = core->caches[1],
                   /* By its first CPU, which names it in every layout of the machine. */
                   [DART_BORDER_CORE] = layout->cpus[core->first_cpu].os_index,
                   [DART_BORDER_CPU] = cpu.os_index}};
  }
  return DART_OK;
}

static int compare_spots(const void *left, const void *right) {
  const dart_spot_t *a = left;
  const dart_spot_t *b = right;
  return a->rank != b->rank ? DART_COMPARE(a->rank, b->rank) : DART_COMPARE(a->place, b->place);
}

static void sort_by_rank(dart_spot_t *spots, int32_t count) {
  if (count > 1)
    qsort(spots, (size_t)count, sizeof *spots, compare_spots);
}

void dart_spots_sort(dart_spot_t *spots, int32_t count, dart_border_t border) {
  for (int32_t i = 0; i < count; i++) {
    spots[i].rank = spots[i].within[border];
    spots[i].place = i;
  }
  sort_by_rank(spots, count);
}

void dart_spots_deal(dart_spot_t *spots, int32_t count, dart_border_t border) {
  dart_spots_sort(spots, count, border);
  for (int32_t i = 0; i < count; i++) {
    const bool follows = i > 0 && spots[i].within[border] == spots[i - 1].within[border];
    spots[i].rank = follows ? spots[i - 1].rank + 1 : 0;
  }
  sort_by_rank(spots, count);
}

void dart_spots_rotate(dart_spot_t *spots, int32_t count, int32_t first) {
  for (int32_t i = 0; i < count; i++) {
    spots[i].rank = i < first;
    spots[i].place = i;
  }
  sort_by_rank(spots, count);
}

int32_t dart_spots_run_end(const dart_spot_t *spots, int32_t count, int32_t first,
                           dart_border_t border) {
  int32_t end = first;
  while (end < count && spots[end].within[border] == spots[first].within[border])
    end++;
  return end;
}

int32_t dart_spots_count_runs(const dart_spot_t *spots, int32_t count, dart_border_t border) {
  int32_t runs = 0;
  for (int32_t first = 0; first < count; first = dart_spots_run_end(spots, count, first, border))
    runs++;
  return runs;
}
