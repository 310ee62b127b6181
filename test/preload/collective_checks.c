/*
 * An ordinary MPI program that checks the results of MPI_COMM_WORLD's collectives. It stands
 * between the preload and MPI, as PMPI_, and prints which calls came to it on another communicator.
 */
#include <dlfcn.h>
#include <string.h>

#include "mpi/cart_support.h"

enum {
  MOST_RANKS = 16,
  LARGE = 20000
};

static int rank, size, rerouted, errors_seen;

#define SPY(name, parameters, ...)                                                                 \
  int name parameters {                                                                            \
    int(*real) parameters = NULL; /* NOLINT(bugprone-macro-parentheses) */                         \
    *(void **)&real = dlsym(RTLD_NEXT, #name);                                                     \
    rerouted += comm != MPI_COMM_WORLD;                                                            \
    return real(__VA_ARGS__, comm);                                                                \
  }

SPY(PMPI_Bcast, (void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm), buffer,
    count, datatype, root)
SPY(PMPI_Reduce,
    (const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op, int root,
     MPI_Comm comm),
    sendbuf, recvbuf, count, datatype, op, root)
SPY(PMPI_Allreduce,
    (const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
     MPI_Comm comm),
    sendbuf, recvbuf, count, datatype, op)
SPY(PMPI_Allgatherv,
    (const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
     const int recvcounts[], const int displs[], MPI_Datatype recvtype, MPI_Comm comm),
    sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype)

static MPI_Datatype committed(MPI_Datatype type) {
  MPI_Type_commit(&type);
  return type;
}

/* One int in every two. */
static MPI_Datatype spaced_int(void) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &type);
  return committed(type);
}

static void check_bcast(void) {
  MPI_Datatype pair = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(2, MPI_INT, &pair);
  pair = committed(pair);
  for (int root = 0; root < size; root++) {
    int values[2] = {rank, -rank};
    MPI_Bcast(values, rank % 2 ? 1 : 2, rank % 2 ? pair : MPI_INT, root, MPI_COMM_WORLD);
    CHECK(values[0] == root && values[1] == -root);
  }
  MPI_Type_free(&pair);
}

static void check_sums(void) {
  const int total = size * (size - 1) / 2;
  for (int root = 0; root < size; root++) {
    int sum = -1;
    MPI_Reduce(&rank, &sum, 1, MPI_INT, MPI_SUM, root, MPI_COMM_WORLD);
    CHECK(sum == (rank == root ? total : -1));
    sum = rank;
    MPI_Reduce(rank == root ? MPI_IN_PLACE : &sum, rank == root ? &sum : NULL, 1, MPI_INT, MPI_SUM,
               root, MPI_COMM_WORLD);
    CHECK(sum == (rank == root ? total : rank));
  }
  int best[2] = {rank == 1 || rank == 2, rank};
  MPI_Allreduce(MPI_IN_PLACE, best, 1, MPI_2INT, MPI_MAXLOC, MPI_COMM_WORLD);
  CHECK(best[0] == 1 && best[1] == 1);
}

/* Joins runs of ranks, and spoils the result unless they come in order. */
static void join_runs(void *in, void *inout, int *count, MPI_Datatype *type) {
  CHECK(*count == 1 && *type == MPI_2INT);
  const int *left = in;
  int *right = inout;
  right[0] = left[0] >= 0 && left[1] + 1 == right[0] ? left[0] : -1;
}

static void check_order_of_operands(void) {
  MPI_Op join = MPI_OP_NULL;
  MPI_Op_create(join_runs, 0, &join);
  const int own[2] = {rank, rank};
  int run[2] = {0};
  MPI_Allreduce(own, run, 1, MPI_2INT, join, MPI_COMM_WORLD);
  CHECK(run[0] == 0 && run[1] == size - 1);
  MPI_Reduce(own, run, 1, MPI_2INT, join, 1, MPI_COMM_WORLD);
  CHECK(rank != 1 || (run[0] == 0 && run[1] == size - 1));
  MPI_Op_free(&join);
}

/* Odd ranks receive with gaps, which must stay as they are. */
static void check_allgather_of(int count, int is_in_place) {
  static int own[LARGE];
  static int all[2 * MOST_RANKS * LARGE];
  const int step = rank % 2 ? 2 : 1;
  MPI_Datatype spaced = spaced_int();
  memset(all, -1, sizeof(int) * (size_t)(step * size * count));
  for (int i = 0; i < count; i++)
    *(is_in_place ? &all[(long)step * (rank * count + i)] : &own[i]) = rank * count + i;
  MPI_Allgather(is_in_place ? MPI_IN_PLACE : own, is_in_place ? 0 : count,
                is_in_place ? MPI_DATATYPE_NULL : MPI_INT, all, count, step == 2 ? spaced : MPI_INT,
                MPI_COMM_WORLD);
  for (int i = 0; i < step * size * count; i++)
    CHECK(all[i] == (i % step == 0 ? i / step : -1));
  MPI_Type_free(&spaced);
}

static void check_allgather(void) {
  static const int counts[] = {0, 1, 3, 100, 1000, LARGE};
  for (size_t i = 0; i < 2 * sizeof counts / sizeof *counts; i++)
    check_allgather_of(counts[i / 2], (int)i % 2);
}

static void count_error(MPI_Comm *comm, int *code, ...) {
  (void)code;
  errors_seen += *comm == MPI_COMM_WORLD ? 1 : 100;
}

static void check_errors(void) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(count_error, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Errhandler_free(&handler);
  int value = 0;
  int all[MOST_RANKS];
  const int codes[] = {MPI_Bcast(&value, -1, MPI_INT, 1, MPI_COMM_WORLD),
                       MPI_Bcast(&value, 1, MPI_INT, size, MPI_COMM_WORLD),
                       MPI_Allreduce(&rank, &value, 1, MPI_INT, MPI_OP_NULL, MPI_COMM_WORLD),
                       MPI_Allgather(&rank, 1, MPI_INT, all, -1, MPI_INT, MPI_COMM_WORLD)};
  CHECK(errors_seen == 4);
  /* MPICH 5 returns MPI_SUCCESS once a handler of the user's has dealt with the error. */
  if (PMPI_Send(&value, 1, MPI_INT, size, 0, MPI_COMM_WORLD) != MPI_SUCCESS)
    for (int i = 0; i < 4; i++)
      CHECK(codes[i] != MPI_SUCCESS);
}

static void run(const char *name, void (*check)(void)) {
  rerouted = 0;
  check();
  if (rank == 0 && rerouted > 0)
    printf("%s ", name);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  rank = rank_in(MPI_COMM_WORLD);
  size = size_of(MPI_COMM_WORLD);
  CHECK(size > 2 && size <= MOST_RANKS);
  run("bcast", check_bcast);
  run("sums", check_sums);
  run("noncommutative", check_order_of_operands);
  run("allgather", check_allgather);
  run("errors", check_errors);
  if (rank == 0)
    printf("checked\n");
  MPI_Finalize();
  return 0;
}
