/*
 * The wrappers of the three calls that make a graph topology, in C and in Fortran. A graph's
 * vertices are the ranks of the new communicator, so a process that gets another rank also gets
 * that rank's neighbours.
 */
#include "preload/fortran.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "mpi/reorder_graph.h"

typedef struct call call_t;

/* The arguments of any of them. */
struct call {
  const char *name;
  dart_ret_t (*pack)(const call_t *call, MPI_Comm comm, dart_buffer_t *edges);
  int (*invoke)(const call_t *call, MPI_Comm comm, int reorder, MPI_Comm *made);
  MPI_Comm comm;
  int reorder;
  dart_adjacency_t lists; /* the other two calls use the outbound neighbours and weights */
  int count;              /* of the sources, or of the graph's vertices */
  const int *sources, *degrees;
  MPI_Info info;
  const int *fortran_info;
  void (*fortran_next)(void);
};

static dart_ret_t pack_adjacent(const call_t *call, MPI_Comm comm, dart_buffer_t *edges) {
  return dart_pack_adjacency(comm, &call->lists, edges);
}

static dart_ret_t pack_distributed(const call_t *call, MPI_Comm comm, dart_buffer_t *edges) {
  const int *destinations = call->lists.neighbours[1];
  const int *weights = call->lists.is_weighted ? call->lists.weights[1] : NULL;
  if (call->count < 0 || (call->count > 0 && (!call->sources || !call->degrees)))
    return DART_FAIL(DART_ERR_INVAL, "the list of sources is invalid");
  for (int i = 0; i < call->count; i++) {
    DART_TRY(dart_pack_edges(dart_size_of(comm), call->sources[i], call->degrees[i], destinations,
                             weights, edges));
    if (call->degrees[i] > 0) {
      destinations += call->degrees[i];
      weights = weights ? weights + call->degrees[i] : NULL;
    }
  }
  return DART_OK;
}

/* Each rank has the whole graph. `degrees` is MPI's index of their running sums. */
static dart_ret_t pack_whole(const call_t *call, MPI_Comm comm, dart_buffer_t *edges) {
  const int rank = dart_rank_in(comm);
  if (call->count < 1 || call->count > dart_size_of(comm) || !call->degrees ||
      !call->lists.neighbours[1])
    return DART_FAIL(DART_ERR_INVAL, "the graph does not fit");
  if (rank >= call->count)
    return DART_OK;
  const int first = rank > 0 ? call->degrees[rank - 1] : 0;
  if (first < 0 || call->degrees[rank] < first)
    return DART_FAIL(DART_ERR_INVAL, "the index of the graph falls");
  return dart_pack_edges(call->count, rank, call->degrees[rank] - first,
                         call->lists.neighbours[1] + first, NULL, edges);
}

/* An invalid graph gets no places, and so is left to MPI, whose error the program expects. */
static dart_ret_t find_place(const dart_preload_t *state, MPI_Comm world, MPI_Comm comm,
                             const void *shape, int *place) {
  const call_t *call = shape;
  const int count = call->pack == pack_whole ? call->count : dart_size_of(comm);
  dart_buffer_t edges = {0};
  dart_mesh_report_t report = {0};
  const dart_ret_t packed = dart_agree(comm, call->pack(call, comm, &edges));
  dart_ret_t result = packed == DART_ERR_INVAL ? DART_OK : packed;
  if (packed == DART_OK)
    result = dart_scatter_graph_places((dart_live_job_t){state->job, world}, comm, count, &edges,
                                       place, &report);
  dart_buffer_release(&edges);
  if (packed == DART_OK && result == DART_OK && dart_rank_in(comm) == 0 &&
      (state->mode & DART_MODE_REPORT))
    fprintf(stderr,
            "dart-nodemap: graph of %d ranks: weight %" PRId64 " between nodes (rank order %" PRId64
            ")\n",
            count, report.cost.cut, report.rank_order.cut);
  return result;
}

static int call_next(const void *context, const MPI_Comm *ordered, MPI_Comm *made) {
  call_t call = *(const call_t *)context;
  if (!ordered)
    return call.invoke(&call, call.comm, call.reorder, made);
  int *storage = NULL;
  int code = MPI_ERR_OTHER;
  if (call.pack != pack_adjacent ||
      dart_hand_on_adjacency(*ordered, dart_rank_in(call.comm), &call.lists, &storage) == DART_OK)
    code = call.invoke(&call, *ordered, 0, made);
  free(storage);
  return code;
}

