#include "base/json_write.h"
#include "job/io/job_file.h"

json_t *dart_cpuset_to_json(const dart_cpuset_t *cpus) {
  dart_buffer_t text = {0};
  dart_cpuset_format(cpus, &text);
  return dart_json_take_text(&text);
}

json_t *dart_cpulist_to_json(dart_cpulist_t cpus) {
  dart_buffer_t text = {0};
  dart_cpulist_format(cpus, &text);
  return dart_json_take_text(&text);
}

static json_t *string_unless_empty(const char *text) {
  return dart_json_string(*text ? text : NULL);
}

static json_t *owned_cpus(const dart_layout_t *layout, dart_locality_scope_t scope, int32_t owner) {
  dart_cpuset_t cpus = {0};
  dart_layout_object_cpus(layout, scope, owner, &cpus);
  return dart_cpuset_to_json(&cpus);
}

static bool is_numbered_in_order(const dart_layout_t *layout) {
  for (int32_t cpu = 0; cpu < layout->num_cpus; cpu++)
    if (layout->cpus[cpu].os_index != cpu ||
        layout->cores[layout->cpus[cpu].core].num_cpus != layout->cores[0].num_cpus)
      return false;
  return true;
}

static bool has_one_a_core(const dart_layout_t *layout, int32_t first) {
  for (int32_t core = 0; core < layout->num_cores; core++)
    if (layout->cores[core].caches[layout->caches[first].level - 1] != first + core)
      return false;
  return true;
}

static json_t *caches_to_json(const dart_layout_t *layout) {
  json_t *caches = layout->num_caches > 0 ? json_array() : json_null();
  for (int32_t first = 0, count = 0; first < layout->num_caches; first += count) {
    const dart_cache_t *cache = &layout->caches[first];
    count = dart_layout_count_like_caches(layout, first);
    const bool is_private = count == layout->num_cores && has_one_a_core(layout, first);
    json_t *cpus = is_private ? json_integer(count) : json_array();
    for (int32_t i = 0; !is_private && i < count; i++)
      cpus = dart_json_push(cpus, owned_cpus(layout, DART_LOCALITY_SCOPE_CACHE, first + i));
    json_t *entry = json_pack("{si so so so}", "level", cache->level, "bytes",
                              dart_json_at_least(cache->bytes, 1), "line_bytes",
                              dart_json_at_least(cache->line_bytes, 1), "cpus", cpus);
    caches = dart_json_push(caches, dart_json_without_nulls(entry));
  }
  return caches;
}

static json_t *core_to_json(const dart_layout_t *layout, int32_t core) {
  dart_cpuset_t cpus = {0};
  dart_layout_core_cpus(layout, core, &cpus);
  return dart_cpuset_to_json(&cpus);
}

static json_t *package_to_json(const dart_layout_t *layout, int32_t package) {
  return owned_cpus(layout, DART_LOCALITY_SCOPE_PACKAGE, package);
}

static json_t *kind_to_json(const dart_layout_t *layout, int32_t number) {
  const dart_kind_t *kind = &layout->kinds[number];
  return json_pack(
      "{so so so so ss? so}", "cpus", owned_cpus(layout, DART_LOCALITY_SCOPE_PROC_GROUP, number),
      "core_type", string_unless_empty(kind->core_type), "mhz",
      dart_json_at_least(kind->base_mhz, 1), "top_mhz", dart_json_at_least(kind->top_mhz, 1),
      "mhz_source", kind->base_mhz > 0 ? dart_mhz_source_names[kind->source] : NULL, "capacity",
      dart_json_at_least(kind->capacity, 1));
}

static json_t *memory_to_json(const dart_layout_t *layout, int32_t number) {
  const dart_numa_t *memory = &layout->memories[number];
  return json_pack("{so ss so so so}", "cpus", dart_cpulist_to_json(memory->cpus), "kind",
                   dart_memory_kind_names[memory->kind], "os_index",
                   dart_json_at_least(memory->os_index, 0), "mbps",
                   dart_json_at_least(memory->mbps, 1), "mib",
                   dart_json_at_least(memory->typical_mib, 0));
}

static json_t *card_to_json(const dart_layout_t *layout, int32_t number) {
  const dart_card_t *card = &layout->cards[number];
  return json_pack("{si si}", "number", card->number, "cores", card->num_cores);
}

static json_t *device_to_json(const dart_layout_t *layout, int32_t number) {
  const dart_layout_device_t *device = &layout->devices[number];
  return json_pack(
      "{ss ss? so so so so so so so so}", "kind", dart_device_kind_names[device->kind], "vendor",
      device->kind == DART_DEVICE_GPU ? dart_vendor_names[device->vendor] : NULL, "index",
      dart_json_at_least(device->index, 0), "name", string_unless_empty(device->name), "pci",
      string_unless_empty(device->pci), "cpus", dart_cpulist_to_json(device->cpus), "package",
      dart_json_at_least(device->cpus.count == 0 ? device->package : -1, 0), "usable",
      device->is_usable ? json_null() : json_false(), "part", dart_json_at_least(device->part, 0),
      "bridges",
      device->num_bridges > 0 ? dart_json_ints(device->bridges, device->num_bridges) : json_null());
}

/* null if there are no items. */
static json_t *list(const dart_layout_t *layout, int32_t count,
                    json_t *(*to_json)(const dart_layout_t *layout, int32_t number)) {
  json_t *array = count > 0 ? json_array() : json_null();
  for (int32_t i = 0; i < count; i++)
    array = dart_json_push(array, dart_json_without_nulls(to_json(layout, i)));
  return array;
}

json_t *dart_layout_to_json(const dart_layout_t *layout) {
  const bool is_plain = is_numbered_in_order(layout);
  return dart_json_without_nulls(json_pack(
      "{so so so so so so so so}", "cores",
      is_plain ? json_integer(layout->num_cores) : list(layout, layout->num_cores, core_to_json),
      "threads", is_plain ? json_integer(layout->cores[0].num_cpus) : json_null(), "packages",
      list(layout, layout->num_packages, package_to_json), "kinds",
      list(layout, layout->num_kinds, kind_to_json), "caches", caches_to_json(layout), "memories",
      list(layout, layout->num_memories, memory_to_json), "cards",
      list(layout, layout->num_cards, card_to_json), "devices",
      list(layout, layout->num_devices, device_to_json)));
}

int32_t dart_layout_version(const dart_layout_t *layout) {
  bool is_new = false;
  for (int32_t i = 0; i < layout->num_kinds; i++)
    is_new |= layout->kinds[i].capacity > 0;
  for (int32_t i = 0; i < layout->num_devices; i++)
    is_new |= layout->devices[i].part >= 0 || layout->devices[i].num_bridges > 0;
  return is_new ? 2 : 1;
}
