/* MPI as a transport. */
#ifndef DART_MPI_TRANSPORT_H
#define DART_MPI_TRANSPORT_H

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

#endif
