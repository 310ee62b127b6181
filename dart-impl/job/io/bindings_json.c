#include <string.h>

#include "base/array.h"
#include "base/json_write.h"
#include "base/text.h"
#include "job/io/job_file.h"

static const char *const keywords[] = {"cpu", "core", "cache", "numa", "package"};
static const dart_locality_scope_t keyword_scopes[] = {
    DART_LOCALITY_SCOPE_CPU, DART_LOCALITY_SCOPE_CORE, DART_LOCALITY_SCOPE_CACHE,
    DART_LOCALITY_SCOPE_NUMA, DART_LOCALITY_SCOPE_PACKAGE};

static dart_ret_t bind_to_slices(const dart_layout_t *layout, int32_t count,
                                 dart_host_bindings_t *bindings) {
  dart_cpuset_t mask = {0};
  for (int32_t i = 0; i < count; i++) {
    dart_layout_slice(layout, i, count, &mask);
    DART_TRY(dart_host_bindings_add(bindings, &mask, NULL, (dart_unit_settings_t){0}));
  }
  return DART_OK;
}

static dart_ret_t bind_one_to_each(const dart_layout_t *layout, const char *keyword,
                                   dart_host_bindings_t *bindings) {
  const int index = dart_name_index(keyword, keywords, DART_COUNT_OF(keywords));
  if (index < 0)
    return DART_FAIL(DART_ERR_INVAL,
                     "\"units\" is \"%.80s\", which is no key of \"seatings\", nor one of cpu, "
                     "core, cache, numa and package",
                     keyword);
  const dart_locality_scope_t scope = keyword_scopes[index];
  if (scope >= DART_LOCALITY_SCOPE_CORE)
    return bind_to_slices(
        layout, scope == DART_LOCALITY_SCOPE_CPU ? layout->num_cpus : layout->num_cores, bindings);
  dart_cpuset_t mask = {0};
  for (int32_t owner = 0; owner < dart_layout_count(layout, scope); owner++) {
    dart_cpuset_clear(&mask);
    for (int32_t core = 0; core < layout->num_cores; core++)
      if (dart_layout_owner(layout, core, scope) == owner)
        dart_layout_core_cpus(layout, core, &mask);
    if (dart_cpuset_count(&mask) > 0)
      DART_TRY(dart_host_bindings_add(bindings, &mask, NULL, (dart_unit_settings_t){0}));
  }
  if (bindings->count == 0)
    return DART_FAIL(DART_ERR_INVAL, "\"units\" is \"%s\", and the layout states none", keyword);
  return DART_OK;
}

static dart_ret_t read_field(const dart_json_t *json, const json_t *object,
                             const dart_unit_field_t *field, dart_unit_settings_t *settings) {
  switch (field->type) {
  case DART_FIELD_COUNT:
    return dart_json_get_int(json, object, field->key, 1, field->highest,
                             &DART_FIELD_IN(settings, field, int32_t));
  case DART_FIELD_CHOICE:
    return dart_json_get_choice(json, object, field->key, field->names, (size_t)field->highest + 1,
                                &DART_FIELD_IN(settings, field, int32_t));
  case DART_FIELD_REAL:
    return dart_json_get_real(json, object, field->key, 1e-9, field->highest,
                              &DART_FIELD_IN(settings, field, double));
  default:
    return dart_json_get_text(json, object, field->key,
                              &DART_FIELD_IN(settings, field, const char *));
  }
}

static dart_ret_t read_settings(const dart_json_t *json, json_t *object,
                                dart_unit_settings_t *settings) {
  const char *keys[64] = {"!cpus", "count", "cpuset", "allocation", "gpus"};
  const char **key = keys;
  while (*key)
    key++;
  for (const dart_unit_field_t *field = dart_unit_fields; field->key; field++)
    *key++ = field->key;
  DART_TRY(dart_json_check_object(json, object, "a unit", keys));
  for (const dart_unit_field_t *field = dart_unit_fields; field->key; field++)
    DART_TRY(read_field(json, object, field, settings));
  return DART_OK;
}

typedef struct {
  const dart_json_t *json;
  const dart_layout_t *layout;
  dart_binding_t binding;
  dart_cpuset_t set;
  dart_arena_t arena;
} reader_t;

/* Reads the object's list of CPUs, if it has one. That must hold those of `inner`. */
static dart_ret_t read_around(reader_t *reader, const json_t *object, const char *key,
                              dart_cpulist_t inner, dart_cpulist_t *list) {
  if (!dart_json_field(object, key))
    return DART_OK;
  DART_TRY(dart_layout_read_cpus(reader->json, dart_json_field(object, key), reader->layout,
                                 &reader->set));
  DART_TRY(dart_cpulist_from_set(&reader->arena, &reader->set, list));
  for (int32_t i = 0; i < inner.count && list->count > 0; i++)
    if (!dart_cpuset_has(&reader->set, inner.at[i]))
      return DART_JSON_FAIL(reader->json, object, "CPU %d is outside the unit's \"%s\"",
                            inner.at[i], key);
  return DART_OK;
}

