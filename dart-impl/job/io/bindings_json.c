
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

static dart_ret_t read_binding(const dart_json_t *json, json_t *value, const dart_layout_t *layout,
                               dart_host_bindings_t *bindings) {
  static const char *const keys[] = {"!cpus", "count",       "cpuset",      "quota",
                                     "mhz",   "max_threads", "omp_threads", NULL};
  dart_cpuset_t mask = {0};
  dart_cpuset_t cpuset = {0};
  dart_unit_settings_t settings = {0};
  int32_t count = 1;
  if (json_is_object(value)) {
    DART_TRY(dart_json_check_object(json, value, "a unit", keys));
    DART_TRY(dart_json_get_int(json, value, "count", 0, DART_LIMIT_HOST_UNITS, &count));
    DART_TRY(dart_json_get_real(json, value, "quota", 1e-9, 1e9, &settings.quota));
    DART_TRY(dart_json_get_int(json, value, "mhz", 1, DART_LIMIT_MHZ, &settings.mhz));
    DART_TRY(dart_json_get_int(json, value, "max_threads", 1, INT32_MAX, &settings.max_threads));
    DART_TRY(dart_json_get_int(json, value, "omp_threads", 1, INT32_MAX, &settings.omp_threads));
    const json_t *allowed = dart_json_field(value, "cpuset");
    if (allowed)
      DART_TRY(dart_layout_read_cpus(json, allowed, layout, &cpuset));
  }
  DART_TRY(dart_layout_read_cpus(
      json, json_is_object(value) ? json_object_get(value, "cpus") : value, layout, &mask));
  if (dart_cpuset_count(&cpuset) > 0)
    DART_CPUSET_EACH(cpu, &mask)
      if (!dart_cpuset_has(&cpuset, cpu))
        return DART_JSON_FAIL(json, value, "CPU %d is outside the unit's \"cpuset\"", cpu);
  dart_ret_t result = DART_OK;
  for (int32_t i = 0; i < count && result == DART_OK; i++)
    result = i == 0 ? dart_host_bindings_add(bindings, &mask, &cpuset, settings)
                    : dart_host_bindings_repeat_last(bindings);
  return dart_json_blame_if_invalid(json, value, result);
}

dart_ret_t dart_host_bindings_read(const dart_json_t *json, json_t *value,
                                   const dart_layout_t *layout, dart_host_bindings_t *bindings) {
  for (size_t i = 0; i < json_array_size(value); i++)
    DART_TRY(read_binding(json, json_array_get(value, i), layout, bindings));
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

static json_t *binding_to_json(const dart_binding_t *binding, int32_t count) {
  const dart_unit_settings_t settings = binding->settings;
  if (count == 1 && binding->cpuset.count == 0 &&
      dart_unit_settings_are_equal(settings, (dart_unit_settings_t){0}))
    return dart_cpulist_to_json(binding->mask);
  return dart_json_without_nulls(
      json_pack("{so so so so so so so}", "cpus", dart_cpulist_to_json(binding->mask), "count",
                dart_json_at_least(count, 2), "cpuset",
                binding->cpuset.count > 0 ? dart_cpulist_to_json(binding->cpuset) : json_null(),
                "quota", settings.quota > 0 ? json_real(settings.quota) : json_null(), "mhz",
                dart_json_at_least(settings.mhz, 1), "max_threads",
                dart_json_at_least(settings.max_threads, 1), "omp_threads",
                dart_json_at_least(settings.omp_threads, 1)));
}

json_t *dart_host_bindings_to_json(const dart_host_bindings_t *bindings) {
  json_t *array = json_array();
  for (int32_t index = 0, repeats = 0; index < bindings->count; index += repeats) {
    repeats = dart_host_bindings_count_repeats(bindings, index);
    array = dart_json_push(array, binding_to_json(&bindings->at[index], repeats));
  }
  return array;
}
