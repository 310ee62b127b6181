/* The one call of DART's communication interface. Use MPI for the rest: see dart_mpi.h. */
#ifndef DART_IF_COMMUNICATION_H
#define DART_IF_COMMUNICATION_H

#include <dash/dart/if/dart_types.h>

DART_BEGIN_DECLS

/** Collective over the team. */
DART_API dart_ret_t dart_barrier(dart_team_t team);

DART_END_DECLS

#endif
