#include "job/layout.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

const char *const dart_mhz_source_names[DART_MHZ_NUM_SOURCES] = {
    "unknown", "setting", "job_file", "base_frequency", "cpu_model", "max_frequency", "papi"};

const char *const dart_memory_kind_names[DART_NUM_MEMORY_KINDS] = {"dram", "hbm", "nvm", "gpu",
                                                                   "cxl"};

const char *const dart_device_kind_names[DART_NUM_DEVICE_KINDS] = {[DART_DEVICE_GPU] = "gpu",
                                                                   [DART_DEVICE_FABRIC] = "fabric",
                                                                   [DART_DEVICE_ETHERNET] =
                                                                       "ethernet"};

const char *const dart_vendor_names[DART_NUM_VENDORS] = {"other", "nvidia", "amd", "intel"};

dart_ret_t dart_layout_new(dart_layout_t **layout) {
  DART_TRY(DART_ALLOC(*layout, 1));
  atomic_init(&(*layout)->references, 1);
  return DART_OK;
}

dart_layout_t *dart_layout_retain(dart_layout_t *layout) {
  atomic_fetch_add(&layout->references, 1);
  return layout;
}

void dart_layout_release(dart_layout_t *layout) {
  if (!layout || atomic_fetch_sub(&layout->references, 1) > 1)
    return;
  dart_layout_release(layout->whole);
  free(layout->cpus);
  free(layout->cores);
  free(layout->kinds);
  free(layout->caches);
  free(layout->memories);
  free(layout->cards);
  free(layout->devices);
  free(layout->cpu_of_os);
  dart_arena_release(&layout->arena);
  free(layout);
}

static dart_ret_t add_cpu(dart_layout_t *layout, int32_t os_index) {
  if (dart_layout_cpu_index(layout, os_index) >= 0)
    return DART_FAIL(DART_ERR_INVAL, "CPU %d is in two cores", os_index);
  DART_TRY(DART_RESERVE(layout->cpus, layout->capacity.cpus, layout->num_cpus + 1));
  DART_TRY(DART_RESERVE(layout->cpu_of_os, layout->capacity.cpu_of_os, os_index + 1));
  while (layout->os_limit <= os_index)
    layout->cpu_of_os[layout->os_limit++] = -1;
  layout->cpu_of_os[os_index] = layout->num_cpus;
  layout->cpus[layout->num_cpus++] = (dart_cpu_t){os_index, layout->num_cores};
  return DART_OK;
}

dart_ret_t dart_layout_add_core(dart_layout_t *layout, const dart_cpuset_t *cpus) {
  DART_TRY(DART_RESERVE(layout->cores, layout->capacity.cores, layout->num_cores + 1));
  dart_core_t core = {.first_cpu = layout->num_cpus, .kind = -1, .package = -1, .numa = -1};
  for (int level = 0; level < DART_LOCALITY_MAX_CACHE_LEVELS; level++)
    core.caches[level] = -1;
  DART_CPUSET_EACH(cpu, cpus)
    DART_TRY(add_cpu(layout, cpu));
  core.num_cpus = layout->num_cpus - core.first_cpu;
  if (core.num_cpus == 0)
    return DART_FAIL(DART_ERR_INVAL, "a core has no CPU");
  layout->cores[layout->num_cores++] = core;
  return DART_OK;
}

dart_ret_t dart_layout_check_cpus(const dart_layout_t *layout, const dart_cpuset_t *cpus) {
  DART_CPUSET_EACH(cpu, cpus) {
    if (dart_layout_cpu_index(layout, cpu) >= 0)
      continue;
    dart_cpuset_t all = {0};
    dart_layout_slice(layout, 0, 1, &all);
    dart_buffer_t text = {0};
    dart_cpuset_format(&all, &text);
    dart_error_set("the machine has no CPU %d; its CPUs are %.200s", cpu, dart_buffer_text(&text));
    dart_buffer_release(&text);
    return DART_ERR_INVAL;
  }
  return DART_OK;
}

