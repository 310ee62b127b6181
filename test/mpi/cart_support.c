#include "mpi/cart_support.h"

#include <string.h>

void check_failed(const char *file, int line, const char *condition) {
  fprintf(stderr, "%s:%d: %s is false\n", file, line, condition);
  MPI_Abort(MPI_COMM_WORLD, 1);
  abort();
}

mesh_t parse_mesh(const char *dims, const char *periods) {
  mesh_t mesh = {0};
  for (char *end = NULL; mesh.ndims < MOST_DIMS && periods[mesh.ndims]; dims = end + 1) {
    mesh.periods[mesh.ndims] = periods[mesh.ndims] == '1';
    mesh.dims[mesh.ndims++] = (int)strtol(dims, &end, 10);
  }
  return mesh;
}

int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

int size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

void exchange_halos(MPI_Comm cart, int ndims, int bytes) {
  const size_t words = (size_t)bytes / sizeof(int);
  int *faces = calloc((size_t)(2 * ndims + 1) * words, sizeof(int));
  CHECK(faces);
  faces[0] = rank_in(cart);
  int neighbors[MOST_DIMS][2];
  MPI_Request requests[4 * MOST_DIMS];
  MPI_Status statuses[4 * MOST_DIMS];
  int count = 0;
  for (int face = 0; face < 2 * ndims; face++) {
    int *pair = neighbors[face / 2];
    MPI_Cart_shift(cart, face / 2, 1, &pair[0], &pair[1]);
    MPI_Irecv(faces + (size_t)(face + 1) * words, bytes, MPI_BYTE, pair[face % 2], face, cart,
              &requests[count++]);
    MPI_Isend(faces, bytes, MPI_BYTE, pair[1 - face % 2], face, cart, &requests[count++]);
  }
  MPI_Waitall(count, requests, statuses); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): all begun
  for (int face = 0; face < 2 * ndims; face++) {
    const int sender = neighbors[face / 2][face % 2];
    CHECK(sender == MPI_PROC_NULL || faces[(size_t)(face + 1) * words] == sender);
  }
  free(faces);
}

static int edges_to_other_hosts(const mesh_t *mesh, MPI_Comm cart) {
  int kind = MPI_UNDEFINED;
  int coordinates[MOST_DIMS] = {0};
  mesh_t stated = {0};
  MPI_Topo_test(cart, &kind);
  MPI_Cartdim_get(cart, &stated.ndims);
  MPI_Cart_get(cart, MOST_DIMS, stated.dims, stated.periods, coordinates);
  CHECK(kind == MPI_CART && memcmp(&stated, mesh, sizeof stated) == 0);

  char own[MPI_MAX_PROCESSOR_NAME] = "";
  int length = 0;
  int edges = 0;
  MPI_Get_processor_name(own, &length);
  for (int axis = 0; axis < mesh->ndims; axis++) {
    char other[MPI_MAX_PROCESSOR_NAME] = "";
    int below = 0;
    int above = 0;
    MPI_Cart_shift(cart, axis, 1, &below, &above);
    MPI_Sendrecv(own, sizeof own, MPI_CHAR, above, 0, other, sizeof other, MPI_CHAR, below, 0, cart,
                 MPI_STATUS_IGNORE);
    const int is_repeat = mesh->dims[axis] == 2 && coordinates[axis] == 0;
    edges += below != MPI_PROC_NULL && !is_repeat && strcmp(own, other) != 0;
  }
  return edges;
}

void check_and_print_cart(MPI_Comm comm, const mesh_t *mesh, MPI_Comm cart) {
  enum {
    MEMBERS,
    CUT,
    MOVED,
    NUM_SUMS
  };
  int own[NUM_SUMS] = {0};
  int sums[NUM_SUMS] = {0};
  if (cart != MPI_COMM_NULL) {
    own[MEMBERS] = 1;
    own[CUT] = edges_to_other_hosts(mesh, cart);
    own[MOVED] = rank_in(cart) != rank_in(comm);
  }
  MPI_Allreduce(own, sums, NUM_SUMS, MPI_INT, MPI_SUM, comm);
  int num_positions = 1;
  for (int axis = 0; axis < mesh->ndims; axis++)
    num_positions *= mesh->dims[axis];
  CHECK(sums[MEMBERS] == num_positions);
  if (rank_in(comm) == 0)
    printf("cut %d %s\n", sums[CUT], sums[MOVED] > 0 ? "moved" : "unmoved");
  fflush(stdout);
}
