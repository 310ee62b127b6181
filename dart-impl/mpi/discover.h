/* Finding out the job that a communicator's ranks make up. It keeps no state. */
#ifndef DART_MPI_DISCOVER_H
#define DART_MPI_DISCOVER_H

#include "job/job.h"
#include "mpi/collective.h"

/* What the job says of the calling unit's host. */
typedef enum {
  DART_ORIGIN_MACHINE,  /* it is the real one */
  DART_ORIGIN_REPLACED, /* it is what hwloc's variables describe */
  DART_ORIGIN_JOB_FILE
} dart_origin_t;

/*
 * Collective over `comm`, which must be the library's own, and return its errors. It starts with an
 * agreement on `so_far`. Rank r is unit r. `origin` may be NULL. The caller destroys the job.
 */
dart_ret_t dart_discover(MPI_Comm comm, dart_ret_t so_far, dart_origin_t *origin, dart_job_t **job);

/*
 * The same, and `host`, which starts as MPI_COMM_NULL, gets the units that really share memory with
 * this one. The caller frees it, after a failure too.
 */
dart_ret_t dart_discover_with_host(MPI_Comm comm, dart_ret_t so_far, dart_origin_t *origin,
                                   MPI_Comm *host, dart_job_t **job);

/* Like dart_discover, but it does not look for the network. */
dart_ret_t dart_discover_nodes(MPI_Comm comm, dart_ret_t so_far, dart_origin_t *origin,
                               dart_job_t **job);

#endif
