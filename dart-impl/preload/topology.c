/* Making a communicator with a topology, of whatever kind, on reordered ranks. */
#include "preload/preload.h"

#include "job/job.h"

/* A communicator that spans two jobs is left alone, since one of them may lack the preload. */
bool dart_preload_holds(MPI_Comm comm) {
  return dart_live_job_holds((dart_live_job_t){dart_preload.job, MPI_COMM_WORLD}, comm);
}

/* A program with only sessions has no MPI_Init, so each topology discovers its own nodes. */
static dart_ret_t find_place_in_session(MPI_Comm comm, const dart_topology_t *topology,
                                        int *place) {
  MPI_Comm own = MPI_COMM_NULL;
  dart_preload_t state = {0};
  dart_ret_t result = dart_split_comm(comm, DART_OK, 0, 0, &own);
  if (result == DART_OK)
    result = dart_preload_discover(own, DART_OK, &state);
  if (result == DART_OK && state.job)
    result = topology->find_place(&state, own, own, topology->shape, place);
  dart_job_destroy(state.job);
  dart_free_comm(&own);
  return result;
}

/*
 * The next definition makes the topology, on all ranks in their new order, so another tool sees one
 * call and knows each communicator. An error of ours that has reached the program's handler is one
 * that MPI would have raised too, and is returned so that the handler runs just once. MPICH 5
 * returns MPI_SUCCESS after a handler, so it is the outputs that show such an error.
 */
int dart_preload_create(MPI_Comm comm, const dart_topology_t *topology,
                        dart_next_creator_t *call_next, const void *call, MPI_Comm *out) {
  int has_world = dart_preload.has_started;
  if (!has_world) {
    dart_preload_check_start();
    MPI_Initialized(&has_world);
  }
  if ((has_world && !dart_preload.job) || comm == MPI_COMM_NULL)
    return call_next(call, NULL, out);
  int is_inter = -1;
  int code = MPI_Comm_test_inter(comm, &is_inter);
  if (is_inter < 0)
    return code;
  if (is_inter || (topology->fits_on && !topology->fits_on(comm, topology->shape)) ||
      (has_world && !dart_preload_holds(comm)))
    return call_next(call, NULL, out);

  int place = MPI_UNDEFINED;
  dart_ret_t result =
      has_world ? topology->find_place(&dart_preload, MPI_COMM_WORLD, comm, topology->shape, &place)
                : find_place_in_session(comm, topology, &place);
  if (result == DART_OK && place != MPI_UNDEFINED) {
    MPI_Comm ordered = MPI_COMM_NULL;
    MPI_Comm made = MPI_COMM_NULL;
    code = DART_NEXT(MPI_Comm_split)(comm, 0, place, &ordered);
    if (code != MPI_SUCCESS || ordered == MPI_COMM_NULL)
      return code;
    MPI_Comm_set_errhandler(ordered, MPI_ERRORS_RETURN);
    code = call_next(call, &ordered, &made);
    DART_NEXT(MPI_Comm_free)(&ordered);
    result = dart_mpi_check(code, topology->call);
    if (code == MPI_SUCCESS && made != MPI_COMM_NULL)
      result = dart_inherit_errhandler(comm, made);
    if ((result = dart_agree(comm, result)) == DART_OK) {
      *out = made;
      return MPI_SUCCESS;
    }
    if (code == MPI_SUCCESS && made != MPI_COMM_NULL)
      DART_NEXT(MPI_Comm_free)(&made);
  }
  if (result != DART_OK && dart_rank_in(comm) == 0)
    dart_preload_warn(topology->consequence);
  return call_next(call, NULL, out);
}
