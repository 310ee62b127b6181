/*
 * The lattice is sliced along one axis, each slice along the next, and so on, until strips remain
 * that run along the last axis. A walk goes up one strip and down the next, and is chopped into the
 * parts. What a slice keeps depends only on its block and on where in a part the walk enters it, so
 * dynamic programming finds the best widths without visiting a cell.
 */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "map/mesh/cut.h"
#include "map/mesh/section.h"

enum {
  MAX_WIDTHS = 40,
  MAX_REACH = 6,

  /* Work, in instructions. */
  WORK_OF_STEP = 110,
  WORK_OF_PART = 30,
  WORK_OF_PLAN = 250,
  WORK_OF_BLOCK = 2500,
  WORK_OF_SECTION_CELL = 70
};

/* A box that is whole along order[level] and later axes, and will be sliced in that order. */
typedef struct block {
  int32_t number, level, volume;
  uint8_t order[DART_MAX_AXES];
  int32_t extent[DART_MAX_AXES];

  int32_t num_widths;
  int32_t widths[MAX_WIDTHS]; /* ascending */
  struct block *slices[MAX_WIDTHS];
  dart_section_t section; /* only of a strip; otherwise its area is 0 */

  struct block *reordered; /* the same box with its last two axes swapped, once it is made */
} block_t;

/* The best slicing of a block, for a walk that enters at one position. */
typedef struct plan {
  const block_t *block;
  int64_t kept; /* only estimated for parts that span two slices */
  int32_t num_slices;
  const struct plan **slices;
} plan_t;

/* The best slicing up to some coordinate, and its last slice. */
typedef struct {
  int64_t kept;
  const plan_t *slice;
  int32_t width;
} step_t;

typedef struct {
  uint64_t key; /* 0 if it is free */
  const plan_t *plan;
} memo_t;

typedef struct {
  const dart_lattice_t *lattice;
  const dart_parts_t *parts;
  uint8_t rank_of[DART_MAX_AXES]; /* equal for axes that are alike */
  int32_t reach;                  /* how far widths may deviate from the ideal */
  int64_t work;
  bool must_finish;

  int32_t num_blocks, largest_area, num_memos, memo_capacity;
  memo_t *memos;
  step_t *steps[DART_MAX_AXES];
  dart_arena_t arena;
} search_t;

/* Blocks */

static void add_width(block_t *block, int32_t width) {
  if (width < 1 || width > block->extent[block->order[block->level]] ||
      block->num_widths == MAX_WIDTHS)
    return;
  const int32_t place = dart_ids_lower_bound(block->widths, block->num_widths, width);
  if (place < block->num_widths && block->widths[place] == width)
    return;
  memmove(block->widths + place + 1, block->widths + place,
          (size_t)(block->num_widths++ - place) * sizeof *block->widths);
  block->widths[place] = width;
}

/* Nearly equal widths come first: they always add up to the whole. */
static void choose_widths(const search_t *search, block_t *block) {
  const int32_t length = block->extent[block->order[block->level]];
  int32_t across = 1;
  for (int32_t i = 0; i < block->level; i++)
    across *= block->extent[block->order[i]];
  int32_t ideals[DART_NUM_IDEAL_WIDTHS];
  dart_parts_ideal_widths(search->parts, search->lattice, block->order + block->level,
                          search->lattice->num_axes - block->level, across, ideals);
  for (int32_t deviation = 0; deviation <= search->reach; deviation++) {
    for (size_t i = 0; i < (search->must_finish ? 1 : DART_COUNT_OF(ideals)); i++) {
      const int32_t even_count = DART_MAX((length + ideals[i] / 2) / ideals[i], 1);
      for (int32_t sign = -1; sign <= 1; sign += 2) {
        const int32_t count = even_count + sign * deviation;
        if (count >= 1 && deviation <= 1) {
          add_width(block, length / count);
          add_width(block, (length + count - 1) / count);
        }
        if (search->reach > 0)
          add_width(block, ideals[i] + sign * (deviation <= 2
                                                   ? deviation
                                                   : 2 + (deviation - 2) * (1 + ideals[i] / 10)));
      }
    }
  }
}

