#include "base/text.h"
#include "job/io/json_list.h"
#include "job/io/layout_json.h"

enum {
  INDENT = 8
};

static dart_json_list_t open_list(dart_buffer_t *text, const char *key, bool one_a_line) {
  dart_buffer_printf(text, ",\n      \"%s\": ", key);
  return dart_json_list_open(text, INDENT, one_a_line);
}

static bool is_numbered_in_order(const dart_layout_t *layout) {
  for (int32_t cpu = 0; cpu < layout->num_cpus; cpu++)
    if (layout->cpus[cpu].os_index != cpu ||
        layout->cores[layout->cpus[cpu].core].num_cpus != layout->cores[0].num_cpus)
      return false;
  return true;
}

static void write_cores(const dart_layout_t *layout, dart_buffer_t *text) {
  dart_buffer_append_text(text, "\n      \"cores\": ");
  if (is_numbered_in_order(layout)) {
    dart_buffer_append_int(text, layout->num_cores);
    dart_json_append_field(text, "threads", layout->cores[0].num_cpus, 1);
    return;
  }
  dart_json_list_t list = dart_json_list_open(text, INDENT, false);
  dart_cpuset_t cpus = {0};
  for (int32_t core = 0; core < layout->num_cores; core++) {
    dart_cpuset_clear(&cpus);
    dart_layout_core_cpus(layout, core, &cpus);
    dart_json_list_next(&list);
    dart_json_append_cpus(text, &cpus);
  }
  dart_json_list_close(&list);
}

/* For a cache, `owner` is of any level. */
static void write_owned_cpus(const dart_layout_t *layout, dart_locality_scope_t scope,
                             int32_t owner, dart_buffer_t *text) {
  dart_cpuset_t cpus = {0};
  for (int32_t core = 0; core < layout->num_cores; core++)
    if (owner == (scope == DART_LOCALITY_SCOPE_CACHE
                      ? layout->cores[core].caches[layout->caches[owner].level - 1]
                      : dart_layout_owner(layout, core, scope)))
      dart_layout_core_cpus(layout, core, &cpus);
  dart_json_append_cpus(text, &cpus);
}

static void write_packages(const dart_layout_t *layout, dart_buffer_t *text) {
  dart_json_list_t list = open_list(text, "packages", false);
  for (int32_t package = 0; package < layout->num_packages; package++) {
    dart_json_list_next(&list);
    write_owned_cpus(layout, DART_LOCALITY_SCOPE_PACKAGE, package, text);
  }
  dart_json_list_close(&list);
}

static void write_kinds(const dart_layout_t *layout, dart_buffer_t *text) {
  dart_json_list_t list = open_list(text, "kinds", true);
  for (int32_t number = 0; number < layout->num_kinds; number++) {
    const dart_kind_t *kind = &layout->kinds[number];
    dart_json_list_next(&list);
    dart_buffer_append_text(text, "{\"cpus\": ");
    write_owned_cpus(layout, DART_LOCALITY_SCOPE_PROC_GROUP, number, text);
    if (*kind->core_type) {
      dart_buffer_append_text(text, ", \"core_type\": ");
      dart_append_json(text, kind->core_type);
    }
    dart_json_append_field(text, "mhz", kind->base_mhz, 1);
    dart_json_append_field(text, "top_mhz", kind->top_mhz, 1);
    if (kind->base_mhz > 0)
      dart_buffer_printf(text, ", \"mhz_source\": \"%s\"", dart_mhz_source_names[kind->source]);
    dart_buffer_append_text(text, "}");
  }
  dart_json_list_close(&list);
}

static bool has_one_a_core(const dart_layout_t *layout, int32_t first) {
  for (int32_t core = 0; core < layout->num_cores; core++)
    if (layout->cores[core].caches[layout->caches[first].level - 1] != first + core)
      return false;
  return true;
}

