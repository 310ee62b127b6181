#include "discover/fallback.h"

#include <alloca.h>
#include <limits.h>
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

dart_ret_t dart_fallback_refuse(void) {
  return DART_FAIL(DART_ERR_OTHER, "the allgather delivers bytes that no unit has sent");
}

dart_ret_t dart_fallback_start(dart_peer_set_t *all) {
  const dart_transport_t *has = &all->transport;
  if (has->minimum && has->bitwise_or && has->broadcast && has->gather && has->gatherv &&
      has->split && has->split_by_host)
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

dart_ret_t dart_fallback_round(const dart_peer_set_t *all, const void *mine, size_t bytes,
                               const uint8_t **received) {
  *received = (const uint8_t *)all->fallback->data;
  return allgather(all, mine, bytes, all->fallback->data);
}

static size_t bytes_for(int num_bits) {
  return (size_t)(num_bits + 7) / 8;
}

dart_ret_t dart_fallback_numbers(const dart_peer_set_t *all, uint32_t mine, int num_bits) {
  const uint8_t bytes[] = {(uint8_t)mine, (uint8_t)(mine >> 8), (uint8_t)(mine >> 16),
                           (uint8_t)(mine >> 24)};
  return allgather(all, bytes, bytes_for(num_bits), all->fallback->data);
}

uint32_t dart_fallback_number(const dart_peer_set_t *all, int unit, int num_bits) {
  const size_t width = bytes_for(num_bits);
  const uint8_t *bytes = (const uint8_t *)all->fallback->data + (size_t)unit * width;
  uint32_t number = 0;
  for (size_t i = 0; i < width; i++)
    number |= (uint32_t)bytes[i] << 8 * i;
  return number;
}

dart_ret_t dart_fallback_or(const dart_peer_set_t *all, uint32_t mine, int num_bits,
                            uint32_t *united) {
  DART_TRY(dart_fallback_numbers(all, mine, num_bits));
  *united = mine;
  for (int unit = 0; unit < all->size; unit++)
    *united |= dart_fallback_number(all, unit, num_bits);
  return DART_OK;
}

dart_ret_t dart_fallback_minimum(const dart_peer_set_t *peers, int mine, int *lowest) {
  int *numbers = (int *)peers->fallback->data;
  DART_TRY(allgather(peers, &mine, sizeof mine, numbers));
  *lowest = mine;
  for (int unit = 0; unit < peers->transport.size; unit++)
    *lowest = DART_MIN(*lowest, numbers[unit]);
  return DART_OK;
}

dart_ret_t dart_fallback_broadcast(const dart_peer_set_t *peers, int root, void *data, int bytes) {
  struct dart_fallback *fallback = peers->fallback;
  const bool is_peer = peers->rank >= 0;
  int longest = bytes;
  /* Units outside a subset do not know the size. */
  if (peers->members) {
    DART_TRY(dart_fallback_minimum(peers, -bytes, &longest));
    longest = -DART_MAX(longest, -INT_MAX);
  }
  const size_t sender = (size_t)(peers->members && is_peer ? peers->members[root] : root);
  for (int done = 0, step = 0; done < longest; done += step) {
    char padded[MAX_CHUNK] = {0};
    step = DART_MIN(fallback->chunk, longest - done);
    const size_t size = is_peer ? (size_t)DART_MAX(DART_MIN(step, bytes - done), 0) : 0;
    if (size > 0)
      memcpy(padded, (char *)data + done, size);
    DART_TRY(allgather(peers, padded, (size_t)step, fallback->data));
    if (size > 0 && peers->rank != root)
      memcpy((char *)data + done, (char *)fallback->data + sender * (size_t)step, size);
  }
  return DART_OK;
}

dart_ret_t dart_fallback_concatenate(const dart_peer_set_t *peers, const void *mine, int bytes,
                                     void *all, int capacity) {
  struct dart_fallback *fallback = peers->fallback;
  DART_TRY(allgather(peers, &bytes, sizeof bytes, fallback->sizes));
  for (int peer = 0; all && peer < peers->size; peer++) {
    const int size = fallback->sizes[peers->members ? peers->members[peer] : peer];
    if (size < 0 || size > capacity)
      return dart_fallback_refuse();
    capacity -= size;
  }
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

dart_ret_t dart_fallback_split(const dart_peer_set_t *all, int key, dart_peer_set_t *part) {
  int *keys = (int *)all->fallback->data;
  DART_TRY(allgather(all, &key, sizeof key, keys));
  memset(part->members, -1, (size_t)all->size * sizeof *part->members);
  for (int unit = 0; key >= 0 && unit < all->size; unit++)
    if (keys[unit] >= 0 && keys[unit] < all->size)
      part->members[keys[unit]] = unit;
  for (int i = 0; i < all->size; i++) {
    if (i == key)
      part->rank = part->size;
    if (part->members[i] >= 0)
      part->members[part->size++] = part->members[i];
  }
  return DART_OK;
}

/* Copies the bytes of a message from `offset` on, but at most `most`. */
static void copy_part(char *to, const char *from, int size, int64_t offset, int most) {
  if (offset < size)
    memcpy(to, from, (size_t)DART_MIN(most, size - offset));
}

dart_ret_t dart_fallback_share(const dart_peer_set_t *all, const int32_t *message_of,
                               const char *mine, dart_messages_t messages) {
  const int *starts = messages.starts;
  int *holders = all->fallback->sizes;
  int own_slice = 0;
  int width = 0;
  memset(holders, 0, (size_t)messages.count * sizeof *holders);
  for (int unit = 0; unit < all->size; unit++) {
    own_slice = unit == all->rank ? holders[message_of[unit]] : own_slice;
    holders[message_of[unit]]++;
  }
  for (int32_t i = 0; i < messages.count; i++)
    width = DART_MAX(width, (starts[i + 1] - starts[i] + holders[i] - 1) / holders[i]);
  const int own_size = starts[message_of[all->rank] + 1] - starts[message_of[all->rank]];
  if (messages.count == 1) {
    memcpy(messages.bytes, mine, (size_t)own_size);
    return DART_OK;
  }
  for (int done = 0, step = 0; done < width; done += step) {
    char padded[MAX_CHUNK] = {0};
    step = DART_MIN(all->fallback->chunk, width - done);
    const int64_t own_offset = (int64_t)own_slice * width + done;
    copy_part(padded, mine + DART_MIN(own_offset, own_size), own_size, own_offset, step);
    DART_TRY(allgather(all, padded, (size_t)step, all->fallback->data));
    memset(holders, 0, (size_t)messages.count * sizeof *holders);
    for (int unit = 0; unit < all->size; unit++) {
      const int32_t i = message_of[unit];
      const int size = starts[i + 1] - starts[i];
      const int64_t offset = (int64_t)holders[i]++ * width + done;
      copy_part(messages.bytes + starts[i] + DART_MIN(offset, size),
                (const char *)all->fallback->data + (size_t)unit * (size_t)step, size, offset,
                step);
    }
  }
  return DART_OK;
}
