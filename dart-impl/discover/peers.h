/*
 * Collectives over some or all units of a transport, which fail on all of them or on none.
 * Units outside a subset make its calls too, since without a split its messages go through the
 * allgather of all units. A failure then reaches those units as well.
 */
#ifndef DART_DISCOVER_PEERS_H
#define DART_DISCOVER_PEERS_H

#include "base/pack.h"
#include "discover/transport.h"

typedef struct {
  dart_transport_t transport;     /* its size is 0 on a unit that a split has left out */
  int rank, size;                 /* -1 and 0 on a unit outside the subset */
  int *members;                   /* their ranks in the transport; NULL if they are all of it */
  struct dart_fallback *fallback; /* NULL if the transport has every collective */
} dart_peer_set_t;

#define DART_NO_PEERS ((dart_peer_set_t){.rank = -1})

/* All units of a transport. If that lacks a collective, dart_fallback_start must follow. */
static inline dart_peer_set_t dart_peers_of(dart_transport_t transport) {
  return (dart_peer_set_t){transport, transport.rank, transport.size};
}

/* The first is over all units of a transport. The second sends rank 0's `data`. */
dart_ret_t dart_peers_minimum(const dart_peer_set_t *all, int mine, int *lowest);
dart_ret_t dart_peers_broadcast(const dart_peer_set_t *peers, void *data, int bytes);

/* The transport's, over all of its units. */
dart_ret_t dart_peers_allgather(const dart_peer_set_t *all, const void *mine, size_t bytes,
                                void *received);

/* Call it through dart_peers_vote. */
dart_ret_t dart_peers_first_failure(const dart_peer_set_t *peers, dart_ret_t mine, uint32_t *bits,
                                    int num_bits);

/*
 * An agreement: the code and the error text of the lowest rank that failed, or DART_OK. The same
 * message replaces `bits`, of which there are up to 31, by their OR over all ranks. It allocates
 * nothing, and is inline to show the static analyser that a local failure stays one.
 */
static inline dart_ret_t dart_peers_vote(const dart_peer_set_t *peers, dart_ret_t mine,
                                         uint32_t *bits, int num_bits) {
  const dart_ret_t agreed = dart_peers_first_failure(peers, mine, bits, num_bits);
  return agreed == DART_OK ? mine : agreed;
}

static inline dart_ret_t dart_peers_agree(const dart_peer_set_t *peers, dart_ret_t mine) {
  return dart_peers_vote(peers, mine, &(uint32_t){0}, 0);
}

/* It also fails unless all units pass the same `number`. The error calls that `what`. */
dart_ret_t dart_peers_agree_on(const dart_peer_set_t *all, dart_ret_t so_far, int64_t number,
                               const char *what);

/* The next three include an agreement on `so_far`. This copies rank 0's `bytes` to its peers. */
dart_ret_t dart_broadcast_bytes(const dart_peer_set_t *peers, dart_ret_t so_far,
                                dart_buffer_t *bytes);

/* Rank 0 gets the messages of all its peers, and the others get none. */
dart_ret_t dart_gather_bytes(const dart_peer_set_t *peers, dart_ret_t so_far,
                             const dart_buffer_t *mine, dart_messages_t *all);
void dart_gathered_release(dart_messages_t *all);

/* The units whose `key` is not negative, in its order. Keys are distinct, and below all->size. */
dart_ret_t dart_peers_split(const dart_peer_set_t *all, dart_ret_t so_far, int key,
                            dart_peer_set_t *part);

/* The transport's own split. The caller must still agree on the result. */
dart_ret_t dart_peers_split_by_host(const dart_peer_set_t *all, dart_peer_set_t *part);

/* For the result of either split, also after a failure. */
void dart_peers_release(dart_peer_set_t *part);

#endif
