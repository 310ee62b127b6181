#include "mpi/reorder.h"

#include <stdlib.h>

#include "base/array.h"
#include "job/job.h"
#include "map/mesh/map.h"

static void free_group(MPI_Group *group) {
  if (*group != MPI_GROUP_NULL && *group != MPI_GROUP_EMPTY)
    MPI_Group_free(group);
}

static dart_ret_t groups_of(MPI_Comm a, MPI_Comm b, MPI_Group groups[2]) {
  groups[0] = groups[1] = MPI_GROUP_NULL;
  DART_TRY(DART_MPI(MPI_Comm_group, a, &groups[0]));
  return DART_MPI(MPI_Comm_group, b, &groups[1]);
}

bool dart_live_job_holds(dart_live_job_t live, MPI_Comm comm) {
  if (comm == live.comm)
    return true;
  MPI_Group groups[2];
  MPI_Group outside = MPI_GROUP_NULL;
  int count = -1;
  if (groups_of(comm, live.comm, groups) == DART_OK &&
      MPI_Group_difference(groups[0], groups[1], &outside) == MPI_SUCCESS)
    MPI_Group_size(outside, &count);
  free_group(&outside);
  free_group(&groups[0]);
  free_group(&groups[1]);
  return count == 0;
}

dart_ret_t dart_translate_ranks(MPI_Comm from, MPI_Comm to, int **ranks) {
  const int size = dart_size_of(from);
  DART_TRY(DART_ALLOC(*ranks, from == to ? size : 2 * (int64_t)size));
  for (int rank = 0; rank < (from == to ? size : 2 * size); rank++)
    (*ranks)[rank] = rank % size;
  if (from == to)
    return DART_OK;
  /*
   * Some MPIs search for each rank in turn, which is worth saving in the usual case. Open MPI 5
   * refuses to compare the communicators of different sessions, but compares their groups.
   */
  MPI_Group groups[2];
  int relation = MPI_UNEQUAL;
  dart_ret_t result = groups_of(from, to, groups);
  if (result == DART_OK)
    result = DART_MPI(MPI_Group_compare, groups[0], groups[1], &relation);
  if (result == DART_OK && relation != MPI_IDENT)
    result = DART_MPI(MPI_Group_translate_ranks, groups[0], size, *ranks + size, groups[1], *ranks);
  free_group(&groups[0]);
  free_group(&groups[1]);
  return result;
}

dart_ret_t dart_inherit_errhandler(MPI_Comm from, MPI_Comm to) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  DART_TRY(DART_MPI(MPI_Comm_get_errhandler, from, &handler));
  const dart_ret_t result = DART_MPI(MPI_Comm_set_errhandler, to, handler);
  MPI_Errhandler_free(&handler);
  return result;
}

dart_ret_t dart_place_on_mesh(dart_live_job_t live, MPI_Comm comm, const dart_mesh_t *mesh,
                              dart_mesh_effort_t effort, int **places, dart_mesh_report_t *report) {
  const int size = dart_size_of(comm);
  int32_t num_positions = 0;
  DART_TRY(dart_mesh_measure(mesh, &num_positions));
  /* The array first holds each rank's unit. */
  DART_TRY(dart_translate_ranks(comm, live.comm, places));
  int *rank_at = DART_NEW(int, num_positions);
  const dart_ret_t result =
      rank_at ? dart_mesh_map(live.job, size, *places, mesh, effort, rank_at, report)
              : DART_ERR_NOMEM;
  for (int rank = 0; rank < size; rank++)
    (*places)[rank] = MPI_UNDEFINED;
  for (int position = 0; result == DART_OK && position < num_positions; position++)
    (*places)[rank_at[position]] = position;
  free(rank_at);
  return result;
}

dart_ret_t dart_make_cart(MPI_Comm comm, const dart_mesh_t *mesh, MPI_Comm *cart) {
  *cart = MPI_COMM_NULL;
  int *periods = DART_NEW(int, mesh->num_dims);
  dart_ret_t result = dart_agree(comm, periods ? DART_OK : DART_ERR_NOMEM);
  for (int axis = 0; result == DART_OK && mesh->periods && axis < mesh->num_dims; axis++)
    periods[axis] = mesh->periods[axis];
  if (result == DART_OK)
    result = DART_MPI(MPI_Cart_create, comm, mesh->num_dims, mesh->dims, periods, 0, cart);
  free(periods);
  return result;
}

dart_ret_t dart_scatter_places(dart_live_job_t live, MPI_Comm comm, const dart_mesh_t *mesh,
                               dart_mesh_effort_t effort, int *place, dart_mesh_report_t *report) {
  int *places = NULL;
  dart_ret_t result = DART_OK;
  if (dart_rank_in(comm) == 0)
    result = dart_place_on_mesh(live, comm, mesh, effort, &places, report);
  result = dart_agree(comm, result);
  if (result == DART_OK)
    result = DART_MPI(MPI_Scatter, places, 1, MPI_INT, place, 1, MPI_INT, 0, comm);
  free(places);
  return result;
}

dart_ret_t dart_reorder_for_mesh(dart_live_job_t live, MPI_Comm comm, const dart_mesh_t *mesh,
                                 dart_mesh_effort_t effort, MPI_Comm *cart,
                                 dart_mesh_report_t *report) {
  *cart = MPI_COMM_NULL;
  int place = MPI_UNDEFINED;
  dart_ret_t result = dart_scatter_places(live, comm, mesh, effort, &place, report);
  MPI_Comm members = MPI_COMM_NULL;
  const bool takes_part = place != MPI_UNDEFINED;
  DART_TRY(dart_split_comm(comm, result, takes_part ? 0 : MPI_UNDEFINED, takes_part ? place : 0,
                           &members));
  if (takes_part)
    result = dart_make_cart(members, mesh, cart);
  if (takes_part && result == DART_OK)
    result = dart_inherit_errhandler(comm, *cart);
  dart_free_comm(&members);
  result = dart_agree(comm, result);
  if (result != DART_OK)
    dart_free_comm(cart);
  return result;
}

int dart_place_along_network(dart_live_job_t live) {
  const int32_t node = dart_job_node_of(live.job, dart_rank_in(live.comm));
  const dart_network_t *network = live.job->network;
  int32_t place = network ? 0 : node;
  while (network && network->hosts_in_order[place] != node)
    place++;
  return place;
}
