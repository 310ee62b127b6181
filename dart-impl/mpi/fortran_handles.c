/* Converts communicators between Fortran's handles and C's, for the Fortran module. */
#include <dash/dart/if/dart_fortran.h>
#include <dash/dart/if/dart_mpi.h>

#include "mpi/library.h"

/*
 * Open MPI aborts if it is asked to convert a handle while it is not running. A handle above those
 * of its three predefined communicators may be a session's.
 */
static dart_ret_t comm_of(int handle, MPI_Comm *comm) {
  DART_TRY(dart_check_mpi_library());
  if (dart_mpi_has_ended() || (handle >= 0 && handle <= 2) || !DART_MPI_HAS_SESSIONS)
    DART_TRY(dart_check_mpi_is_ready_for(MPI_COMM_WORLD));
  *comm = dart_comm_from_fortran(handle);
  return dart_check_mpi_is_ready_for(*comm);
}

static dart_ret_t yield_handle(dart_ret_t result, MPI_Comm comm, int *handle) {
  if (handle && (result != DART_ERR_NOTINIT || dart_mpi_is_running()))
    *handle = dart_comm_to_fortran(result == DART_OK ? comm : MPI_COMM_NULL);
  return result;
}

dart_ret_t dart_fortran_init_comm(int comm) {
  MPI_Comm converted = MPI_COMM_NULL;
  DART_TRY(comm_of(comm, &converted));
  return dart_init_comm(converted);
}

dart_ret_t dart_fortran_team_comm(dart_team_t team, int *comm_out) {
  DART_REQUIRE(comm_out);
  MPI_Comm comm = MPI_COMM_NULL;
  const dart_ret_t result = dart_team_comm(team, &comm);
  return yield_handle(result, comm, comm_out);
}

dart_ret_t dart_fortran_team_from_comm(int comm, dart_team_t *team_out) {
  MPI_Comm converted = MPI_COMM_NULL;
  DART_TRY(comm_of(comm, &converted));
  return dart_team_from_comm(converted, team_out);
}

dart_ret_t dart_fortran_cart_create(int comm_old, int ndims, const int dims[], const int periods[],
                                    int reorder, int *comm_out) {
  MPI_Comm old = MPI_COMM_NULL;
  MPI_Comm cart = MPI_COMM_NULL;
  DART_TRY(comm_of(comm_old, &old));
  const dart_ret_t result =
      dart_cart_create(old, ndims, dims, periods, reorder, comm_out ? &cart : NULL);
  return yield_handle(result, cart, comm_out);
}

dart_ret_t dart_fortran_cart_create_mesh(int comm_old, const dart_mesh_t *mesh,
                                         dart_mesh_effort_t effort, int *comm_out,
                                         dart_mesh_report_t *report_out) {
  MPI_Comm old = MPI_COMM_NULL;
  MPI_Comm cart = MPI_COMM_NULL;
  DART_TRY(comm_of(comm_old, &old));
  const dart_ret_t result =
      dart_cart_create_mesh(old, mesh, effort, comm_out ? &cart : NULL, report_out);
  return yield_handle(result, cart, comm_out);
}

dart_ret_t dart_fortran_dist_graph_create_adjacent(int comm_old, int indegree, const int *sources,
                                                   const int *sourceweights, int outdegree,
                                                   const int *destinations, const int *destweights,
                                                   int is_weighted, int reorder, int *comm_out) {
  MPI_Comm old = MPI_COMM_NULL;
  MPI_Comm graph = MPI_COMM_NULL;
  DART_TRY(comm_of(comm_old, &old));
  const dart_ret_t result = dart_dist_graph_create_adjacent(
      old, indegree, sources, is_weighted ? sourceweights : MPI_UNWEIGHTED, outdegree, destinations,
      is_weighted ? destweights : MPI_UNWEIGHTED, MPI_INFO_NULL, reorder, comm_out ? &graph : NULL);
  return yield_handle(result, graph, comm_out);
}

dart_ret_t dart_fortran_dims_create(int comm, int ndims, const int64_t extents[],
                                    const int periods[], int dims[], int weights_out[]) {
  MPI_Comm converted = MPI_COMM_NULL;
  DART_TRY(comm_of(comm, &converted));
  return dart_dims_create(converted, ndims, extents, periods, dims, weights_out);
}

dart_ret_t dart_fortran_fail(dart_ret_t code, const char *text) {
  DART_REQUIRE(text);
  return DART_FAIL(code, "%s", text);
}
