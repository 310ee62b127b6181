/* Finding out how a live job's nodes are wired. */
#ifndef DART_DISCOVER_NETWORK_DETECT_H
#define DART_DISCOVER_NETWORK_DETECT_H

#include "discover/peers.h"
#include "network/network.h"

/*
 * Collective over the job's units, before the job has other owners. Sets job->network from the
 * source that unit 0's DART_NETWORK names, or else from the first that knows every node. A job from
 * a file keeps the file's network, unless a source is named.
 */
dart_ret_t dart_detect_network(const dart_peer_set_t *all, bool is_from_file, dart_job_t *job);

/* Local, on unit 0. If false, dart_detect_network would change nothing. */
dart_ret_t dart_network_has_source(bool is_from_file, bool *answer);

/* Collective, with an agreement on `so_far`. Copies rank 0's bound network to all other ranks. */
dart_ret_t dart_broadcast_network(const dart_peer_set_t *all, dart_ret_t so_far,
                                  dart_network_t **network);

/* The unit that acts for a node: unit 0 for its own. -1 if the node has no units. */
int32_t dart_node_leader(const dart_job_t *job, int32_t node);

/* Appends the address that the vendor gives this node, if any. `root` is "" except in tests. */
dart_ret_t dart_address_of_system(const char *root, dart_buffer_t *address);

#endif
