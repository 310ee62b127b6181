/*
 * What each kind of call sends. The arguments come as the wrappers get them, a machine word each,
 * so that one model serves C and Fortran, both sizes of count, and all three ways to start a call.
 */
#ifndef DART_PRELOAD_RECORD_MODELS_H
#define DART_PRELOAD_RECORD_MODELS_H

#include "preload/record/record.h"

typedef struct {
  unsigned kind;    /* DART_IN_FORTRAN or 0 */
  bool is_large;    /* its counts are MPI_Count */
  intptr_t request; /* where a persistent request is, which sends when it is started; else 0 */
} dart_call_t;

// NOLINTBEGIN(performance-no-int-to-ptr): a word may hold a pointer
static inline int dart_word_int(dart_call_t call, intptr_t word) {
  return call.kind ? *(const int *)word : (int)word;
}

static inline int64_t dart_word_count(dart_call_t call, intptr_t word) {
  return call.is_large ? word : dart_word_int(call, word);
}

/* Where a handle is an int, the rest of its word is undefined. */
static inline dart_handle_t dart_word_handle(dart_call_t call, intptr_t word) {
  return call.kind ? (dart_handle_t)dart_word_int(call, word) : (dart_handle_t)(MPI_Comm)word;
}

/* Item i of an array of requests. It is C's handle, since either language may start it. */
static inline dart_handle_t dart_word_request(dart_call_t call, intptr_t word, int i) {
  return call.kind ? dart_handle_of_request(((const int *)word)[i])
                   : (dart_handle_t)((const MPI_Request *)word)[i];
}
// NOLINTEND(performance-no-int-to-ptr)

/* The model of every call that has one partner. `how` has the other bits of a kind. */
static inline void dart_model_message(dart_call_t call, unsigned how, intptr_t count, intptr_t type,
                                      intptr_t rank, intptr_t group) {
  dart_count_items(dart_word_handle(call, group), call.kind | how, dart_word_int(call, rank),
                   dart_word_count(call, count), dart_word_handle(call, type));
}

void dart_model_persistent_send(dart_call_t call, int parts, intptr_t count, intptr_t type,
                                intptr_t rank, intptr_t comm);

/* Where a call has a count and a type for each partner, or one for all. */
typedef struct {
  intptr_t counts, types;
  bool has_counts, has_types;
} dart_payload_t;

typedef enum {
  /* On every communicator. */
  DART_TO_ALL,
  DART_TO_NEIGHBOURS,

  /* On those that are smaller than the world. */
  DART_BROADCAST,
  DART_REDUCTION,
  DART_ALL_REDUCTION,
  DART_SCAN,
  DART_GATHER,
  DART_SCATTER,
  DART_ALL_GATHER,
  DART_REDUCE_SCATTER
} dart_pattern_t;

/* `root` is only read for the patterns that have one. */
void dart_model_collective(dart_call_t call, dart_pattern_t pattern, const dart_payload_t *blocks,
                           intptr_t root, intptr_t comm);

bool dart_word_is_in_place(dart_call_t call, intptr_t buffer);

/* For the wrappers of C that also do something else. Returns `code`. */
static inline int dart_record_collective(int code, dart_pattern_t pattern, MPI_Count count,
                                         MPI_Datatype type, int root, MPI_Comm comm) {
  if (dart_record_now() == DART_RECORD_ON && code == MPI_SUCCESS && !dart_preload_is_nested)
    dart_model_collective((dart_call_t){.is_large = true}, pattern,
                          &(dart_payload_t){.counts = (intptr_t)count, .types = (intptr_t)type},
                          root, (intptr_t)comm);
  return code;
}

#endif