static dart_ret_t read_gpus(reader_t *reader, const json_t *value) {
  char number[24];
  snprintf(number, sizeof number, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
  const char *text = json_is_integer(value) ? number : json_string_value(value);
  const bool is_unknown = text && strcmp(text, "unknown") == 0;
  if (!text || dart_cpuset_parse(&reader->set, is_unknown ? "" : text) != DART_OK)
    return DART_JSON_FAIL(reader->json, value,
                          "expected a list of GPU indexes, such as \"0,2\", or \"unknown\"");
  reader->binding.gpu_access = is_unknown ? DART_GPUS_UNKNOWN : DART_GPUS_LISTED;
  return dart_cpulist_from_set(&reader->arena, &reader->set, &reader->binding.gpus);
}

static dart_ret_t read_binding(reader_t *reader, json_t *value, dart_host_bindings_t *bindings) {
  const dart_json_t *json = reader->json;
  dart_binding_t *binding = &reader->binding;
  *binding = (dart_binding_t){0};
  int32_t count = 1;
  if (json_is_object(value)) {
    DART_TRY(read_settings(json, value, &binding->settings));
    DART_TRY(dart_json_get_int(json, value, "count", 0, DART_LIMIT_HOST_UNITS, &count));
  }
  DART_TRY(dart_layout_read_cpus(json,
                                 json_is_object(value) ? json_object_get(value, "cpus") : value,
                                 reader->layout, &reader->set));
  DART_TRY(dart_cpulist_from_set(&reader->arena, &reader->set, &binding->mask));
  DART_TRY(read_around(reader, value, "cpuset", binding->mask, &binding->cpuset));
  DART_TRY(read_around(reader, value, "allocation",
                       binding->cpuset.count > 0 ? binding->cpuset : binding->mask,
                       &binding->allocation));
  if (dart_json_field(value, "gpus"))
    DART_TRY(read_gpus(reader, dart_json_field(value, "gpus")));
  dart_ret_t result = DART_OK;
  for (int32_t i = 0; i < count && result == DART_OK; i++)
    result = i == 0 ? dart_host_bindings_append(bindings, binding)
                    : dart_host_bindings_repeat_last(bindings);
  return dart_json_blame_if_invalid(json, value, result);
}

dart_ret_t dart_host_bindings_read(const dart_json_t *json, json_t *value,
                                   const dart_layout_t *layout, dart_host_bindings_t *bindings) {
  reader_t reader = {.json = json, .layout = layout};
  for (size_t i = 0; i < json_array_size(value); i++) {
    const dart_ret_t result = read_binding(&reader, json_array_get(value, i), bindings);
    dart_arena_release(&reader.arena);
    DART_TRY(result);
  }
  if (json_is_array(value))
    return DART_OK;
  int64_t count = 0;
  if (!json_is_string(value))
    DART_TRY(dart_json_int(json, value, "units", 0, DART_LIMIT_HOST_UNITS, &count));
  const dart_ret_t result = json_is_string(value)
                                ? bind_one_to_each(layout, json_string_value(value), bindings)
                                : bind_to_slices(layout, (int32_t)count, bindings);
  return dart_json_blame_if_invalid(json, value, result);
}

static json_t *field_to_json(const dart_unit_field_t *field, dart_unit_settings_t settings) {
  switch (field->type) {
  case DART_FIELD_COUNT:
    return json_integer(DART_FIELD_IN(&settings, field, int32_t));
  case DART_FIELD_CHOICE:
    return json_string(field->names[DART_FIELD_IN(&settings, field, int32_t)]);
  case DART_FIELD_REAL:
    return json_real(DART_FIELD_IN(&settings, field, double));
  default:
    return dart_json_string(DART_FIELD_IN(&settings, field, const char *));
  }
}

static json_t *cpus_unless_empty(dart_cpulist_t cpus) {
  return cpus.count > 0 ? dart_cpulist_to_json(cpus) : json_null();
}

static json_t *binding_to_json(const dart_binding_t *binding, int32_t count) {
  if (count == 1 && dart_bindings_are_equal(binding, &(dart_binding_t){.mask = binding->mask}))
    return dart_cpulist_to_json(binding->mask);
  json_t *object =
      json_pack("{so so so so so}", "cpus", dart_cpulist_to_json(binding->mask), "count",
                dart_json_at_least(count, 2), "cpuset", cpus_unless_empty(binding->cpuset),
                "allocation", cpus_unless_empty(binding->allocation), "gpus",
                binding->gpu_access == DART_GPUS_ANY      ? json_null()
                : binding->gpu_access == DART_GPUS_LISTED ? dart_cpulist_to_json(binding->gpus)
                                                          : json_string("unknown"));
  for (const dart_unit_field_t *field = dart_unit_fields; field->key; field++)
    if (dart_unit_field_is_set(field, binding->settings))
      object = dart_json_put(object, field->key, field_to_json(field, binding->settings));
  return dart_json_without_nulls(object);
}

int32_t dart_host_bindings_version(const dart_host_bindings_t *bindings) {
  int32_t version = 1;
  DART_EACH(const dart_binding_t, it, bindings->at, bindings->count) {
    if (it->allocation.count > 0 || it->gpu_access != DART_GPUS_ANY)
      version = DART_MAX(version, 2);
    for (const dart_unit_field_t *field = dart_unit_fields; field->key; field++)
      if (field->version > version && dart_unit_field_is_set(field, it->settings))
        version = field->version;
  }
  return version;
}

json_t *dart_host_bindings_to_json(const dart_host_bindings_t *bindings) {
  json_t *array = json_array();
  for (int32_t index = 0, repeats = 0; index < bindings->count; index += repeats) {
    repeats = dart_host_bindings_count_repeats(bindings, index);
    array = dart_json_push(array, binding_to_json(&bindings->at[index], repeats));
  }
  return array;
}
