#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hostlist.h"
#include "base/ranges.h"
#include "job/builder_state.h"
#include "job/io/job_file.h"
#include "job/job.h"

typedef struct {
  const dart_json_t *json;
  dart_job_builder_t *builder;

  /* What entries share is read once. These number JSON values by address, in the builder's order.
   */
  dart_intern_t layouts, binding_sets;

  /* The present entry of "nodes". */
  dart_buffer_t names;
  int32_t num_names;
  int32_t *unit_ids, *memory_mib;
  int32_t id_capacity, memory_capacity;
} reader_t;

static dart_ret_t blame(const reader_t *reader, const json_t *value, dart_ret_t result) {
  return dart_json_blame_if_invalid(reader->json, value, result);
}

/* If `value` is a key of the top-level object `table`, its value there. Otherwise `value`. */
static json_t *look_up(const reader_t *reader, const char *table, json_t *value) {
  json_t *named =
      json_is_string(value)
          ? json_object_get(json_object_get(reader->json->root, table), json_string_value(value))
          : NULL;
  return named ? named : value;
}

static dart_ret_t find_layout(reader_t *reader, json_t *value, int32_t *found) {
  value = look_up(reader, "layouts", value);
  if (json_is_string(value))
    return DART_JSON_FAIL(reader->json, value, "\"layouts\" has none named \"%.80s\"",
                          json_string_value(value));
  DART_TRY(dart_intern_add(&reader->layouts, &value, sizeof value, found));
  if (*found < reader->builder->num_layouts)
    return DART_OK;
  dart_layout_t *layout = NULL;
  DART_TRY(dart_layout_new(&layout));
  dart_ret_t result = dart_layout_read(reader->json, value, layout);
  if (result == DART_OK)
    result = blame(reader, value, dart_job_builder_add_layout(reader->builder, layout, found));
  dart_layout_release(layout);
  return result;
}

static dart_ret_t find_bindings(reader_t *reader, int32_t layout, json_t *value, int32_t *found) {
  dart_job_builder_t *builder = reader->builder;
  value = look_up(reader, "seatings", value);
  const void *const key[2] = {builder->layouts[layout].layout, value};
  DART_TRY(dart_intern_add(&reader->binding_sets, key, sizeof key, found));
  if (*found < builder->num_binding_sets)
    return DART_OK;
  dart_host_bindings_t bindings = {0};
  dart_ret_t result =
      dart_host_bindings_read(reader->json, value, builder->layouts[layout].layout, &bindings);
  if (result == DART_OK)
    result = blame(reader, value, dart_job_builder_add_bindings(builder, layout, &bindings, found));
  dart_host_bindings_release(&bindings);
  return result;
}

static dart_ret_t add_name(const char *name, void *context) {
  reader_t *reader = context;
  reader->num_names++;
  dart_pack_text(&reader->names, name);
  DART_TRY(dart_check_all_name_bytes(reader->names.size));
  return dart_buffer_status(&reader->names);
}

static dart_ret_t read_names(reader_t *reader, const json_t *hosts) {
  dart_buffer_truncate(&reader->names, 0);
  reader->num_names = 0;
  if (json_is_string(hosts))
    DART_TRY(
        blame(reader, hosts, dart_hostlist_expand(json_string_value(hosts), add_name, reader)));
  for (size_t i = 0; i < json_array_size(hosts); i++) {
    const char *name = json_string_value(json_array_get(hosts, i));
    if (!name)
      return DART_JSON_FAIL(reader->json, hosts, "a host name must be a string");
    DART_TRY(blame(reader, hosts, add_name(name, reader)));
  }
  if (reader->num_names == 0)
    return DART_JSON_FAIL(reader->json, hosts,
                          "\"hosts\" must be a host list such as \"n[1-4]\", or an array of names");
  return DART_OK;
}

