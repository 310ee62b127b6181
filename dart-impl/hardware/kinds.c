/* Sorting a machine's cores into kinds, and finding each kind's clocks. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "hardware/papi_calls.h"
#include "hardware/topology.h"
#include "job/figures.h"

typedef struct {
  int32_t core;
  const char *type;
  int32_t top_mhz, base_mhz, model_mhz; /* -1 if unknown */
  int32_t capacity;                     /* Linux's; -1 if unknown */
  int efficiency;                       /* hwloc's rank: higher is more powerful */
} core_facts_t;

/* Reads the 2.70GHz of "Xeon @ 2.70GHz", in any locale. */
static int32_t mhz_in_model(const char *model) {
  const char *at = model ? strrchr(model, '@') : NULL;
  if (!at || !dart_is_digit(*dart_skip_spaces(at + 1)))
    return -1;
  char *end = NULL;
  const double number = strtod_l(at + 1, &end, dart_c_locale());
  const char *unit = dart_skip_spaces(end);
  const int scale = strncmp(unit, "GHz", 3) == 0 ? 1000 : strncmp(unit, "MHz", 3) == 0;
  const double mhz = number * scale + 1e-6; /* 2.01 * 1000 falls just short of 2010 */
  return mhz >= 1 && mhz < DART_LIMIT_MHZ + 1 ? (int32_t)mhz : -1;
}

static void read_cpu_kind(hwloc_topology_t topology, hwloc_obj_t cpu, core_facts_t *facts) {
  const int kind = hwloc_cpukinds_get_by_cpuset(topology, cpu->cpuset, 0);
#if HWLOC_API_VERSION >= 0x00030000
  struct hwloc_infos_s *all = NULL;
  if (kind < 0 ||
      hwloc_cpukinds_get_info(topology, (unsigned)kind, NULL, &facts->efficiency, &all, 0) != 0)
    return;
  const unsigned count = all->count;
  const struct hwloc_info_s *infos = all->array;
#else
  unsigned count = 0;
  struct hwloc_info_s *infos = NULL;
  if (kind < 0 || hwloc_cpukinds_get_info(topology, (unsigned)kind, NULL, &facts->efficiency,
                                          &count, &infos, 0) != 0)
    return;
#endif
  /* ARM's kinds have a part number in place of a type, and from hwloc 2.14 on no clocks. */
  for (unsigned i = 0; i < count; i++)
    if (strcmp(infos[i].name, "CoreType") == 0 ||
        (strcmp(infos[i].name, "CPUPart") == 0 && !*facts->type))
      facts->type = infos[i].value;
    else if (strcmp(infos[i].name, "LinuxCapacity") == 0)
      facts->capacity = dart_hwloc_number(infos[i].value, INT32_MAX);
    else if (strcmp(infos[i].name, "FrequencyMaxMHz") == 0)
      facts->top_mhz = dart_hwloc_number(infos[i].value, DART_LIMIT_MHZ);
    else if (strcmp(infos[i].name, "FrequencyBaseMHz") == 0)
      facts->base_mhz = dart_hwloc_number(infos[i].value, DART_LIMIT_MHZ);
}

static void gather_facts(hwloc_topology_t topology, const dart_layout_t *layout,
                         core_facts_t *all) {
  for (hwloc_obj_t cpu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, NULL); cpu;
       cpu = cpu->next_cousin) {
    const int32_t index = dart_layout_cpu_index(layout, (int32_t)cpu->os_index);
    if (index < 0 || layout->cores[layout->cpus[index].core].first_cpu != index)
      continue;
    core_facts_t *facts = &all[layout->cpus[index].core];
    read_cpu_kind(topology, cpu, facts);
    const char *model = NULL;
    for (hwloc_obj_t above = cpu; above && !model; above = above->parent)
      model = hwloc_obj_get_info_by_name(above, "CPUModel");
    facts->model_mhz = mhz_in_model(model);
  }
}

static int compare_facts(const void *left, const void *right) {
  const core_facts_t *a = left;
  const core_facts_t *b = right;
  if (a->top_mhz != b->top_mhz)
    return DART_COMPARE(b->top_mhz, a->top_mhz);
  if (a->capacity != b->capacity)
    return DART_COMPARE(b->capacity, a->capacity);
  if (a->efficiency != b->efficiency)
    return DART_COMPARE(b->efficiency, a->efficiency);
  return DART_COMPARE(a->core, b->core);
}

