/*
 * The one divider of a node's CPUs among ranks. Bindings, fixes and plans all use it, and differ
 * only in the CPUs that they offer and in what they say each rank needs.
 *
 * It cuts along the hardware's borders into even shares. If that would leave a rank fewer cores
 * than it has threads, it packs blocks of the needed sizes instead, which may cross borders.
 *
 * Given GPUs, it first gives each its part of the ranks and the CPUs around it. Sockets without a
 * GPU then stay unused, unless the ranks need them.
 */
#ifndef DART_BIND_DIVIDE_H
#define DART_BIND_DIVIDE_H

#include "bind/cpus.h"

/* A run of an array of CPUs. */
typedef struct {
  int32_t first, count;
  int32_t lowest_index;
} dart_piece_t;

typedef struct {
  int32_t num_ranks;
  const int32_t *threads; /* of each rank, with 0 for unknown; NULL if `cores` is given */
  int32_t cores;          /* unless 0, each rank gets exactly this many, and the rest stay unused */
  bool keeps_borders;     /* never pack, even if some rank then has too few CPUs */
  const dart_cpulist_t *gpus; /* the CPUs that each GPU is local to */
  int32_t num_gpus;
  bool stays_even; /* follow the GPUs only if each rank still gets an even share of all CPUs */
} dart_division_t;

/* Offers the layout's GPUs that are dealt; if `indexes` is not NULL, just those in it. */
dart_ret_t dart_division_add_gpus(dart_division_t *division, const dart_layout_t *layout,
                                  const dart_cpulist_t *indexes, dart_arena_t *arena);

/*
 * Fills in each rank's piece of `pus`, which it reorders. They must be sorted for division, be at
 * least one, and hold any `cores` asked for. Equal ranks get theirs in logical order.
 */
dart_ret_t dart_divide(dart_pu_t *pus, int32_t count, const dart_division_t *division,
                       dart_piece_t *pieces);

/* The same, but it ignores the GPUs. */
dart_ret_t dart_divide_evenly(dart_pu_t *pus, int32_t count, const dart_division_t *division,
                              dart_piece_t *pieces);

/* Puts the pieces in logical order, if the ranks are equal and so may swap theirs. */
void dart_pieces_sort(const dart_pu_t *pus, const dart_division_t *division, dart_piece_t *pieces);

/* The piece's OS numbers, in the arena. */
dart_ret_t dart_piece_mask(const dart_pu_t *pus, dart_piece_t piece, dart_arena_t *arena,
                           dart_cpulist_t *mask);

/* The divider's way to exact sizes: blocks that cross as few borders as they can. */
typedef struct {
  int32_t num_blocks;
  const int32_t *sizes; /* of each block, where 0 means any; NULL if all have `size` */
  int32_t size;
  bool counts_cores;   /* the sizes are in cores, and otherwise in CPUs */
  dart_border_t grain; /* blocks are made of whole cores, or of single CPUs */
} dart_blocks_t;

static inline int32_t dart_block_size(const dart_blocks_t *blocks, int32_t block) {
  return blocks->sizes ? blocks->sizes[block] : blocks->size;
}

/*
 * Sets each CPU's `item` to its block, or to -1, and may reorder them. Returns how many blocks fit.
 * `num_local` of them cross only the borders that their size forces them to.
 */
int32_t dart_pack_blocks(dart_pu_t *pus, int32_t count, const dart_blocks_t *blocks,
                         int32_t *num_local);

#endif
