/*
 * An ordinary MPI program, for running under the preload: it links nothing of ours. It checks that
 * MPI_Cart_create gives a true Cartesian communicator, and prints its cut, found from host names.
 *
 *   cart_checks [thread] CASE...     where a CASE is COMM:DIMS:PERIODS:REORDER
 *   COMM is world, reversed, or odd (the odd ranks); DIMS is like 4x4, and PERIODS like 10.
 */
#include "mpi/cart_support.h"

#include <string.h>

static int errors_seen;

static void count_error(MPI_Comm *comm, int *code, ...) {
  (void)code;
  errors_seen += *comm != MPI_COMM_NULL;
}

static MPI_Comm comm_called(const char *name) {
  const int rank = rank_in(MPI_COMM_WORLD);
  MPI_Comm comm = MPI_COMM_WORLD;
  if (strcmp(name, "reversed") == 0)
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comm);
  else if (strcmp(name, "odd") == 0)
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2 ? 0 : MPI_UNDEFINED, rank, &comm);
  return comm;
}

/* Ranks take turns, so an MPI_Cart_map that communicated would hang. */
static int map_alone(MPI_Comm comm, const mesh_t *mesh) {
  int place = -1;
  for (int turn = 0; turn < size_of(comm); turn++) {
    if (turn == rank_in(comm))
      CHECK(MPI_Cart_map(comm, mesh->ndims, mesh->dims, mesh->periods, &place) == MPI_SUCCESS);
    MPI_Barrier(comm);
  }
  return place;
}

static void run_case(char *text) {
  MPI_Comm comm = comm_called(strtok(text, ":"));
  if (comm == MPI_COMM_NULL)
    return;
  const char *dims = strtok(NULL, ":");
  const mesh_t mesh = parse_mesh(dims, strtok(NULL, ":"));
  const int reorder = strtok(NULL, ":")[0] == '1';
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(count_error, &handler);
  MPI_Comm_set_errhandler(comm, handler);
  MPI_Errhandler_free(&handler);

  MPI_Comm cart = MPI_COMM_NULL;
  errors_seen = 0;
  /* MPICH 5 returns MPI_SUCCESS once a handler of the user's has dealt with the error. */
  if (MPI_Cart_create(comm, mesh.ndims, mesh.dims, mesh.periods, reorder, &cart) != MPI_SUCCESS ||
      errors_seen > 0) {
    if (rank_in(comm) == 0)
      printf("errors %d\n", errors_seen);
  } else {
    if (reorder)
      CHECK(map_alone(comm, &mesh) == (cart == MPI_COMM_NULL ? MPI_UNDEFINED : rank_in(cart)));
    check_and_print_cart(comm, &mesh, cart);
  }
  if (cart != MPI_COMM_NULL) {
    int value = 0;
    MPI_Send(&value, 1, MPI_INT, size_of(cart), 0, cart);
    CHECK(errors_seen == 1);
    MPI_Comm_free(&cart);
  }
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
  if (comm != MPI_COMM_WORLD)
    MPI_Comm_free(&comm);
}

int main(int argc, char **argv) {
  const int is_threaded = argc > 1 && strcmp(argv[1], "thread") == 0;
  int provided = 0;
  if (is_threaded)
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  else
    MPI_Init(&argc, &argv);
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
  CHECK(handler == MPI_ERRORS_ARE_FATAL);
  MPI_Errhandler_free(&handler);
  for (int i = 1 + is_threaded; i < argc; i++) {
    run_case(argv[i]);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return 0;
}
