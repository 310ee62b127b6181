/* What the wrappers of libdart-nodemap share. */
#ifndef DART_PRELOAD_PRELOAD_H
#define DART_PRELOAD_PRELOAD_H

#include "mpi/reorder.h"

/* Set within MPI_Init and cleared within MPI_Finalize, so threads only ever read it. */
typedef struct {
  dart_job_t *job; /* NULL unless the preload is active */
  bool wants_report;
} dart_preload_t;

extern dart_preload_t dart_preload;

/* Set while a thread is in our own code, whose MPI calls must go straight through. */
extern _Thread_local bool dart_preload_is_busy;

/* Collective over MPI_COMM_WORLD, once MPI is up. Later calls do nothing. */
void dart_preload_start(void);

/* Prints dart_last_error() and the consequence, but only once in each process. */
void dart_preload_warn(const char *consequence);

/* Collective over MPI_COMM_WORLD. */
dart_ret_t dart_preload_prepare_collectives(void);
void dart_preload_release_collectives(void);

#endif
