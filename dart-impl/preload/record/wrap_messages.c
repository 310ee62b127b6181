/* The wrappers of sends, of one-sided calls, and of those that steer the counting. */
#include "preload/record/wrap.h"

#define SEND(Name, name)                                                                           \
  DART_COUNT(Name, name, 6, dart_model_message(call, 0, b, c, d, f))                               \
  DART_COUNT(I##name, i##name, 7, dart_model_message(call, 0, b, c, d, f))                         \
  DART_COUNT_PERSISTENT(Name, name, 7, g, dart_model_persistent_send(call, 1, b, c, d, f))

SEND(Send, send)
SEND(Bsend, bsend)
SEND(Rsend, rsend)
SEND(Ssend, ssend)
DART_COUNT(Sendrecv, sendrecv, 12, dart_model_message(call, 0, b, c, d, k))
DART_COUNT(Sendrecv_replace, sendrecv_replace, 9, dart_model_message(call, 0, b, c, d, h))
DART_IF_MPI_4(DART_COUNT(Isendrecv, isendrecv, 12, dart_model_message(call, 0, b, c, d, k)))
DART_IF_MPI_4(DART_COUNT(Isendrecv_replace, isendrecv_replace, 9,
                         dart_model_message(call, 0, b, c, d, h)))

// NOLINTBEGIN(performance-no-int-to-ptr): a word may hold a pointer

/* Its count is an MPI_Count in C. In Fortran MPICH's comes through C, and Open MPI's is an INTEGER.
 */
#if UINTPTR_MAX > UINT32_MAX
DART_IF_MPI_4(DART_COUNT_C(MPI_Psend_init, 9, DART_RECORD_PAUSED, DART_FORM(true, i),
                           dart_model_persistent_send(call, (int)b, c, d, e, g)))
#endif
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5
DART_COUNT_FORTRAN(mpi_psend_init, 9, DART_RECORD_PAUSED, i,
                   dart_model_persistent_send(call, dart_word_int(call, b), c, d, e, g))
#endif

/* Windows. What is read flows from the target. */

enum {
  OUT = DART_ON_WINDOW,
  IN = DART_ON_WINDOW | DART_INBOUND
};

static void fetch(dart_call_t call, intptr_t op, int64_t out, intptr_t out_type, int64_t in,
                  intptr_t in_type, intptr_t rank, intptr_t window) {
  const int target = dart_word_int(call, rank);
  if (!op || !dart_handle_is_no_op(dart_word_handle(call, op), call.kind))
    dart_count_items(dart_word_handle(call, window), call.kind | OUT, target, out,
                     dart_word_handle(call, out_type));
  dart_count_items(dart_word_handle(call, window), call.kind | IN, target, in,
                   dart_word_handle(call, in_type));
}

#define ONE_SIDED(Name, name, n, with_request, ...)                                                \
  DART_COUNT(Name, name, n, __VA_ARGS__)                                                           \
  DART_COUNT(R##name, r##name, with_request, __VA_ARGS__)

ONE_SIDED(Put, put, 8, 9, dart_model_message(call, OUT, b, c, d, h))
ONE_SIDED(Get, get, 8, 9, dart_model_message(call, IN, b, c, d, h))
ONE_SIDED(Accumulate, accumulate, 9, 10, dart_model_message(call, OUT, b, c, d, i))
ONE_SIDED(Get_accumulate, get_accumulate, 12, 13,
          fetch(call, k, dart_word_count(call, b), c, dart_word_count(call, e), f, g, l))
DART_COUNT_SMALL(Fetch_and_op, fetch_and_op, 7, fetch(call, f, 1, c, 1, c, d, g))
DART_COUNT_SMALL(Compare_and_swap, compare_and_swap, 7, fetch(call, 0, 2, d, 1, d, e, g))

/* Persistent requests */

static inline void start_all(dart_call_t call, int count, intptr_t requests) {
  for (int i = 0; i < count; i++)
    dart_persistent_start(dart_word_request(call, requests, i));
}

DART_COUNT_SMALL(Start, start, 1, start_all(call, 1, a))
DART_COUNT_SMALL(Startall, startall, 2, start_all(call, dart_word_int(call, a), b))

/* Before the call, after which another thread may get the same handle. */
DART_WRAPPER(MPI_Request_free, MPI_Request *request) {
  if (dart_record_now() != DART_RECORD_OFF && request)
    dart_persistent_free((dart_handle_t)*request);
  return DART_NEXT(MPI_Request_free)(request);
}

/* Other levels are for other tools, as are any further arguments. */
static void steer(int level) {
  if ((level == 0 || level == 1) && dart_record_now() != DART_RECORD_OFF)
    dart_record_state = level ? DART_RECORD_ON : DART_RECORD_PAUSED;
}

DART_API int enter_pcontrol(DART_W6(intptr_t)) __asm__("MPI_Pcontrol");
int enter_pcontrol(DART_W6(intptr_t)) {
  steer((int)a);
  return DART_NEXT(MPI_Pcontrol)((int)a, b, c, d, e, f);
}

// NOLINTBEGIN(bugprone-macro-parentheses): these are declarations
#define STEERING_IN_FORTRAN(suffix)                                                                \
  DART_API void mpi_request_free##suffix(int *request, int *ierror);                               \
  void mpi_request_free##suffix(int *request, int *ierror) {                                       \
    if (dart_record_now() != DART_RECORD_OFF)                                                      \
      dart_persistent_free(dart_handle_of_request(*request));                                      \
    DART_FOUND(dart_preload_next, "mpi_request_free" #suffix, mpi_request_free_)(request, ierror); \
  }                                                                                                \
  DART_API void mpi_pcontrol##suffix(const int *level, DART_W3(intptr_t));                         \
  void mpi_pcontrol##suffix(const int *level, DART_W3(intptr_t)) {                                 \
    steer(*level);                                                                                 \
    DART_FOUND(dart_preload_next, "mpi_pcontrol" #suffix, mpi_pcontrol_)(level, DART_W3());        \
  }

STEERING_IN_FORTRAN(_)
STEERING_IN_FORTRAN(_f08_)
// NOLINTEND(bugprone-macro-parentheses,performance-no-int-to-ptr)
