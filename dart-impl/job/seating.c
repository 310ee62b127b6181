#include "job/seating.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/series.h"

static bool lists_set(dart_cpulist_t list, const dart_cpuset_t *set) {
  for (int32_t i = 0; i < list.count; i++)
    if (!dart_cpuset_has(set, list.at[i]))
      return false;
  return list.count == dart_cpuset_count(set);
}

/* Unbound units all have one mask, which would otherwise be stored once for each. */
static dart_ret_t store_cpus(dart_seating_t *seating, const dart_cpuset_t *set,
                             dart_cpulist_t previous, dart_cpulist_t *list) {
  if (!lists_set(previous, set))
    return dart_cpulist_from_set(&seating->arena, set, list);
  *list = previous;
  return DART_OK;
}

static dart_ret_t make_room(dart_seating_t *seating) {
  if (seating->count == DART_LIMIT_HOST_UNITS)
    return DART_FAIL(DART_ERR_INVAL, "a host is past the limit of %d units", DART_LIMIT_HOST_UNITS);
  return DART_RESERVE(seating->seats, seating->capacity, seating->count + 1);
}

dart_ret_t dart_seating_repeat_last(dart_seating_t *seating) {
  DART_TRY(make_room(seating));
  seating->seats[seating->count] = seating->seats[seating->count - 1];
  seating->count++;
  return DART_OK;
}

dart_ret_t dart_seating_add(dart_seating_t *seating, const dart_cpuset_t *mask,
                            const dart_cpuset_t *cpuset, dart_seat_settings_t settings) {
  DART_TRY(make_room(seating));
  if (dart_cpuset_next(mask, -1) < 0)
    return DART_FAIL(DART_ERR_INVAL, "a unit has no CPU");
  const dart_seat_t none = {0};
  const dart_seat_t *previous = seating->count > 0 ? &seating->seats[seating->count - 1] : &none;
  dart_seat_t seat = {.settings = settings};
  DART_TRY(store_cpus(seating, mask, previous->mask, &seat.mask));
  if (cpuset)
    DART_TRY(store_cpus(seating, cpuset, previous->cpuset, &seat.cpuset));
  seating->stored_cpus += (seat.mask.at == previous->mask.at ? 0 : seat.mask.count) +
                          (seat.cpuset.at == previous->cpuset.at ? 0 : seat.cpuset.count);
  if (seating->stored_cpus > DART_LIMIT_DISTINCT_CPUS)
    return DART_FAIL(DART_ERR_INVAL, "the units' distinct masks are past the limit of %d CPUs",
                     DART_LIMIT_DISTINCT_CPUS);
  seating->seats[seating->count++] = seat;
  return DART_OK;
}

dart_ret_t dart_seating_add_copy(dart_seating_t *seating, const dart_seat_t *seat) {
  dart_cpuset_t mask = {0};
  dart_cpuset_t cpuset = {0};
  dart_cpulist_add_to(seat->mask, &mask);
  dart_cpulist_add_to(seat->cpuset, &cpuset);
  return dart_seating_add(seating, &mask, &cpuset, seat->settings);
}

void dart_seating_release(dart_seating_t *seating) {
  free(seating->seats);
  dart_arena_release(&seating->arena);
  *seating = (dart_seating_t){0};
}

bool dart_seat_settings_are_equal(dart_seat_settings_t a, dart_seat_settings_t b) {
  return a.quota == b.quota && a.mhz == b.mhz && a.max_threads == b.max_threads &&
         a.omp_threads == b.omp_threads;
}

bool dart_seats_are_equal(const dart_seat_t *a, const dart_seat_t *b) {
  return dart_cpulist_is_equal(a->mask, b->mask) && dart_cpulist_is_equal(a->cpuset, b->cpuset) &&
         dart_seat_settings_are_equal(a->settings, b->settings);
}

int32_t dart_seating_count_repeats(const dart_seating_t *seating, int32_t first) {
  int32_t end = first + 1;
  while (end < seating->count && dart_seats_are_equal(&seating->seats[first], &seating->seats[end]))
    end++;
  return end - first;
}

void dart_seat_settings_pack(dart_seat_settings_t settings, dart_buffer_t *out) {
  dart_pack_real(out, settings.quota);
  dart_pack_int(out, settings.mhz);
  dart_pack_int(out, settings.max_threads);
  dart_pack_int(out, settings.omp_threads);
}