static dart_ret_t new_block(search_t *search, const block_t *model, block_t **block_out) {
  const int32_t num_axes = search->lattice->num_axes;
  block_t *block = NULL;
  DART_TRY(DART_ARENA_ALLOC(&search->arena, block, 1));
  block->number = ++search->num_blocks;
  block->level = model->level;
  block->volume = 1;
  for (int32_t a = 0; a < num_axes; a++) {
    block->order[a] = model->order[a];
    block->extent[a] = model->extent[a];
    block->volume *= model->extent[a];
  }
  *block_out = block;
  if (block->level < num_axes - 1) {
    search->work -= WORK_OF_BLOCK;
    choose_widths(search, block);
    return DART_OK;
  }

  const int32_t area = block->volume / search->lattice->axes[block->order[num_axes - 1]].size;
  search->work -= WORK_OF_BLOCK / 2 + (int64_t)area * num_axes * WORK_OF_SECTION_CELL;
  if (search->work < 0 && !search->must_finish)
    return DART_OUT_OF_WORK;
  search->largest_area = DART_MAX(search->largest_area, area);
  return dart_section_init(&block->section, search->lattice, block->order, num_axes - 1,
                           block->extent, &search->arena);
}

static void swap_axes(uint8_t *order, int32_t i, int32_t j) {
  const uint8_t axis = order[i];
  order[i] = order[j];
  order[j] = axis;
}

/* Steps to the next distinct permutation. False when it wraps round to the first. */
static bool permute(const uint8_t *rank_of, uint8_t *order, int32_t count) {
  int32_t pivot = count - 2;
  while (pivot >= 0 && rank_of[order[pivot]] >= rank_of[order[pivot + 1]])
    pivot--;
  if (pivot >= 0) {
    int32_t larger = count - 1;
    while (rank_of[order[larger]] <= rank_of[order[pivot]])
      larger--;
    swap_axes(order, pivot, larger);
  }
  for (int32_t i = pivot + 1, j = count - 1; i < j; i++, j--)
    swap_axes(order, i, j);
  return pivot >= 0;
}

/* Plans */

static memo_t *find_memo(const search_t *search, uint64_t key) {
  const uint64_t mask = (uint64_t)search->memo_capacity - 1;
  uint64_t place = key * UINT64_C(0x9E3779B97F4A7C15) >> 32 & mask;
  while (search->memos[place].key != 0 && search->memos[place].key != key)
    place = (place + 1) & mask;
  return &search->memos[place];
}

static dart_ret_t grow_memos(search_t *search) {
  memo_t *former = search->memos;
  const int32_t former_capacity = search->memo_capacity;
  const int32_t capacity = DART_MAX(4 * former_capacity, 256);
  memo_t *memos = NULL;
  DART_TRY(DART_ALLOC(memos, capacity));
  search->memos = memos;
  search->memo_capacity = capacity;
  for (int32_t m = 0; m < former_capacity; m++)
    if (former[m].key != 0)
      *find_memo(search, former[m].key) = former[m];
  free(former);
  return DART_OK;
}

static int64_t kept_by_strip(search_t *search, const block_t *block, int32_t start) {
  const dart_section_t *section = &block->section;
  const dart_axis_t *axis = &search->lattice->axes[block->order[block->level]];
  const dart_part_run_t *run = dart_parts_run_at(search->parts, start);
  int64_t kept = section->kept * axis->size;
  int32_t size = run->size - (start - run->start) % run->size;
  if (size >= block->volume && axis->wraps)
    kept += axis->weight * section->area;
  for (int32_t done = 0; done < block->volume; size = run->size) {
    size = DART_MIN(size, block->volume - done);
    done += size;
    kept += axis->weight * DART_MAX(size - section->area, 0);
    kept -= section->split_cost[done % section->area];
    run += start + done == run->end && done < block->volume;
    search->work -= WORK_OF_PART;
  }
  return kept;
}

