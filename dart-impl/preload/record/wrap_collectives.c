/* The wrappers of collectives: each in its blocking, immediate and persistent form. */
#include "preload/record/wrap.h"

#define ALIKE(count, type) (&(dart_payload_t){count, type, false, false})
#define COUNTED(counts, type) (&(dart_payload_t){counts, type, true, false})
#define TYPED(counts, types) (&(dart_payload_t){counts, types, true, true})
#define MODEL(...) dart_model_collective(call, __VA_ARGS__)

/* The next two numbers of words, and the last word of the persistent form. */
#define AFTER_5 6, 7, g
#define AFTER_6 7, 8, h
#define AFTER_7 8, 9, i
#define AFTER_8 9, 10, j
#define AFTER_9 10, 11, k

#define EXPAND(macro, ...) macro(__VA_ARGS__)
#define DEFERRED(Name, name, with_request, persistent, request, ...)                               \
  DART_COUNT(I##name, i##name, with_request, MODEL(__VA_ARGS__))                                   \
  DART_IF_MPI_4(DART_COUNT_PERSISTENT(Name, name, persistent, request, MODEL(__VA_ARGS__)))

#define COLLECTIVE(Name, name, n, ...)                                                             \
  DART_COUNT(Name, name, n, MODEL(__VA_ARGS__))                                                    \
  EXPAND(DEFERRED, Name, name, AFTER_##n, __VA_ARGS__)

/* One whose blocking form in C is wrapped in collectives.c. */
#define ROUTED(Name, name, n, ...)                                                                 \
  DART_COUNT_FORTRAN(mpi_##name, n, DART_RECORD_ON, 0, MODEL(__VA_ARGS__))                         \
  EXPAND(DEFERRED, Name, name, AFTER_##n, __VA_ARGS__)

COLLECTIVE(Alltoall, alltoall, 7, DART_TO_ALL,
           dart_word_is_in_place(call, a) ? ALIKE(e, f) : ALIKE(b, c), 0, g)
COLLECTIVE(Alltoallv, alltoallv, 9, DART_TO_ALL,
           dart_word_is_in_place(call, a) ? COUNTED(f, h) : COUNTED(b, d), 0, i)
COLLECTIVE(Alltoallw, alltoallw, 9, DART_TO_ALL,
           dart_word_is_in_place(call, a) ? TYPED(f, h) : TYPED(b, d), 0, i)

COLLECTIVE(Neighbor_allgather, neighbor_allgather, 7, DART_TO_NEIGHBOURS, ALIKE(b, c), 0, g)
COLLECTIVE(Neighbor_allgatherv, neighbor_allgatherv, 8, DART_TO_NEIGHBOURS, ALIKE(b, c), 0, h)
COLLECTIVE(Neighbor_alltoall, neighbor_alltoall, 7, DART_TO_NEIGHBOURS, ALIKE(b, c), 0, g)
COLLECTIVE(Neighbor_alltoallv, neighbor_alltoallv, 9, DART_TO_NEIGHBOURS, COUNTED(b, d), 0, i)
COLLECTIVE(Neighbor_alltoallw, neighbor_alltoallw, 9, DART_TO_NEIGHBOURS, TYPED(b, d), 0, i)

ROUTED(Bcast, bcast, 5, DART_BROADCAST, ALIKE(b, c), d, e)
ROUTED(Reduce, reduce, 7, DART_REDUCTION, ALIKE(c, d), f, g)
ROUTED(Allreduce, allreduce, 6, DART_ALL_REDUCTION, ALIKE(c, d), 0, f)
ROUTED(Allgather, allgather, 7, DART_ALL_GATHER, ALIKE(e, f), 0, g)
COLLECTIVE(Allgatherv, allgatherv, 8, DART_ALL_GATHER, COUNTED(e, g), 0, h)
COLLECTIVE(Gather, gather, 8, DART_GATHER, ALIKE(b, c), g, h)
COLLECTIVE(Gatherv, gatherv, 9, DART_GATHER, ALIKE(b, c), h, i)
COLLECTIVE(Scatter, scatter, 8, DART_SCATTER, ALIKE(b, c), g, h)
COLLECTIVE(Scatterv, scatterv, 9, DART_SCATTER, COUNTED(b, d), h, i)
COLLECTIVE(Reduce_scatter, reduce_scatter, 6, DART_REDUCE_SCATTER, COUNTED(c, d), 0, f)
COLLECTIVE(Reduce_scatter_block, reduce_scatter_block, 6, DART_REDUCE_SCATTER, ALIKE(c, d), 0, f)
COLLECTIVE(Scan, scan, 6, DART_SCAN, ALIKE(c, d), 0, f)
COLLECTIVE(Exscan, exscan, 6, DART_SCAN, ALIKE(c, d), 0, f)
