/* The units of Slurm's topology plugins, which topology.conf and topology.yaml both state. */
#ifndef DART_NETWORK_SOURCES_SLURM_H
#define DART_NETWORK_SOURCES_SLURM_H

#include "network/wiring.h"

/* Start it with `wiring` alone. The reader keeps `file` and `line` at its present place. */
typedef struct {
  dart_wiring_t *wiring; /* its links run from a child to a parent */
  const char *file;      /* must last until dart_slurm_finish */
  int32_t line;

  struct dart_slurm_mention *mentions; /* of each switch */
  int32_t mention_capacity;
  int32_t current;       /* the switch, block or torus that was last defined */
  dart_pairs_t blocks;   /* each one's switch, and then the highest one above it so far */
  int32_t base_size;     /* the first of the block sizes, or 0 */
  uint32_t block_levels; /* bit n is set if 2^n base blocks form a block */
} dart_slurm_t;

/* Lists are host lists, and may be NULL. Errors do not name the place. */
dart_ret_t dart_slurm_add_switch(dart_slurm_t *slurm, const char *name, const char *nodes,
                                 const char *children);
dart_ret_t dart_slurm_add_block(dart_slurm_t *slurm, const char *name, const char *nodes);
dart_ret_t dart_slurm_add_block_size(dart_slurm_t *slurm, const char *size);
dart_ret_t dart_slurm_add_ring(dart_slurm_t *slurm, const char *name, const char *nodes);
dart_ret_t dart_slurm_add_torus(dart_slurm_t *slurm, const char *name, const int32_t dims[3]);

/* Fills a box of the last torus with nodes, x fastest. */
dart_ret_t dart_slurm_add_region(dart_slurm_t *slurm, const int32_t anchor[3],
                                 const int32_t dims[3], const char *nodes);

/* Completes the wiring if `so_far` is DART_OK, and else returns that. It releases `slurm`. */
dart_ret_t dart_slurm_finish(dart_slurm_t *slurm, dart_ret_t so_far);

#endif
