/* From hwloc's tree to a layout. */
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/number.h"
#include "hardware/topology.h"

typedef struct {
  hwloc_topology_t topology;
  const dart_topology_view_t *view;
  dart_layout_t *layout;
  dart_cpuset_t cpus; /* of the current object */
} converter_t;

#define EACH_OBJECT(object, converter, type)                                                       \
  for (hwloc_obj_t object = hwloc_get_next_obj_by_type((converter)->topology, (type), NULL);       \
       (object); (object) = (object)->next_cousin)

/* Takes the object's CPUs that the layout has, widened to whole cores. False if there are none. */
static bool take_cpus(converter_t *converter, hwloc_obj_t object) {
  dart_cpuset_clear(&converter->cpus);
  for (int cpu = hwloc_bitmap_first(object->cpuset); cpu >= 0 && cpu < converter->layout->os_limit;
       cpu = hwloc_bitmap_next(object->cpuset, cpu)) {
    const int32_t index = dart_layout_cpu_index(converter->layout, cpu);
    const int32_t core = index < 0 ? -1 : converter->layout->cpus[index].core;
    if (core >= 0 && converter->layout->cores[core].first_cpu == index)
      dart_layout_core_cpus(converter->layout, core, &converter->cpus);
  }
  return dart_cpuset_next(&converter->cpus, -1) >= 0;
}

/* A CPU that hwloc puts in no core is a core of its own. */
static dart_ret_t add_cores(converter_t *converter) {
  EACH_OBJECT(cpu, converter, HWLOC_OBJ_PU) {
    if (cpu->os_index >= DART_LIMIT_CPUS)
      return DART_FAIL(DART_ERR_INVAL, "the machine is past the limit of %d CPUs", DART_LIMIT_CPUS);
    const int32_t os_index = (int32_t)cpu->os_index;
    if (!dart_cpuset_has(converter->view->cpus, os_index) ||
        dart_layout_cpu_index(converter->layout, os_index) >= 0)
      continue;
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(converter->topology, HWLOC_OBJ_CORE, cpu);
    DART_TRY(dart_cpuset_from_hwloc((core ? core : cpu)->cpuset, &converter->cpus));
    dart_cpuset_intersect(&converter->cpus, converter->view->cpus);
    DART_TRY(dart_layout_add_core(converter->layout, &converter->cpus));
  }
  return DART_OK;
}

static dart_ret_t add_caches(converter_t *converter) {
  _Static_assert(HWLOC_OBJ_L5CACHE - HWLOC_OBJ_L1CACHE == 4, "the levels are consecutive");
  for (int32_t level = 1; level <= DART_LOCALITY_MAX_CACHE_LEVELS; level++) {
    EACH_OBJECT(object, converter, (hwloc_obj_type_t)(HWLOC_OBJ_L1CACHE + level - 1)) {
      const uint64_t bytes = object->attr->cache.size;
      const unsigned line = object->attr->cache.linesize;
      const dart_cache_t cache = {.level = level,
                                  .bytes = bytes > 0 && bytes >> 53 == 0 ? (int64_t)bytes : -1,
                                  .line_bytes = line > 0 && line <= INT32_MAX ? (int32_t)line : -1};
      if (take_cpus(converter, object))
        DART_TRY(dart_layout_add_cache(converter->layout, &converter->cpus, cache));
    }
  }
  return DART_OK;
}

/* POWER9's firmware numbers its GPUs' memories down from 255. hwloc 1 did not label them. */
static bool is_nvlink_memory(const converter_t *converter, hwloc_obj_t node) {
  const char *platform =
      hwloc_obj_get_info_by_name(hwloc_get_root_obj(converter->topology), "PlatformName");
  return platform && strcmp(platform, "PowerNV") == 0 && hwloc_bitmap_iszero(node->cpuset) &&
         node->os_index >= 250 && node->os_index <= 255;
}