/* The entry's optional array that has an item for each host. */
static dart_ret_t get_for_each_host(const reader_t *reader, const json_t *entry, const char *key,
                                    json_t **array) {
  DART_TRY(dart_json_get_array(reader->json, entry, key, array));
  if (*array && json_array_size(*array) != (size_t)reader->num_names)
    return DART_JSON_FAIL(reader->json, *array, "\"%s\" has %zu items, for %d hosts", key,
                          json_array_size(*array), reader->num_names);
  return DART_OK;
}

static dart_ret_t read_unit_ids(reader_t *reader, const json_t *value, int32_t num_bindings) {
  const char *cursor = json_string_value(value);
  if (!cursor)
    return DART_JSON_FAIL(reader->json, value, "expected a list of unit ids, such as \"0-3,8\"");
  int64_t count = 0;
  while (dart_ranges_remain(cursor)) {
    dart_range_t range;
    DART_TRY(blame(reader, value, dart_range_scan(&cursor, DART_LIMIT_UNITS - 1, &range)));
    for (int32_t i = 0; i < range.count && count + i < num_bindings; i++)
      reader->unit_ids[count + i] = range.first + i * range.stride;
    count += range.count;
  }
  if (count != num_bindings)
    return DART_JSON_FAIL(reader->json, value, "the host has %d units, and %lld ids", num_bindings,
                          (long long)count);
  return DART_OK;
}

static dart_ret_t read_memory_sizes(reader_t *reader, const json_t *sizes, int32_t count) {
  if (!json_is_array(sizes) || json_array_size(sizes) != (size_t)count)
    return DART_JSON_FAIL(reader->json, sizes, "expected an array of %d sizes, one a memory",
                          count);
  for (int32_t i = 0; i < count; i++) {
    int64_t mib = -1;
    DART_TRY(dart_json_int(reader->json, json_array_get(sizes, (size_t)i), "memory_mib", 0,
                           DART_LIMIT_MEMORY_MIB, &mib));
    reader->memory_mib[i] = (int32_t)mib;
  }
  return DART_OK;
}

static dart_ret_t add_hosts(reader_t *reader, const json_t *entry, int32_t bindings) {
  static const char *const orders[] = {"block", "cyclic"};
  const dart_job_builder_t *builder = reader->builder;
  const dart_host_class_t *host_class =
      &builder->job->host_classes[builder->binding_sets[bindings].host_class];
  const int32_t num_units = host_class->bindings.count;
  const int32_t num_memories = host_class->layout->num_memories;
  const int32_t first_unit = builder->num_units;
  json_t *ids = NULL;
  json_t *sizes = NULL;
  int is_cyclic = 0;
  int32_t machine = 0;
  DART_TRY(get_for_each_host(reader, entry, "unit_ids", &ids));
  DART_TRY(get_for_each_host(reader, entry, "memory_mib", &sizes));
  DART_TRY(dart_json_get_choice(reader->json, entry, "order", orders, 2, &is_cyclic));
  DART_TRY(dart_json_get_int(reader->json, entry, "machine", 1, INT32_MAX, &machine));
  if (ids && is_cyclic)
    return DART_JSON_FAIL(reader->json, entry, "give \"order\" or \"unit_ids\", not both");
  if (first_unit + (int64_t)reader->num_names * num_units > DART_LIMIT_UNITS)
    return DART_JSON_FAIL(reader->json, entry, "the job is past the limit of %d units",
                          DART_LIMIT_UNITS);
  DART_TRY(DART_RESERVE(reader->unit_ids, reader->id_capacity, num_units));
  DART_TRY(DART_RESERVE(reader->memory_mib, reader->memory_capacity, num_memories));
  dart_host_spec_t host = {.name = reader->names.data,
                           .bindings = bindings,
                           .unit_ids = ids || is_cyclic ? reader->unit_ids : NULL,
                           .memory_mib = sizes ? reader->memory_mib : NULL,
                           .boot_id = (uint64_t)machine};
  for (int32_t i = 0; i < reader->num_names; i++, host.name += strlen(host.name) + 1) {
    for (int32_t index = 0; is_cyclic && index < num_units; index++)
      reader->unit_ids[index] = first_unit + index * reader->num_names + i;
    if (ids)
      DART_TRY(read_unit_ids(reader, json_array_get(ids, (size_t)i), num_units));
    if (sizes)
      DART_TRY(read_memory_sizes(reader, json_array_get(sizes, (size_t)i), num_memories));
    DART_TRY(blame(reader, entry, dart_job_builder_add_host(reader->builder, &host)));
  }
  return DART_OK;
}

