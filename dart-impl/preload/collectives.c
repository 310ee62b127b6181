/*
 * The wrappers that run MPI_COMM_WORLD's collectives on a communicator ordered along the network.
 * All ranks must take one route, so it never depends on a count, a type or the form of a call,
 * which may differ between them. An invalid call goes on as it is, for MPI's own error.
 */
#include "preload/record/models.h"

#include <limits.h>
#include <stdlib.h>

#include "base/array.h"

/* Set within MPI_Init and cleared within MPI_Finalize, so threads only ever read it. */
static struct route {
  bool is_used;
  MPI_Comm ordered;
  MPI_Comm alone;     /* where MPI can judge arguments, and calls no handler of the program's */
  int *new_ranks;     /* in `ordered`, of each world rank */
  int *old_ranks;     /* the inverse of `new_ranks` */
  int *single_blocks; /* a 1 for each rank */
  bool needs_alias;   /* with MPI_IN_PLACE, Open MPI may assume ascending displacements */
} route;

static void release(void) {
  dart_free_comm(&route.ordered);
  dart_free_comm(&route.alone);
  free(route.new_ranks);
  free(route.old_ranks);
  free(route.single_blocks);
  route = (struct route){0};
}

void dart_preload_release_collectives(void) {
  if (route.is_used)
    release();
}

/* Another tool will see calls on the ordered communicator, so it sees that being made too. */
static dart_ret_t make_route(int size) {
  const int place = dart_place_along_network((dart_live_job_t){dart_preload.job, MPI_COMM_WORLD});
  DART_TRY(dart_split_comm(MPI_COMM_WORLD, DART_OK, dart_rank_in(MPI_COMM_WORLD), 0, &route.alone));
  MPI_Comm ordered = MPI_COMM_NULL;
  DART_TRY(dart_mpi_check(DART_NEXT(MPI_Comm_split)(MPI_COMM_WORLD, 0, place, &ordered),
                          "MPI_Comm_split"));
  route.ordered = ordered;
  DART_TRY(DART_MPI(MPI_Comm_set_errhandler, ordered, MPI_ERRORS_RETURN));
  DART_TRY(DART_ALLOC(route.old_ranks, size));
  DART_TRY(DART_ALLOC(route.single_blocks, size));
  return dart_translate_ranks(MPI_COMM_WORLD, ordered, &route.new_ranks);
}

dart_ret_t dart_preload_prepare_collectives(void) {
  if (!DART_WRAPS_LARGE_COUNTS && dart_find_first("PMPI_Bcast_c")) {
    dart_error_set("the program's MPI has MPI_Bcast_c, which this build does not wrap");
    if (dart_rank_in(MPI_COMM_WORLD) == 0)
      dart_preload_warn("collectives keep MPI's own order");
    return DART_OK;
  }
  const int size = dart_size_of(MPI_COMM_WORLD);
  route = (struct route){.ordered = MPI_COMM_NULL,
                         .alone = MPI_COMM_NULL,
                         .needs_alias = dart_find_first("ompi_mpi_comm_world") != NULL};
  const dart_ret_t result = dart_agree(MPI_COMM_WORLD, make_route(size));
  for (int rank = 0; result == DART_OK && rank < size; rank++) {
    route.old_ranks[route.new_ranks[rank]] = rank;
    route.single_blocks[rank] = 1;
    route.is_used |= route.new_ranks[rank] != rank;
  }
  if (!route.is_used)
    release();
  return result;
}

static bool is_routed(MPI_Comm comm) {
  return route.is_used && comm == MPI_COMM_WORLD;
}

/* These two move a call that can take the route onto it. */
static bool reroute(MPI_Comm *comm, int *root) {
  if (!is_routed(*comm) || (root && (*root < 0 || *root >= dart_size_of(*comm))))
    return false;
  *comm = route.ordered;
  if (root)
    *root = route.new_ranks[*root];
  return true;
}

static bool reroute_reduction(MPI_Comm *comm, int *root, MPI_Datatype type, MPI_Op op) {
  char nothing[2];
  int commutes = 0;
  return is_routed(*comm) &&
         (op == MPI_SUM || op == MPI_MAX || op == MPI_MIN ||
          (MPI_Allreduce(nothing, nothing + 1, 0, type, op, route.alone) == MPI_SUCCESS &&
           MPI_Op_commutative(op, &commutes) == MPI_SUCCESS && commutes)) &&
         reroute(comm, root);
}

/* The ordered communicator returns its errors, so that they reach the caller's present handler. */
static int finish(bool was_routed, int code) {
  if (was_routed && code != MPI_SUCCESS)
    MPI_Comm_call_errhandler(MPI_COMM_WORLD, code);
  return code;
}

/* The bytes in a block are the same on all ranks, however each describes them. */
static bool carries_data(MPI_Count count, MPI_Datatype type) {
  MPI_Count size = 0;
  return count > 0 && MPI_Type_size_x(type, &size) == MPI_SUCCESS && size > 0;
}

/* A count of a type. */
typedef struct {
  MPI_Count count;
  MPI_Datatype type;
} block_t;

