/* MPI as a transport, and collectives over it that fail on all units or on none, and never hang. */
#ifndef DART_MPI_COLLECTIVE_H
#define DART_MPI_COLLECTIVE_H

#include "discover/peers.h"
#include "mpi/library.h"

/* It borrows `comm`, which must be for the library's use alone, and return its errors. */
dart_transport_t dart_mpi_transport(MPI_Comm comm);

static inline dart_peer_set_t dart_mpi_peers(MPI_Comm comm) {
  return dart_peers_of(dart_mpi_transport(comm));
}

/* The context is the communicator itself, so making a transport allocates nothing. */
typedef union {
  void *context;
  MPI_Comm comm;
} dart_mpi_context_t;

static inline MPI_Comm dart_comm_of(void *context) {
  return (dart_mpi_context_t){context}.comm;
}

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
