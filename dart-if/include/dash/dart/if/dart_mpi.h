/*
 * Use within an MPI program. The library communicates only on its own communicators, and does not
 * change the caller's error handlers. After MPI_Finalize, each call that needs MPI returns an
 * error.
 */
#ifndef DART_IF_MPI_H
#define DART_IF_MPI_H

#include <mpi.h>

#include <dash/dart/if/dart.h>
#include <dash/dart/if/dart_mpi_nodemap.h>

DART_BEGIN_DECLS

/**
 * dart_init for the ranks of one intracommunicator, and collective over it alone. A unit's global
 * id is its rank there. The caller keeps `comm`, and may free it at once. It may be a session's,
 * with no MPI_Init; then call dart_exit before MPI_Session_finalize.
 */
DART_API dart_ret_t dart_init_comm(MPI_Comm comm);

/**
 * Local. Returns a communicator for the caller's own traffic, whose ranks are the team's unit ids.
 * The team owns it: do not free it. It inherits the error handler of the initial communicator.
 */
DART_API dart_ret_t dart_team_comm(dart_team_t team, MPI_Comm *comm_out);

/**
 * Collective over `comm`, whose ranks must all be units. Unit ids follow the global order, whatever
 * the ranks are. MPI_COMM_NULL yields DART_TEAM_NULL. The caller keeps `comm`.
 */
DART_API dart_ret_t dart_team_from_comm(MPI_Comm comm, dart_team_t *team_out);

DART_END_DECLS

#endif