static int create(const call_t *call, MPI_Comm *made) {
  const dart_topology_t graph = {call->name, "this graph keeps MPI's own order", NULL, find_place,
                                 call};
  if (!call->reorder || !made || dart_preload_is_nested)
    return call_next(call, NULL, made);
  return dart_preload_create(call->comm, &graph, call_next, call, made);
}

/* C */

static bool is_weighted(const int *weights) {
#if defined(MPI_UNWEIGHTED) || defined(MPI_ABI_VERSION)
  return weights != MPI_UNWEIGHTED;
#else /* MPICH has a variable */
  return weights != *DART_FOUND(dart_find_first, "MPI_UNWEIGHTED", int *);
#endif
}

static int invoke_adjacent(const call_t *call, MPI_Comm comm, int reorder, MPI_Comm *made) {
  const dart_adjacency_t *l = &call->lists;
  return DART_NEXT(MPI_Dist_graph_create_adjacent)(comm, l->degrees[0], l->neighbours[0],
                                                   l->weights[0], l->degrees[1], l->neighbours[1],
                                                   l->weights[1], call->info, reorder, made);
}

DART_WRAPPER(MPI_Dist_graph_create_adjacent, MPI_Comm comm, int indegree, const int *sources,
             const int *sourceweights, int outdegree, const int *destinations,
             const int *destweights, MPI_Info info, int reorder, MPI_Comm *made) {
  const dart_adjacency_t lists = {{indegree, outdegree},
                                  {sources, destinations},
                                  {sourceweights, destweights},
                                  is_weighted(sourceweights) && is_weighted(destweights)};
  return create(&(call_t){"MPI_Dist_graph_create_adjacent", pack_adjacent, invoke_adjacent, comm,
                          reorder, lists, .info = info},
                made);
}

static int invoke_distributed(const call_t *call, MPI_Comm comm, int reorder, MPI_Comm *made) {
  return DART_NEXT(MPI_Dist_graph_create)(comm, call->count, call->sources, call->degrees,
                                          call->lists.neighbours[1], call->lists.weights[1],
                                          call->info, reorder, made);
}

DART_WRAPPER(MPI_Dist_graph_create, MPI_Comm comm, int n, const int *sources, const int *degrees,
             const int *destinations, const int *weights, MPI_Info info, int reorder,
             MPI_Comm *made) {
  const dart_adjacency_t lists = {
      .neighbours[1] = destinations, .weights[1] = weights, .is_weighted = is_weighted(weights)};
  return create(&(call_t){"MPI_Dist_graph_create", pack_distributed, invoke_distributed, comm,
                          reorder, lists, n, sources, degrees, .info = info},
                made);
}

static int invoke_whole(const call_t *call, MPI_Comm comm, int reorder, MPI_Comm *made) {
  return DART_NEXT(MPI_Graph_create)(comm, call->count, call->degrees, call->lists.neighbours[1],
                                     reorder, made);
}

DART_WRAPPER(MPI_Graph_create, MPI_Comm comm, int nnodes, const int *index, const int *edges,
             int reorder, MPI_Comm *made) {
  return create(&(call_t){"MPI_Graph_create",
                          pack_whole,
                          invoke_whole,
                          comm,
                          reorder,
                          {.neighbours[1] = edges},
                          nnodes,
                          .degrees = index},
                made);
}

/* Fortran */

typedef void dist_graph_create_adjacent_t(const int *comm, const int *indegree, const int *sources,
                                          const int *sourceweights, const int *outdegree,
                                          const int *destinations, const int *destweights,
                                          const int *info, const int *reorder, int *made,
                                          int *ierror);
typedef void dist_graph_create_t(const int *comm, const int *n, const int *sources,
                                 const int *degrees, const int *destinations, const int *weights,
                                 const int *info, const int *reorder, int *made, int *ierror);
typedef void graph_create_t(const int *comm, const int *nnodes, const int *index, const int *edges,
                            const int *reorder, int *made, int *ierror);