static void write_caches(const dart_layout_t *layout, dart_buffer_t *text) {
  dart_json_list_t list = open_list(text, "caches", true);
  for (int32_t first = 0, count = 0; first < layout->num_caches; first += count) {
    const dart_cache_t *cache = &layout->caches[first];
    count = dart_layout_count_like_caches(layout, first);
    dart_json_list_next(&list);
    dart_buffer_printf(text, "{\"level\": %d", cache->level);
    dart_json_append_field(text, "bytes", cache->bytes, 1);
    dart_json_append_field(text, "line_bytes", cache->line_bytes, 1);
    if (count == layout->num_cores && has_one_a_core(layout, first)) {
      dart_json_append_field(text, "cpus", count, 1);
    } else {
      dart_buffer_append_text(text, ", \"cpus\": ");
      dart_json_list_t sets = dart_json_list_open(text, INDENT + 2, false);
      for (int32_t i = 0; i < count; i++) {
        dart_json_list_next(&sets);
        write_owned_cpus(layout, DART_LOCALITY_SCOPE_CACHE, first + i, text);
      }
      dart_json_list_close(&sets);
    }
    dart_buffer_append_text(text, "}");
  }
  dart_json_list_close(&list);
}

static void write_memories(const dart_layout_t *layout, bool with_sizes, dart_buffer_t *text) {
  dart_json_list_t list = open_list(text, "memories", true);
  for (int32_t number = 0; number < layout->num_memories; number++) {
    const dart_numa_t *memory = &layout->memories[number];
    dart_json_list_next(&list);
    dart_buffer_append_text(text, "{\"cpus\": ");
    dart_json_append_cpulist(text, memory->cpus);
    dart_buffer_printf(text, ", \"kind\": \"%s\"", dart_memory_kind_names[memory->kind]);
    dart_json_append_field(text, "os_index", memory->os_index, 0);
    dart_json_append_field(text, "mbps", memory->mbps, 1);
    dart_json_append_field(text, "mib", with_sizes ? memory->typical_mib : -1, 0);
    dart_buffer_append_text(text, "}");
  }
  dart_json_list_close(&list);
}

static void write_cards(const dart_layout_t *layout, dart_buffer_t *text) {
  dart_json_list_t list = open_list(text, "cards", true);
  for (int32_t i = 0; i < layout->num_cards; i++) {
    dart_json_list_next(&list);
    dart_buffer_printf(text, "{\"number\": %d, \"cores\": %d}", layout->cards[i].number,
                       layout->cards[i].num_cores);
  }
  dart_json_list_close(&list);
}

static void write_text_field(dart_buffer_t *text, const char *key, const char *value) {
  if (!*value)
    return;
  dart_buffer_printf(text, ", \"%s\": ", key);
  dart_append_json(text, value);
}

static void write_devices(const dart_layout_t *layout, dart_buffer_t *text) {
  dart_json_list_t list = open_list(text, "devices", true);
  for (int32_t i = 0; i < layout->num_devices; i++) {
    const dart_layout_device_t *device = &layout->devices[i];
    dart_json_list_next(&list);
    dart_buffer_printf(text, "{\"kind\": \"%s\"", dart_device_kind_names[device->kind]);
    if (device->kind == DART_DEVICE_GPU)
      write_text_field(text, "vendor", dart_vendor_names[device->vendor]);
    dart_json_append_field(text, "index", device->index, 0);
    write_text_field(text, "name", device->name);
    write_text_field(text, "pci", device->pci);
    dart_buffer_append_text(text, ", \"cpus\": ");
    dart_json_append_cpulist(text, device->cpus);
    dart_json_append_field(text, "package", device->cpus.count == 0 ? device->package : -1, 0);
    dart_buffer_append_text(text, device->is_usable ? "}" : ", \"usable\": false}");
  }
  dart_json_list_close(&list);
}

void dart_layout_write(const dart_layout_t *layout, bool with_sizes, dart_buffer_t *text) {
  dart_buffer_append_text(text, "{");
  write_cores(layout, text);
  if (layout->num_packages > 0)
    write_packages(layout, text);
  write_kinds(layout, text);
  if (layout->num_caches > 0)
    write_caches(layout, text);
  write_memories(layout, with_sizes, text);
  if (layout->num_cards > 0)
    write_cards(layout, text);
  if (layout->num_devices > 0)
    write_devices(layout, text);
  dart_buffer_append_text(text, "\n    }");
}
