/*
 * The wrappers that run MPI_COMM_WORLD's collectives on a communicator ordered along the network.
 * All ranks must take one route, so it never depends on a count or a type, which may differ between
 * them. An invalid call goes to MPI as it is, for MPI's own error.
 */
#include <stdlib.h>

#include "base/array.h"
#include "preload/preload.h"

/* Set within MPI_Init and cleared within MPI_Finalize, so threads only ever read it. */
static struct route {
  MPI_Comm ordered;
  bool is_used;
  int *new_ranks;     /* in `ordered`, of each world rank */
  int *old_ranks;     /* the inverse of `new_ranks` */
  int *single_blocks; /* a 1 for each rank */
} route = {MPI_COMM_NULL};

void dart_preload_release_collectives(void) {
  dart_free_comm(&route.ordered);
  free(route.new_ranks);
  free(route.old_ranks);
  free(route.single_blocks);
  route = (struct route){MPI_COMM_NULL};
}

dart_ret_t dart_preload_prepare_collectives(void) {
  const dart_live_job_t world = {dart_preload.job, MPI_COMM_WORLD};
  const int size = dart_size_of(MPI_COMM_WORLD);
  DART_TRY(dart_reorder_along_network(world, MPI_COMM_WORLD, &route.ordered));
  route.old_ranks = DART_NEW(int, size);
  route.single_blocks = DART_NEW(int, size);
  dart_ret_t result = DART_ERR_NOMEM;
  if (route.old_ranks && route.single_blocks)
    result = dart_translate_ranks(MPI_COMM_WORLD, route.ordered, &route.new_ranks);
  result = dart_agree(MPI_COMM_WORLD, result);
  for (int rank = 0; result == DART_OK && rank < size; rank++) {
    route.old_ranks[route.new_ranks[rank]] = rank;
    route.single_blocks[rank] = 1;
    route.is_used |= route.new_ranks[rank] != rank;
  }
  if (!route.is_used)
    dart_preload_release_collectives();
  return result;
}

static bool is_routed(MPI_Comm comm) {
  return comm == MPI_COMM_WORLD && route.is_used && !dart_preload_is_busy;
}

static bool is_rank(int root) {
  return root >= 0 && root < dart_size_of(MPI_COMM_WORLD);
}

static bool commutes(MPI_Op op) {
  int answer = 0;
  return op != MPI_OP_NULL && PMPI_Op_commutative(op, &answer) == MPI_SUCCESS && answer;
}

/* The ordered communicator returns its errors, so that they reach the caller's present handler. */
static int raise_on_world(int code) {
  if (code != MPI_SUCCESS)
    PMPI_Comm_call_errhandler(MPI_COMM_WORLD, code);
  return code;
}

DART_API int MPI_Bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm) {
  if (!is_routed(comm) || !is_rank(root))
    return PMPI_Bcast(buffer, count, datatype, root, comm);
  return raise_on_world(PMPI_Bcast(buffer, count, datatype, route.new_ranks[root], route.ordered));
}

DART_API int MPI_Reduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype,
                        MPI_Op op, int root, MPI_Comm comm) {
  if (!is_routed(comm) || !is_rank(root) || !commutes(op))
    return PMPI_Reduce(sendbuf, recvbuf, count, datatype, op, root, comm);
  return raise_on_world(
      PMPI_Reduce(sendbuf, recvbuf, count, datatype, op, route.new_ranks[root], route.ordered));
}

DART_API int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype,
                           MPI_Op op, MPI_Comm comm) {
  if (!is_routed(comm) || !commutes(op))
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
  return raise_on_world(PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, route.ordered));
}

/* One rank's contribution as one item, so that displacements are ranks and cannot overflow. */
static int make_block(int count, MPI_Datatype type, MPI_Datatype *block) {
  const int code = PMPI_Type_contiguous(count, type, block);
  return code == MPI_SUCCESS ? PMPI_Type_commit(block) : code;
}

/* MPI_Allgatherv puts each block straight into the place of its sender's old rank. */
static int gather_blocks(const void *mine, MPI_Datatype sent, void *all, MPI_Datatype received) {
#ifdef OPEN_MPI
  /* With MPI_IN_PLACE, Open MPI may assume ascending displacements. It accepts this alias. */
  MPI_Aint lower_bound = 0;
  MPI_Aint extent = 0;
  if (mine == MPI_IN_PLACE && PMPI_Type_get_extent(received, &lower_bound, &extent) == MPI_SUCCESS)
    mine = (const char *)all + extent * dart_rank_in(MPI_COMM_WORLD);
#endif
  return raise_on_world(PMPI_Allgatherv(mine, 1, sent, all, route.single_blocks, route.old_ranks,
                                        received, route.ordered));
}

/* The bytes in a block are the same on all ranks, however each describes them. */
static bool carries_data(int count, MPI_Datatype type) {
  MPI_Count size = 0;
  return count > 0 && type != MPI_DATATYPE_NULL && PMPI_Type_size_x(type, &size) == MPI_SUCCESS &&
         size > 0;
}

DART_API int MPI_Allgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                           int recvcount, MPI_Datatype recvtype, MPI_Comm comm) {
  const bool is_in_place = sendbuf == MPI_IN_PLACE;
  if (!is_routed(comm) || !carries_data(recvcount, recvtype) ||
      (!is_in_place && !carries_data(sendcount, sendtype)))
    return PMPI_Allgather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm);
  MPI_Datatype sent = MPI_DATATYPE_NULL;
  MPI_Datatype received = MPI_DATATYPE_NULL;
  int code = make_block(recvcount, recvtype, &received);
  if (code == MPI_SUCCESS && !is_in_place)
    code = make_block(sendcount, sendtype, &sent);
  if (code == MPI_SUCCESS)
    code = gather_blocks(sendbuf, is_in_place ? received : sent, recvbuf, received);
  if (sent != MPI_DATATYPE_NULL)
    PMPI_Type_free(&sent);
  if (received != MPI_DATATYPE_NULL)
    PMPI_Type_free(&received);
  return code;
}
