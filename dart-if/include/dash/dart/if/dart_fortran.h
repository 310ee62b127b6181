/*
 * What the Fortran module needs beyond the C interface. Each call is the one of the same name in
 * dart_mpi.h or dart_mpi_nodemap.h, with Fortran handles for communicators.
 */
#ifndef DART_IF_FORTRAN_H
#define DART_IF_FORTRAN_H

#include <dash/dart/if/dart_mesh.h>

DART_BEGIN_DECLS

DART_API dart_ret_t dart_fortran_init_comm(int comm);

/** After a failure, the calls with a `comm_out` yield the handle of MPI_COMM_NULL. */
DART_API dart_ret_t dart_fortran_team_comm(dart_team_t team, int *comm_out);
DART_API dart_ret_t dart_fortran_team_from_comm(int comm, dart_team_t *team_out);
DART_API dart_ret_t dart_fortran_cart_create(int comm_old, int ndims, const int dims[],
                                             const int periods[], int reorder, int *comm_out);
DART_API dart_ret_t dart_fortran_cart_create_mesh(int comm_old, const dart_mesh_t *mesh,
                                                  dart_mesh_effort_t effort, int *comm_out,
                                                  dart_mesh_report_t *report_out);
DART_API dart_ret_t dart_fortran_dist_graph_create_adjacent(
    int comm_old, int indegree, const int *sources, const int *sourceweights, int outdegree,
    const int *destinations, const int *destweights, int is_weighted, int reorder, int *comm_out);
DART_API dart_ret_t dart_fortran_dims_create(int comm, int ndims, const int64_t extents[],
                                             const int periods[], int dims[], int weights_out[]);

/** Makes a copy of `text` the calling thread's dart_last_error(), and returns `code`. */
DART_API dart_ret_t dart_fortran_fail(dart_ret_t code, const char *text);

DART_END_DECLS

#endif
