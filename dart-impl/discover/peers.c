#include "discover/peers.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "discover/fallback.h"

dart_ret_t dart_peers_minimum(const dart_peer_set_t *all, int mine, int *lowest) {
  if (all->transport.minimum)
    return all->transport.minimum(all->transport.context, mine, lowest);
  return dart_fallback_minimum(all, mine, lowest);
}

dart_ret_t dart_peers_allgather(const dart_peer_set_t *all, const void *mine, size_t bytes,
                                void *received) {
  DART_TRY(dart_fallback_status(all));
  const int code = all->transport.allgather(all->transport.context, mine, bytes, received);
  return code == 0 ? DART_OK : DART_FAIL(DART_ERR_OTHER, "the allgather failed with code %d", code);
}

static dart_ret_t broadcast_from(const dart_peer_set_t *peers, int root, void *data, int bytes) {
  const dart_transport_t *transport = &peers->transport;
  if (transport->size == 0)
    return DART_OK;
  DART_TRY(dart_fallback_status(peers));
  if (transport->broadcast && !peers->members)
    return bytes == 0 ? DART_OK : transport->broadcast(transport->context, data, bytes, root);
  return dart_fallback_broadcast(peers, root, data, bytes);
}

dart_ret_t dart_peers_broadcast(const dart_peer_set_t *peers, void *data, int bytes) {
  return broadcast_from(peers, 0, data, bytes);
}

dart_ret_t dart_peers_first_failure(const dart_peer_set_t *peers, dart_ret_t mine, uint32_t *bits,
                                    int num_bits) {
  if (peers->transport.size == 0)
    return mine;
  dart_peer_set_t all = dart_peers_of(peers->transport);
  all.fallback = peers->fallback;
  const uint32_t own = *bits << 1 | (mine != DART_OK);
  uint32_t united = 0;
  DART_TRY(all.transport.bitwise_or ? all.transport.bitwise_or(all.transport.context, own, &united)
                                    : dart_fallback_or(&all, own, num_bits + 1, &united));
  *bits = united >> 1;
  if ((united & 1) == 0)
    return DART_OK;
  int first = 0;
  if (all.transport.bitwise_or)
    DART_TRY(dart_peers_minimum(&all, mine == DART_OK ? INT_MAX : all.rank, &first));
  else /* by its place, since the failure may be a wrong rank */
    while (first < all.size - 1 && (dart_fallback_number(&all, first, num_bits + 1) & 1) == 0)
      first++;
  struct {
    dart_ret_t code;
    char text[DART_ERROR_SIZE];
  } failure = {.code = mine};
  snprintf(failure.text, sizeof failure.text, "%s", dart_last_error());
  DART_TRY(broadcast_from(&all, first, &failure, (int)sizeof failure));
  if (failure.code == DART_OK)
    return dart_fallback_refuse();
  return DART_FAIL(failure.code, "%.*s", DART_ERROR_SIZE - 1, failure.text);
}

dart_ret_t dart_peers_agree_on(const dart_peer_set_t *all, dart_ret_t so_far, int64_t number,
                               const char *what) {
  int64_t first = number;
  uint32_t differs = 0;
  DART_TRY(dart_peers_broadcast(all, &first, sizeof first));
  differs = first != number;
  DART_TRY(dart_peers_vote(all, so_far, &differs, 1));
  return differs ? DART_FAIL(DART_ERR_INVAL, "the units do not all pass the same %s", what)
                 : DART_OK;
}

static dart_ret_t check_message(const dart_buffer_t *bytes) {
  DART_TRY(dart_buffer_status(bytes));
  if (bytes->size > INT_MAX)
    return DART_FAIL(DART_ERR_OTHER, "a message is past the limit of %d bytes", INT_MAX);
  return DART_OK;
}

dart_ret_t dart_broadcast_bytes(const dart_peer_set_t *peers, dart_ret_t so_far,
                                dart_buffer_t *bytes) {
  if (so_far == DART_OK && peers->rank == 0)
    so_far = check_message(bytes);
  int size = so_far == DART_OK && peers->rank == 0 ? (int)bytes->size : 0;
  DART_TRY(dart_peers_broadcast(peers, &size, sizeof size));
  if (size < 0)
    return dart_fallback_refuse();
  if (so_far == DART_OK && peers->rank > 0) {
    dart_buffer_release(bytes);
    bytes->data = DART_NEW(char, (int64_t)size + 1);
    if (bytes->data)
      *bytes = (dart_buffer_t){bytes->data, (size_t)size, (size_t)size + 1, false};
    else
      so_far = DART_ERR_NOMEM;
  }
  DART_TRY(dart_peers_agree(peers, so_far));
  return dart_peers_broadcast(peers, bytes->data, size);
}

