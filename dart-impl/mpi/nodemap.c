/* The calls of dart_mpi_nodemap.h. */
#include <stdlib.h>
#include <string.h>

#include "discover/network_detect.h"
#include "job/job.h"
#include "map/mesh/map.h"
#include "mpi/network_probe.h"
#include "mpi/reorder_graph.h"
#include "mpi/runtime.h"
#include "network/wiring.h"

/* What one call works with. Start it with open_call, and close it after a failure too. */
typedef struct {
  MPI_Comm comm; /* a private copy of the caller's, which returns its errors */
  dart_live_job_t live;
  dart_discovery_t found; /* if the call needs a job of its own */
} call_t;

/* Without a usable communicator the ranks cannot agree, so this check alone fails locally. */
static dart_ret_t check_comm(MPI_Comm comm) {
  DART_TRY(dart_check_mpi_is_ready_for(comm));
  return dart_check_callers_comm(comm);
}

static dart_ret_t open_call(MPI_Comm comm, dart_ret_t so_far, call_t *call) {
  *call = (call_t){.comm = MPI_COMM_NULL};
  DART_TRY(check_comm(comm));
  const dart_ret_t result = dart_split_comm(comm, so_far, 0, 0, &call->comm);
  return result == DART_OK ? so_far : result;
}

static void close_call(call_t *call) {
  dart_job_destroy(call->found.job);
  dart_free_comm(&call->comm);
}

/* The job of dart_init if it holds every rank, and otherwise the communicator's own. */
static dart_ret_t find_job(call_t *call) {
  if (atomic_load(&dart_runtime.is_initialized))
    call->live = (dart_live_job_t){dart_runtime.job, dart_runtime.teams[DART_TEAM_ALL]->comm};
  const int mine = call->live.job && dart_live_job_holds(call->live, call->comm);
  int holds_all = 0;
  DART_TRY(DART_MPI(MPI_Allreduce, &mine, &holds_all, 1, MPI_INT, MPI_MIN, call->comm));
  if (holds_all)
    return DART_OK;
  DART_TRY(dart_discover(dart_mpi_transport(call->comm), DART_OK, &call->found));
  call->live = (dart_live_job_t){call->found.job, call->comm};
  return DART_OK;
}

static dart_ret_t check_mesh(MPI_Comm comm, const dart_mesh_t *mesh,
                             const MPI_Comm *comm_cart_out) {
  DART_REQUIRE(mesh);
  DART_REQUIRE(comm_cart_out);
  int32_t num_positions = 0;
  DART_TRY(check_comm(comm));
  DART_TRY(dart_mesh_measure(mesh, &num_positions));
  if (num_positions > dart_size_of(comm))
    return DART_FAIL(DART_ERR_INVAL, "the mesh has %d positions, and the communicator %d ranks",
                     num_positions, dart_size_of(comm));
  return DART_OK;
}

/* Ranks that disagreed would otherwise wait for each other for ever. */
static dart_ret_t check_same_mesh(MPI_Comm comm, const dart_mesh_t *mesh, bool reorder) {
  uint64_t hash = reorder;
  for (int axis = 0; axis < mesh->num_dims; axis++) {
    const uint64_t facts[] = {hash, (uint64_t)mesh->dims[axis],
                              mesh->periods && mesh->periods[axis]};
    hash = dart_hash(facts, sizeof facts);
  }
  const int mine[] = {(int)(hash & INT32_MAX), -(int)(hash & INT32_MAX)};
  int most[2] = {0};
  DART_TRY(DART_MPI(MPI_Allreduce, mine, most, 2, MPI_INT, MPI_MAX, comm));
  if (most[0] != -most[1])
    return DART_FAIL(DART_ERR_INVAL, "the ranks ask for different meshes");
  return DART_OK;
}

static dart_ret_t make_mesh(call_t *call, const dart_mesh_t *mesh, bool reorder,
                            dart_mesh_effort_t effort, MPI_Comm *cart, dart_mesh_report_t *report) {
  DART_TRY(check_same_mesh(call->comm, mesh, reorder));
  if (!reorder)
    return dart_make_cart(call->comm, mesh, cart);
  DART_TRY(find_job(call));
  DART_TRY(dart_reorder_for_mesh(call->live, call->comm, mesh, effort, cart, report));
  return DART_MPI(MPI_Bcast, report, (int)sizeof *report, MPI_BYTE, 0, call->comm);
}

