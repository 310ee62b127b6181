/* The divider's way to give ranks exact sizes: blocks that cross as few borders as they can. */
#ifndef DART_BIND_BLOCKS_H
#define DART_BIND_BLOCKS_H

#include "bind/cpus.h"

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
