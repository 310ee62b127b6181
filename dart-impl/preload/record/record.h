/*
 * Counting what a process sends. The wrappers count after a call has succeeded, so MPI has accepted
 * every handle that comes here.
 */
#ifndef DART_PRELOAD_RECORD_RECORD_H
#define DART_PRELOAD_RECORD_RECORD_H

#include "preload/preload.h"

typedef enum {
  DART_RECORD_OFF,
  DART_RECORD_PAUSED,
  DART_RECORD_ON
} dart_record_state_t;

extern _Atomic dart_record_state_t dart_record_state;
extern int dart_record_world_size;

static inline dart_record_state_t dart_record_now(void) {
  return atomic_load_explicit(&dart_record_state, memory_order_relaxed);
}

/* Collective over MPI_COMM_WORLD: within MPI_Init, and within MPI_Finalize, to write the file. */
void dart_record_start(void);
void dart_record_finish(void);

/* A handle of either language. Converting one of Fortran's is slow, so it is put off. */
typedef uintptr_t dart_handle_t;

/* Bits that tell what the handles and the rank of a message are. */
enum {
  DART_IN_FORTRAN = 1,
  DART_ON_WINDOW = 2, /* and not on a communicator */
  DART_INBOUND = 4    /* the bytes come from that rank, as those of a get do */
};

/* Handles, in handles.c. What is known about one holds until MPI frees any that was looked at. */

extern atomic_uint dart_group_epoch, dart_type_epoch;

dart_ret_t dart_handles_start(void);
void dart_handles_finish(void);
bool dart_handle_is_no_op(dart_handle_t op, unsigned kind);
dart_handle_t dart_handle_of_request(int fortran_request);

/* Negative for a process of another job. */
int dart_handle_world_rank(dart_handle_t group, unsigned kind, int rank);
int64_t dart_handle_type_size(dart_handle_t type, unsigned kind);

typedef struct {
  dart_handle_t comm;
  unsigned kind, epoch;
  int rank, size;     /* its own, which is -1 on an intercommunicator, and that of the receivers */
  int num_neighbours; /* -1 until they are asked for */
  int *neighbours;    /* to free() */
} dart_shape_t;

dart_shape_t dart_handle_shape(dart_handle_t comm, unsigned kind);
dart_ret_t dart_handle_list_neighbours(dart_shape_t *shape);

/* Counters, in counters.c. */

typedef struct {
  int partner; /* its world rank */
  bool is_inbound;
  int64_t bytes, messages;
} dart_count_t;

void dart_count_items(dart_handle_t group, unsigned kind, int rank, int64_t count,
                      dart_handle_t type);
void dart_count_bytes(dart_handle_t group, unsigned kind, int rank, int64_t bytes);
void dart_count_add(dart_count_t count);

/* These remember their answers, for each thread. The shape is NULL for lack of memory. */
int64_t dart_count_type_size(dart_handle_t type, unsigned kind);
dart_shape_t *dart_count_shape(dart_handle_t comm, unsigned kind);

/* Notes that something could not be counted, for lack of memory. */
void dart_count_fail(void);

/* Ends the counting. The counts are outbound first, and then by partner; to free(). */
dart_ret_t dart_count_collect(dart_count_t **counts, int32_t *num_counts);

/* Persistent requests, in requests.c: what each start of one sends. */

void dart_persistent_add(dart_handle_t handle, int partner, int64_t bytes);
void dart_persistent_start(dart_handle_t handle);
void dart_persistent_free(dart_handle_t handle);
void dart_persistent_free_all(void);

#endif
