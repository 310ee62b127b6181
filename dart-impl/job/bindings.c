#include "job/bindings.h"

#include <stdlib.h>

#include "base/array.h"

static bool list_equals_set(dart_cpulist_t list, const dart_cpuset_t *set) {
  for (int32_t i = 0; i < list.count; i++)
    if (!dart_cpuset_has(set, list.at[i]))
      return false;
  return list.count == dart_cpuset_count(set);
}

/* Reuses the previous list if it is equal, so that unbound units share one stored mask. */
static dart_ret_t store_cpus(dart_host_bindings_t *bindings, const dart_cpuset_t *set,
                             dart_cpulist_t previous, dart_cpulist_t *list) {
  *list = previous;
  if (list_equals_set(previous, set))
    return DART_OK;
  bindings->stored_cpus += dart_cpuset_count(set);
  return dart_cpulist_from_set(&bindings->arena, set, list);
}

static dart_ret_t make_room(dart_host_bindings_t *bindings) {
  if (bindings->count == DART_LIMIT_HOST_UNITS)
    return DART_FAIL(DART_ERR_INVAL, "a host is past the limit of %d units", DART_LIMIT_HOST_UNITS);
  return DART_RESERVE(bindings->at, bindings->capacity, bindings->count + 1);
}

dart_ret_t dart_host_bindings_repeat_last(dart_host_bindings_t *bindings) {
  DART_TRY(make_room(bindings));
  bindings->at[bindings->count] = bindings->at[bindings->count - 1];
  bindings->count++;
  return DART_OK;
}

dart_ret_t dart_host_bindings_add(dart_host_bindings_t *bindings, const dart_cpuset_t *mask,
                                  const dart_cpuset_t *cpuset, dart_unit_settings_t settings) {
  DART_TRY(make_room(bindings));
  if (dart_cpuset_next(mask, -1) < 0)
    return DART_FAIL(DART_ERR_INVAL, "a unit has no CPU");
  const dart_binding_t none = {0};
  const dart_binding_t *previous = bindings->count > 0 ? &bindings->at[bindings->count - 1] : &none;
  dart_binding_t binding = {.settings = settings};
  DART_TRY(store_cpus(bindings, mask, previous->mask, &binding.mask));
  if (cpuset)
    DART_TRY(store_cpus(bindings, cpuset, previous->cpuset, &binding.cpuset));
  if (bindings->stored_cpus > DART_LIMIT_DISTINCT_CPUS)
    return DART_FAIL(DART_ERR_INVAL, "the units' distinct masks are past the limit of %d CPUs",
                     DART_LIMIT_DISTINCT_CPUS);
  bindings->at[bindings->count++] = binding;
  return DART_OK;
}

dart_ret_t dart_host_bindings_copy(dart_host_bindings_t *copy,
                                   const dart_host_bindings_t *bindings) {
  DART_TRY(DART_RESERVE(copy->at, copy->capacity, bindings->count));
  for (int32_t index = 0; index < bindings->count; index++) {
    const dart_binding_t *binding = &bindings->at[index];
    if (index > 0 && dart_bindings_are_equal(binding, binding - 1)) {
      DART_TRY(dart_host_bindings_repeat_last(copy));
      continue;
    }
    dart_cpuset_t mask = {0};
    dart_cpuset_t cpuset = {0};
    dart_cpulist_add_to(binding->mask, &mask);
    dart_cpulist_add_to(binding->cpuset, &cpuset);
    DART_TRY(dart_host_bindings_add(copy, &mask, &cpuset, binding->settings));
  }
  return DART_OK;
}

void dart_host_bindings_release(dart_host_bindings_t *bindings) {
  free(bindings->at);
  dart_arena_release(&bindings->arena);
  *bindings = (dart_host_bindings_t){0};
}

bool dart_unit_settings_are_equal(dart_unit_settings_t a, dart_unit_settings_t b) {
  return a.quota == b.quota && a.mhz == b.mhz && a.max_threads == b.max_threads &&
         a.omp_threads == b.omp_threads;
}

bool dart_bindings_are_equal(const dart_binding_t *a, const dart_binding_t *b) {
  return dart_cpulist_is_equal(a->mask, b->mask) && dart_cpulist_is_equal(a->cpuset, b->cpuset) &&
         dart_unit_settings_are_equal(a->settings, b->settings);
}

int32_t dart_host_bindings_count_repeats(const dart_host_bindings_t *bindings, int32_t first) {
  int32_t end = first + 1;
  while (end < bindings->count && dart_bindings_are_equal(&bindings->at[first], &bindings->at[end]))
    end++;
  return end - first;
}