/* The edges that a part keeps where it turns from a slice of one width into one of another. */
static int32_t edges_at_turn(int32_t cells_before, int32_t width_before, int32_t cells_after,
                             int32_t width_after, int32_t face) {
  const int32_t before = (cells_before + width_before - 1) / width_before;
  const int32_t after = (cells_after + width_after - 1) / width_after;
  return DART_MIN(DART_MIN(before, after), face);
}

static dart_ret_t plan_slice(search_t *search, block_t *block, int32_t start, const plan_t **plan);

static dart_ret_t collect_slices(search_t *search, const step_t *steps, int32_t length,
                                 plan_t *plan) {
  plan->kept = steps[length].kept;
  for (int32_t at = length; at > 0; at -= steps[at].width)
    plan->num_slices++;
  DART_TRY(DART_ARENA_ALLOC(&search->arena, plan->slices, plan->num_slices));
  for (int32_t at = length, s = plan->num_slices; at > 0; at -= steps[at].width)
    plan->slices[--s] = steps[at].slice;
  return DART_OK;
}

static dart_ret_t choose_slices(search_t *search, block_t *block, int32_t start, plan_t *plan) {
  const uint8_t a = block->order[block->level];
  const dart_axis_t *axis = &search->lattice->axes[a];
  const int32_t face = block->volume / axis->size;
  search->work -= 10 * (int64_t)axis->size;
  if (search->work < 0 && !search->must_finish)
    return DART_OUT_OF_WORK;
  if (!search->steps[a] &&
      !(search->steps[a] = DART_ARENA_NEW(&search->arena, step_t, axis->size + 1)))
    return DART_ERR_NOMEM;
  step_t *steps = search->steps[a];
  memset(steps, 0, ((size_t)axis->size + 1) * sizeof *steps);

  for (int32_t at = 0; at < axis->size; at++) {
    if (at > 0 && !steps[at].slice)
      continue;
    const int32_t position = start + at * face;
    const dart_part_run_t *run = dart_parts_run_at(search->parts, position);
    const int32_t turning = at > 0 ? (position - run->start) % run->size : 0;
    for (int32_t w = 0; w < block->num_widths && at + block->widths[w] <= axis->size; w++) {
      const int32_t width = block->widths[w];
      const int32_t rest = axis->size - at - width;
      if (rest > 0 && rest < block->widths[0])
        continue;
      if (!block->slices[w]) {
        block_t model = *block;
        model.extent[model.order[model.level++]] = width;
        DART_TRY(new_block(search, &model, &block->slices[w]));
      }
      const plan_t *slice = NULL;
      DART_TRY(plan_slice(search, block->slices[w], position, &slice));
      int64_t kept = steps[at].kept + slice->kept;
      if (turning > 0)
        kept += axis->weight *
                edges_at_turn(turning, steps[at].width, run->size - turning, width, face);
      if (!steps[at + width].slice || kept > steps[at + width].kept)
        steps[at + width] = (step_t){kept, slice, width};
    }
  }
  return collect_slices(search, steps, axis->size, plan);
}

static dart_ret_t plan_in_order(search_t *search, block_t *block, int32_t start,
                                const plan_t **plan_out) {
  plan_t *plan = NULL;
  DART_TRY(DART_ARENA_ALLOC(&search->arena, plan, 1));
  search->work -= WORK_OF_PLAN;
  plan->block = block;
  *plan_out = plan;
  if (block->section.area == 0)
    return choose_slices(search, block, start, plan);
  plan->kept = kept_by_strip(search, block, start);
  return DART_OK;
}