static bool is_weighted_in_fortran(const int *weights) {
  static const char *const names[] = {"mpi_fortran_unweighted_",
                                      "__mpi_f08_link_constants_MOD_mpi_unweighted",
                                      "mpi_f08_link_constants_mp_mpi_unweighted_"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (weights == dart_find_first(names[i]))
      return false;
  return true;
}

static int invoke_in_fortran(const call_t *call, MPI_Comm comm, int reorder, MPI_Comm *made) {
  const dart_adjacency_t *l = &call->lists;
  const int old = dart_comm_to_fortran(comm);
  int handle = 0;
  int code = MPI_SUCCESS;
  dart_preload_is_nested = true;
  if (call->pack == pack_adjacent)
    ((dist_graph_create_adjacent_t *)call->fortran_next)(
        &old, &l->degrees[0], l->neighbours[0], l->weights[0], &l->degrees[1], l->neighbours[1],
        l->weights[1], call->fortran_info, &reorder, &handle, &code);
  else if (call->pack == pack_distributed)
    ((dist_graph_create_t *)call->fortran_next)(&old, &call->count, call->sources, call->degrees,
                                                l->neighbours[1], l->weights[1], call->fortran_info,
                                                &reorder, &handle, &code);
  else
    ((graph_create_t *)call->fortran_next)(&old, &call->count, call->degrees, l->neighbours[1],
                                           &reorder, &handle, &code);
  dart_preload_is_nested = false;
  if (code == MPI_SUCCESS)
    *made = dart_comm_from_fortran(handle);
  return code;
}

static void create_in_fortran(call_t call, void (*next)(void), const int *comm, int *made,
                              int *ierror) {
  MPI_Comm result = MPI_COMM_NULL;
  call.invoke = invoke_in_fortran;
  call.fortran_next = next;
  call.comm = dart_comm_from_fortran(*comm);
  const int code = create(&call, &result);
  if (code == MPI_SUCCESS)
    *made = dart_comm_to_fortran(result);
  if (ierror)
    *ierror = code;
}

static void dist_graph_create_adjacent(dist_graph_create_adjacent_t *next, const int *comm,
                                       const int *indegree, const int *sources,
                                       const int *sourceweights, const int *outdegree,
                                       const int *destinations, const int *destweights,
                                       const int *info, const int *reorder, int *made,
                                       int *ierror) {
  const dart_adjacency_t lists = {{*indegree, *outdegree},
                                  {sources, destinations},
                                  {sourceweights, destweights},
                                  is_weighted_in_fortran(sourceweights) &&
                                      is_weighted_in_fortran(destweights)};
  create_in_fortran((call_t){"MPI_Dist_graph_create_adjacent", pack_adjacent, .reorder = *reorder,
                             .lists = lists, .fortran_info = info},
                    (void (*)(void))next, comm, made, ierror);
}

static void dist_graph_create(dist_graph_create_t *next, const int *comm, const int *n,
                              const int *sources, const int *degrees, const int *destinations,
                              const int *weights, const int *info, const int *reorder, int *made,
                              int *ierror) {
  const dart_adjacency_t lists = {.neighbours[1] = destinations,
                                  .weights[1] = weights,
                                  .is_weighted = is_weighted_in_fortran(weights)};
  create_in_fortran((call_t){"MPI_Dist_graph_create", pack_distributed, .reorder = *reorder, lists,
                             *n, sources, degrees, .fortran_info = info},
                    (void (*)(void))next, comm, made, ierror);
}

static void graph_create(graph_create_t *next, const int *comm, const int *nnodes, const int *index,
                         const int *edges, const int *reorder, int *made, int *ierror) {
  create_in_fortran((call_t){"MPI_Graph_create",
                             pack_whole,
                             .reorder = *reorder,
                             {.neighbours[1] = edges},
                             *nnodes,
                             .degrees = index},
                    (void (*)(void))next, comm, made, ierror);
}

/* MPICH's older bindings come through C, and only there is their MPI_UNWEIGHTED known. */
// NOLINTBEGIN(bugprone-reserved-identifier): MPI fixes these names
#ifdef OPEN_MPI
#define WRAPPERS DART_FORTRAN_WRAPPERS
#else
#define WRAPPERS(body, upper, ...) DART_FORTRAN_WRAPPER(mpi_##body##_f08_, body, __VA_ARGS__)
#endif

WRAPPERS(dist_graph_create_adjacent, MPI_DIST_GRAPH_CREATE_ADJACENT,
         (DART_W9(const int *), int *made, int *ierror), DART_W9(), made, ierror)
WRAPPERS(dist_graph_create, MPI_DIST_GRAPH_CREATE, (DART_W8(const int *), int *made, int *ierror),
         DART_W8(), made, ierror)
WRAPPERS(graph_create, MPI_GRAPH_CREATE, (DART_W5(const int *), int *made, int *ierror), DART_W5(),
         made, ierror)
// NOLINTEND(bugprone-reserved-identifier)
