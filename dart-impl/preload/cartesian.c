/* The wrappers of MPI_Cart_create and MPI_Cart_map. */
#include "preload/preload.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/escape.h"
#include "job/job.h"
#include "network/network.h"

/* An invalid mesh is left to MPI, whose error the program expects. */
static bool fits_on(MPI_Comm comm, const void *shape) {
  const dart_mesh_t *mesh = shape;
  if (mesh->num_dims < 1 || !mesh->dims || !mesh->periods)
    return false;
  int room = dart_size_of(comm);
  for (int axis = 0; axis < mesh->num_dims; axis++)
    room = mesh->dims[axis] > 0 ? room / mesh->dims[axis] : 0;
  return room > 0;
}

static void print_gain(const dart_job_t *job, const dart_mesh_t *mesh,
                       const dart_mesh_report_t *report) {
  const dart_network_t *network = job->network;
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

/* Collective. Ranks outside the mesh get a place behind it. */
static dart_ret_t find_place(const dart_preload_t *state, MPI_Comm world, MPI_Comm comm,
                             const void *shape, int *place) {
  const dart_mesh_t *mesh = shape;
  dart_mesh_report_t report = {0};
  DART_TRY(dart_scatter_places((dart_live_job_t){state->job, world}, comm, mesh,
                               DART_MESH_EFFORT_DEFAULT, place, &report));
  if (*place == MPI_UNDEFINED)
    *place = dart_size_of(comm);
  if (dart_rank_in(comm) == 0 && (state->mode & DART_MODE_REPORT))
    print_gain(state->job, mesh, &report);
  return DART_OK;
}

int dart_preload_create_cart(MPI_Comm comm, const dart_mesh_t *mesh, dart_next_creator_t *call_next,
                             const void *call, MPI_Comm *cart) {
  const dart_topology_t topology = {"MPI_Cart_create", "this mesh keeps MPI's own order", fits_on,
                                    find_place, mesh};
  return dart_preload_create(comm, &topology, call_next, call, cart);
}

typedef struct {
  MPI_Comm comm;
  dart_mesh_t mesh;
  int reorder;
} call_t;

static int call_next(const void *context, const MPI_Comm *ordered, MPI_Comm *cart) {
  const call_t *call = context;
  return DART_NEXT(MPI_Cart_create)(ordered ? *ordered : call->comm, call->mesh.num_dims,
                                    call->mesh.dims, call->mesh.periods,
                                    ordered ? 0 : call->reorder, cart);
}

DART_WRAPPER(MPI_Cart_create, MPI_Comm comm_old, int ndims, const int dims[], const int periods[],
             int reorder, MPI_Comm *comm_cart) {
  const call_t call = {comm_old, {.num_dims = ndims, .dims = dims, .periods = periods}, reorder};
  if (!reorder || !comm_cart || dart_preload_is_nested)
    return call_next(&call, NULL, comm_cart);
  return dart_preload_create_cart(comm_old, &call.mesh, call_next, &call, comm_cart);
}

/* A local call, so each rank works out the whole map. */
int dart_preload_map_cart(MPI_Comm comm, const dart_mesh_t *mesh, int place) {
  int is_inter = 1;
  if (!dart_preload.job || MPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS || is_inter ||
      !fits_on(comm, mesh) || !dart_preload_holds(comm))
    return place;
  const int rank = dart_rank_in(comm);
  const bool reports = rank == 0 && (dart_preload.mode & DART_MODE_REPORT);
  dart_mesh_report_t report = {0};
  int *places = NULL;
  const dart_ret_t result =
      dart_place_on_mesh((dart_live_job_t){dart_preload.job, MPI_COMM_WORLD}, comm, mesh,
                         DART_MESH_EFFORT_DEFAULT, &places, reports ? &report : NULL);
  if (result == DART_OK)
    place = places[rank];
  free(places);
  if (result == DART_OK && reports)
    print_gain(dart_preload.job, mesh, &report);
  /* Only a lack of memory can affect one rank and not the others. */
  if (result != DART_OK && (rank == 0 || result == DART_ERR_NOMEM))
    dart_preload_warn("MPI_Cart_map gives MPI's own answer");
  return place;
}

DART_WRAPPER(MPI_Cart_map, MPI_Comm comm, int ndims, const int dims[], const int periods[],
             int *newrank) {
  int place = DART_NO_ANSWER;
  const int code = DART_NEXT(MPI_Cart_map)(comm, ndims, dims, periods, newrank ? &place : NULL);
  const dart_mesh_t mesh = {.num_dims = ndims, .dims = dims, .periods = periods};
  if (code == MPI_SUCCESS && newrank && place != DART_NO_ANSWER)
    *newrank = dart_preload_is_nested ? place : dart_preload_map_cart(comm, &mesh, place);
  return code;
}
