/* The wrappers of MPI_Cart_create and MPI_Cart_map. */
#include "preload/preload.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/escape.h"
#include "job/job.h"
#include "network/network.h"

/* An invalid mesh is left to MPI, whose error the program expects. */
static bool fits_on(MPI_Comm comm, const dart_mesh_t *mesh) {
  if (mesh->num_dims < 1 || !mesh->dims || !mesh->periods)
    return false;
  int room = dart_size_of(comm);
  for (int axis = 0; axis < mesh->num_dims; axis++)
    room = mesh->dims[axis] > 0 ? room / mesh->dims[axis] : 0;
  return room > 0;
}

/* A communicator that spans two jobs is left alone, since one of them may lack the preload. */
static bool is_in_world(MPI_Comm comm) {
  return dart_live_job_holds((dart_live_job_t){dart_preload.job, MPI_COMM_WORLD}, comm);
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
                             const dart_mesh_t *mesh, int *place) {
  dart_mesh_report_t report = {0};
  DART_TRY(dart_scatter_places((dart_live_job_t){state->job, world}, comm, mesh,
                               DART_MESH_EFFORT_DEFAULT, place, &report));
  if (*place == MPI_UNDEFINED)
    *place = dart_size_of(comm);
  if (dart_rank_in(comm) == 0 && (state->mode & DART_MODE_REPORT))
    print_gain(state->job, mesh, &report);
  return DART_OK;
}

/* A program with only sessions has no MPI_Init, so each mesh discovers its own nodes. */
static dart_ret_t find_place_in_session(MPI_Comm comm, const dart_mesh_t *mesh, int *place) {
  MPI_Comm own = MPI_COMM_NULL;
  dart_preload_t state = {0};
  dart_ret_t result = dart_split_comm(comm, DART_OK, 0, 0, &own);
  if (result == DART_OK)
    result = dart_preload_discover(own, DART_OK, &state);
  if (result == DART_OK && state.job)
    result = find_place(&state, own, own, mesh, place);
  dart_job_destroy(state.job);
  dart_free_comm(&own);
  return result;
}

/*
 * The next definition makes the mesh, on all ranks in their new order, so another tool sees one
 * call and knows each communicator. An error of ours that has reached the program's handler is one
 * that MPI would have raised too, and is returned so that the handler runs just once. MPICH 5
 * returns MPI_SUCCESS after a handler, so it is the outputs that show such an error.
 */
int dart_preload_create_cart(MPI_Comm comm, const dart_mesh_t *mesh, dart_cart_caller_t *call_next,
                             const void *call, MPI_Comm *cart) {
  int has_world = dart_preload.has_started;
  if (!has_world) {
    dart_preload_check_start();
    MPI_Initialized(&has_world);
  }
  if ((has_world && !dart_preload.job) || comm == MPI_COMM_NULL)
    return call_next(call, NULL, cart);
  int is_inter = -1;
  int code = MPI_Comm_test_inter(comm, &is_inter);
  if (is_inter < 0)
    return code;
  if (is_inter || !fits_on(comm, mesh) || (has_world && !is_in_world(comm)))
    return call_next(call, NULL, cart);

  int place = MPI_UNDEFINED;
  dart_ret_t result = has_world ? find_place(&dart_preload, MPI_COMM_WORLD, comm, mesh, &place)
                                : find_place_in_session(comm, mesh, &place);
  if (result == DART_OK && place != MPI_UNDEFINED) {
    MPI_Comm ordered = MPI_COMM_NULL;
    MPI_Comm made = MPI_COMM_NULL;
    code = DART_NEXT(MPI_Comm_split)(comm, 0, place, &ordered);
    if (code != MPI_SUCCESS || ordered == MPI_COMM_NULL)
      return code;
    MPI_Comm_set_errhandler(ordered, MPI_ERRORS_RETURN);
    code = call_next(call, &ordered, &made);
    DART_NEXT(MPI_Comm_free)(&ordered);
    result = dart_mpi_check(code, "MPI_Cart_create");
    if (code == MPI_SUCCESS && made != MPI_COMM_NULL)
      result = dart_inherit_errhandler(comm, made);
    if ((result = dart_agree(comm, result)) == DART_OK) {
      *cart = made;
      return MPI_SUCCESS;
    }
    if (code == MPI_SUCCESS && made != MPI_COMM_NULL)
      DART_NEXT(MPI_Comm_free)(&made);
  }
  if (result != DART_OK && dart_rank_in(comm) == 0)
    dart_preload_warn("this mesh keeps MPI's own order");
  return call_next(call, NULL, cart);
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
      !fits_on(comm, mesh) || !is_in_world(comm))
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
