#include "scale/init_meter.h"

#include <dlfcn.h>
#include <hwloc.h>
#include <mpi.h>
#include <time.h>

#include "mpi/collective.h"

static meter_t meter;
static MPI_Comm host_comm;
static double idle_since; /* the start of the last poll in this MPI call if it was empty, or 0 */

static double cpu_now(void) {
  struct timespec now = {0};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void meter_start(void) {
  host_comm = MPI_COMM_NULL;
  meter = (meter_t){.cpu_seconds = -cpu_now()};
}

meter_t meter_stop(void) {
  meter.cpu_seconds += cpu_now();
  return meter;
}

/* MPICH calls this in a loop while it waits. The program exports it, and so comes before UCX. */
unsigned ucp_worker_progress(void *worker) {
  static unsigned (*real)(void *);
  if (!real)
    *(void **)&real = dlsym(RTLD_NEXT, "ucp_worker_progress");
  const double now = cpu_now();
  meter.waiting_seconds += idle_since > 0 ? now - idle_since : 0;
  const unsigned events = real(worker);
  idle_since = events == 0 ? now : 0;
  return events;
}

static void enter_mpi(int64_t items, MPI_Datatype type) {
  meter.mpi_seconds -= cpu_now();
  int size = 0;
  MPI_Type_size(type, &size);
  meter.received_bytes += items * size;
  meter.mpi_calls++;
  idle_since = 0;
}

static int leave_mpi(int code) {
  meter.mpi_seconds += cpu_now();
  return code;
}

static bool gathers_between_hosts(int root, MPI_Comm comm) {
  return comm != host_comm && dart_rank_in(comm) == root;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap fixes these names
#define WRAPPER(name, ...)                                                                         \
  int __real_##name(__VA_ARGS__);                                                                  \
  int __wrap_##name(__VA_ARGS__)

WRAPPER(hwloc_topology_load, hwloc_topology_t topology) {
  meter.hwloc_loads++;
  return __real_hwloc_topology_load(topology);
}

#if DART_WITH_PAPI
WRAPPER(PAPI_library_init, int version) {
  meter.papi_loads++;
  return __real_PAPI_library_init(version);
}
#endif

WRAPPER(MPI_Bcast, void *items, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  enter_mpi(dart_rank_in(comm) == root ? 0 : count, type);
  return leave_mpi(__real_MPI_Bcast(items, count, type, root, comm));
}

WRAPPER(MPI_Allreduce, const void *own, void *all, int count, MPI_Datatype type, MPI_Op op,
        MPI_Comm comm) {
  enter_mpi(dart_size_of(comm) > 1 ? count : 0, type);
  return leave_mpi(__real_MPI_Allreduce(own, all, count, type, op, comm));
}

WRAPPER(MPI_Gather, const void *own, int count, MPI_Datatype type, void *all, int each,
        MPI_Datatype all_type, int root, MPI_Comm comm) {
  enter_mpi(gathers_between_hosts(root, comm) ? (int64_t)each * (dart_size_of(comm) - 1) : 0,
            all_type);
  return leave_mpi(__real_MPI_Gather(own, count, type, all, each, all_type, root, comm));
}

WRAPPER(MPI_Gatherv, const void *own, int count, MPI_Datatype type, void *all, const int *counts,
        const int *starts, MPI_Datatype all_type, int root, MPI_Comm comm) {
  int64_t items = 0;
  for (int rank = 0; gathers_between_hosts(root, comm) && rank < dart_size_of(comm); rank++)
    items += rank == root ? 0 : counts[rank];
  enter_mpi(items, all_type);
  return leave_mpi(__real_MPI_Gatherv(own, count, type, all, counts, starts, all_type, root, comm));
}

WRAPPER(MPI_Allgather, const void *own, int count, MPI_Datatype type, void *all, int each,
        MPI_Datatype all_type, MPI_Comm comm) {
  enter_mpi((int64_t)each * (dart_size_of(comm) - 1), all_type);
  return leave_mpi(__real_MPI_Allgather(own, count, type, all, each, all_type, comm));
}

WRAPPER(MPI_Comm_dup, MPI_Comm comm, MPI_Comm *copy) {
  enter_mpi(0, MPI_BYTE);
  return leave_mpi(__real_MPI_Comm_dup(comm, copy));
}

WRAPPER(MPI_Comm_split, MPI_Comm comm, int color, int key, MPI_Comm *part) {
  enter_mpi(0, MPI_BYTE);
  return leave_mpi(__real_MPI_Comm_split(comm, color, key, part));
}

WRAPPER(MPI_Comm_split_type, MPI_Comm comm, int kind, int key, MPI_Info info, MPI_Comm *part) {
  enter_mpi(0, MPI_BYTE);
  const int code = __real_MPI_Comm_split_type(comm, kind, key, info, part);
  host_comm = *part;
  return leave_mpi(code);
}
// NOLINTEND(bugprone-reserved-identifier)