static dart_memory_kind_t kind_of_memory(const converter_t *converter, hwloc_obj_t node) {
  static const struct {
    const char *word;
    dart_memory_kind_t kind;
  } words[] = {{"GPU", DART_MEMORY_GPU}, {"MCDRAM", DART_MEMORY_HBM}, {"HBM", DART_MEMORY_HBM},
               {"SPM", DART_MEMORY_HBM}, {"NVM", DART_MEMORY_NVM},    {"CXL", DART_MEMORY_CXL}};
  const char *subtype = node->subtype ? node->subtype : hwloc_obj_get_info_by_name(node, "DAXType");
  for (size_t i = 0; subtype && i < DART_COUNT_OF(words); i++)
    if (strcasestr(subtype, words[i].word))
      return words[i].kind;
  return is_nvlink_memory(converter, node) ? DART_MEMORY_GPU : DART_MEMORY_DRAM;
}

static int32_t bandwidth_of(const converter_t *converter, hwloc_obj_t node) {
  struct hwloc_location initiator;
  hwloc_uint64_t mbps = 0;
  if (hwloc_memattr_get_best_initiator(converter->topology, HWLOC_MEMATTR_ID_BANDWIDTH, node, 0,
                                       &initiator, &mbps) != 0)
    return -1;
  return mbps > 0 ? (int32_t)DART_MIN(mbps, INT32_MAX) : -1;
}

static dart_ret_t add_memories(converter_t *converter) {
  EACH_OBJECT(node, converter, HWLOC_OBJ_NUMANODE) {
    if (node->os_index >= DART_LIMIT_CPUS ||
        !dart_cpuset_has(converter->view->memories, (int32_t)node->os_index))
      continue;
    const uint64_t bytes = node->attr->numanode.local_memory;
    const dart_numa_t memory = {
        .os_index = (int32_t)node->os_index,
        .kind = kind_of_memory(converter, node),
        .mbps = bandwidth_of(converter, node),
        .typical_mib = bytes > 0 ? (int32_t)DART_MIN(bytes >> 20, DART_LIMIT_MEMORY_MIB) : -1};
    take_cpus(converter, node);
    DART_TRY(dart_layout_add_memory(converter->layout, &converter->cpus, memory));
  }
  return DART_OK;
}

static dart_ret_t add_cards(converter_t *converter) {
  EACH_OBJECT(device, converter, HWLOC_OBJ_OS_DEVICE) {
    const char *digits =
        device->name && strncmp(device->name, "mic", 3) == 0 ? device->name + 3 : "";
    int64_t number = 0;
    const int32_t cores = dart_hwloc_number(hwloc_obj_get_info_by_name(device, "MICActiveCores"),
                                            DART_LIMIT_CPUS / 4);
    if (dart_scan_digits(&digits, &number) && number < DART_LIMIT_CARDS && cores > 0)
      DART_TRY(dart_layout_add_card(converter->layout, (dart_card_t){(int32_t)number, cores}));
  }
  return DART_OK;
}

static dart_ret_t convert(converter_t *converter) {
  DART_TRY(add_cores(converter));
  DART_TRY(dart_layout_add_kinds_of(converter->topology, converter->view, converter->layout));
  EACH_OBJECT(package, converter, HWLOC_OBJ_PACKAGE)
    if (take_cpus(converter, package))
      DART_TRY(dart_layout_add_package(converter->layout, &converter->cpus));
  DART_TRY(add_caches(converter));
  DART_TRY(add_memories(converter));
  DART_TRY(add_cards(converter));
  DART_TRY(dart_layout_add_devices_of(converter->topology, converter->view, converter->layout));
  return dart_layout_finish(converter->layout);
}

dart_ret_t dart_layout_from_topology(hwloc_topology_t topology, const dart_topology_view_t *view,
                                     dart_layout_t **layout) {
  converter_t converter = {.topology = topology, .view = view};
  DART_TRY(dart_layout_new(&converter.layout));
  const dart_ret_t result = convert(&converter);
  if (result == DART_OK)
    *layout = converter.layout;
  else
    dart_layout_release(converter.layout);
  return result;
}
