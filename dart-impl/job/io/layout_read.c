#include <string.h>

#include "base/array.h"
#include "base/json.h"
#include "job/io/job_file.h"

typedef struct {
  const dart_json_t *json;
  dart_layout_t *layout;
  dart_cpuset_t cpus; /* the set last read */
  dart_cache_t cache; /* the template for the caches being added */
  int32_t memory_mib; /* of each NUMA node that states none */
} reader_t;

typedef dart_ret_t adder_t(reader_t *reader);

static dart_ret_t blame(const reader_t *reader, const json_t *value, dart_ret_t result) {
  return dart_json_blame_if_invalid(reader->json, value, result);
}

/* A lone CPU may be a number, without quotes. */
static dart_ret_t read_cpu_text(const dart_json_t *json, const json_t *value, char number[24],
                                const char **text) {
  snprintf(number, 24, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
  *text = json_is_integer(value) ? number : json_string_value(value);
  if (!*text)
    return DART_JSON_FAIL(json, value, "expected a list of CPUs, such as \"0-3,8\"");
  return DART_OK;
}

dart_ret_t dart_layout_read_cpus(const dart_json_t *json, const json_t *value,
                                 const dart_layout_t *layout, dart_cpuset_t *cpus) {
  char number[24];
  const char *text = NULL;
  DART_TRY(read_cpu_text(json, value, number, &text));
  return dart_json_blame_if_invalid(json, value, dart_layout_parse_cpus(layout, text, cpus));
}

static dart_ret_t read_cpus(reader_t *reader, const json_t *value) {
  return dart_layout_read_cpus(reader->json, value, reader->layout, &reader->cpus);
}

static dart_ret_t refuse_both(const reader_t *reader, const json_t *object, const char *one,
                              const char *other) {
  if (dart_json_field(object, one) && dart_json_field(object, other))
    return DART_JSON_FAIL(reader->json, object, "give \"%s\" or \"%s\", not both", one, other);
  return DART_OK;
}

static dart_ret_t read_cores(reader_t *reader, const json_t *object) {
  const json_t *cores = dart_json_field(object, "cores");
  if (!json_is_array(cores)) {
    int32_t count = 0;
    int32_t threads = 1;
    DART_TRY(dart_json_get_int(reader->json, object, "cores", 1, DART_LIMIT_CPUS, &count));
    DART_TRY(dart_json_get_int(reader->json, object, "threads", 1, DART_LIMIT_CPUS, &threads));
    return blame(reader, cores, dart_layout_add_cores(reader->layout, count, threads));
  }
  if (dart_json_field(object, "threads"))
    return DART_JSON_FAIL(reader->json, object, "\"threads\" needs \"cores\" to be a number");
  if (json_array_size(cores) == 0)
    return DART_JSON_FAIL(reader->json, cores, "the layout has no core");
  for (size_t i = 0; i < json_array_size(cores); i++) {
    const json_t *core = json_array_get(cores, i);
    char number[24];
    const char *text = NULL;
    DART_TRY(read_cpu_text(reader->json, core, number, &text));
    DART_TRY(blame(reader, core, dart_cpuset_parse(&reader->cpus, text)));
    DART_TRY(blame(reader, core, dart_layout_add_core(reader->layout, &reader->cpus)));
  }
  return DART_OK;
}

/* The field is an array of CPU lists, or how many equal runs of cores there are. */
static dart_ret_t read_sets(reader_t *reader, const json_t *object, const char *key, adder_t *add) {
  const json_t *sets = dart_json_field(object, key);
  int32_t count = 0;
  if (!json_is_array(sets))
    DART_TRY(dart_json_get_int(reader->json, object, key, 1, DART_LIMIT_CPUS, &count));
  if (count > 0 && reader->layout->num_cores % count != 0)
    return DART_JSON_FAIL(reader->json, sets, "\"%s\" is %d, which does not divide the %d cores",
                          key, count, reader->layout->num_cores);
  for (int32_t i = 0; i < count; i++) {
    dart_layout_slice(reader->layout, i, count, &reader->cpus);
    DART_TRY(blame(reader, sets, add(reader)));
  }
  for (size_t i = 0; i < json_array_size(sets); i++) {
    DART_TRY(read_cpus(reader, json_array_get(sets, i)));
    DART_TRY(blame(reader, json_array_get(sets, i), add(reader)));
  }
  return DART_OK;
}

static dart_ret_t add_package(reader_t *reader) {
  return dart_layout_add_package(reader->layout, &reader->cpus);
}

static dart_ret_t add_cache(reader_t *reader) {
  return dart_layout_add_cache(reader->layout, &reader->cpus, reader->cache);
}

static dart_numa_t plain_memory(const reader_t *reader) {
  return (dart_numa_t){.os_index = reader->layout->num_memories,
                       .kind = DART_MEMORY_DRAM,
                       .mbps = -1,
                       .typical_mib = reader->memory_mib};
}

static dart_ret_t add_plain_memory(reader_t *reader) {
  return dart_layout_add_memory(reader->layout, &reader->cpus, plain_memory(reader));
}

/* Reads the clocks in `object`, for the CPUs last read. */
static dart_ret_t read_clocks(reader_t *reader, const json_t *object) {
  const dart_json_t *json = reader->json;
  dart_kind_t kind = {.core_type = "", .base_mhz = -1, .top_mhz = -1};
  int source = DART_MHZ_JOB_FILE;
  DART_TRY(dart_json_get_text(json, object, "core_type", &kind.core_type));
  DART_TRY(dart_json_get_int(json, object, "mhz", 1, DART_LIMIT_MHZ, &kind.base_mhz));
  DART_TRY(dart_json_get_int(json, object, "top_mhz", 1, DART_LIMIT_MHZ, &kind.top_mhz));
  DART_TRY(dart_json_get_int(json, object, "capacity", 1, INT32_MAX, &kind.capacity));
  DART_TRY(dart_json_get_choice(json, object, "mhz_source", dart_mhz_source_names,
                                DART_MHZ_NUM_SOURCES, &source));
  if (kind.base_mhz < 0) {
    kind.base_mhz = kind.top_mhz;
    source = kind.top_mhz < 0 ? DART_MHZ_UNKNOWN : DART_MHZ_TOP;
  } else if (source == DART_MHZ_UNKNOWN) {
    source = DART_MHZ_JOB_FILE;
  }
  kind.source = (dart_mhz_source_t)source;
  return blame(reader, object, dart_layout_add_kind(reader->layout, &reader->cpus, kind));
}

static dart_ret_t read_kind(reader_t *reader, json_t *object) {
  static const char *const keys[] = {"!cpus",      "core_type", "mhz", "top_mhz",
                                     "mhz_source", "capacity",  NULL};
  DART_TRY(dart_json_check_object(reader->json, object, "a kind", keys));
  DART_TRY(read_cpus(reader, dart_json_field(object, "cpus")));
  return read_clocks(reader, object);
}

static dart_ret_t read_cache(reader_t *reader, json_t *object) {
  static const char *const keys[] = {"!level", "!cpus", "bytes", "line_bytes", NULL};
  const dart_json_t *json = reader->json;
  dart_cache_t *cache = &reader->cache;
  *cache = (dart_cache_t){.bytes = -1, .line_bytes = -1};
  DART_TRY(dart_json_check_object(json, object, "a cache", keys));
  DART_TRY(
      dart_json_get_int(json, object, "level", 1, DART_LOCALITY_MAX_CACHE_LEVELS, &cache->level));
  DART_TRY(
      dart_json_int(json, dart_json_field(object, "bytes"), "bytes", 1, INT64_MAX, &cache->bytes));
  DART_TRY(dart_json_get_int(json, object, "line_bytes", 1, INT32_MAX, &cache->line_bytes));
  return read_sets(reader, object, "cpus", add_cache);
}

static dart_ret_t read_memory(reader_t *reader, json_t *object) {
  static const char *const keys[] = {"!cpus", "kind", "os_index", "mbps", "mib", NULL};
  const dart_json_t *json = reader->json;
  dart_numa_t memory = plain_memory(reader);
  int kind = DART_MEMORY_DRAM;
  DART_TRY(dart_json_check_object(json, object, "a memory", keys));
  DART_TRY(read_cpus(reader, dart_json_field(object, "cpus")));
  DART_TRY(dart_json_get_choice(json, object, "kind", dart_memory_kind_names, DART_NUM_MEMORY_KINDS,
                                &kind));
  DART_TRY(dart_json_get_int(json, object, "os_index", 0, INT32_MAX, &memory.os_index));
  DART_TRY(dart_json_get_int(json, object, "mbps", 1, INT32_MAX, &memory.mbps));
  DART_TRY(dart_json_get_int(json, object, "mib", 0, DART_LIMIT_MEMORY_MIB, &memory.typical_mib));
  memory.kind = (dart_memory_kind_t)kind;
  return blame(reader, object, dart_layout_add_memory(reader->layout, &reader->cpus, memory));
}

static dart_ret_t read_card(reader_t *reader, json_t *object) {
  static const char *const keys[] = {"!cores", "number", NULL};
  const dart_json_t *json = reader->json;
  dart_card_t card = {.number = reader->layout->num_cards};
  DART_TRY(dart_json_check_object(json, object, "a card", keys));
  DART_TRY(dart_json_get_int(json, object, "number", 0, DART_LIMIT_CARDS - 1, &card.number));
  DART_TRY(dart_json_get_int(json, object, "cores", 1, DART_LIMIT_CPUS / 4, &card.num_cores));
  return blame(reader, object, dart_layout_add_card(reader->layout, card));
}

static dart_ret_t read_short_text(const reader_t *reader, const json_t *object, const char *key,
                                  char *copy, size_t size) {
  const char *text = "";
  DART_TRY(dart_json_get_text(reader->json, object, key, &text));
  if (strlen(text) >= size)
    return DART_JSON_FAIL(reader->json, dart_json_field(object, key),
                          "\"%s\" is past the limit of %zu bytes", key, size - 1);
  memcpy(copy, text, strlen(text) + 1);
  return DART_OK;
}

/* A GPU with no "index" gets the one after the last GPU of its vendor. */
static dart_ret_t read_gpu_index(const reader_t *reader, const json_t *object,
                                 dart_layout_device_t *gpu) {
  const dart_layout_t *layout = reader->layout;
  gpu->index = gpu->is_usable && gpu->vendor != DART_VENDOR_OTHER ? 0 : -1;
  for (int32_t i = 0; i < layout->num_devices && gpu->index >= 0; i++)
    if (layout->devices[i].vendor == gpu->vendor)
      gpu->index =
          DART_MIN(DART_MAX(gpu->index, layout->devices[i].index + 1), DART_LIMIT_DEVICE_INDEX);
  DART_TRY(
      dart_json_get_int(reader->json, object, "index", 0, DART_LIMIT_DEVICE_INDEX, &gpu->index));
  for (int32_t i = 0; i < layout->num_devices && gpu->index >= 0; i++)
    if (layout->devices[i].vendor == gpu->vendor && layout->devices[i].index == gpu->index)
      return DART_JSON_FAIL(reader->json, object, "two %s GPUs have the index %d",
                            dart_vendor_names[gpu->vendor], gpu->index);
  return DART_OK;
}

static dart_ret_t read_bridges(const dart_json_t *json, const json_t *object,
                               dart_layout_device_t *device) {
  json_t *bridges = NULL;
  DART_TRY(dart_json_get_array(json, object, "bridges", &bridges));
  if (json_array_size(bridges) > DART_MOST_BRIDGES)
    return DART_JSON_FAIL(json, bridges, "\"bridges\" is past the limit of %d", DART_MOST_BRIDGES);
  for (size_t i = 0; i < json_array_size(bridges); i++) {
    int64_t number = 0;
    DART_TRY(dart_json_int(json, json_array_get(bridges, i), "bridges", 0, INT32_MAX, &number));
    device->bridges[device->num_bridges++] = (int32_t)number;
  }
  return DART_OK;
}

static dart_ret_t read_device(reader_t *reader, json_t *object) {
  static const char *const keys[] = {"!kind",   "vendor", "index", "name",    "pci", "cpus",
                                     "package", "usable", "part",  "bridges", NULL};
  const dart_json_t *json = reader->json;
  dart_layout_device_t device = {.index = -1, .part = -1, .is_usable = true, .package = -1};
  int kind = DART_DEVICE_GPU;
  int vendor = DART_VENDOR_OTHER;
  DART_TRY(dart_json_check_object(json, object, "a device", keys));
  DART_TRY(dart_json_get_choice(json, object, "kind", dart_device_kind_names, DART_NUM_DEVICE_KINDS,
                                &kind));
  DART_TRY(
      dart_json_get_choice(json, object, "vendor", dart_vendor_names, DART_NUM_VENDORS, &vendor));
  device.kind = (dart_device_kind_t)kind;
  device.vendor = (dart_vendor_t)vendor;
  DART_TRY(dart_json_get_bool(json, object, "usable", &device.is_usable));
  DART_TRY(read_short_text(reader, object, "name", device.name, sizeof device.name));
  DART_TRY(read_short_text(reader, object, "pci", device.pci, sizeof device.pci));
  DART_TRY(dart_json_get_int(json, object, "part", 0, DART_LIMIT_DEVICES - 1, &device.part));
  DART_TRY(read_bridges(json, object, &device));
  if (kind == DART_DEVICE_GPU)
    DART_TRY(read_gpu_index(reader, object, &device));
  else if (dart_json_field(object, "vendor") || dart_json_field(object, "index") ||
           device.part >= 0)
    return DART_JSON_FAIL(json, object, "only a GPU has a \"vendor\", an \"index\" or a \"part\"");
  dart_layout_slice(reader->layout, 0, 1, &reader->cpus);
  if (dart_json_field(object, "cpus"))
    DART_TRY(read_cpus(reader, dart_json_field(object, "cpus")));
  if (dart_json_field(object, "package") &&
      (dart_cpuset_count(&reader->cpus) > 0 || reader->layout->num_packages == 0))
    return DART_JSON_FAIL(
        json, object,
        "\"package\" is for a device with \"cpus\": \"\", in a layout with \"packages\"");
  DART_TRY(dart_json_get_int(json, object, "package", 0, reader->layout->num_packages - 1,
                             &device.package));
  return blame(reader, object, dart_layout_add_device(reader->layout, &reader->cpus, device));
}

static dart_ret_t read_each(reader_t *reader, const json_t *object, const char *key,
                            dart_ret_t (*read)(reader_t *reader, json_t *item)) {
  json_t *items = NULL;
  DART_TRY(dart_json_get_array(reader->json, object, key, &items));
  for (size_t i = 0; i < json_array_size(items); i++)
    DART_TRY(read(reader, json_array_get(items, i)));
  return DART_OK;
}

static dart_ret_t read_memories(reader_t *reader, const json_t *object) {
  DART_TRY(dart_json_get_int(reader->json, object, "memory_mib", 0, DART_LIMIT_MEMORY_MIB,
                             &reader->memory_mib));
  DART_TRY(refuse_both(reader, object, "numa", "memories"));
  if (dart_json_field(object, "memories"))
    return read_each(reader, object, "memories", read_memory);
  if (dart_json_field(object, "numa") || dart_json_field(object, "packages"))
    return read_sets(reader, object, dart_json_field(object, "numa") ? "numa" : "packages",
                     add_plain_memory);
  dart_layout_slice(reader->layout, 0, 1, &reader->cpus);
  return add_plain_memory(reader);
}

dart_ret_t dart_layout_read(const dart_json_t *json, json_t *object, dart_layout_t *layout) {
  static const char *const keys[] = {"!cores", "threads", "packages", "numa",   "memory_mib",
                                     "mhz",    "top_mhz", "kinds",    "caches", "memories",
                                     "cards",  "devices", NULL};
  reader_t *reader = &(reader_t){.json = json, .layout = layout, .memory_mib = -1};
  DART_TRY(dart_json_check_object(json, object, "a layout", keys));
  DART_TRY(read_cores(reader, object));
  DART_TRY(read_sets(reader, object, "packages", add_package));
  DART_TRY(refuse_both(reader, object, "mhz", "kinds"));
  DART_TRY(refuse_both(reader, object, "top_mhz", "kinds"));
  DART_TRY(read_each(reader, object, "kinds", read_kind));
  if (!dart_json_field(object, "kinds")) {
    dart_layout_slice(reader->layout, 0, 1, &reader->cpus);
    DART_TRY(read_clocks(reader, object));
  }
  DART_TRY(read_each(reader, object, "caches", read_cache));
  DART_TRY(read_memories(reader, object));
  DART_TRY(read_each(reader, object, "cards", read_card));
  DART_TRY(read_each(reader, object, "devices", read_device));
  return blame(reader, object, dart_layout_finish(reader->layout));
}
