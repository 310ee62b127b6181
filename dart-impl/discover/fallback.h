/*
 * Collectives built from a transport's allgather. Their memory is reserved at the start, so that a
 * unit that runs out of it later can still tell the others. All are collective over the transport.
 */
#ifndef DART_DISCOVER_FALLBACK_H
#define DART_DISCOVER_FALLBACK_H

#include "discover/peers.h"

/* Sets all->fallback, to free(), if the transport lacks any collective. */
dart_ret_t dart_fallback_start(dart_peer_set_t *all);

/* Local. Fails if the allgather ever has. */
dart_ret_t dart_fallback_status(const dart_peer_set_t *peers);

/* The error for what cannot be right. The allgather is the caller's, and may be broken. */
dart_ret_t dart_fallback_refuse(void);

/* One allgather of up to 64 bytes a unit. What is received lasts until the next collective. */
dart_ret_t dart_fallback_round(const dart_peer_set_t *all, const void *mine, size_t bytes,
                               const uint8_t **received);

/* The same for a number, in as few bytes as hold `num_bits`. The second call reads a unit's. */
dart_ret_t dart_fallback_numbers(const dart_peer_set_t *all, uint32_t mine, int num_bits);
uint32_t dart_fallback_number(const dart_peer_set_t *all, int unit, int num_bits);

dart_ret_t dart_fallback_or(const dart_peer_set_t *all, uint32_t mine, int num_bits,
                            uint32_t *united);
dart_ret_t dart_fallback_minimum(const dart_peer_set_t *peers, int mine, int *lowest);

dart_ret_t dart_fallback_broadcast(const dart_peer_set_t *peers, int root, void *data, int bytes);

/* Writes the peers' messages, whose sizes may differ, one after another to `all`, unless NULL. */
dart_ret_t dart_fallback_concatenate(const dart_peer_set_t *peers, const void *mine, int bytes,
                                     void *all, int capacity);

/* Fills part->members, which has room for all units, with those that have a key, in its order. */
dart_ret_t dart_fallback_split(const dart_peer_set_t *all, int key, dart_peer_set_t *part);

/*
 * Each unit holds one of the messages, `mine`, and gets the bytes of all. Every message has a
 * holder. An allgather makes each unit send as much as any, so the holders send a slice each.
 */
dart_ret_t dart_fallback_share(const dart_peer_set_t *all, const int32_t *message_of,
                               const char *mine, dart_messages_t messages);

#endif
