/* Local helpers for calling the MPI library. */
#ifndef DART_MPI_LIBRARY_H
#define DART_MPI_LIBRARY_H

#include <mpi.h>

#include "base/error.h"

/* Turns what the MPI function `call` returned into one of our results. */
dart_ret_t dart_mpi_check(int code, const char *call);
#define DART_MPI(function, ...) dart_mpi_check(function(__VA_ARGS__), #function)

/* Between MPI_Init and MPI_Finalize. The second fails with DART_ERR_NOTINIT at other times. */
bool dart_mpi_is_running(void);
dart_ret_t dart_check_mpi_is_running(void);

/* Refuses a program that links Open MPI with a build for MPICH, or the reverse. It would crash. */
dart_ret_t dart_check_mpi_library(void);

/* Refuses MPI_COMM_NULL and an intercommunicator. */
dart_ret_t dart_check_callers_comm(MPI_Comm comm);

/* Accepts MPI_COMM_NULL. */
void dart_free_comm(MPI_Comm *comm);

int dart_rank_in(MPI_Comm comm);
int dart_size_of(MPI_Comm comm);

#endif
