/*
 * An ordinary MPI program that checks the results of MPI_COMM_WORLD's collectives. It links a tool,
 * which so comes after the preload, and prints which calls reached that on another communicator.
 */
#include <string.h>

#include "mpi/cart_support.h"
#include "preload/second_tool.h"

enum {
  MOST_RANKS = 16,
  LARGE = 20000
};

static int rank, size;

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

/* MPI matches each call with its large form. */
static void check_mixed_forms(void) {
#if MPI_VERSION >= 4
#define EITHER(name, ...) (rank % 2 ? name##_c(__VA_ARGS__) : name(__VA_ARGS__))
  int value = rank;
  int all[MOST_RANKS];
  EITHER(MPI_Bcast, &value, 1, MPI_INT, 2, MPI_COMM_WORLD);
  CHECK(value == 2);
  EITHER(MPI_Allreduce, &rank, &value, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  CHECK(value == size - 1);
  EITHER(MPI_Reduce, &rank, &value, 1, MPI_INT, MPI_MIN, 1, MPI_COMM_WORLD);
  CHECK(value == (rank == 1 ? 0 : size - 1));
  EITHER(MPI_Allgather, &rank, 1, MPI_INT, all, 1, MPI_INT, MPI_COMM_WORLD);
  for (int i = 0; i < size; i++)
    CHECK(all[i] == i);
#endif
}

static void run(const char *name, void (*check)(void)) {
  tool_calls_elsewhere = 0;
  check();
  if (rank == 0 && tool_calls_elsewhere > 0)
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
  check_mixed_forms();
  if (rank == 0)
    printf("checked\n");
  MPI_Finalize();
  return 0;
}
