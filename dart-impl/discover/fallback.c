#include "discover/fallback.h"

#include <alloca.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* A long message goes in chunks, so that one allgather delivers about ROUND_BYTES. */
enum {
  ROUND_BYTES = 4 << 20,
  MIN_CHUNK = 64,
  MAX_CHUNK = 4096
};

struct dart_fallback {
  int code; /* what the allgather returned when it failed, or 0 */
  int chunk;
  int *sizes;     /* of each unit's present message */
  int64_t data[]; /* a chunk from each unit, and then the sizes */
};

dart_ret_t dart_fallback_status(const dart_peer_set_t *peers) {
  if (peers->fallback && peers->fallback->code != 0)
    return DART_FAIL(DART_ERR_OTHER, "the allgather failed with code %d", peers->fallback->code);
  return DART_OK;
}

static dart_ret_t allgather(const dart_peer_set_t *peers, const void *mine, size_t bytes,
                            void *all) {
  if (peers->fallback->code == 0)
    peers->fallback->code = peers->transport.allgather(peers->transport.context, mine, bytes, all);
  return dart_fallback_status(peers);
}

dart_ret_t dart_fallback_start(dart_peer_set_t *all) {
  const dart_transport_t *has = &all->transport;
  if (has->minimum && has->broadcast && has->gather && has->gatherv && has->split &&
      has->split_by_host)
    return DART_OK;
  const size_t units = (size_t)all->size;
  const size_t chunk = DART_MAX(MIN_CHUNK, DART_MIN(MAX_CHUNK, ROUND_BYTES / units / 8 * 8));
  struct dart_fallback *fallback = malloc(sizeof *fallback + units * (chunk + sizeof(int)));
  struct dart_fallback on_stack = {0};
  if (fallback)
    *fallback = (struct dart_fallback){0, (int)chunk, (int *)(fallback->data + units * chunk / 8)};
  /* A unit without that memory must still take part once, to say so. */
  const uint8_t has_failed = !fallback;
  char *failures = fallback ? (char *)fallback->data : alloca(units);
  all->fallback = fallback ? fallback : &on_stack;
  const dart_ret_t result = allgather(all, &has_failed, 1, failures);
  all->fallback = fallback;
  return result == DART_OK && memchr(failures, 1, units) ? DART_FAIL_NOMEM() : result;
}

dart_ret_t dart_fallback_minimum(const dart_peer_set_t *peers, int mine, int *lowest) {
  int *numbers = (int *)peers->fallback->data;
  DART_TRY(allgather(peers, &mine, sizeof mine, numbers));
  *lowest = mine;
  for (int unit = 0; unit < peers->transport.size; unit++)
    *lowest = DART_MIN(*lowest, numbers[unit]);
  return DART_OK;
}

dart_ret_t dart_fallback_concatenate(const dart_peer_set_t *peers, const void *mine, int bytes,
                                     void *all) {
  struct dart_fallback *fallback = peers->fallback;
  DART_TRY(allgather(peers, &bytes, sizeof bytes, fallback->sizes));
  int longest = 0;
  for (int unit = 0; unit < peers->transport.size; unit++)
    longest = DART_MAX(longest, fallback->sizes[unit]);
  for (int done = 0, step = 0; done < longest; done += step) {
    char padded[MAX_CHUNK] = {0};
    step = DART_MIN(fallback->chunk, longest - done);
    if (done < bytes)
      memcpy(padded, (const char *)mine + done, (size_t)DART_MIN(step, bytes - done));
    DART_TRY(allgather(peers, padded, (size_t)step, fallback->data));
    char *message = all;
    for (int peer = 0; all && peer < peers->size; peer++) {
      const int unit = peers->members ? peers->members[peer] : peer;
      if (done < fallback->sizes[unit])
        memcpy(message + done, (char *)fallback->data + (size_t)unit * (size_t)step,
               (size_t)DART_MIN(step, fallback->sizes[unit] - done));
      message += fallback->sizes[unit];
    }
  }
  return DART_OK;
}

dart_ret_t dart_fallback_split(const dart_peer_set_t *all, int color, int key,
                               dart_peer_set_t *part) {
  struct choice {
    int color, key;
  } mine = {color, key}, *choices = (struct choice *)all->fallback->data;
  DART_TRY(allgather(all, &mine, sizeof mine, choices));
  memset(part->members, -1, (size_t)all->size * sizeof *part->members);
  for (int unit = 0; key >= 0 && unit < all->size; unit++)
    if (choices[unit].key >= 0 && choices[unit].color == color)
      part->members[choices[unit].key] = unit;
  for (int i = 0; i < all->size; i++) {
    if (i == key)
      part->rank = part->size;
    if (part->members[i] >= 0)
      part->members[part->size++] = part->members[i];
  }
  return DART_OK;
}

/* Containers on one kernel have the same boot id, so it only saves trying the units of others. */
dart_ret_t dart_fallback_split_by_host(const dart_peer_set_t *all, const dart_segment_t *own,
                                       uint32_t boot_id, dart_peer_set_t *part) {
  struct offer {
    dart_segment_t segment;
    uint64_t boot_id;
  } mine = {*own, boot_id}, *offers = (struct offer *)all->fallback->data;
  _Static_assert(sizeof mine <= MIN_CHUNK, "an offer is sent in one chunk");
  DART_TRY(allgather(all, &mine, sizeof mine, offers));
  int first = 0;
  dart_segment_t joined;
  while (first < all->rank && (offers[first].boot_id != boot_id ||
                               dart_segment_join(&offers[first].segment, &joined) != DART_OK))
    first++;
  if (first < all->rank)
    dart_segment_release(&joined);
  return dart_fallback_split(all, first, all->rank, part);
}
