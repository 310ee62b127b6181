/*
 * The wrappers that run MPI_COMM_WORLD's collectives on a communicator ordered along the network.
 * All ranks must take one route, so it never depends on a count or a type, which may differ between
 * them. An invalid call goes to MPI as it is, for MPI's own error.
 */
#include <stdlib.h>

#include "base/array.h"
#include "preload/preload.h"

void dart_preload_release_collectives(void) {
  if (dart_preload.new_ranks)
    dart_free_comm(&dart_preload.ordered);
  free(dart_preload.new_ranks);
  free(dart_preload.old_ranks);
  free(dart_preload.single_blocks);
  dart_preload.new_ranks = dart_preload.old_ranks = dart_preload.single_blocks = NULL;
}

static dart_ret_t make_tables(MPI_Comm ordered, int **new_ranks, bool *moves) {
  const int size = dart_size_of(MPI_COMM_WORLD);
  DART_TRY(dart_translate_ranks(MPI_COMM_WORLD, ordered, new_ranks));
  dart_preload.old_ranks = DART_NEW(int, size);
  dart_preload.single_blocks = DART_NEW(int, size);
  if (!dart_preload.old_ranks || !dart_preload.single_blocks)
    return DART_ERR_NOMEM;
  for (int rank = 0; rank < size; rank++) {
    dart_preload.old_ranks[(*new_ranks)[rank]] = rank;
    dart_preload.single_blocks[rank] = 1;
    *moves = *moves || (*new_ranks)[rank] != rank;
  }
  return DART_OK;
}

dart_ret_t dart_preload_prepare_collectives(void) {
  const dart_live_job_t world = {dart_preload.job, MPI_COMM_WORLD};
  MPI_Comm ordered = MPI_COMM_NULL;
  DART_TRY(dart_reorder_along_network(world, MPI_COMM_WORLD, &ordered));
  int *new_ranks = NULL;
  bool moves = false;
  const dart_ret_t result = dart_agree(MPI_COMM_WORLD, make_tables(ordered, &new_ranks, &moves));
  dart_preload.ordered = ordered;
  dart_preload.new_ranks = new_ranks;
  if (!new_ranks)
    dart_free_comm(&ordered);
  if (result != DART_OK || !moves)
    dart_preload_release_collectives();
  return result;
}

static bool is_routed(MPI_Comm comm) {
  return comm == MPI_COMM_WORLD && dart_preload.new_ranks && !dart_preload_is_busy;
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
  return raise_on_world(
      PMPI_Bcast(buffer, count, datatype, dart_preload.new_ranks[root], dart_preload.ordered));
}

DART_API int MPI_Reduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype,
                        MPI_Op op, int root, MPI_Comm comm) {
  if (!is_routed(comm) || !is_rank(root) || !commutes(op))
    return PMPI_Reduce(sendbuf, recvbuf, count, datatype, op, root, comm);
  return raise_on_world(PMPI_Reduce(sendbuf, recvbuf, count, datatype, op,
                                    dart_preload.new_ranks[root], dart_preload.ordered));
}

DART_API int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype,
                           MPI_Op op, MPI_Comm comm) {
  if (!is_routed(comm) || !commutes(op))
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
  return raise_on_world(
      PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, dart_preload.ordered));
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
  return raise_on_world(PMPI_Allgatherv(mine, 1, sent, all, dart_preload.single_blocks,
                                        dart_preload.old_ranks, received, dart_preload.ordered));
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
