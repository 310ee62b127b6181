/* Finding out how a live job's nodes are wired. */
#ifndef DART_MPI_NETWORK_DETECT_H
#define DART_MPI_NETWORK_DETECT_H

#include "mpi/collective.h"
#include "network/network.h"

/*
 * Collective. Rank r of `comm`, which must be ours alone, is unit r of the job, which is not shared
 * yet. Sets job->network from the source that unit 0's DART_NETWORK names, or else from the first
 * that knows every node. A job from a file keeps what the file says, unless a source is named.
 */
dart_ret_t dart_detect_network(MPI_Comm comm, bool is_from_file, dart_job_t *job);

/* Collective, and starts with an agreement. Gives each other rank rank 0's network, which is bound.
 */
dart_ret_t dart_broadcast_network(MPI_Comm comm, dart_ret_t so_far, dart_network_t **network);

/* The unit that speaks for a node: unit 0 for its own. -1 if the node has no units. */
int32_t dart_node_leader(const dart_job_t *job, int32_t node);

#endif
