/* Setting up the pool in which the units of a host share their trees. */
#ifndef DART_MPI_SHARING_H
#define DART_MPI_SHARING_H

#include "domain/pool.h"
#include "mpi/collective.h"

typedef enum {
  DART_SHARE_AUTO, /* the trees that are large enough to gain from it */
  DART_SHARE_NEVER,
  DART_SHARE_ALWAYS
} dart_sharing_t;

/* Reads DART_SHARE_TREES. */
dart_ret_t dart_sharing_from_environment(dart_sharing_t *sharing);

/*
 * Collective over `host`, the units that share memory on the real machine. `flags` are the trees'.
 * It cannot fail: a unit that gets NULL builds trees of its own. The caller destroys the pool.
 */
dart_pool_t *dart_share_pool(MPI_Comm host, dart_sharing_t sharing, const dart_job_t *job,
                             unsigned flags);

#endif
