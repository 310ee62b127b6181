#include "mpi/collective.h"

#include <stdio.h>

#include "base/limits.h"
#include "mpi/network_probe.h"

static int allgather(void *context, const void *mine, size_t bytes, void *all) {
  return MPI_Allgather(mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE,
                       dart_comm_of(context));
}

static dart_ret_t minimum(void *context, int mine, int *lowest) {
  return DART_MPI(MPI_Allreduce, &mine, lowest, 1, MPI_INT, MPI_MIN, dart_comm_of(context));
}

static dart_ret_t bitwise_or(void *context, uint32_t mine, uint32_t *all) {
  return DART_MPI(MPI_Allreduce, &mine, all, 1, MPI_UINT32_T, MPI_BOR, dart_comm_of(context));
}

static dart_ret_t broadcast(void *context, void *data, int bytes, int root) {
  return DART_MPI(MPI_Bcast, data, bytes, MPI_BYTE, root, dart_comm_of(context));
}

static dart_ret_t gather(void *context, const void *mine, int bytes, void *all) {
  return DART_MPI(MPI_Gather, mine, bytes, MPI_BYTE, all, bytes, MPI_BYTE, 0,
                  dart_comm_of(context));
}

static dart_ret_t gatherv(void *context, const void *mine, int bytes, void *all, const int *sizes,
                          const int *starts) {
  return DART_MPI(MPI_Gatherv, mine, bytes, MPI_BYTE, all, sizes, starts, MPI_BYTE, 0,
                  dart_comm_of(context));
}

static dart_ret_t adopt(MPI_Comm made, dart_transport_t *part) {
  *part = dart_mpi_transport(made);
  return DART_MPI(MPI_Comm_set_errhandler, made, MPI_ERRORS_RETURN);
}

static dart_ret_t split(void *context, int key, dart_transport_t *part) {
  MPI_Comm made = MPI_COMM_NULL;
  DART_TRY(DART_MPI(MPI_Comm_split, dart_comm_of(context), key < 0 ? MPI_UNDEFINED : 0,
                    key < 0 ? 0 : key, &made));
  return key < 0 ? DART_OK : adopt(made, part);
}

static dart_ret_t split_by_host(void *context, dart_transport_t *part) {
  MPI_Comm comm = dart_comm_of(context);
  MPI_Comm made = MPI_COMM_NULL;
  DART_TRY(DART_MPI(MPI_Comm_split_type, comm, MPI_COMM_TYPE_SHARED, dart_rank_in(comm),
                    MPI_INFO_NULL, &made));
  return adopt(made, part);
}

static void destroy(void *context) {
  MPI_Comm comm = dart_comm_of(context);
  MPI_Comm_free(&comm);
}

static dart_ret_t host_name(char name[DART_LOCALITY_HOST_MAX_SIZE]) {
  char whole[MPI_MAX_PROCESSOR_NAME + 1] = "";
  int length = 0;
  DART_TRY(DART_MPI(MPI_Get_processor_name, whole, &length));
  snprintf(name, DART_LOCALITY_HOST_MAX_SIZE, "%.*s", DART_LIMIT_HOST_NAME_BYTES, whole);
  return DART_OK;
}

static dart_ret_t busy_barrier(void *context, void (*work)(void *), void *argument) {
  MPI_Request request = MPI_REQUEST_NULL;
  DART_TRY(DART_MPI(MPI_Ibarrier, dart_comm_of(context), &request));
  for (;;) {
    int are_done = 0;
    DART_TRY(DART_MPI(MPI_Test, &request, &are_done, MPI_STATUS_IGNORE));
    if (are_done)
      return DART_OK;
    work(argument);
  }
}

static dart_ret_t probe(const dart_transport_t *transport, const dart_job_t *job,
                        dart_network_t **network, dart_probe_report_t *report) {
  return dart_probe_job(*transport, job, NULL, network, report);
}

dart_transport_t dart_mpi_transport(MPI_Comm comm) {
  dart_mpi_context_t handle = {NULL};
  handle.comm = comm;
  return (dart_transport_t){.rank = dart_rank_in(comm),
                            .size = dart_size_of(comm),
                            .context = handle.context,
                            .allgather = allgather,
                            .minimum = minimum,
                            .bitwise_or = bitwise_or,
                            .broadcast = broadcast,
                            .gather = gather,
                            .gatherv = gatherv,
                            .split = split,
                            .split_by_host = split_by_host,
                            .destroy = destroy,
                            .host_name = host_name,
                            .busy_barrier = busy_barrier,
                            .probe = probe};
}

dart_ret_t dart_split_comm(MPI_Comm comm, dart_ret_t so_far, int color, int key, MPI_Comm *part) {
  *part = MPI_COMM_NULL;
  DART_TRY(dart_agree(comm, so_far));
  dart_ret_t result = DART_MPI(MPI_Comm_split, comm, color, key, part);
  if (result != DART_OK)
    *part = MPI_COMM_NULL;
  else if (*part != MPI_COMM_NULL)
    result = DART_MPI(MPI_Comm_set_errhandler, *part, MPI_ERRORS_RETURN);
  result = dart_agree(comm, result);
  if (result != DART_OK)
    dart_free_comm(part);
  return result;
}

dart_ret_t dart_agree_on_number(MPI_Comm comm, dart_ret_t so_far, int64_t number,
                                const char *what) {
  const dart_peer_set_t all = dart_mpi_peers(comm);
  return dart_peers_agree_on(&all, so_far, number, what);
}
