/* Local helpers for calling the MPI library. */
#ifndef DART_MPI_LIBRARY_H
#define DART_MPI_LIBRARY_H

#include <mpi.h>

#include "base/error.h"

/* Turns what the MPI function `call` returned into one of our results. */
dart_ret_t dart_mpi_check(int code, const char *call);
#define DART_MPI(function, ...) dart_mpi_check(function(__VA_ARGS__), #function)

/* Open MPI 5 has sessions, though it calls itself MPI 3.1. */
#ifdef MPI_SESSION_NULL
#define DART_MPI_HAS_SESSIONS true
#else
#define DART_MPI_HAS_SESSIONS false
#endif

/* Between MPI_Init and MPI_Finalize, and after that. */
bool dart_mpi_is_running(void);
bool dart_mpi_has_ended(void);

/* DART_ERR_NOTINIT at other times, unless `comm` must be a session's. */
dart_ret_t dart_check_mpi_is_ready_for(MPI_Comm comm);

/* Refuses a program whose MPI has another binary interface than this build. It would crash. */
dart_ret_t dart_check_mpi_library(void);

/* Refuses MPI_COMM_NULL and an intercommunicator. */
dart_ret_t dart_check_callers_comm(MPI_Comm comm);

/* Accepts MPI_COMM_NULL. */
void dart_free_comm(MPI_Comm *comm);

MPI_Comm dart_comm_from_fortran(int handle);
int dart_comm_to_fortran(MPI_Comm comm);

int dart_rank_in(MPI_Comm comm);
int dart_size_of(MPI_Comm comm);

#endif