static dart_ret_t check_whole_cores(const dart_layout_t *layout, const dart_cpuset_t *cpus,
                                    const char *what) {
  DART_TRY(dart_layout_check_cpus(layout, cpus));
  DART_CPUSET_EACH(cpu, cpus) {
    const dart_core_t *core = &layout->cores[dart_layout_core_of(layout, cpu)];
    /* If the set holds each member's next sibling, cyclically, it holds the whole core. */
    const int32_t next = (layout->cpu_of_os[cpu] - core->first_cpu + 1) % core->num_cpus;
    const int32_t sibling = layout->cpus[core->first_cpu + next].os_index;
    if (!dart_cpuset_has(cpus, sibling))
      return DART_FAIL(DART_ERR_INVAL, "a %s has CPU %d, but not CPU %d of the same core", what,
                       cpu, sibling);
  }
  return DART_OK;
}

/* Writes `owner` into the field at `offset` of each core in the set. */
static dart_ret_t set_owner(dart_layout_t *layout, const dart_cpuset_t *cpus, const char *what,
                            size_t offset, int32_t owner) {
  if (dart_cpuset_next(cpus, -1) < 0)
    return DART_FAIL(DART_ERR_INVAL, "a %s has no CPU", what);
  DART_TRY(check_whole_cores(layout, cpus, what));
  DART_CPUSET_EACH(cpu, cpus) {
    int32_t *field = (int32_t *)((char *)&layout->cores[dart_layout_core_of(layout, cpu)] + offset);
    if (*field >= 0 && *field != owner)
      return DART_FAIL(DART_ERR_INVAL, "CPU %d is in more than one %s", cpu, what);
    *field = owner;
  }
  return DART_OK;
}

dart_ret_t dart_layout_add_package(dart_layout_t *layout, const dart_cpuset_t *cpus) {
  return set_owner(layout, cpus, "package", offsetof(dart_core_t, package), layout->num_packages++);
}

dart_ret_t dart_layout_add_kind(dart_layout_t *layout, const dart_cpuset_t *cpus,
                                dart_kind_t kind) {
  DART_TRY(DART_RESERVE(layout->kinds, layout->capacity.kinds, layout->num_kinds + 1));
  kind.core_type = dart_arena_copy_text(&layout->arena, kind.core_type ? kind.core_type : "");
  if (!kind.core_type)
    return DART_ERR_NOMEM;
  layout->kinds[layout->num_kinds] = kind;
  return set_owner(layout, cpus, "kind", offsetof(dart_core_t, kind), layout->num_kinds++);
}

dart_ret_t dart_layout_add_cache(dart_layout_t *layout, const dart_cpuset_t *cpus,
                                 dart_cache_t cache) {
  DART_TRY(DART_RESERVE(layout->caches, layout->capacity.caches, layout->num_caches + 1));
  cache.index = layout->caches_at_level[cache.level - 1]++;
  layout->caches[layout->num_caches] = cache;
  const size_t offset = offsetof(dart_core_t, caches) + (size_t)(cache.level - 1) * sizeof(int32_t);
  return set_owner(layout, cpus, "cache of one level", offset, layout->num_caches++);
}

dart_ret_t dart_layout_add_memory(dart_layout_t *layout, const dart_cpuset_t *cpus,
                                  dart_numa_t memory) {
  if (layout->num_memories == DART_LIMIT_MEMORIES)
    return DART_FAIL(DART_ERR_INVAL, "the host is past the limit of %d NUMA nodes",
                     DART_LIMIT_MEMORIES);
  layout->memory_cpus += dart_cpuset_count(cpus);
  if (layout->memory_cpus > DART_LIMIT_DISTINCT_CPUS)
    return DART_FAIL(DART_ERR_INVAL, "the memories together are past the limit of %d CPUs",
                     DART_LIMIT_DISTINCT_CPUS);
  DART_TRY(check_whole_cores(layout, cpus, "memory"));
  DART_TRY(DART_RESERVE(layout->memories, layout->capacity.memories, layout->num_memories + 1));
  DART_TRY(dart_cpulist_from_set(&layout->arena, cpus, &memory.cpus));
  layout->memories[layout->num_memories++] = memory;
  return DART_OK;
}