/* Ends a call that has made a communicator: it gets the caller's error handler, or is freed. */
static dart_ret_t finish_with_comm(call_t *call, dart_ret_t result, MPI_Comm callers, MPI_Comm made,
                                   MPI_Comm *out) {
  if (result == DART_OK && made != MPI_COMM_NULL)
    result = dart_inherit_errhandler(callers, made);
  if (call->comm != MPI_COMM_NULL)
    result = dart_agree(call->comm, result);
  if (result != DART_OK)
    dart_free_comm(&made);
  if (out)
    *out = made;
  close_call(call);
  return result;
}

static dart_ret_t create_cart(MPI_Comm comm, const dart_mesh_t *mesh, bool reorder,
                              dart_mesh_effort_t effort, MPI_Comm *cart_out,
                              dart_mesh_report_t *report_out) {
  call_t call;
  MPI_Comm cart = MPI_COMM_NULL;
  dart_mesh_report_t report = {0};
  dart_ret_t result = open_call(comm, check_mesh(comm, mesh, cart_out), &call);
  if (result == DART_OK)
    result = make_mesh(&call, mesh, reorder, effort, &cart, &report);
  result = finish_with_comm(&call, result, comm, cart, cart_out);
  if (result == DART_OK && report_out)
    *report_out = report;
  return result;
}

dart_ret_t dart_cart_create(MPI_Comm comm_old, int ndims, const int dims[], const int periods[],
                            int reorder, MPI_Comm *comm_cart_out) {
  const dart_mesh_t mesh = {.num_dims = ndims, .dims = dims, .periods = periods};
  return create_cart(comm_old, &mesh, reorder != 0, DART_MESH_EFFORT_DEFAULT, comm_cart_out, NULL);
}

dart_ret_t dart_cart_create_mesh(MPI_Comm comm_old, const dart_mesh_t *mesh,
                                 dart_mesh_effort_t effort, MPI_Comm *comm_cart_out,
                                 dart_mesh_report_t *report_out) {
  return create_cart(comm_old, mesh, true, effort, comm_cart_out, report_out);
}

/* Replaces the call's communicator by one in the new order, and the lists by the new vertex's. */
static dart_ret_t reorder_for_graph(call_t *call, const dart_buffer_t *edges,
                                    dart_adjacency_t *lists, int **storage) {
  const int vertex = dart_rank_in(call->comm);
  int place = 0;
  MPI_Comm ordered = MPI_COMM_NULL;
  DART_TRY(find_job(call));
  DART_TRY(dart_scatter_graph_places(call->live, call->comm, dart_size_of(call->comm), edges,
                                     &place, &(dart_mesh_report_t){0}));
  DART_TRY(dart_split_comm(call->comm, DART_OK, 0, place, &ordered));
  dart_free_comm(&call->comm);
  call->comm = ordered;
  return dart_hand_on_adjacency(ordered, vertex, lists, storage);
}

dart_ret_t dart_dist_graph_create_adjacent(MPI_Comm comm_old, int indegree, const int *sources,
                                           const int *sourceweights, int outdegree,
                                           const int *destinations, const int *destweights,
                                           MPI_Info info, int reorder, MPI_Comm *comm_graph_out) {
  dart_adjacency_t lists = {{indegree, outdegree},
                            {sources, destinations},
                            {sourceweights, destweights},
                            sourceweights != MPI_UNWEIGHTED && destweights != MPI_UNWEIGHTED};
  call_t call;
  dart_buffer_t edges = {0};
  int *storage = NULL;
  MPI_Comm graph = MPI_COMM_NULL;
  dart_ret_t result = open_call(comm_old, DART_CHECK_POINTER(comm_graph_out), &call);
  if (result == DART_OK)
    result = dart_agree_on_number(call.comm, dart_pack_adjacency(call.comm, &lists, &edges),
                                  2 * lists.is_weighted + (reorder != 0),
                                  "choice of reorder and MPI_UNWEIGHTED");
  if (result == DART_OK && reorder)
    result = reorder_for_graph(&call, &edges, &lists, &storage);
  if (result == DART_OK)
    result = DART_MPI(MPI_Dist_graph_create_adjacent, call.comm, lists.degrees[0],
                      lists.neighbours[0], lists.weights[0], lists.degrees[1], lists.neighbours[1],
                      lists.weights[1], info, 0, &graph);
  dart_buffer_release(&edges);
  free(storage);
  return finish_with_comm(&call, result, comm_old, graph, comm_graph_out);
}

dart_ret_t dart_comm_network_order(MPI_Comm comm, MPI_Comm *ordered_out) {
  call_t call;
  MPI_Comm ordered = MPI_COMM_NULL;
  dart_ret_t result = open_call(comm, DART_CHECK_POINTER(ordered_out), &call);
  if (result == DART_OK)
    result = find_job(&call);
  if (result == DART_OK)
    result = dart_split_comm(call.comm, DART_OK, 0, dart_place_along_network(call.live), &ordered);
  return finish_with_comm(&call, result, comm, ordered, ordered_out);
}

