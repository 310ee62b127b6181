#include "discover/neighbours.h"

#include <string.h>

#include "base/array.h"
#include "base/limits.h"
#include "discover/fallback.h"
#include "hardware/process.h"

/* An offer is these four numbers, in 11 bytes. Linux has no more pids than that. */
enum {
  BOOT_ID,
  PID,
  FD,
  COOKIE,
  NUM_FIELDS,
  OFFER_BYTES = 11
};
static const int field_bits[NUM_FIELDS] = {[BOOT_ID] = 26, [PID] = 22, [FD] = 20, [COOKIE] = 20};

static void write_offer(const uint32_t fields[NUM_FIELDS], uint8_t offer[OFFER_BYTES]) {
  for (int field = 0, at = 0; field < NUM_FIELDS; field++)
    for (int bit = 0; bit < field_bits[field]; bit++, at++)
      offer[at / 8] |= (uint8_t)((fields[field] >> bit & 1) << at % 8);
}

static uint32_t read_field(const uint8_t *offers, int unit, int field) {
  int at = 0;
  for (int earlier = 0; earlier < field; earlier++)
    at += field_bits[earlier];
  uint64_t window = 0;
  for (int i = 0; i < 5 && at / 8 + i < OFFER_BYTES; i++)
    window |= (uint64_t)offers[(size_t)unit * OFFER_BYTES + (size_t)(at / 8 + i)] << 8 * i;
  return (uint32_t)(window >> at % 8) & ((1U << field_bits[field]) - 1);
}

/* Containers give their units equal pids, so the unit's id is part of the segment's name. */
static uint64_t cookie_of(int unit, uint32_t random) {
  return (uint64_t)unit << 32 | random;
}

static dart_ret_t make_offer(const dart_peer_set_t *all, dart_arena_t *arena,
                             dart_neighbours_t *neighbours, uint8_t offer[OFFER_BYTES]) {
  uint32_t fields[NUM_FIELDS] = {[COOKIE] =
                                     (uint32_t)dart_segment_cookie() % (1U << field_bits[COOKIE])};
  DART_TRY(DART_ARENA_ALLOC(arena, neighbours->host_of, all->size));
  DART_TRY(DART_ARENA_ALLOC(arena, neighbours->boot_ids, all->size));
  DART_TRY(DART_ARENA_ALLOC(arena, neighbours->units, all->size));
  DART_TRY(DART_ARENA_ALLOC(arena, neighbours->starts, all->size + 2));
  DART_TRY(dart_read_boot_id(&fields[BOOT_ID]));
  DART_TRY(dart_segment_create_as(cookie_of(all->rank, fields[COOKIE]), &neighbours->own));
  fields[PID] = (uint32_t)neighbours->own.pid;
  fields[FD] = (uint32_t)neighbours->own.fd;
  write_offer(fields, offer);
  return DART_OK;
}

/* Containers on one kernel have the same boot id, so it only saves trying the units of others. */
static int join_first(const dart_peer_set_t *all, const uint8_t *offers,
                      dart_neighbours_t *neighbours) {
  for (int unit = 0; unit < all->size; unit++)
    neighbours->boot_ids[unit] = read_field(offers, unit, BOOT_ID);
  for (int unit = 0; unit < all->rank; unit++) {
    if (neighbours->boot_ids[unit] != neighbours->boot_ids[all->rank])
      continue;
    const dart_segment_t offered = {.cookie = cookie_of(unit, read_field(offers, unit, COOKIE)),
                                    .pid = (int32_t)read_field(offers, unit, PID),
                                    .fd = (int32_t)read_field(offers, unit, FD)};
    if (dart_segment_join(&offered, &neighbours->joined) == DART_OK)
      return unit;
  }
  return all->rank;
}

static dart_ret_t leave_message(int fd, int unit, const dart_buffer_t *message) {
  dart_buffer_t record = {0};
  dart_pack_int(&record, unit);
  dart_pack_int(&record, (int64_t)message->size);
  dart_buffer_append(&record, message->data, message->size);
  const dart_ret_t result = dart_segment_append(fd, &record);
  dart_buffer_release(&record);
  return result == DART_OK ? DART_OK : DART_FAIL_WITHIN(result, "unit %d", unit);
}

