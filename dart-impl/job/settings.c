#include "job/settings.h"

#include <string.h>

#include "base/limits.h"

const char *const dart_omp_bind_names[DART_NUM_OMP_BINDS] = {NULL,      "false", "true",
                                                             "primary", "close", "spread"};

#define FIELD(name) #name, offsetof(dart_unit_settings_t, name)

const dart_unit_field_t dart_unit_fields[] = {
    {FIELD(quota), NULL, DART_FIELD_REAL, 1000000000, 1},
    {FIELD(mhz), NULL, DART_FIELD_COUNT, DART_LIMIT_MHZ, 1},
    {FIELD(max_threads), NULL, DART_FIELD_COUNT, INT32_MAX, 1},
    {FIELD(omp_threads), NULL, DART_FIELD_COUNT, INT32_MAX, 1},
    {FIELD(omp_proc_bind), dart_omp_bind_names, DART_FIELD_CHOICE, DART_NUM_OMP_BINDS - 1, 2},
    {FIELD(omp_places), NULL, DART_FIELD_TEXT, 0, 2},
    {FIELD(allocated_cpus), NULL, DART_FIELD_COUNT, DART_LIMIT_CPUS, 2},
    {FIELD(allocated_gpus), NULL, DART_FIELD_COUNT, DART_LIMIT_DEVICES, 2},
    {FIELD(shmem_mbps), NULL, DART_FIELD_COUNT, INT32_MAX, 2},
    {0}};

static size_t size_of(const dart_unit_field_t *field) {
  return field->type == DART_FIELD_REAL   ? sizeof(double)
         : field->type == DART_FIELD_TEXT ? sizeof(const char *)
                                          : sizeof(int32_t);
}

static bool is_equal_in(const dart_unit_field_t *field, dart_unit_settings_t *a,
                        dart_unit_settings_t *b) {
  if (field->type == DART_FIELD_REAL)
    return DART_FIELD_IN(a, field, double) == DART_FIELD_IN(b, field, double);
  if (field->type != DART_FIELD_TEXT)
    return DART_FIELD_IN(a, field, int32_t) == DART_FIELD_IN(b, field, int32_t);
  const char *one = DART_FIELD_IN(a, field, const char *);
  const char *other = DART_FIELD_IN(b, field, const char *);
  return one == other || (one && other && strcmp(one, other) == 0);
}

bool dart_unit_field_is_set(const dart_unit_field_t *field, dart_unit_settings_t settings) {
  return !is_equal_in(field, &settings, &(dart_unit_settings_t){0});
}

bool dart_unit_settings_are_equal(dart_unit_settings_t a, dart_unit_settings_t b) {
  for (const dart_unit_field_t *field = dart_unit_fields; field->key; field++)
    if (!is_equal_in(field, &a, &b))
      return false;
  return true;
}

void dart_unit_settings_override(dart_unit_settings_t *settings, dart_unit_settings_t stated) {
  for (const dart_unit_field_t *field = dart_unit_fields; field->key; field++)
    if (dart_unit_field_is_set(field, stated))
      memcpy(&DART_FIELD_IN(settings, field, char), &DART_FIELD_IN(&stated, field, char),
             size_of(field));
}

/* Most are unset, so a mask of the others comes first. */
void dart_unit_settings_pack(dart_unit_settings_t settings, dart_buffer_t *out) {
  int64_t present = 0;
  for (int i = 0; dart_unit_fields[i].key; i++)
    present |= (int64_t)dart_unit_field_is_set(&dart_unit_fields[i], settings) << i;
  dart_pack_int(out, present);
  for (const dart_unit_field_t *field = dart_unit_fields; field->key; field++, present >>= 1) {
    if (!(present & 1))
      continue;
    if (field->type == DART_FIELD_REAL)
      dart_pack_real(out, DART_FIELD_IN(&settings, field, double));
    else if (field->type == DART_FIELD_TEXT)
      dart_pack_text(out, DART_FIELD_IN(&settings, field, const char *));
    else
      dart_pack_int(out, DART_FIELD_IN(&settings, field, int32_t));
  }
}

dart_unit_settings_t dart_unit_settings_unpack(dart_unpacker_t *in) {
  dart_unit_settings_t settings = {0};
  int64_t present = dart_unpack_int(in);
  for (const dart_unit_field_t *field = dart_unit_fields; field->key; field++, present >>= 1) {
    if (!(present & 1))
      continue;
    if (field->type == DART_FIELD_REAL)
      DART_FIELD_IN(&settings, field, double) = dart_unpack_real(in);
    else if (field->type == DART_FIELD_TEXT)
      DART_FIELD_IN(&settings, field, const char *) = dart_unpack_text(in);
    else
      DART_FIELD_IN(&settings, field, int32_t) = dart_unpack_within(in, 1, field->highest);
  }
  return settings;
}