static bool are_alike(int32_t figure, int32_t of_fastest) {
  return (figure < 0) == (of_fastest < 0) &&
         (figure < 0 ||
          dart_clocks_are_alike(DART_MIN(figure, of_fastest), DART_MAX(figure, of_fastest)));
}

static bool is_like(const core_facts_t *core, const core_facts_t *fastest) {
  return strcmp(core->type, fastest->type) == 0 && are_alike(core->top_mhz, fastest->top_mhz) &&
         are_alike(core->capacity, fastest->capacity);
}

static int32_t lowest_known(int32_t a, int32_t b) {
  return a < 0 || b < 0 ? DART_MAX(a, b) : DART_MIN(a, b);
}

/* Without a base clock, it takes the lowest of the kind's top clocks, which is nearest to one. */
static dart_kind_t choose_clocks(const core_facts_t *kind, int32_t lowest_top_mhz,
                                 const dart_topology_view_t *view) {
  const int32_t candidates[DART_MHZ_NUM_SOURCES] = {[DART_MHZ_SETTING] = view->mhz,
                                                    [DART_MHZ_BASE] = kind->base_mhz,
                                                    [DART_MHZ_MODEL] = kind->model_mhz,
                                                    [DART_MHZ_TOP] = lowest_top_mhz};
  for (int source = 0; source < DART_MHZ_NUM_SOURCES; source++)
    if (candidates[source] > 0)
      return (dart_kind_t){kind->type, candidates[source], kind->top_mhz, (dart_mhz_source_t)source,
                           0};
  const int32_t mhz = view->may_ask_papi ? dart_papi_mhz() : -1;
  return (dart_kind_t){kind->type, mhz, -1, mhz > 0 ? DART_MHZ_PAPI : DART_MHZ_UNKNOWN, 0};
}

/* The cores come fastest first, and each that has no kind yet starts one. */
static dart_ret_t add_kinds(const core_facts_t *cores, const dart_topology_view_t *view,
                            dart_layout_t *layout) {
  for (int32_t first = 0; first < layout->num_cores; first++) {
    if (layout->cores[cores[first].core].kind >= 0)
      continue;
    core_facts_t kind = cores[first];
    int32_t lowest_top_mhz = kind.top_mhz;
    dart_cpuset_t cpus = {0};
    for (int32_t i = first; i < layout->num_cores; i++) {
      if (layout->cores[cores[i].core].kind >= 0 || !is_like(&cores[i], &cores[first]))
        continue;
      dart_layout_core_cpus(layout, cores[i].core, &cpus);
      kind.base_mhz = lowest_known(kind.base_mhz, cores[i].base_mhz);
      kind.model_mhz = lowest_known(kind.model_mhz, cores[i].model_mhz);
      kind.capacity = lowest_known(kind.capacity, cores[i].capacity);
      lowest_top_mhz = lowest_known(lowest_top_mhz, cores[i].top_mhz);
    }
    dart_kind_t chosen = choose_clocks(&kind, lowest_top_mhz, view);
    chosen.capacity = DART_MAX(kind.capacity, 0);
    DART_TRY(dart_layout_add_kind(layout, &cpus, chosen));
  }
  return DART_OK;
}

/* Capacities count only where there are several kinds, and no clock tells those apart. */
static void drop_needless_capacities(dart_layout_t *layout) {
  dart_kind_t *kinds = layout->kinds;
  bool are_needed = layout->num_kinds > 1;
  for (int32_t i = 0; i < layout->num_kinds; i++)
    are_needed &= kinds[i].capacity > 0 && are_alike(kinds[i].base_mhz, kinds[0].base_mhz);
  for (int32_t i = 0; i < layout->num_kinds && !are_needed; i++)
    kinds[i].capacity = 0;
}

dart_ret_t dart_layout_add_kinds_of(hwloc_topology_t topology, const dart_topology_view_t *view,
                                    dart_layout_t *layout) {
  core_facts_t *cores = NULL;
  DART_TRY(DART_ALLOC(cores, layout->num_cores));
  for (int32_t core = 0; core < layout->num_cores; core++)
    cores[core] = (core_facts_t){core, "", -1, -1, -1, -1, -1};
  gather_facts(topology, layout, cores);
  qsort(cores, (size_t)layout->num_cores, sizeof *cores, compare_facts);
  const dart_ret_t result = add_kinds(cores, view, layout);
  drop_needless_capacities(layout);
  free(cores);
  return result;
}
