/* What dart_init needs of binding. */
#ifndef DART_MPI_BIND_H
#define DART_MPI_BIND_H

#include "mpi/collective.h"

/* Collective over all units, once DART_TEAM_ALL exists. Does what unit 0's DART_BIND asks. */
dart_ret_t dart_bind_as_environment_asks(MPI_Comm all);

#endif
