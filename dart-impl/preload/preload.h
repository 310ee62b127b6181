/* What the wrappers of libdart-nodemap share. */
#ifndef DART_PRELOAD_PRELOAD_H
#define DART_PRELOAD_PRELOAD_H

#include "preload/wrapper.h"

#include "mpi/reorder.h"

enum {
  DART_MODE_OFF = 1,
  DART_MODE_COLLECTIVES = 2,
  DART_MODE_REPORT = 4,
  DART_MODE_RECORD = 8
};

/* Set within MPI_Init and cleared within MPI_Finalize, so threads only ever read it. */
typedef struct {
  bool has_started;
  int mode;
  dart_job_t *job; /* NULL unless the preload is active */
} dart_preload_t;

extern dart_preload_t dart_preload;

/* Set while a Fortran wrapper calls on, since MPICH's bindings then come to the C wrappers. */
extern _Thread_local bool dart_preload_is_nested;

/* Collective over MPI_COMM_WORLD, once MPI is up. Later calls do nothing. */
void dart_preload_start(void);

/*
 * Collective over `comm`, which must return its errors. Gets rank 0's mode, and unless that is off,
 * the job.
 */
dart_ret_t dart_preload_discover(MPI_Comm comm, dart_ret_t so_far, dart_preload_t *found);

/* Print dart_last_error() and the consequence. The second does so only once in each process. */
void dart_preload_say(const char *consequence);
void dart_preload_warn(const char *consequence);

/* Warns if MPI_Init has run, but not through us. */
void dart_preload_check_start(void);

/*
 * Calls the next MPI_Cart_create, or its like, of some language: on `ordered` and without
 * reordering, or if that is NULL, just as the program did.
 */
typedef int dart_next_creator_t(const void *call, const MPI_Comm *ordered, MPI_Comm *made);

/* A mesh or a graph to place. `call` and `consequence` are for messages. */
typedef struct {
  const char *call, *consequence;
  bool (*fits_on)(MPI_Comm comm, const void *shape); /* local; may be NULL */

  /* Collective. The key for the new order, or else it leaves `place` alone on all ranks. */
  dart_ret_t (*find_place)(const dart_preload_t *state, MPI_Comm world, MPI_Comm comm,
                           const void *shape, int *place);
  const void *shape;
} dart_topology_t;

/* Makes it with `reorder`. */
int dart_preload_create(MPI_Comm comm, const dart_topology_t *topology,
                        dart_next_creator_t *call_next, const void *call, MPI_Comm *out);

/* Whether all of the communicator's ranks are in the preload's job. */
bool dart_preload_holds(MPI_Comm comm);

/* MPI_Cart_create with `reorder`. */
int dart_preload_create_cart(MPI_Comm comm, const dart_mesh_t *mesh, dart_next_creator_t *call_next,
                             const void *call, MPI_Comm *cart);

/* The answer of an MPI_Cart_map that MPI has accepted, and has answered with `place`. */
int dart_preload_map_cart(MPI_Comm comm, const dart_mesh_t *mesh, int place);
#define DART_NO_ANSWER INT32_MIN

/* Collective over MPI_COMM_WORLD. */
dart_ret_t dart_preload_prepare_collectives(void);
void dart_preload_release_collectives(void);

#endif