dart_seat_settings_t dart_seat_settings_unpack(dart_unpacker_t *in) {
  dart_seat_settings_t settings;
  settings.quota = dart_unpack_real(in);
  settings.mhz = dart_unpack_within(in, 0, DART_LIMIT_MHZ);
  settings.max_threads = dart_unpack_within(in, 0, INT32_MAX);
  settings.omp_threads = dart_unpack_within(in, 0, INT32_MAX);
  return settings;
}

void dart_seat_pack(const dart_seat_t *seat, dart_buffer_t *out) {
  dart_cpulist_pack(seat->mask, out);
  dart_cpulist_pack(seat->cpuset, out);
  dart_seat_settings_pack(seat->settings, out);
}

/* Whether the seats differ just in that all CPUs of one's mask are so many further on. */
static bool is_shifted(const dart_seat_t *a, const dart_seat_t *b) {
  if (a->mask.count != b->mask.count || !dart_cpulist_is_equal(a->cpuset, b->cpuset) ||
      !dart_seat_settings_are_equal(a->settings, b->settings))
    return false;
  for (int32_t i = 1; a->mask.at != b->mask.at && i < a->mask.count; i++)
    if (a->mask.at[i] - b->mask.at[i] != a->mask.at[0] - b->mask.at[0])
      return false;
  return true;
}

/* A launcher makes rows of seats that are shifts of one another: a seat, and a series of shifts. */
void dart_seating_pack(const dart_seating_t *seating, dart_buffer_t *out) {
  const dart_seat_t *seats = seating->seats;
  int32_t *shifts = DART_NEW(int32_t, seating->count);
  out->failed |= !shifts;
  dart_pack_int(out, seating->count);
  for (int32_t first = 0, end = 1; shifts && first < seating->count; first = end++) {
    for (; end < seating->count && is_shifted(&seats[first], &seats[end]); end++)
      shifts[end] = seats[end].mask.at[0] - seats[first].mask.at[0];
    dart_seat_pack(&seats[first], out);
    dart_pack_int(out, end - first - 1);
    if (end > first + 1)
      dart_series_pack(shifts + first + 1, end - first - 1, out);
  }
  free(shifts);
}

/* The seating has room for `most` more seats, and `shifts` for as many. */
static dart_ret_t unpack_row(dart_unpacker_t *in, dart_seating_t *seating, int32_t most,
                             int32_t *shifts) {
  dart_cpuset_t mask = {0};
  dart_cpuset_t cpuset = {0};
  dart_cpuset_unpack(in, &mask);
  dart_cpuset_unpack(in, &cpuset);
  const dart_seat_settings_t settings = dart_seat_settings_unpack(in);
  const int32_t others = dart_unpack_within(in, 0, most - 1);
  DART_TRY(dart_unpack_status(in));
  DART_TRY(dart_seating_add(seating, &mask, &cpuset, settings));
  const dart_cpulist_t model = seating->seats[seating->count - 1].mask;
  if (others == 0 || model.count == 0)
    return DART_OK;
  shifts[0] = 0;
  dart_series_unpack(in, -model.at[0], DART_LIMIT_CPUS - 1 - model.at[model.count - 1], shifts + 1,
                     others);
  for (int32_t seat = 1; seat <= others; seat++) {
    if (shifts[seat] == shifts[seat - 1]) {
      seating->seats[seating->count] = seating->seats[seating->count - 1];
      seating->count++;
      continue;
    }
    dart_cpuset_clear(&mask);
    for (int32_t i = 0; i < model.count; i++)
      dart_cpuset_add(&mask, model.at[i] + shifts[seat]);
    DART_TRY(dart_seating_add(seating, &mask, &cpuset, settings));
  }
  return DART_OK;
}

dart_ret_t dart_seating_unpack(dart_unpacker_t *in, dart_seating_t *seating) {
  const int32_t count = dart_unpack_within(in, 0, DART_LIMIT_HOST_UNITS);
  DART_TRY(DART_RESERVE(seating->seats, seating->capacity, count));
  int32_t *shifts = DART_NEW(int32_t, count);
  dart_ret_t result = shifts ? DART_OK : DART_ERR_NOMEM;
  while (result == DART_OK && seating->count < count)
    result = unpack_row(in, seating, count - seating->count, shifts);
  free(shifts);
  return result == DART_OK ? dart_unpack_status(in) : result;
}
