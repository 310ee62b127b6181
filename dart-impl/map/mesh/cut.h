/* Cutting a lattice into parts of given sizes. The methods lay the parts end to end on a line. */
#ifndef DART_MAP_MESH_CUT_H
#define DART_MAP_MESH_CUT_H

#include "map/mesh/lattice.h"

/* Consecutive parts of one size, which take the positions from `start` to `end`. */
typedef struct {
  int32_t start, end, size, first_part;
} dart_part_run_t;

typedef struct {
  int32_t count, num_runs;
  int32_t *sizes;
  dart_part_run_t *runs;
  int32_t small, large; /* most cells are in parts of these sizes, or between them */
} dart_parts_t;

/* Lays out the `ascending` sizes from the largest down, and moves the first `skipped` to the end.
 */
dart_ret_t dart_parts_init(dart_parts_t *parts, const int32_t *ascending, int32_t count,
                           int32_t skipped, dart_arena_t *arena);

/* The run that holds a position; the last one for the end of the line. */
static inline const dart_part_run_t *dart_parts_run_at(const dart_parts_t *parts,
                                                       int32_t position) {
  const dart_part_run_t *run = parts->runs;
  for (int32_t count = parts->num_runs; count > 1;) {
    const int32_t half = count / 2;
    if (run[half].start <= position)
      run += half;
    count -= half;
  }
  return run;
}

/* How many positions of its part come before this one. */
static inline int32_t dart_parts_offset(const dart_parts_t *parts, int32_t position) {
  const dart_part_run_t *run = dart_parts_run_at(parts, position);
  return (position - run->start) % run->size;
}

/* The first position from which `length` positions are divided just as those from `start` are. */
static inline int32_t dart_parts_first_alike(const dart_parts_t *parts, int32_t start,
                                             int32_t length) {
  const dart_part_run_t *run = dart_parts_run_at(parts, start);
  return start + length <= run->end ? run->start + (start - run->start) % run->size : start;
}

enum {
  DART_NUM_IDEAL_WIDTHS = 4
};

/*
 * How wide along axes[0] a compact part would be that spreads along `axes`, and is `across` cells
 * thick in the other directions. The first answer is for a large part that closes no ring; the
 * others are for small parts and for closed rings.
 */
void dart_parts_ideal_widths(const dart_parts_t *parts, const dart_lattice_t *lattice,
                             const uint8_t *axes, int32_t num_axes, int32_t across,
                             int32_t *widths);

/* Hands out the positions in order. Start it as {.sizes = ..., .part = -1}. */
typedef struct {
  const int32_t *sizes;
  int32_t part, left;
} dart_part_cursor_t;

/* The part of the next position. */
static inline int32_t dart_part_cursor_next(dart_part_cursor_t *cursor) {
  if (cursor->left == 0)
    cursor->left = cursor->sizes[++cursor->part];
  cursor->left--;
  return cursor->part;
}

/* A search unwinds with this when its work has run out. No caller ever sees it. */
#define DART_OUT_OF_WORK DART_PENDING

/* The best cut so far, which the methods improve in turn. */
typedef struct {
  dart_lattice_t *lattice;
  int64_t cut, lower_bound;
  int32_t *part_at;
  int32_t *candidate;         /* room for another labelling */
  int32_t *sizes;             /* of each part */
  int32_t box[DART_MAX_AXES]; /* if the parts are equal boxes, row-major: their sides. Else 0 */
} dart_cutting_t;

/* Cuts as few edges as the work allows. The sizes may be reordered. The arrays live in `arena`. */
dart_ret_t dart_mesh_cut(dart_lattice_t *lattice, const int32_t *sizes, int32_t count, int64_t work,
                         dart_arena_t *arena, dart_cutting_t *cutting);

/* Adopts `candidate`, whose parts have these sizes, if it cuts less. */
void dart_cutting_offer(dart_cutting_t *cutting, const dart_parts_t *parts);

/* Two methods, which subtract what they spend from `work`. Slabs need an earlier cut to beat. */
dart_ret_t dart_mesh_cut_strips(dart_cutting_t *cutting, const dart_parts_t *parts, int64_t *work);
dart_ret_t dart_mesh_cut_slabs(dart_cutting_t *cutting, const dart_parts_t *parts, int64_t *work);

#endif
