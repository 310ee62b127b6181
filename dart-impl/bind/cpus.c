#include "bind/cpus.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

static bool numa_spans_packages(const dart_layout_t *layout) {
  const dart_core_t *const end = layout->cores + layout->num_cores;
  for (const dart_core_t *core = layout->cores + 1; core < end; core++)
    if (core->numa == core[-1].numa && core->package != core[-1].package)
      return true;
  return false;
}

dart_ret_t dart_pus_add(dart_pus_t *pus, const dart_layout_t *layout, int32_t layout_number,
                        const dart_cpuset_t *cpus) {
  const bool has_wide_numa = numa_spans_packages(layout);
  for (int32_t index = 0; index < layout->num_cpus; index++) {
    const dart_cpu_t cpu = layout->cpus[index];
    if (!dart_cpuset_has(cpus, cpu.os_index))
      continue;
    const dart_core_t *core = &layout->cores[cpu.core];
    const int32_t last_cache = dart_layout_owner(layout, cpu.core, DART_LOCALITY_SCOPE_CACHE);
    DART_TRY(DART_RESERVE(pus->at, pus->capacity, pus->count + 1));
    pus->at[pus->count] = (dart_pu_t){
        .index = pus->count,
        .within = {
            [DART_BORDER_LAYOUT] = layout_number,
            [DART_BORDER_KIND] = core->kind,
            [DART_BORDER_WIDE_NUMA] = has_wide_numa ? core->numa : 0,
            [DART_BORDER_PACKAGE] = core->package,
            [DART_BORDER_NUMA] = core->numa,
            [DART_BORDER_LAST_CACHE] = last_cache,
            [DART_BORDER_L3] = core->caches[2],
            [DART_BORDER_L2] = core->caches[1],
            /* A core goes by its first CPU, which is the same in every container's layout. */
            [DART_BORDER_CORE] = layout->cpus[core->first_cpu].os_index,
            [DART_BORDER_CPU] = cpu.os_index}};
    pus->count++;
  }
  return DART_OK;
}

static int compare_pus(const void *left, const void *right) {
  const dart_pu_t *a = left;
  const dart_pu_t *b = right;
  return a->key != b->key ? DART_COMPARE(a->key, b->key) : DART_COMPARE(a->place, b->place);
}

/* Stable. */
static void sort_by_key(dart_pu_t *pus, int32_t count) {
  for (int32_t i = 0; i < count; i++)
    pus[i].place = i;
  if (count > 1)
    qsort(pus, (size_t)count, sizeof *pus, compare_pus);
}

void dart_pus_sort(dart_pu_t *pus, int32_t count, dart_border_t border) {
  for (int32_t i = 0; i < count; i++)
    pus[i].key = pus[i].within[border];
  sort_by_key(pus, count);
}

void dart_pus_sort_by_item(dart_pu_t *pus, int32_t count) {
  for (int32_t i = 0; i < count; i++)
    pus[i].key = pus[i].item;
  sort_by_key(pus, count);
}

void dart_pus_sort_for_division(dart_pu_t *pus, int32_t count) {
  for (int border = DART_BORDER_NUMA; border >= DART_BORDER_LAYOUT; border--)
    dart_pus_sort(pus, count, (dart_border_t)border);
}

void dart_pus_interleave(dart_pu_t *pus, int32_t count, dart_border_t border) {
  dart_pus_sort(pus, count, border);
  for (int32_t i = 0; i < count; i++) {
    const bool follows = i > 0 && pus[i].within[border] == pus[i - 1].within[border];
    pus[i].key = follows ? pus[i - 1].key + 1 : 0;
  }
  if (count > 1) /* `place` still has the order before the first sort */
    qsort(pus, (size_t)count, sizeof *pus, compare_pus);
}

void dart_pus_rotate(dart_pu_t *pus, int32_t count, int32_t first) {
  for (int32_t i = 0; i < count; i++)
    pus[i].key = i < first;
  sort_by_key(pus, count);
}

bool dart_pus_are_in_one_pool(const dart_pu_t *a, const dart_pu_t *b) {
  return memcmp(a->within, b->within, (DART_BORDER_NUMA + 1) * sizeof *a->within) == 0;
}

int32_t dart_pus_run_end(const dart_pu_t *pus, int32_t count, int32_t first, dart_border_t border) {
  int32_t end = first;
  while (end < count && pus[end].within[border] == pus[first].within[border])
    end++;
  return end;
}

int32_t dart_pus_count_runs(const dart_pu_t *pus, int32_t count, dart_border_t border) {
  int32_t runs = 0;
  for (int32_t first = 0; first < count; first = dart_pus_run_end(pus, count, first, border))
    runs++;
  return runs;
}