/* Access need not be transitive. A unit whose choice has joined another is a host by itself. */
static void number_hosts(const dart_peer_set_t *all, int num_bits, dart_neighbours_t *neighbours) {
  int32_t *starts = neighbours->starts;
  for (int unit = 0; unit < all->size; unit++) {
    const uint32_t leader = dart_fallback_number(all, unit, num_bits);
    const bool follows =
        leader < (uint32_t)unit && dart_fallback_number(all, (int)leader, num_bits) == leader;
    neighbours->host_of[unit] = follows ? neighbours->host_of[leader] : neighbours->num_hosts++;
    starts[neighbours->host_of[unit] + 2]++;
    if (unit == all->rank && !follows)
      dart_segment_release(&neighbours->joined);
  }
  for (int32_t host = 0; host < neighbours->num_hosts; host++)
    starts[host + 2] += starts[host + 1];
  for (int unit = 0; unit < all->size; unit++)
    neighbours->units[starts[neighbours->host_of[unit] + 1]++] = unit;
}

dart_ret_t dart_neighbours_find(const dart_peer_set_t *all, const dart_buffer_t *message,
                                dart_arena_t *arena, dart_neighbours_t *neighbours) {
  *neighbours = (dart_neighbours_t){.own.fd = -1, .joined.fd = -1};
  uint8_t offer[OFFER_BYTES] = {0};
  const uint8_t *offers = NULL;
  dart_ret_t result = make_offer(all, arena, neighbours, offer);
  DART_TRY(dart_fallback_round(all, offer, sizeof offer, &offers));
  if (result == DART_OK &&
      memcmp(offers + (size_t)all->rank * sizeof offer, offer, sizeof offer) != 0)
    result = DART_FAIL(DART_ERR_INVAL, "the allgather does not put a unit's bytes at its rank, %d",
                       all->rank);
  const int leader = result == DART_OK ? join_first(all, offers, neighbours) : all->rank;
  if (leader != all->rank)
    result = leave_message(neighbours->joined.fd, all->rank, message);

  /* A leader that is no unit stands for a failure. */
  int num_bits = 1;
  while (all->size >> num_bits != 0)
    num_bits++;
  DART_TRY(
      dart_fallback_numbers(all, (uint32_t)(result == DART_OK ? leader : all->size), num_bits));
  bool has_failed = result != DART_OK;
  for (int unit = 0; unit < all->size; unit++)
    has_failed |= dart_fallback_number(all, unit, num_bits) == (uint32_t)all->size;
  if (has_failed)
    DART_TRY(dart_peers_agree(all, result));
  number_hosts(all, num_bits, neighbours);
  return DART_OK;
}

void dart_neighbours_release(dart_neighbours_t *neighbours) {
  dart_segment_release(&neighbours->own);
  dart_segment_release(&neighbours->joined);
}

/* The records are in the order in which they were left. */
static dart_ret_t sort_records(const dart_buffer_t *records, const int32_t *units,
                               const dart_buffer_t *own, dart_arena_t *arena,
                               dart_messages_t *messages) {
  const int32_t count = messages->count;
  const char **places = NULL;
  DART_TRY(DART_ARENA_ALLOC(arena, places, count));
  DART_TRY(DART_ARENA_ALLOC(arena, messages->starts, count + 1));
  DART_TRY(DART_ARENA_ALLOC(arena, messages->bytes, (int64_t)(own->size + records->size)));
  places[0] = own->data;
  messages->starts[1] = (int)own->size;
  dart_unpacker_t in = dart_unpacker_of(dart_buffer_text(records), records->size);
  while (in.next < in.end && !in.failed) {
    const int32_t unit = dart_unpack_within(&in, 0, DART_LIMIT_UNITS);
    const int32_t size = dart_unpack_within(&in, 0, INT32_MAX);
    const int32_t index = dart_ids_lower_bound(units, count, unit);
    in.failed |= size > in.end - in.next;
    if (!in.failed && index < count && units[index] == unit) {
      places[index] = in.next;
      messages->starts[index + 1] = size;
    }
    in.next += in.failed ? 0 : size;
  }
  for (int32_t i = 0; i < count; i++) {
    if (places[i])
      memcpy(messages->bytes + messages->starts[i], places[i], (size_t)messages->starts[i + 1]);
    messages->starts[i + 1] += messages->starts[i];
  }
  return dart_unpack_status(&in);
}

dart_ret_t dart_neighbours_collect(const dart_neighbours_t *neighbours, int32_t leader,
                                   const dart_buffer_t *own, dart_arena_t *arena,
                                   dart_messages_t *messages) {
  const int32_t *start = &neighbours->starts[neighbours->host_of[leader]];
  dart_buffer_t records = {0};
  messages->count = start[1] - start[0];
  dart_ret_t result = dart_segment_read_all(neighbours->own.fd, &records);
  if (result == DART_OK)
    result = sort_records(&records, neighbours->units + start[0], own, arena, messages);
  dart_buffer_release(&records);
  return result == DART_OK ? dart_segment_clear(neighbours->own.fd) : result;
}