dart_ret_t dart_layout_add_card(dart_layout_t *layout, dart_card_t card) {
  if (layout->num_cards == DART_LIMIT_CARDS)
    return DART_FAIL(DART_ERR_INVAL, "the host is past the limit of %d cards", DART_LIMIT_CARDS);
  for (int32_t i = 0; i < layout->num_cards; i++)
    if (layout->cards[i].number == card.number)
      return DART_FAIL(DART_ERR_INVAL, "there are two cards of number %d", card.number);
  DART_TRY(DART_RESERVE(layout->cards, layout->capacity.cards, layout->num_cards + 1));
  layout->cards[layout->num_cards++] = card;
  return DART_OK;
}

dart_ret_t dart_layout_add_device(dart_layout_t *layout, const dart_cpuset_t *cpus,
                                  dart_layout_device_t device) {
  if (layout->num_devices == DART_LIMIT_DEVICES)
    return DART_FAIL(DART_ERR_INVAL, "the host is past the limit of %d devices",
                     DART_LIMIT_DEVICES);
  DART_TRY(check_whole_cores(layout, cpus, "device"));
  DART_TRY(DART_RESERVE(layout->devices, layout->capacity.devices, layout->num_devices + 1));
  DART_TRY(dart_cpulist_from_set(&layout->arena, cpus, &device.cpus));
  layout->devices[layout->num_devices++] = device;
  return DART_OK;
}

static dart_ret_t add_remaining_kind(dart_layout_t *layout) {
  dart_cpuset_t rest = {0};
  for (int32_t core = 0; core < layout->num_cores; core++)
    if (layout->cores[core].kind < 0)
      dart_layout_core_cpus(layout, core, &rest);
  if (dart_cpuset_count(&rest) == 0)
    return DART_OK;
  return dart_layout_add_kind(layout, &rest, (dart_kind_t){"", -1, -1, DART_MHZ_UNKNOWN, 0});
}

typedef struct {
  dart_kind_t kind;
  int32_t added;
} ranked_kind_t;

static int compare_kinds(const void *left, const void *right) {
  const ranked_kind_t *a = left;
  const ranked_kind_t *b = right;
  if (a->kind.top_mhz != b->kind.top_mhz)
    return DART_COMPARE(b->kind.top_mhz, a->kind.top_mhz);
  if (a->kind.base_mhz != b->kind.base_mhz)
    return DART_COMPARE(b->kind.base_mhz, a->kind.base_mhz);
  if (a->kind.capacity != b->kind.capacity)
    return DART_COMPARE(b->kind.capacity, a->kind.capacity);
  return DART_COMPARE(a->added, b->added);
}

static dart_ret_t order_kinds(dart_layout_t *layout) {
  ranked_kind_t *ranked = DART_ARENA_NEW(&layout->arena, ranked_kind_t, layout->num_kinds);
  int32_t *place = DART_ARENA_NEW(&layout->arena, int32_t, layout->num_kinds);
  if (!ranked || !place)
    return DART_ERR_NOMEM;
  for (int32_t i = 0; i < layout->num_kinds; i++)
    ranked[i] = (ranked_kind_t){layout->kinds[i], i};
  qsort(ranked, (size_t)layout->num_kinds, sizeof *ranked, compare_kinds);
  for (int32_t i = 0; i < layout->num_kinds; i++) {
    layout->kinds[i] = ranked[i].kind;
    place[ranked[i].added] = i;
  }
  for (int32_t core = 0; core < layout->num_cores; core++)
    layout->cores[core].kind = place[layout->cores[core].kind];
  return DART_OK;
}