/* MPI must see the program's own types, since a block of an uncommitted one would pass. */
static bool can_gather(MPI_Comm comm, const void *mine, block_t sent, block_t received) {
  char nothing[2];
  const bool is_in_place = mine == MPI_IN_PLACE;
  return is_routed(comm) &&
         MPI_Allgather(is_in_place ? MPI_IN_PLACE : nothing, 0, sent.type, nothing + 1, 0,
                       received.type, route.alone) == MPI_SUCCESS &&
         carries_data(received.count, received.type) &&
         (is_in_place || carries_data(sent.count, sent.type));
}

/* One rank's contribution as one item, so that displacements are ranks and cannot overflow. */
static int make_item(block_t block, MPI_Datatype *item) {
#if DART_WRAPS_LARGE_COUNTS
  const int code = block.count > INT_MAX ? MPI_Type_contiguous_c(block.count, block.type, item)
                                         : MPI_Type_contiguous((int)block.count, block.type, item);
#else
  const int code = MPI_Type_contiguous((int)block.count, block.type, item);
#endif
  return code == MPI_SUCCESS ? MPI_Type_commit(item) : code;
}

/* MPI_Allgatherv puts each block straight into the place of its sender's old rank. */
static int gather(const void *mine, block_t sent, void *all, block_t received) {
  /* With one type on both sides, MPI still notices buffers that overlap. */
  const bool are_alike =
      mine == MPI_IN_PLACE || (sent.count == received.count && sent.type == received.type);
  MPI_Datatype items[] = {MPI_DATATYPE_NULL, MPI_DATATYPE_NULL};
  int code = make_item(received, &items[0]);
  if (code == MPI_SUCCESS && !are_alike)
    code = make_item(sent, &items[1]);
  MPI_Aint lower_bound = 0;
  MPI_Aint extent = 0;
  if (code == MPI_SUCCESS && mine == MPI_IN_PLACE && route.needs_alias &&
      MPI_Type_get_extent(items[0], &lower_bound, &extent) == MPI_SUCCESS)
    mine = (const char *)all + extent * dart_rank_in(MPI_COMM_WORLD);
  if (code == MPI_SUCCESS)
    code =
        finish(true, DART_NEXT(MPI_Allgatherv)(mine, 1, items[!are_alike], all, route.single_blocks,
                                               route.old_ranks, items[0], route.ordered));
  for (int i = 0; i < 2; i++)
    if (items[i] != MPI_DATATYPE_NULL)
      MPI_Type_free(&items[i]);
  return code;
}

/* A routed call is on the whole world, whose collectives are not recorded. */
// NOLINTBEGIN(bugprone-macro-parentheses): `count_t` is a type
#define WRAPPERS(suffix, count_t)                                                                  \
  DART_WRAPPER(MPI_Bcast##suffix, void *buffer, count_t count, MPI_Datatype type, int root,        \
               MPI_Comm comm) {                                                                    \
    const bool routed = reroute(&comm, &root);                                                     \
    const int code = DART_NEXT(MPI_Bcast##suffix)(buffer, count, type, root, comm);                \
    return finish(routed, dart_record_collective(code, DART_BROADCAST, count, type, root, comm));  \
  }                                                                                                \
  DART_WRAPPER(MPI_Reduce##suffix, const void *mine, void *result, count_t count,                  \
               MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm) {                            \
    const bool routed = reroute_reduction(&comm, &root, type, op);                                 \
    const int code = DART_NEXT(MPI_Reduce##suffix)(mine, result, count, type, op, root, comm);     \
    return finish(routed, dart_record_collective(code, DART_REDUCTION, count, type, root, comm));  \
  }                                                                                                \
  DART_WRAPPER(MPI_Allreduce##suffix, const void *mine, void *result, count_t count,               \
               MPI_Datatype type, MPI_Op op, MPI_Comm comm) {                                      \
    const bool routed = reroute_reduction(&comm, NULL, type, op);                                  \
    const int code = DART_NEXT(MPI_Allreduce##suffix)(mine, result, count, type, op, comm);        \
    return finish(routed, dart_record_collective(code, DART_ALL_REDUCTION, count, type, 0, comm)); \
  }                                                                                                \
  DART_WRAPPER(MPI_Allgather##suffix, const void *mine, count_t sendcount, MPI_Datatype sendtype,  \
               void *all, count_t recvcount, MPI_Datatype recvtype, MPI_Comm comm) {               \
    const block_t sent = {sendcount, sendtype};                                                    \
    const block_t received = {recvcount, recvtype};                                                \
    if (can_gather(comm, mine, sent, received))                                                    \
      return gather(mine, sent, all, received);                                                    \
    const int code = DART_NEXT(MPI_Allgather##suffix)(mine, sendcount, sendtype, all, recvcount,   \
                                                      recvtype, comm);                             \
    return dart_record_collective(code, DART_ALL_GATHER, recvcount, recvtype, 0, comm);            \
  }
// NOLINTEND(bugprone-macro-parentheses)

WRAPPERS(, int)
#if DART_WRAPS_LARGE_COUNTS
WRAPPERS(_c, MPI_Count)
#endif
