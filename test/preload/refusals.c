/* An ordinary MPI program that makes wrong calls. Rank 0 prints what MPI makes of each. */
#include "mpi/cart_support.h"

static int on_world, elsewhere;

static void count_error(MPI_Comm *comm, int *code, ...) {
  (void)code;
  ++*(*comm == MPI_COMM_WORLD ? &on_world : &elsewhere);
}

/* MPICH 5 returns MPI_SUCCESS once a handler has run, so the classes get a round of their own. */
static void print_outcome(const char *call, int code) {
  int error_class = -1;
  MPI_Error_class(code, &error_class);
  if (rank_in(MPI_COMM_WORLD) == 0 && on_world + elsewhere > 0)
    printf("handlers %d and %d: %s\n", on_world, elsewhere, call);
  else if (rank_in(MPI_COMM_WORLD) == 0)
    printf("class %d: %s\n", error_class, call);
  on_world = elsewhere = 0;
}

#define TRY(call) print_outcome(#call, call)

static void try_meshes(MPI_Comm world, MPI_Comm invalid) {
  const int open[] = {0, 0};
  MPI_Comm cart = MPI_COMM_NULL;
  int place = 0;
  TRY(MPI_Cart_create(world, 2, (int[]){9, 9}, open, 1, &cart));
  TRY(MPI_Cart_create(world, -1, (int[]){2}, open, 1, &cart));
  TRY(MPI_Cart_create(world, 1, (int[]){2}, open, 1, NULL));
  TRY(MPI_Cart_create(MPI_COMM_NULL, 1, (int[]){2}, open, 1, &cart));
  TRY(MPI_Cart_create(invalid, 1, (int[]){2}, open, 1, &cart));
  TRY(MPI_Cart_map(invalid, 1, (int[]){2}, open, &place));
  TRY(MPI_Cart_map(world, 2, (int[]){9, 9}, open, &place));
}

static void try_collectives(MPI_Comm world) {
  int mine[2] = {0};
  int all[64] = {0};
  const MPI_Datatype no_type = 0;
  const MPI_Op no_op = 0;
  MPI_Datatype uncommitted = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(2, MPI_INT, &uncommitted);
  TRY(MPI_Bcast(mine, -1, MPI_INT, 1, world));
  TRY(MPI_Bcast(mine, 1, MPI_INT, size_of(world), world));
  TRY(MPI_Bcast(mine, 1, uncommitted, 1, world));
  TRY(MPI_Allreduce(mine, all, 1, MPI_INT, MPI_OP_NULL, world));
  TRY(MPI_Allreduce(mine, all, 1, MPI_FLOAT, MPI_BAND, world));
  TRY(MPI_Allgather(mine, 1, MPI_INT, all, -1, MPI_INT, world));
  TRY(MPI_Allgather(mine, 1, uncommitted, all, 2, MPI_INT, world));
  TRY(MPI_Allgather(mine, 2, MPI_INT, all, 1, uncommitted, world));
  TRY(MPI_Allgather(mine, 1, MPI_INT, MPI_IN_PLACE, 1, MPI_INT, world));
  TRY(MPI_Allgather(all + rank_in(world), 1, MPI_INT, all, 1, MPI_INT, world));
  TRY(MPI_Allgather(mine, 1, no_type, all, 1, MPI_INT, world));
#ifndef OPEN_MPI /* which crashes */
  TRY(MPI_Allreduce(mine, all, 1, MPI_INT, no_op, world));
#endif
  (void)no_op;
  MPI_Type_free(&uncommitted);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Errhandler handlers[2] = {MPI_ERRORS_RETURN};
  MPI_Comm_create_errhandler(count_error, &handlers[1]);
  for (int round = 0; round < 2; round++) {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handlers[round]);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handlers[round]);
    try_meshes(MPI_COMM_WORLD, 0);
    try_collectives(MPI_COMM_WORLD);
  }
  MPI_Errhandler_free(&handlers[1]);
  MPI_Finalize();
  return 0;
}