void dart_unit_settings_pack(dart_unit_settings_t settings, dart_buffer_t *out) {
  dart_pack_real(out, settings.quota);
  dart_pack_int(out, settings.mhz);
  dart_pack_int(out, settings.max_threads);
  dart_pack_int(out, settings.omp_threads);
}

dart_unit_settings_t dart_unit_settings_unpack(dart_unpacker_t *in) {
  dart_unit_settings_t settings;
  settings.quota = dart_unpack_real(in);
  settings.mhz = dart_unpack_within(in, 0, DART_LIMIT_MHZ);
  settings.max_threads = dart_unpack_within(in, 0, INT32_MAX);
  settings.omp_threads = dart_unpack_within(in, 0, INT32_MAX);
  return settings;
}

void dart_binding_pack(const dart_binding_t *binding, dart_buffer_t *out) {
  dart_cpulist_pack(binding->mask, out);
  dart_cpulist_pack(binding->cpuset, out);
  dart_unit_settings_pack(binding->settings, out);
}

/* Whether the bindings are equal but for a constant offset between their masks' CPUs. */
static bool is_shifted(const dart_binding_t *a, const dart_binding_t *b) {
  if (a->mask.count != b->mask.count || !dart_cpulist_is_equal(a->cpuset, b->cpuset) ||
      !dart_unit_settings_are_equal(a->settings, b->settings))
    return false;
  for (int32_t i = 1; a->mask.at != b->mask.at && i < a->mask.count; i++)
    if (a->mask.at[i] - b->mask.at[i] != a->mask.at[0] - b->mask.at[0])
      return false;
  return true;
}

/* Masks are mostly shifts of one another, so each run is sent as one binding and its shifts. */
void dart_host_bindings_pack(const dart_host_bindings_t *bindings, dart_buffer_t *out) {
  const dart_binding_t *at = bindings->at;
  int32_t *shifts = DART_NEW(int32_t, bindings->count);
  out->failed |= !shifts;
  dart_pack_int(out, bindings->count);
  for (int32_t first = 0, end = 1; shifts && first < bindings->count; first = end++) {
    for (; end < bindings->count && is_shifted(&at[first], &at[end]); end++)
      shifts[end] = at[end].mask.at[0] - at[first].mask.at[0];
    dart_binding_pack(&at[first], out);
    dart_pack_int(out, end - first - 1);
    if (end > first + 1)
      dart_series_pack(shifts + first + 1, end - first - 1, out);
  }
  free(shifts);
}

/* Reads one such run. `bindings` and `shifts` each have room for `most` more items. */
static dart_ret_t unpack_run(dart_unpacker_t *in, dart_host_bindings_t *bindings, int32_t most,
                             int32_t *shifts) {
  dart_cpuset_t mask = {0};
  dart_cpuset_t cpuset = {0};
  dart_cpuset_unpack(in, &mask);
  dart_cpuset_unpack(in, &cpuset);
  const dart_unit_settings_t settings = dart_unit_settings_unpack(in);
  const int32_t others = dart_unpack_within(in, 0, most - 1);
  DART_TRY(dart_unpack_status(in));
  DART_TRY(dart_host_bindings_add(bindings, &mask, &cpuset, settings));
  const dart_cpulist_t base = bindings->at[bindings->count - 1].mask;
  if (others == 0 || base.count == 0)
    return DART_OK;
  shifts[0] = 0;
  dart_series_unpack(in, -base.at[0], DART_LIMIT_CPUS - 1 - base.at[base.count - 1], shifts + 1,
                     others);
  for (int32_t index = 1; index <= others; index++) {
    if (shifts[index] == shifts[index - 1]) {
      DART_TRY(dart_host_bindings_repeat_last(bindings));
      continue;
    }
    dart_cpuset_clear(&mask);
    for (int32_t i = 0; i < base.count; i++)
      dart_cpuset_add(&mask, base.at[i] + shifts[index]);
    DART_TRY(dart_host_bindings_add(bindings, &mask, &cpuset, settings));
  }
  return DART_OK;
}

dart_ret_t dart_host_bindings_unpack(dart_unpacker_t *in, dart_host_bindings_t *bindings) {
  const int32_t count = dart_unpack_within(in, 0, DART_LIMIT_HOST_UNITS);
  DART_TRY(DART_RESERVE(bindings->at, bindings->capacity, count));
  int32_t *shifts = DART_NEW(int32_t, count);
  dart_ret_t result = shifts ? DART_OK : DART_ERR_NOMEM;
  while (result == DART_OK && bindings->count < count)
    result = unpack_run(in, bindings, count - bindings->count, shifts);
  free(shifts);
  return result == DART_OK ? dart_unpack_status(in) : result;
}