static bool is_nearer(const dart_numa_t *memory, const dart_numa_t *than) {
  if (memory->cpus.count != than->cpus.count)
    return memory->cpus.count < than->cpus.count;
  return memory->kind == DART_MEMORY_DRAM && than->kind != DART_MEMORY_DRAM;
}

static void find_nearest_memories(dart_layout_t *layout) {
  for (int32_t number = 0; number < layout->num_memories; number++) {
    const dart_numa_t *memory = &layout->memories[number];
    for (int32_t i = 0; i < memory->cpus.count; i++) {
      dart_core_t *core = &layout->cores[dart_layout_core_of(layout, memory->cpus.at[i])];
      if (core->numa < 0 || is_nearer(memory, &layout->memories[core->numa]))
        core->numa = number;
    }
  }
}

/* Compares every field that a job file saves, so the order does not depend on discovery. */
static int compare_devices(const void *left, const void *right) {
  const dart_layout_device_t *a = left;
  const dart_layout_device_t *b = right;
  const int orders[] = {DART_COMPARE(a->kind, b->kind),
                        DART_COMPARE(b->is_usable, a->is_usable),
                        DART_COMPARE(a->vendor, b->vendor),
                        DART_COMPARE(a->index, b->index),
                        DART_COMPARE(!*a->pci, !*b->pci),
                        strcmp(a->pci, b->pci),
                        strcmp(a->name, b->name),
                        DART_COMPARE(a->part, b->part),
                        DART_COMPARE(a->num_bridges, b->num_bridges),
                        memcmp(a->bridges, b->bridges, sizeof a->bridges),
                        DART_COMPARE(a->package, b->package),
                        DART_COMPARE(a->cpus.count, b->cpus.count)};
  for (size_t i = 0; i < DART_COUNT_OF(orders); i++)
    if (orders[i] != 0)
      return orders[i];
  for (int32_t i = 0; i < a->cpus.count; i++)
    if (a->cpus.at[i] != b->cpus.at[i])
      return DART_COMPARE(a->cpus.at[i], b->cpus.at[i]);
  return 0;
}

static dart_ret_t finish_devices(dart_layout_t *layout) {
  dart_cpuset_t memories = {0};
  for (int32_t number = 0; number < layout->num_devices; number++) {
    dart_layout_device_t *device = &layout->devices[number];
    dart_cpuset_clear(&memories);
    for (int32_t i = 0; i < device->cpus.count; i++) {
      const dart_core_t *core = &layout->cores[dart_layout_core_of(layout, device->cpus.at[i])];
      dart_cpuset_add(&memories, core->numa + 1);
      device->package = i == 0 || device->package == core->package ? core->package : -1;
    }
    DART_TRY(dart_cpulist_from_set(&layout->arena, &memories, &device->memories));
  }
  if (layout->num_devices > 1)
    qsort(layout->devices, (size_t)layout->num_devices, sizeof *layout->devices, compare_devices);
  return DART_OK;
}

dart_ret_t dart_layout_finish(dart_layout_t *layout) {
  if (layout->num_cores == 0)
    return DART_FAIL(DART_ERR_INVAL, "the machine has no core");
  DART_TRY(add_remaining_kind(layout));
  DART_TRY(order_kinds(layout));
  find_nearest_memories(layout);
  DART_TRY(finish_devices(layout));
  dart_cpuset_t all = {0};
  dart_layout_slice(layout, 0, 1, &all);
  return dart_cpulist_from_set(&layout->arena, &all, &layout->all_cpus);
}

int32_t dart_layout_owner(const dart_layout_t *layout, int32_t core, dart_locality_scope_t scope) {
  switch (scope) {
  case DART_LOCALITY_SCOPE_PROC_GROUP:
    return layout->cores[core].kind;
  case DART_LOCALITY_SCOPE_PACKAGE:
    return layout->cores[core].package;
  case DART_LOCALITY_SCOPE_NUMA:
    return layout->cores[core].numa;
  case DART_LOCALITY_SCOPE_CACHE:
    for (int level = DART_LOCALITY_MAX_CACHE_LEVELS - 1; level >= 0; level--)
      if (layout->cores[core].caches[level] >= 0)
        return layout->cores[core].caches[level];
    return -1;
  case DART_LOCALITY_SCOPE_CORE:
    return core;
  default:
    return -1;
  }
}

