/*
 * Collectives built from a transport's allgather. Their memory is reserved at the start, so that a
 * unit that runs out of it later can still tell the others. All are collective over the transport.
 */
#ifndef DART_DISCOVER_FALLBACK_H
#define DART_DISCOVER_FALLBACK_H

#include "base/shared_segment.h"
#include "discover/peers.h"

/* Sets all->fallback, to free(), if the transport lacks any collective. */
dart_ret_t dart_fallback_start(dart_peer_set_t *all);

/* Local. Fails if the allgather ever has. */
dart_ret_t dart_fallback_status(const dart_peer_set_t *peers);

dart_ret_t dart_fallback_minimum(const dart_peer_set_t *peers, int mine, int *lowest);

/* Writes the peers' messages, whose sizes may differ, one after another to `all`, unless NULL. */
dart_ret_t dart_fallback_concatenate(const dart_peer_set_t *peers, const void *mine, int bytes,
                                     void *all);

/* Fills part->members, which has room for all units, with those of the same color, by key. */
dart_ret_t dart_fallback_split(const dart_peer_set_t *all, int color, int key,
                               dart_peer_set_t *part);

/* The same for the units that can open one shared segment. `own` is this unit's. */
dart_ret_t dart_fallback_split_by_host(const dart_peer_set_t *all, const dart_segment_t *own,
                                       uint32_t boot_id, dart_peer_set_t *part);

#endif
