/* New communicators whose ranks follow a job's nodes, for the public calls and the preload. */
#ifndef DART_MPI_REORDER_H
#define DART_MPI_REORDER_H

#include <dash/dart/if/dart_mpi_nodemap.h>

#include "mpi/collective.h"

/* A job that holds all of a communicator's ranks. */
typedef struct {
  const dart_job_t *job;
  MPI_Comm comm; /* its rank r is unit r */
} dart_live_job_t;

/* Local. Whether all of the intracommunicator's ranks are in the job: the same on each of them. */
bool dart_live_job_holds(dart_live_job_t live, MPI_Comm comm);

/* Local. Each rank's place or MPI_UNDEFINED, to free even after a failure. `report` may be NULL. */
dart_ret_t dart_place_on_mesh(dart_live_job_t live, MPI_Comm comm, const dart_mesh_t *mesh,
                              dart_mesh_effort_t effort, int **places, dart_mesh_report_t *report);

/* Collective. The same for the calling rank. Only rank 0 maps, and gets the report. */
dart_ret_t dart_scatter_places(dart_live_job_t live, MPI_Comm comm, const dart_mesh_t *mesh,
                               dart_mesh_effort_t effort, int *place, dart_mesh_report_t *report);

/* Collective, as dart_cart_create_mesh is. */
dart_ret_t dart_reorder_for_mesh(dart_live_job_t live, MPI_Comm comm, const dart_mesh_t *mesh,
                                 dart_mesh_effort_t effort, MPI_Comm *cart,
                                 dart_mesh_report_t *report);

/* Collective. MPI_Cart_create without reordering, for a mesh that may have no `periods`. */
dart_ret_t dart_make_cart(MPI_Comm comm, const dart_mesh_t *mesh, MPI_Comm *cart);

/* Local. The key that splits a communicator into the order of dart_comm_network_order. */
int dart_place_along_network(dart_live_job_t live);

/* Gives `to` the error handler of `from`, as a communicator that MPI derives would have it. */
dart_ret_t dart_inherit_errhandler(MPI_Comm from, MPI_Comm to);

/* Local. The rank in `to` of each rank of `from`, to free even after a failure. */
dart_ret_t dart_translate_ranks(MPI_Comm from, MPI_Comm to, int **ranks);

#endif