int32_t dart_layout_count(const dart_layout_t *layout, dart_locality_scope_t scope) {
  switch (scope) {
  case DART_LOCALITY_SCOPE_PROC_GROUP:
    return layout->num_kinds;
  case DART_LOCALITY_SCOPE_PACKAGE:
    return layout->num_packages;
  case DART_LOCALITY_SCOPE_NUMA:
    return layout->num_memories;
  case DART_LOCALITY_SCOPE_CACHE:
    return layout->num_caches;
  case DART_LOCALITY_SCOPE_CORE:
    return layout->num_cores;
  default:
    return 0;
  }
}

int32_t dart_layout_count_like_caches(const dart_layout_t *layout, int32_t first) {
  const dart_cache_t *cache = &layout->caches[first];
  int32_t count = 1;
  while (first + count < layout->num_caches && cache[count].level == cache->level &&
         cache[count].bytes == cache->bytes && cache[count].line_bytes == cache->line_bytes)
    count++;
  return count;
}

void dart_layout_core_cpus(const dart_layout_t *layout, int32_t core, dart_cpuset_t *cpus) {
  for (int32_t i = 0; i < layout->cores[core].num_cpus; i++)
    dart_cpuset_add(cpus, layout->cpus[layout->cores[core].first_cpu + i].os_index);
}

void dart_layout_object_cpus(const dart_layout_t *layout, dart_locality_scope_t scope,
                             int32_t owner, dart_cpuset_t *cpus) {
  dart_cpuset_clear(cpus);
  for (int32_t core = 0; core < layout->num_cores; core++)
    if (owner == (scope == DART_LOCALITY_SCOPE_CACHE
                      ? layout->cores[core].caches[layout->caches[owner].level - 1]
                      : dart_layout_owner(layout, core, scope)))
      dart_layout_core_cpus(layout, core, cpus);
}

void dart_layout_slice(const dart_layout_t *layout, int32_t index, int32_t count,
                       dart_cpuset_t *cpus) {
  dart_cpuset_clear(cpus);
  const bool by_core = count <= layout->num_cores;
  const int64_t total = by_core ? layout->num_cores : layout->num_cpus;
  const int32_t first = (int32_t)(index * total / count);
  const int32_t end = DART_MAX((int32_t)((index + 1) * total / count), first + 1);
  for (int32_t i = first; i < end; i++)
    if (by_core)
      dart_layout_core_cpus(layout, i, cpus);
    else
      dart_cpuset_add(cpus, layout->cpus[i].os_index);
}

dart_ret_t dart_layout_add_cores(dart_layout_t *layout, int32_t count, int32_t threads) {
  if (layout->os_limit + (int64_t)count * threads > DART_LIMIT_CPUS)
    return DART_FAIL(DART_ERR_INVAL, "%d cores of %d threads are past the limit of %d CPUs", count,
                     threads, DART_LIMIT_CPUS);
  dart_cpuset_t cpus = {0};
  for (int32_t core = 0; core < count; core++) {
    dart_cpuset_clear(&cpus);
    for (int32_t thread = 0; thread < threads; thread++)
      dart_cpuset_add(&cpus, layout->os_limit + thread);
    DART_TRY(dart_layout_add_core(layout, &cpus));
  }
  return DART_OK;
}

dart_ret_t dart_layout_parse_cpus(const dart_layout_t *layout, const char *text,
                                  dart_cpuset_t *cpus) {
  if (dart_name_index(text, (const char *[]){"all"}, 1) == 0) {
    dart_layout_slice(layout, 0, 1, cpus);
    return DART_OK;
  }
  DART_TRY(dart_cpuset_parse(cpus, text));
  return dart_layout_check_cpus(layout, cpus);
}