static dart_ret_t read_entry(reader_t *reader, json_t *entry) {
  static const char *const keys[] = {"!hosts",   "!layout",    "units",   "order",
                                     "unit_ids", "memory_mib", "machine", NULL};
  int32_t layout = 0;
  int32_t bindings = 0;
  DART_TRY(dart_json_check_object(reader->json, entry, "an entry of \"nodes\"", keys));
  DART_TRY(read_names(reader, json_object_get(entry, "hosts")));
  DART_TRY(find_layout(reader, json_object_get(entry, "layout"), &layout));
  DART_TRY(find_bindings(reader, layout, json_object_get(entry, "units"), &bindings));
  return add_hosts(reader, entry, bindings);
}

static dart_ret_t read_network(const reader_t *reader, dart_job_t *job) {
  json_t *value = dart_json_field(reader->json->root, "network");
  if (!value)
    return DART_OK;
  dart_network_t *network = NULL;
  DART_TRY(dart_network_from_json(reader->json, value, &network));
  const dart_ret_t result = dart_network_bind_to_job(network, job, &job->network);
  dart_network_destroy(network);
  return blame(reader, value, result == DART_ERR_NOTFOUND ? DART_ERR_INVAL : result);
}

static dart_ret_t read_job(reader_t *reader, dart_job_t **job) {
  static const char *const keys[] = {"format", "version", "name",           "layouts", "seatings",
                                     "!nodes", "network", "launched_tasks", "watch",   NULL};
  const dart_json_t *json = reader->json;
  int32_t version = 0;
  const char *name = "";
  json_t *nodes = NULL;
  DART_TRY(dart_json_check_format(json, DART_JOB_FORMAT, DART_JOB_VERSION, &version));
  DART_TRY(dart_json_check_object(json, json->root, "the file", keys));
  for (size_t i = 0; i < 2; i++) {
    const char *key = i == 0 ? "layouts" : "seatings";
    const json_t *table = json_object_get(json->root, key);
    if (table && !json_is_object(table))
      return DART_JSON_FAIL(json, table, "\"%s\" must be an object, whose keys are names", key);
  }
  DART_TRY(dart_json_get_text(json, json->root, "name", &name));
  DART_TRY(dart_json_get_array(json, json->root, "nodes", &nodes));
  DART_TRY(blame(reader, json->root, dart_job_builder_new(name, &reader->builder)));
  for (size_t i = 0; i < json_array_size(nodes); i++)
    DART_TRY(read_entry(reader, json_array_get(nodes, i)));
  DART_TRY(blame(reader, nodes, dart_job_builder_finish(reader->builder, job)));
  DART_TRY(dart_json_get_int(json, json->root, "launched_tasks", (*job)->num_units + 1, INT32_MAX,
                             &(*job)->launched_tasks));
  DART_TRY(dart_usage_read(json, dart_json_field(json->root, "watch"), (*job)->num_units,
                           &(*job)->usage));
  return read_network(reader, *job);
}

dart_ret_t dart_job_read(const dart_document_t *document, dart_job_t **job) {
  dart_json_t json;
  reader_t reader = {.json = &json};
  dart_job_t *made = NULL;
  dart_ret_t result = dart_json_parse(&json, document);
  if (result == DART_OK)
    result = read_job(&reader, &made);
  if (result == DART_OK)
    *job = made;
  else
    dart_job_destroy(made);
  free(reader.unit_ids);
  free(reader.memory_mib);
  dart_buffer_release(&reader.names);
  dart_intern_release(&reader.layouts);
  dart_intern_release(&reader.binding_sets);
  dart_job_builder_destroy(reader.builder);
  dart_json_release(&json);
  return result;
}
