#include "job/bindings.h"

#include <stdlib.h>
#include <string.h>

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

static dart_ret_t store_list(dart_host_bindings_t *bindings, dart_cpulist_t previous,
                             dart_cpulist_t *list) {
  if (dart_cpulist_is_equal(previous, *list)) {
    *list = previous;
    return DART_OK;
  }
  bindings->stored_cpus += list->count;
  if (list->count > 0)
    list->at = dart_arena_copy(&bindings->arena, list->at, list->count, sizeof *list->at);
  return list->at || list->count == 0 ? DART_OK : DART_ERR_NOMEM;
}

static dart_ret_t store_texts(dart_host_bindings_t *bindings, dart_unit_settings_t previous,
                              dart_unit_settings_t *settings) {
  for (const dart_unit_field_t *field = dart_unit_fields; field->key; field++) {
    if (field->type != DART_FIELD_TEXT || !dart_unit_field_is_set(field, *settings))
      continue;
    const char **text = &DART_FIELD_IN(settings, field, const char *);
    const char *known = DART_FIELD_IN(&previous, field, const char *);
    *text =
        known && strcmp(known, *text) == 0 ? known : dart_arena_copy_text(&bindings->arena, *text);
    if (!*text)
      return DART_ERR_NOMEM;
  }
  return DART_OK;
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

/* `mask` and `cpuset`, unless NULL, replace the binding's own. */
static dart_ret_t store(dart_host_bindings_t *bindings, dart_binding_t binding,
                        const dart_cpuset_t *mask, const dart_cpuset_t *cpuset) {
  DART_TRY(make_room(bindings));
  const dart_binding_t none = {0};
  const dart_binding_t *previous = bindings->count > 0 ? &bindings->at[bindings->count - 1] : &none;
  DART_TRY(mask ? store_cpus(bindings, mask, previous->mask, &binding.mask)
                : store_list(bindings, previous->mask, &binding.mask));
  if (binding.mask.count == 0)
    return DART_FAIL(DART_ERR_INVAL, "a unit has no CPU");
  DART_TRY(cpuset ? store_cpus(bindings, cpuset, previous->cpuset, &binding.cpuset)
                  : store_list(bindings, previous->cpuset, &binding.cpuset));
  DART_TRY(store_list(bindings, previous->allocation, &binding.allocation));
  DART_TRY(store_list(bindings, previous->gpus, &binding.gpus));
  DART_TRY(store_texts(bindings, previous->settings, &binding.settings));
  if (bindings->stored_cpus > DART_LIMIT_DISTINCT_CPUS)
    return DART_FAIL(DART_ERR_INVAL, "the units' distinct masks are past the limit of %d CPUs",
                     DART_LIMIT_DISTINCT_CPUS);
  bindings->at[bindings->count++] = binding;
  return DART_OK;
}

dart_ret_t dart_host_bindings_append(dart_host_bindings_t *bindings,
                                     const dart_binding_t *binding) {
  return store(bindings, *binding, NULL, NULL);
}

dart_ret_t dart_host_bindings_append_on(dart_host_bindings_t *bindings,
                                        const dart_binding_t *binding, const dart_cpuset_t *mask) {
  return store(bindings, *binding, mask, NULL);
}

dart_ret_t dart_host_bindings_add(dart_host_bindings_t *bindings, const dart_cpuset_t *mask,
                                  const dart_cpuset_t *cpuset, dart_unit_settings_t settings) {
  return store(bindings, (dart_binding_t){.settings = settings}, mask, cpuset);
}

dart_ret_t dart_host_bindings_copy(dart_host_bindings_t *copy,
                                   const dart_host_bindings_t *bindings) {
  DART_TRY(DART_RESERVE(copy->at, copy->capacity, bindings->count));
  for (int32_t index = 0; index < bindings->count; index++) {
    const dart_binding_t *binding = &bindings->at[index];
    DART_TRY(index > 0 && dart_bindings_are_equal(binding, binding - 1)
                 ? dart_host_bindings_repeat_last(copy)
                 : dart_host_bindings_append(copy, binding));
  }
  return DART_OK;
}

void dart_host_bindings_release(dart_host_bindings_t *bindings) {
  if (bindings->capacity > 0)
    free(bindings->at);
  dart_arena_release(&bindings->arena);
  *bindings = (dart_host_bindings_t){0};
}

static bool are_equal_but_for_masks(const dart_binding_t *a, const dart_binding_t *b) {
  return dart_cpulist_is_equal(a->cpuset, b->cpuset) &&
         dart_cpulist_is_equal(a->allocation, b->allocation) && a->gpu_access == b->gpu_access &&
         dart_cpulist_is_equal(a->gpus, b->gpus) &&
         dart_unit_settings_are_equal(a->settings, b->settings);
}

bool dart_bindings_are_equal(const dart_binding_t *a, const dart_binding_t *b) {
  return dart_cpulist_is_equal(a->mask, b->mask) && are_equal_but_for_masks(a, b);
}

int32_t dart_host_bindings_count_repeats(const dart_host_bindings_t *bindings, int32_t first) {
  int32_t end = first + 1;
  while (end < bindings->count && dart_bindings_are_equal(&bindings->at[first], &bindings->at[end]))
    end++;
  return end - first;
}

void dart_binding_pack(const dart_binding_t *binding, dart_buffer_t *out) {
  dart_cpulist_pack(binding->mask, out);
  dart_cpulist_pack(binding->cpuset, out);
  dart_cpulist_pack(binding->allocation, out);
  dart_cpulist_pack(binding->gpus, out);
  dart_pack_int(out, binding->gpu_access);
  dart_unit_settings_pack(binding->settings, out);
}

static dart_ret_t unpack_binding(dart_unpacker_t *in, dart_arena_t *arena,
                                 dart_binding_t *binding) {
  dart_cpulist_t *const lists[] = {&binding->mask, &binding->cpuset, &binding->allocation,
                                   &binding->gpus};
  dart_cpuset_t set = {0};
  for (size_t i = 0; i < DART_COUNT_OF(lists); i++) {
    dart_cpuset_unpack(in, &set);
    DART_TRY(dart_cpulist_from_set(arena, &set, lists[i]));
  }
  binding->gpu_access = (dart_gpu_access_t)dart_unpack_within(in, 0, DART_GPUS_UNKNOWN);
  binding->settings = dart_unit_settings_unpack(in);
  return dart_unpack_status(in);
}

/* Whether the bindings are equal but for a constant offset between their masks' CPUs. */
static bool is_shifted(const dart_binding_t *a, const dart_binding_t *b) {
  if (a->mask.count != b->mask.count || !are_equal_but_for_masks(a, b))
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
                             int32_t *shifts, dart_arena_t *scratch) {
  dart_cpuset_t mask = {0};
  dart_binding_t binding = {0};
  DART_TRY(unpack_binding(in, scratch, &binding));
  const int32_t others = dart_unpack_within(in, 0, most - 1);
  DART_TRY(dart_unpack_status(in));
  DART_TRY(dart_host_bindings_append(bindings, &binding));
  const dart_cpulist_t base = binding.mask;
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
    DART_TRY(dart_host_bindings_append_on(bindings, &binding, &mask));
  }
  return DART_OK;
}

dart_ret_t dart_host_bindings_unpack(dart_unpacker_t *in, dart_host_bindings_t *bindings) {
  const int32_t count = dart_unpack_within(in, 0, DART_LIMIT_HOST_UNITS);
  DART_TRY(DART_RESERVE(bindings->at, bindings->capacity, count));
  dart_arena_t scratch = {0};
  int32_t *shifts = NULL;
  dart_ret_t result = DART_ARENA_ALLOC(&scratch, shifts, count);
  while (result == DART_OK && bindings->count < count)
    result = unpack_run(in, bindings, count - bindings->count, shifts, &scratch);
  dart_arena_release(&scratch);
  return result == DART_OK ? dart_unpack_status(in) : result;
}
