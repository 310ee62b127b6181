/*
 * Finding the units that share memory, over an allgather. Each offers a segment, and joins the
 * first that it can open. That is its leader's, and carries all that stays within the host.
 */
#ifndef DART_DISCOVER_NEIGHBOURS_H
#define DART_DISCOVER_NEIGHBOURS_H

#include "base/arena.h"
#include "base/shared_segment.h"
#include "discover/peers.h"

typedef struct {
  dart_segment_t own, joined; /* `joined` has no descriptor on a leader */
  int32_t num_hosts;          /* in the order of their leaders */
  int32_t *host_of;           /* by unit */
  uint32_t *boot_ids;         /* by unit */
  int32_t *units, *starts;    /* host h has those from starts[h] to starts[h + 1], ascending */
} dart_neighbours_t;

/*
 * Collective, and fails on all units or on none. It leaves `message` for the leader. The arrays are
 * in the arena. Release it after a failure too, but not before the host's units are done with it.
 */
dart_ret_t dart_neighbours_find(const dart_peer_set_t *all, const dart_buffer_t *message,
                                dart_arena_t *arena, dart_neighbours_t *neighbours);
void dart_neighbours_release(dart_neighbours_t *neighbours);

/* Local, on a leader. The messages of its host's units, its own first. It empties the segment. */
dart_ret_t dart_neighbours_collect(const dart_neighbours_t *neighbours, int32_t leader,
                                   const dart_buffer_t *own, dart_arena_t *arena,
                                   dart_messages_t *messages);

#endif
