/*
 * An ordinary program of 6 ranks that makes each kind of call, and prints the bytes that it knows
 * each rank to have sent to each. Every call has a size of its own, so a missed one shows.
 */
#include <pthread.h>
#include <string.h>

#include "mpi/cart_support.h"

enum {
  WORLD = 6,
  PART = 3,  /* the even or the odd ranks, in reverse */
  ITEM = 24, /* the bytes of `type`, which has gaps */
  EXTENT = 40,
  ROOM = 1 << 16,
  THREADS = 3
};

static long known[WORLD][WORLD];
static char out[ROOM], in[ROOM];
static MPI_Comm comm;
static MPI_Datatype type;
static int me, next, former, count;

static int world_rank(int rank) {
  return 2 * (PART - 1 - rank) + rank_in(MPI_COMM_WORLD) % 2;
}

static void know(int from, int to, long bytes) {
  known[world_rank(from)][world_rank(to)] += from == to ? 0 : bytes;
}

/* The size of a new call, in which this rank sends `times` as much to `to`. */
static int sends(int to, int times) {
  know(me, to, (long)times * ++count * ITEM);
  return count;
}

static int sends_to_all(void) {
  know(me, former, (count + 1L) * ITEM);
  return sends(next, 1);
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it cannot follow these requests
static void wait_for(MPI_Request *request) {
  MPI_Wait(request, MPI_STATUS_IGNORE);
}

static void start_twice(MPI_Request *request) {
  for (int i = 0; i < 2; i++) {
    (void)(i ? MPI_Startall(1, request) : MPI_Start(request));
    wait_for(request);
  }
  MPI_Request_free(request);
}

/* Posts receives before any rank goes on, as a ready send needs. */
static void receive(int messages, MPI_Request *requests) {
  for (int i = 0; i < messages; i++)
    MPI_Irecv(in + i * ROOM / 4, ROOM / 4 / EXTENT, type, former, 0, comm, &requests[i]);
  MPI_Barrier(comm);
}

static void send_messages(void) {
  static char attached[ROOM];
  __typeof__(MPI_Send) *const blocking[] = {MPI_Send, MPI_Bsend, MPI_Rsend, MPI_Ssend};
  __typeof__(MPI_Isend) *const immediate[] = {MPI_Isend, MPI_Ibsend, MPI_Irsend, MPI_Issend};
  __typeof__(MPI_Isend) *const persistent[] = {MPI_Send_init, MPI_Bsend_init, MPI_Rsend_init,
                                               MPI_Ssend_init};
  MPI_Request request, received[4];
  MPI_Buffer_attach(attached, ROOM);
  for (int mode = 0; mode < 4; mode++) {
    receive(4, received);
    blocking[mode](out, sends(next, 1), type, next, 0, comm);
    immediate[mode](out, sends(next, 1), type, next, 0, comm, &request);
    wait_for(&request);
    persistent[mode](out, sends(next, 2), type, next, 0, comm, &request);
    start_twice(&request);
    for (int i = 0; i < 4; i++)
      wait_for(&received[i]);
  }
  MPI_Send(out, 7, type, MPI_PROC_NULL, 0, comm);
  MPI_Sendrecv(out, sends(me, 1), type, me, 0, in, 99, type, me, 0, comm, MPI_STATUS_IGNORE);
  MPI_Sendrecv(out, sends(next, 1), type, next, 0, in, 99, type, former, 0, comm,
               MPI_STATUS_IGNORE);
  MPI_Sendrecv_replace(in, sends(former, 1), type, former, 0, next, 0, comm, MPI_STATUS_IGNORE);
#if MPI_VERSION >= 4
  receive(1, received);
  MPI_Send_c(out, sends(next, 1), type, next, 0, comm);
  wait_for(received);
  sends_to_all();
  MPI_Alltoall_c(out, count, type, in, count, type, comm);
  know(me, former, 2L * sends(next, 2) * ITEM);
  MPI_Alltoall_init(out, count, type, in, count, type, comm, MPI_INFO_NULL, &request);
  start_twice(&request);
#endif
}

static void use_window(void) {
  MPI_Win window;
  MPI_Request request;
  void *base = NULL;
  MPI_Win_allocate(ROOM, 1, MPI_INFO_NULL, comm, &base, &window);
  MPI_Win_lock_all(0, window);
  sends(next, 1);
  MPI_Put(out, count, type, next, 0, count, type, window);
  sends(next, 1);
  MPI_Accumulate(out, count, type, next, 8192, count, type, MPI_SUM, window);
  know(next, me, (long)++count * ITEM);
  MPI_Rget(in, count, type, next, 16384, count, type, window, &request);
  wait_for(&request);
  know(next, me, (long)sends(next, 1) * ITEM);
  MPI_Get_accumulate(out, count, type, in, count, type, next, 8192, count, type, MPI_SUM, window);
  know(next, me, sizeof(int));
  MPI_Fetch_and_op(out, in + 8192, MPI_INT, next, 32768, MPI_NO_OP, window);
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

static void exchange_with_all(void) {
  MPI_Request request;
  sends_to_all();
  MPI_Ialltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, count, type, comm, &request);
  wait_for(&request);
  int sent[PART], received[PART], starts[PART], offsets[PART];
  for (int rank = 0; rank < PART; rank++) {
    sent[rank] = 1 + rank, received[rank] = 1 + me;
    starts[rank] = PART * rank, offsets[rank] = starts[rank] * EXTENT;
    know(me, rank, 2L * sent[rank] * ITEM);
  }
  const MPI_Datatype types[PART] = {type, type, type};
  MPI_Alltoallv(out, sent, starts, type, in, received, starts, type, comm);
  MPI_Alltoallw(out, sent, offsets, types, in, received, offsets, types, comm);

  MPI_Comm shaped;
  MPI_Cart_create(comm, 1, (int[]){PART}, (int[]){1}, 0, &shaped);
  sends_to_all();
  MPI_Neighbor_alltoall(out, count, type, in, count, type, shaped);
  MPI_Comm_free(&shaped);
  MPI_Dist_graph_create_adjacent(comm, 1, &former, (int[]){1}, 1, &next, (int[]){1}, MPI_INFO_NULL,
                                 0, &shaped);
  sends(next, 1);
  MPI_Neighbor_allgather(out, count, type, in, count, type, shaped);
  MPI_Comm_free(&shaped);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

/* By the manual's model. Rank 1 is the root. */
static void use_modelled_collectives(void) {
  MPI_Bcast(in, sends(next, next != 1), type, 1, comm);
  MPI_Reduce(out, in, sends(next, me != 1) * ITEM, MPI_UNSIGNED_CHAR, MPI_MAX, 1, comm);
  sends(next, PART - 1);
  MPI_Allgather(out, count, type, in, count, type, comm);
  sends(1, 1);
  MPI_Gather(out, count, type, in, count, type, 1, comm);
  know(me, next, 2 * 3000L * (PART - 1) / PART);
  MPI_Allreduce(out, in, 3000, MPI_UNSIGNED_CHAR, MPI_MAX, comm);
  MPI_Allreduce(out, in, 3000, MPI_UNSIGNED_CHAR, MPI_MAX, MPI_COMM_WORLD);
}

static void *chat(void *tag) {
  for (int i = 0; i < 100; i++) {
    int number = i;
    MPI_Sendrecv_replace(&number, 1, MPI_INT, next, *(int *)tag, former, *(int *)tag, comm,
                         MPI_STATUS_IGNORE);
  }
  return NULL;
}

static void chat_in_threads(void) {
  pthread_t threads[THREADS];
  int tags[THREADS] = {1, 2, 3};
  for (int i = 0; i < THREADS; i++)
    CHECK(pthread_create(&threads[i], NULL, chat, &tags[i]) == 0);
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  know(me, next, 100 * sizeof(int) * THREADS);
}

/* MPI gives a new object the handle of a freed one. */
static void reuse_handles(void) {
  const int rank = rank_in(MPI_COMM_WORLD);
  for (int round = 1; round <= 2; round++) {
    MPI_Comm turned;
    MPI_Datatype run;
    MPI_Comm_split(MPI_COMM_WORLD, 0, (rank + round) % WORLD, &turned);
    MPI_Type_contiguous(round, MPI_INT, &run);
    MPI_Type_commit(&run);
    MPI_Sendrecv_replace(in, 1, run, rank_in(turned) ^ 1, 0, rank_in(turned) ^ 1, 0, turned,
                         MPI_STATUS_IGNORE);
    known[rank][((rank_in(turned) ^ 1) - round + WORLD) % WORLD] += round * (long)sizeof(int);
    MPI_Type_free(&run);
    MPI_Comm_free(&turned);
  }
}

int main(int argc, char **argv) {
  int level = 0;
  const int has_threads = argc > 1 && strcmp(argv[1], "threads") == 0;
  MPI_Init_thread(&argc, &argv, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
  CHECK(size_of(MPI_COMM_WORLD) == WORLD);
  MPI_Comm_split(MPI_COMM_WORLD, rank_in(MPI_COMM_WORLD) % 2, -rank_in(MPI_COMM_WORLD), &comm);
  me = rank_in(comm), next = (me + 1) % PART, former = (me + PART - 1) % PART;
  MPI_Type_vector(3, 2, 4, MPI_INT, &type);
  MPI_Type_commit(&type);
  if (has_threads) {
    CHECK(level == MPI_THREAD_MULTIPLE);
    chat_in_threads();
  } else {
    MPI_Pcontrol(0);
    MPI_Alltoall(out, 1, type, in, 1, type, comm);
    MPI_Pcontrol(1);
    send_messages();
    /* In turn, since Open MPI 4 would give both parts' windows the same file. */
    for (int part = 0; part < 2; part++) {
      if (rank_in(MPI_COMM_WORLD) % 2 == part)
        use_window();
      MPI_Barrier(MPI_COMM_WORLD);
    }
    exchange_with_all();
    use_modelled_collectives();
    reuse_handles();
  }
  long all[WORLD][WORLD];
  MPI_Reduce(known, all, WORLD * WORLD, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
  for (int i = 0; i < WORLD * WORLD && rank_in(MPI_COMM_WORLD) == 0; i++)
    if (all[i / WORLD][i % WORLD] > 0)
      printf("%d %d %ld\n", i / WORLD, i % WORLD, all[i / WORLD][i % WORLD]);
  MPI_Type_free(&type);
  MPI_Comm_free(&comm);
  return MPI_Finalize();
}