/* A slice of whole parts shares no part with its neighbours, so it may use any order of axes. */
static dart_ret_t plan_slice(search_t *search, block_t *block, int32_t start, const plan_t **plan) {
  search->work -= WORK_OF_STEP;
  if (search->work < 0 && !search->must_finish)
    return DART_OUT_OF_WORK;
  start = dart_parts_first_alike(search->parts, start, block->volume);
  const uint64_t key = (uint64_t)block->number << 32 | (uint64_t)start;
  *plan = find_memo(search, key)->plan;
  if (*plan)
    return DART_OK;

  DART_TRY(plan_in_order(search, block, start, plan));
  const int32_t level = block->level;
  if (search->lattice->num_axes - level == 2 && !search->must_finish &&
      search->rank_of[block->order[level]] != search->rank_of[block->order[level + 1]] &&
      dart_parts_offset(search->parts, start) == 0 &&
      dart_parts_offset(search->parts, start + block->volume) == 0) {
    if (!block->reordered) {
      block_t model = *block;
      swap_axes(model.order, level, level + 1);
      DART_TRY(new_block(search, &model, &block->reordered));
    }
    const plan_t *other = NULL;
    DART_TRY(plan_in_order(search, block->reordered, start, &other));
    if (other->kept > (*plan)->kept)
      *plan = other;
  }
  if (2 * ++search->num_memos > search->memo_capacity)
    DART_TRY(grow_memos(search));
  *find_memo(search, key) = (memo_t){key, *plan};
  return DART_OK;
}

/* Walking a plan */

typedef struct {
  const dart_lattice_t *lattice;
  dart_part_cursor_t cursor;
  int32_t *part_at;
  int32_t *offsets; /* of the present section's cells */
  int32_t low[DART_MAX_AXES];
  bool is_backward[DART_MAX_AXES];
} walk_t;

/* Lists the cells of a layer in the directions of travel, so that a part can turn the corner. */
static void lay_out_section(walk_t *walk, const dart_section_t *section) {
  int32_t count = 1;
  walk->offsets[0] = 0;
  for (int32_t i = section->num_axes - 1; i >= 0; i--) {
    const uint8_t a = section->axes[i];
    const int32_t stride = walk->lattice->axes[a].stride;
    const int32_t first = walk->low[a] + (walk->is_backward[a] ? section->extent[i] - 1 : 0);
    for (int32_t c = 0; c < count; c++)
      walk->offsets[c] += first * stride;
    for (int32_t c = count; c < count * section->extent[i]; c++)
      walk->offsets[c] = walk->offsets[c - count] + (walk->is_backward[a] ? -stride : stride);
    count *= section->extent[i];
  }
}

static void walk_strip(walk_t *walk, const dart_section_t *section, uint8_t a) {
  const dart_axis_t *axis = &walk->lattice->axes[a];
  lay_out_section(walk, section);
  dart_part_cursor_t cursor = walk->cursor;
  for (int32_t step = 0; step < axis->size; step++) {
    const int32_t first = (walk->is_backward[a] ? axis->size - 1 - step : step) * axis->stride;
    const int32_t *order = section->order_for[cursor.left < section->area ? cursor.left : 0];
    for (int32_t c = 0; c < section->area; c++)
      walk->part_at[first + walk->offsets[order[c]]] = dart_part_cursor_next(&cursor);
  }
  walk->cursor = cursor;
}

static void walk_plan(walk_t *walk, const plan_t *plan) {
  const uint8_t a = plan->block->order[plan->block->level];
  if (plan->num_slices == 0)
    walk_strip(walk, &plan->block->section, a);
  for (int32_t s = 0, done = 0; s < plan->num_slices; s++) {
    const int32_t width = plan->slices[s]->block->extent[a];
    walk->low[a] = walk->is_backward[a] ? plan->block->extent[a] - done - width : done;
    walk_plan(walk, plan->slices[s]);
    done += width;
  }
  walk->is_backward[a] = !walk->is_backward[a];
}

