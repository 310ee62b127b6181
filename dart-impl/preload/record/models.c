/*
 * MPI does not tell how it carries out a collective. Those that could be done in many ways count as
 * the ring algorithms would send, which libraries use for large messages. That keeps the ranks of a
 * communicator together, and gives each only one more partner.
 */
#include "preload/record/models.h"

typedef struct {
  dart_call_t call;
  const dart_payload_t *blocks;
  dart_shape_t *shape;
} collective_t;

static void add_message(dart_call_t call, dart_handle_t comm, int rank, int64_t bytes) {
  if (call.request)
    dart_persistent_add(dart_word_request(call, call.request, 0),
                        dart_handle_world_rank(comm, call.kind, rank), bytes);
  else
    dart_count_bytes(comm, call.kind, rank, bytes);
}

static int64_t bytes_of(dart_call_t call, int64_t count, dart_handle_t type) {
  return count > 0 ? count * dart_count_type_size(type, call.kind) : 0;
}

void dart_model_persistent_send(dart_call_t call, int parts, intptr_t count, intptr_t type,
                                intptr_t rank, intptr_t comm) {
  add_message(call, dart_word_handle(call, comm), dart_word_int(call, rank),
              parts * bytes_of(call, dart_word_count(call, count), dart_word_handle(call, type)));
}

// NOLINTBEGIN(performance-no-int-to-ptr): a word may hold a pointer
bool dart_word_is_in_place(dart_call_t call, intptr_t buffer) {
  if (!call.kind)
    return (void *)buffer == MPI_IN_PLACE;
#ifdef OPEN_MPI
  return (void *)buffer == DART_FOUND(dart_find_first, "mpi_fortran_in_place_", char);
#else
  void *const *address = DART_FOUND(dart_find_first, "MPIR_F_MPI_IN_PLACE", void *);
  return address && (void *)buffer == *address;
#endif
}

static inline int64_t block_bytes(const collective_t *c, int i) {
  const dart_payload_t *blocks = c->blocks;
  const int64_t count = !blocks->has_counts ? dart_word_count(c->call, blocks->counts)
                        : c->call.is_large  ? ((const MPI_Count *)blocks->counts)[i]
                                            : ((const int *)blocks->counts)[i];
  const dart_handle_t type = !blocks->has_types ? dart_word_handle(c->call, blocks->types)
                             : c->call.kind
                                 ? (dart_handle_t)((const int *)blocks->types)[i]
                                 : (dart_handle_t)((const MPI_Datatype *)blocks->types)[i];
  return bytes_of(c->call, count, type);
}
// NOLINTEND(performance-no-int-to-ptr)

static inline void send_to(const collective_t *c, int rank, int64_t bytes) {
  if (bytes > 0 && rank != c->shape->rank)
    add_message(c->call, c->shape->comm, rank, bytes);
}

/* To each of `ranks`, or if that is NULL to each rank from 0. */
static void send_blocks(const collective_t *c, const int *ranks, int count) {
  const int64_t bytes = c->blocks->has_counts || count == 0 ? 0 : block_bytes(c, 0);
  for (int i = 0; i < count; i++)
    send_to(c, ranks ? ranks[i] : i, c->blocks->has_counts ? block_bytes(c, i) : bytes);
}

static int64_t all_blocks_but(const collective_t *c, int rank) {
  if (!c->blocks->has_counts)
    return (c->shape->size - 1) * block_bytes(c, 0);
  int64_t sum = 0;
  for (int i = 0; i < c->shape->size; i++)
    sum += i == rank ? 0 : block_bytes(c, i);
  return sum;
}

/* Arguments that count only on the root, or only elsewhere, are not read on the other ranks. */
static void model_within_group(const collective_t *c, dart_pattern_t pattern, intptr_t root_word) {
  const int rank = c->shape->rank;
  const int size = c->shape->size;
  const int next = rank + 1 < size ? rank + 1 : 0;
  const int root = root_word ? dart_word_int(c->call, root_word) : 0;
  if (pattern == DART_ALL_REDUCTION)
    send_to(c, next, 2 * (block_bytes(c, 0) - block_bytes(c, 0) / size));
  else if (pattern == DART_ALL_GATHER || pattern == DART_REDUCE_SCATTER)
    send_to(c, next, all_blocks_but(c, pattern == DART_ALL_GATHER ? next : rank));
  else if (pattern == DART_SCATTER)
    send_blocks(c, NULL, rank == root ? size : 0);
  else if (pattern == DART_BROADCAST || pattern == DART_SCAN ? next != root : rank != root)
    send_to(c, pattern == DART_GATHER ? root : next, block_bytes(c, 0));
}

void dart_model_collective(dart_call_t call, dart_pattern_t pattern, const dart_payload_t *blocks,
                           intptr_t root, intptr_t comm) {
  const collective_t c = {call, blocks, dart_count_shape(dart_word_handle(call, comm), call.kind)};
  if (!c.shape)
    return;
  if (pattern == DART_TO_ALL)
    send_blocks(&c, NULL, c.shape->size);
  else if (pattern != DART_TO_NEIGHBOURS) {
    if (c.shape->rank >= 0 && c.shape->size < dart_record_world_size)
      model_within_group(&c, pattern, root);
  } else if (c.shape->num_neighbours >= 0 || dart_handle_list_neighbours(c.shape) == DART_OK)
    send_blocks(&c, c.shape->neighbours, c.shape->num_neighbours);
  else
    dart_count_fail();
}