/* Rank 0's choice: the dims, and then the weights. */
static dart_ret_t choose_dims(const call_t *call, int ndims, const int64_t *extents,
                              const int *periods, const int *dims, dart_buffer_t *choice) {
  for (int half = 0; half < 2; half++)
    dart_buffer_append(choice, dims, (size_t)ndims * sizeof *dims);
  DART_TRY(dart_buffer_status(choice));
  int *units = NULL;
  int *numbers = (int *)(void *)choice->data;
  dart_ret_t result = dart_translate_ranks(call->comm, call->live.comm, &units);
  if (result == DART_OK)
    result = dart_mesh_dims_create(call->live.job, dart_size_of(call->comm), units, ndims, extents,
                                   periods, numbers, numbers + ndims);
  free(units);
  return result;
}

static dart_ret_t share_dims(call_t *call, int ndims, const int64_t *extents, const int *periods,
                             const int *dims, dart_buffer_t *choice) {
  DART_TRY(find_job(call));
  const dart_peer_set_t all = dart_mpi_peers(call->comm);
  dart_ret_t result = DART_OK;
  if (all.rank == 0)
    result = choose_dims(call, ndims, extents, periods, dims, choice);
  DART_TRY(dart_broadcast_bytes(&all, result, choice));
  if (choice->size != 2 * (size_t)ndims * sizeof *dims)
    result = DART_FAIL(DART_ERR_INVAL, "the ranks ask for different meshes");
  return dart_agree(call->comm, result);
}

dart_ret_t dart_dims_create(MPI_Comm comm, int ndims, const int64_t extents[], const int periods[],
                            int dims[], int weights_out[]) {
  call_t call;
  dart_buffer_t choice = {0};
  dart_ret_t result = DART_CHECK_POINTER(dims);
  if (ndims < 1)
    result = DART_FAIL(DART_ERR_INVAL, "%s: ndims must be at least 1", __func__);
  result = open_call(comm, result, &call);
  if (result == DART_OK)
    result = share_dims(&call, ndims, extents, periods, dims, &choice);
  if (result == DART_OK)
    memcpy(dims, dart_buffer_text(&choice), choice.size / 2);
  if (result == DART_OK && weights_out)
    memcpy(weights_out, dart_buffer_text(&choice) + choice.size / 2, choice.size / 2);
  dart_buffer_release(&choice);
  close_call(&call);
  return result;
}

static dart_ret_t name_if_possible(const dart_job_t *job, dart_network_t **network) {
  const char **names = dart_job_node_names(job);
  dart_network_t *named = NULL;
  const dart_ret_t result =
      names ? dart_network_name_hosts(*network, names, &named) : DART_ERR_NOMEM;
  free(names);
  if (result == DART_OK) {
    dart_network_destroy(*network);
    *network = named;
  }
  return result == DART_ERR_INVAL ? DART_OK : result;
}

static dart_ret_t probe(call_t *call, const dart_probe_options_t *options, dart_network_t **network,
                        dart_probe_report_t *report) {
  const dart_peer_set_t all = dart_mpi_peers(call->comm);
  call->found.skips_network = true;
  DART_TRY(dart_discover(all.transport, DART_OK, &call->found));
  DART_TRY(dart_probe_job(all.transport, call->found.job, options, network, report));
  DART_TRY(
      dart_broadcast_network(&all, dart_peers_broadcast(&all, report, sizeof *report), network));
  return dart_agree(call->comm, name_if_possible(call->found.job, network));
}

dart_ret_t dart_network_probe(MPI_Comm comm, const dart_probe_options_t *options,
                              dart_network_t **network_out, dart_probe_report_t *report_out) {
  call_t call;
  dart_network_t *network = NULL;
  dart_probe_report_t report = {0};
  dart_ret_t result = open_call(comm, DART_CHECK_POINTER(network_out), &call);
  if (result == DART_OK)
    result = probe(&call, options, &network, &report);
  close_call(&call);
  result = dart_network_keep_if(result, &network);
  if (network_out)
    *network_out = network;
  if (result == DART_OK && report_out)
    *report_out = report;
  return result;
}

dart_ret_t dart_unit_hops(dart_global_unit_t a, dart_global_unit_t b, int *hops_out) {
  DART_TRY(dart_runtime_check());
  return dart_job_hops(dart_runtime.job, a, b, hops_out);
}