static dart_ret_t offer_plan(const search_t *search, dart_cutting_t *cutting, const plan_t *plan) {
  walk_t walk = {.lattice = cutting->lattice,
                 .cursor = {.sizes = search->parts->sizes, .part = -1},
                 .part_at = cutting->candidate,
                 .offsets = DART_NEW(int32_t, search->largest_area)};
  if (!walk.offsets)
    return DART_ERR_NOMEM;
  walk_plan(&walk, plan);
  free(walk.offsets);
  dart_cutting_offer(cutting, search->parts);
  return DART_OK;
}

/* The search */

static int compare_axes(const dart_axis_t *a, const dart_axis_t *b) {
  if (a->size != b->size)
    return DART_COMPARE(a->size, b->size);
  return a->weight != b->weight ? DART_COMPARE(a->weight, b->weight) : b->wraps - a->wraps;
}

/* The first order runs its strips along the longest axis, which needs the fewest turns. */
static void rank_axes(search_t *search, block_t *whole) {
  const dart_lattice_t *lattice = search->lattice;
  for (int32_t a = 0; a < lattice->num_axes; a++) {
    int32_t equal_before = 0;
    for (int32_t b = 0; b < lattice->num_axes; b++) {
      const int sign = compare_axes(&lattice->axes[b], &lattice->axes[a]);
      if (sign < 0)
        search->rank_of[a]++;
      equal_before += sign == 0 && b < a;
    }
    whole->order[search->rank_of[a] + equal_before] = (uint8_t)a;
    whole->extent[a] = lattice->axes[a].size;
  }
}

/* Tries every order of the axes, with ever more widths, while the work lasts. */
static dart_ret_t search_plans(search_t *search, dart_cutting_t *cutting) {
  const dart_lattice_t *lattice = search->lattice;
  const int64_t weight = dart_lattice_weight(lattice);
  const int64_t work_of_walk = (int64_t)lattice->num_cells * (16 + 8 * lattice->num_axes);
  block_t model = {0};
  rank_axes(search, &model);
  DART_TRY(grow_memos(search));

  const plan_t *best = NULL;
  bool is_offered = false;
  dart_ret_t result = DART_OK;
  while (search->reach <= MAX_REACH) {
    block_t *whole = NULL;
    const plan_t *plan = NULL;
    result = new_block(search, &model, &whole);
    if (result == DART_OK)
      result = plan_in_order(search, whole, 0, &plan);
    if (result != DART_OK)
      break;

    /* Turns are only estimated, so a plan that is about as good is walked too, if that is cheap. */
    const bool is_better = !best || plan->kept > best->kept;
    const bool is_cheap = work_of_walk < search->work / 16 && weight - plan->kept < cutting->cut;
    if (is_better) {
      best = plan;
      is_offered = false;
    }
    if (is_cheap || (is_better && weight - plan->kept <= cutting->lower_bound)) {
      DART_TRY(offer_plan(search, cutting, plan));
      search->work -= work_of_walk;
      is_offered |= is_better;
    }
    if (cutting->cut <= cutting->lower_bound)
      return DART_OK;
    if (!search->must_finish && !permute(search->rank_of, model.order, lattice->num_axes))
      search->reach += search->reach < 2 ? 1 : 2;
    search->must_finish = false;
  }
  if (result != DART_OK && result != DART_OUT_OF_WORK)
    return result;
  if (!best || is_offered || (weight - best->kept >= cutting->cut && work_of_walk > search->work))
    return DART_OK;
  search->work -= work_of_walk;
  return offer_plan(search, cutting, best);
}

dart_ret_t dart_mesh_cut_strips(dart_cutting_t *cutting, const dart_parts_t *parts, int64_t *work) {
  search_t search = {cutting->lattice, parts, .work = *work, .must_finish = true};
  const dart_ret_t result = search_plans(&search, cutting);
  *work = search.work;
  free(search.memos);
  dart_arena_release(&search.arena);
  return result;
}