static dart_ret_t make_room_for(const int *sizes, dart_messages_t *all) {
  for (int rank = 0; rank < all->count; rank++) {
    if (sizes[rank] < 0 || sizes[rank] > INT_MAX - all->starts[rank])
      return DART_FAIL(DART_ERR_OTHER, "a gather is past the limit of %d bytes", INT_MAX);
    all->starts[rank + 1] = all->starts[rank] + sizes[rank];
  }
  all->bytes = DART_NEW(char, all->starts[all->count]);
  return all->bytes ? DART_OK : DART_ERR_NOMEM;
}

static dart_ret_t gather(const dart_peer_set_t *peers, const dart_buffer_t *mine, int *sizes,
                         dart_messages_t *all) {
  const dart_transport_t *transport = &peers->transport;
  const bool is_native = transport->gather && transport->gatherv && !peers->members;
  const int size = (int)mine->size;
  dart_ret_t result = is_native ? transport->gather(transport->context, &size, sizeof size, sizes)
                                : dart_fallback_concatenate(peers, &size, sizeof size, sizes,
                                                            peers->size * (int)sizeof size);
  if (result == DART_OK && sizes)
    result = make_room_for(sizes, all);
  DART_TRY(dart_peers_agree(peers, result));
  if (!is_native)
    return dart_fallback_concatenate(peers, mine->data, size, all->bytes,
                                     all->starts ? all->starts[all->count] : 0);
  return transport->gatherv(transport->context, dart_buffer_text(mine), size, all->bytes, sizes,
                            all->starts);
}

dart_ret_t dart_gather_bytes(const dart_peer_set_t *peers, dart_ret_t so_far,
                             const dart_buffer_t *mine, dart_messages_t *all) {
  *all = (dart_messages_t){0};
  int *sizes = NULL;
  dart_ret_t result = so_far == DART_OK ? check_message(mine) : so_far;
  if (result == DART_OK && peers->rank == 0) {
    sizes = DART_NEW(int, peers->size);
    *all = (dart_messages_t){peers->size, NULL, DART_NEW(int, (int64_t)peers->size + 1)};
    result = sizes && all->starts ? DART_OK : DART_ERR_NOMEM;
  }
  result = dart_peers_agree(peers, result);
  if (result == DART_OK && peers->transport.size > 0)
    result = gather(peers, mine, sizes, all);
  free(sizes);
  if (result != DART_OK)
    dart_gathered_release(all);
  return result;
}

void dart_gathered_release(dart_messages_t *all) {
  free(all->bytes);
  free(all->starts);
  *all = (dart_messages_t){0};
}

static dart_peer_set_t adopt(const dart_peer_set_t *all, dart_transport_t made) {
  return (dart_peer_set_t){made, made.size > 0 ? made.rank : -1, made.size, NULL, all->fallback};
}

dart_ret_t dart_peers_split(const dart_peer_set_t *all, dart_ret_t so_far, int key,
                            dart_peer_set_t *part) {
  if (!all->transport.split) {
    *part = DART_NO_PEERS;
    int *members = so_far == DART_OK ? DART_NEW(int, all->size) : NULL;
    if (members)
      *part = (dart_peer_set_t){all->transport, -1, 0, members, all->fallback};
    DART_TRY(dart_peers_agree(all, so_far == DART_OK && !members ? DART_ERR_NOMEM : so_far));
    return dart_fallback_split(all, key, part);
  }
  dart_transport_t made = {0};
  const dart_ret_t result = all->transport.split(all->transport.context, key, &made);
  *part = adopt(all, made);
  return dart_peers_agree(all, so_far == DART_OK ? result : so_far);
}

dart_ret_t dart_peers_split_by_host(const dart_peer_set_t *all, dart_peer_set_t *part) {
  dart_transport_t made = {0};
  const dart_ret_t result = all->transport.split_by_host(all->transport.context, &made);
  *part = adopt(all, made);
  return result;
}

void dart_peers_release(dart_peer_set_t *part) {
  if (!part->members && part->transport.size > 0)
    part->transport.destroy(part->transport.context);
  free(part->members);
  *part = DART_NO_PEERS;
}
