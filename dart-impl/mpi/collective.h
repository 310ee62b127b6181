/* What every collective call needs so that it fails on all units or on none, and never hangs. */
#ifndef DART_MPI_COLLECTIVE_H
#define DART_MPI_COLLECTIVE_H

#include <mpi.h>

#include "base/pack.h"

/* Turns what the MPI function `call` returned into one of our results. */
dart_ret_t dart_mpi_check(int code, const char *call);
#define DART_MPI(function, ...) dart_mpi_check(function(__VA_ARGS__), #function)

/*
 * Collective. DART_OK if every rank brings DART_OK. Otherwise all get the code and the error text
 * of the lowest rank that failed. It allocates nothing.
 */
dart_ret_t dart_mpi_agree(MPI_Comm comm, dart_ret_t mine);

/* The same, in a form that shows a reader and the analyser that a local failure stays one. */
static inline dart_ret_t dart_agree(MPI_Comm comm, dart_ret_t mine) {
  const dart_ret_t agreed = dart_mpi_agree(comm, mine);
  return agreed == DART_OK ? mine : agreed;
}

/*
 * The next three are collective, and start with an agreement on `so_far`.
 * Broadcast replaces each other rank's `bytes` by rank 0's.
 */
dart_ret_t dart_broadcast_bytes(MPI_Comm comm, dart_ret_t so_far, dart_buffer_t *bytes);

/* On rank 0, rank r's bytes are those from starts[r] to starts[r + 1]. Elsewhere it is empty. */
typedef struct {
  char *bytes;
  int *starts;
} dart_gathered_t;

dart_ret_t dart_gather_bytes(MPI_Comm comm, dart_ret_t so_far, const dart_buffer_t *mine,
                             dart_gathered_t *all);

/* MPI_Comm_split, to a communicator that returns its errors. MPI_COMM_NULL after a failure. */
dart_ret_t dart_split_comm(MPI_Comm comm, dart_ret_t so_far, int color, int key, MPI_Comm *part);

static inline dart_messages_t dart_gathered_messages(const dart_gathered_t *all, int ranks) {
  return (dart_messages_t){ranks, all->bytes, all->starts};
}

void dart_gathered_release(dart_gathered_t *all);

/* Collective. Fails on all, unless all bring the same `number`. The error calls it `what`. */
dart_ret_t dart_agree_on_number(MPI_Comm comm, dart_ret_t so_far, int64_t number, const char *what);

/* Between MPI_Init and MPI_Finalize. */
bool dart_mpi_is_running(void);

/* Refuses a program that brings Open MPI to a build for MPICH, or the reverse. It would crash. */
dart_ret_t dart_check_mpi_library(void);

/* Refuses MPI_COMM_NULL and an intercommunicator. */
dart_ret_t dart_check_callers_comm(MPI_Comm comm);

/* Accepts MPI_COMM_NULL. */
void dart_free_comm(MPI_Comm *comm);

int dart_rank_in(MPI_Comm comm);
int dart_size_of(MPI_Comm comm);

#endif
