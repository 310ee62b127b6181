/* What every collective call needs so that it fails on all units or on none, and never hangs. */
#ifndef DART_MPI_COLLECTIVE_H
#define DART_MPI_COLLECTIVE_H

#include "mpi/transport.h"

/* Collective. If any rank has failed, all get the code and the error text of the lowest. */
static inline dart_ret_t dart_agree(MPI_Comm comm, dart_ret_t mine) {
  const dart_peer_set_t all = dart_mpi_peers(comm);
  return dart_peers_agree(&all, mine);
}

/*
 * The next two are collective, and start with an agreement on `so_far`.
 * This is MPI_Comm_split, to a communicator that returns its errors. MPI_COMM_NULL after a failure.
 */
dart_ret_t dart_split_comm(MPI_Comm comm, dart_ret_t so_far, int color, int key, MPI_Comm *part);

/* Fails on all ranks unless all pass the same `number`. The error calls it `what`. */
dart_ret_t dart_agree_on_number(MPI_Comm comm, dart_ret_t so_far, int64_t number, const char *what);

#endif
