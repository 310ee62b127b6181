/*
 * A 2x2 mesh on a session's communicator, first from MPI and then from the library. With any
 * argument the program calls MPI_Init too.
 */
#include <dash/dart/if/dart_mpi.h>

#include "mpi/cart_support.h"

#ifdef MPI_SESSION_NULL
static void check_meshes(MPI_Comm comm) {
  const mesh_t mesh = parse_mesh("2x2", "00");
  MPI_Comm cart = MPI_COMM_NULL;
  CHECK(MPI_Cart_create(comm, 2, mesh.dims, mesh.periods, 1, &cart) == MPI_SUCCESS);
  check_and_print_cart(comm, &mesh, cart);
  MPI_Comm_free(&cart);

  size_t size = 0;
  dart_team_t team = DART_TEAM_NULL;
  CHECK(dart_init_comm(comm) == DART_OK);
  CHECK(dart_team_from_comm(comm, &team) == DART_OK && dart_barrier(team) == DART_OK);
  CHECK(dart_team_size(team, &size) == DART_OK && size == 4);
  CHECK(dart_cart_create(comm, 2, mesh.dims, mesh.periods, 1, &cart) == DART_OK);
  check_and_print_cart(comm, &mesh, cart);
  MPI_Comm_free(&cart);
  CHECK(dart_exit() == DART_OK);
}

int main(int argc, char **argv) {
  if (argc > 1)
    MPI_Init(&argc, &argv);
  MPI_Session session = MPI_SESSION_NULL;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "mesh", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  check_meshes(comm);
  MPI_Comm_free(&comm);
  MPI_Group_free(&group);
  MPI_Session_finalize(&session);
  if (argc > 1)
    MPI_Finalize();
  return 0;
}
#else
int main(void) {
  puts("no sessions");
  return 0;
}
#endif
