/* The wrappers of MPI_Cart_create and MPI_Cart_map. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/escape.h"
#include "job/job.h"
#include "network/network.h"
#include "preload/preload.h"

static dart_live_job_t world_job(void) {
  return (dart_live_job_t){dart_preload.job, MPI_COMM_WORLD};
}

/*
 * Local, and the same on all ranks of a correct program. An invalid call is left to MPI, whose
 * error the program expects. So is a communicator that spans two jobs, since one may lack the
 * preload.
 */
static bool can_reorder(MPI_Comm comm, const dart_mesh_t *mesh) {
  int is_inter = 1;
  if (!dart_preload.job || dart_preload_is_busy || comm == MPI_COMM_NULL || mesh->num_dims < 1 ||
      !mesh->dims || !mesh->periods || MPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS ||
      is_inter)
    return false;
  int room = dart_size_of(comm);
  for (int axis = 0; axis < mesh->num_dims; axis++)
    room = mesh->dims[axis] > 0 ? room / mesh->dims[axis] : 0;
  return room > 0 && dart_live_job_holds(world_job(), comm);
}

static void print_gain(const dart_mesh_t *mesh, const dart_mesh_report_t *report) {
  const dart_network_t *network = dart_preload.job->network;
  dart_buffer_t line = {0};
  for (int axis = 0; axis < mesh->num_dims; axis++)
    dart_buffer_printf(&line, "%s%d", axis > 0 ? "x" : "", mesh->dims[axis]);
  dart_buffer_printf(&line,
                     " mesh: %" PRId64 " edges between nodes (rank order %" PRId64
                     ", lower bound %" PRId64 ")",
                     report->cost.cut, report->rank_order.cut, report->lower_bound);
  if (network) {
    dart_buffer_printf(&line,
                       ", %" PRId64 " hops (rank order %" PRId64 "; source: ", report->cost.hops,
                       report->rank_order.hops);
    dart_append_printable(&line, network->source);
    dart_buffer_append_text(&line, ")");
  }
  if (!line.failed)
    fprintf(stderr, "dart-nodemap: %s\n", line.data);
  dart_buffer_release(&line);
}

DART_API int MPI_Cart_create(MPI_Comm comm_old, int ndims, const int dims[], const int periods[],
                             int reorder, MPI_Comm *comm_cart) {
  const dart_mesh_t mesh = {.num_dims = ndims, .dims = dims, .periods = periods};
  if (!reorder || !comm_cart || !can_reorder(comm_old, &mesh))
    return PMPI_Cart_create(comm_old, ndims, dims, periods, reorder, comm_cart);
  dart_mesh_report_t report = {0};
  dart_preload_is_busy = true;
  const dart_ret_t result = dart_reorder_for_mesh(world_job(), comm_old, &mesh,
                                                  DART_MESH_EFFORT_DEFAULT, comm_cart, &report);
  dart_preload_is_busy = false;
  const bool is_root = dart_rank_in(comm_old) == 0;
  if (result == DART_OK) {
    if (is_root && dart_preload.wants_report)
      print_gain(&mesh, &report);
    return MPI_SUCCESS;
  }
  if (is_root)
    dart_preload_warn("this mesh keeps MPI's own order");
  return PMPI_Cart_create(comm_old, ndims, dims, periods, reorder, comm_cart);
}

/* A local call, so each rank works out the whole map. */
DART_API int MPI_Cart_map(MPI_Comm comm, int ndims, const int dims[], const int periods[],
                          int *newrank) {
  const dart_mesh_t mesh = {.num_dims = ndims, .dims = dims, .periods = periods};
  if (!newrank || !can_reorder(comm, &mesh))
    return PMPI_Cart_map(comm, ndims, dims, periods, newrank);
  const int rank = dart_rank_in(comm);
  const bool reports = rank == 0 && dart_preload.wants_report;
  dart_mesh_report_t report = {0};
  int *places = NULL;
  const dart_ret_t result = dart_place_on_mesh(world_job(), comm, &mesh, DART_MESH_EFFORT_DEFAULT,
                                               &places, reports ? &report : NULL);
  if (result == DART_OK)
    *newrank = places[rank];
  free(places);
  if (result != DART_OK) {
    /* Only a lack of memory can affect one rank and not the others. */
    if (rank == 0 || result == DART_ERR_NOMEM)
      dart_preload_warn("MPI_Cart_map gives MPI's own answer");
    return PMPI_Cart_map(comm, ndims, dims, periods, newrank);
  }
  if (reports)
    print_gain(&mesh, &report);
  return MPI_SUCCESS;
}
