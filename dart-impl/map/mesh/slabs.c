/*
 * As with strips, the lattice is sliced along one axis after another. But here each slice ends with
 * a part, so its walls have steps in them, and no part has to turn a corner. Dynamic programming
 * chooses how many parts each slice gets.
 */
#include <stdlib.h>

#include "base/array.h"
#include "base/intern.h"
#include "map/mesh/bound.h"
#include "map/mesh/cut.h"
#include "map/mesh/region.h"

enum {
  MAX_AXES = DART_REGION_MAX_AXES,
  MAX_VOLUMES = 32,
  MAX_ENDS = 256,
  MAX_REACH = 5,
  MAX_KEY_BYTES = 64 << 20,
  IMPOSSIBLE = -1,

  /* Work, in instructions. */
  WORK_OF_SPLIT = 100, /* for each axis, as is the next */
  WORK_OF_BOX = 75,
  WORK_OF_PAIR = 22,
  WORK_OF_END = 30
};

/* The best slicing of a region. Without slices, each part is one. */
typedef struct plan {
  int64_t kept;
  int32_t num_parts, num_slices;
  uint8_t order[MAX_AXES];
  const struct plan **slices;
} plan_t;

/* A region to slice, and its parts. */
typedef struct {
  const dart_region_t *region;
  int32_t first, end;
  unsigned done; /* a bit for each axis that has been sliced */
} task_t;

/* The best slicing up to some part, and its last slice. */
typedef struct {
  int64_t kept;
  const plan_t *slice;
  bool leads_to_end;
} step_t;

typedef struct {
  dart_cutting_t *cutting;
  dart_lattice_t *lattice;
  const dart_parts_t *parts;
  int32_t *starts;    /* the position of each part, and the end */
  int64_t *most_kept; /* summed over the parts before each */
  int32_t reach;      /* how far sizes may deviate from the ideal */
  int64_t work;

  dart_intern_t keys;
  const plan_t **plans; /* one a key */
  int32_t plan_capacity;
  step_t *steps; /* for each axis, one a part and one more */
  dart_arena_t arena;
} search_t;

/* The volumes that slices should have, roughly. */
typedef struct {
  int32_t count;
  int32_t volumes[MAX_VOLUMES];
} volumes_t;

static bool split(search_t *search, const dart_region_t *region, const uint8_t *order,
                  int32_t first, int32_t end, dart_region_t *head, dart_region_t *tail) {
  const int32_t num_axes = search->lattice->num_axes;
  search->work -= (int64_t)num_axes * (WORK_OF_SPLIT + WORK_OF_BOX * region->count);
  return dart_region_split(region, order, num_axes, search->starts[end] - search->starts[first],
                           head, tail);
}

/*
 * Where a wall has its step depends on the order of the other axes. Bit 0 of `style` reverses
 * them, and bit 1 puts those that are done first. False if the style changes nothing.
 */
static bool make_order(int32_t num_axes, const task_t *task, int32_t axis, unsigned style,
                       uint8_t *order) {
  const int32_t num_done = __builtin_popcount(task->done);
  const int32_t num_later = num_axes - 1 - num_done;
  *order++ = (uint8_t)axis;
  for (unsigned pass = 0; pass < 2; pass++) {
    for (int32_t i = 0; i < num_axes; i++) {
      const int32_t a = style & 1 ? num_axes - 1 - i : i;
      if (a != axis && (task->done >> a & 1) == (pass ^ style >> 1))
        *order++ = (uint8_t)a;
    }
  }
  return (!(style & 1) || num_done > 1 || num_later > 1) &&
         (!(style & 2) || (num_done > 0 && num_later > 0));
}

static void add_volume(volumes_t *wanted, int64_t volume, int32_t whole) {
  for (int32_t t = 0; t < wanted->count; t++)
    if (wanted->volumes[t] == volume)
      return;
  if (volume > 0 && volume <= whole && wanted->count < MAX_VOLUMES)
    wanted->volumes[wanted->count++] = (int32_t)volume;
}

static void choose_volumes(const search_t *search, const task_t *task, const uint8_t *order,
                           volumes_t *wanted) {
  const dart_lattice_t *lattice = search->lattice;
  const int32_t volume = search->starts[task->end] - search->starts[task->first];
  const int32_t length = lattice->axes[order[0]].size;
  uint8_t axes[MAX_AXES] = {0};
  int32_t num_axes = 0;
  int32_t spread = 1;
  for (int32_t i = 0; i < lattice->num_axes; i++) {
    if (!(task->done >> order[i] & 1)) {
      axes[num_axes++] = order[i];
      spread *= lattice->axes[order[i]].size;
    }
  }
  int32_t ideals[DART_NUM_IDEAL_WIDTHS];
  dart_parts_ideal_widths(search->parts, lattice, axes, num_axes,
                          DART_MAX((volume + spread / 2) / spread, 1), ideals);
  wanted->count = 0;
  for (int32_t i = 0; i < DART_NUM_IDEAL_WIDTHS; i++) {
    const int32_t even_count = DART_MAX((length + ideals[i] / 2) / ideals[i], 1);
    for (int32_t count = even_count - 1; count <= even_count + 1; count++)
      if (count == even_count ||
          (count > 0 && abs(length / count - ideals[i]) <= 1 + ideals[i] / 3))
        add_volume(wanted, volume / count, volume);
    const int32_t deviation = (search->reach + 1) / 2;
    for (int32_t width = ideals[i] - deviation; search->reach > 0 && width <= ideals[i] + deviation;
         width++)
      add_volume(wanted, (int64_t)volume * width / length, volume);
  }
}

/* Lists the parts that a slice from part `first` may end before. */
static int32_t list_ends(search_t *search, const task_t *task, const volumes_t *wanted,
                         int32_t first, int32_t *ends) {
  const int32_t slack = search->reach / 2;
  int32_t count = 0;
  for (int32_t t = 0; t < wanted->count; t++) {
    const int32_t position = search->starts[first] + wanted->volumes[t];
    const dart_part_run_t *run = dart_parts_run_at(search->parts, position);
    const int32_t before = run->first_part + (position - run->start) / run->size;
    for (int32_t end = before - slack; end <= before + 1 + slack; end++) {
      bool is_new = end > first && end <= task->end && count < MAX_ENDS;
      for (int32_t e = 0; e < count && is_new; e++)
        is_new = ends[e] != end;
      if (is_new)
        ends[count++] = end;
      search->work -= WORK_OF_END + 4 * count;
    }
  }
  return count;
}

static dart_ret_t plan_task(search_t *search, const task_t *task, const plan_t **plan);

static dart_ret_t collect_slices(search_t *search, const task_t *task, const step_t *steps,
                                 plan_t *plan) {
  if (!steps[task->end].slice)
    return DART_OK;
  plan->kept = steps[task->end].kept;
  for (int32_t at = task->end; at > task->first; at -= steps[at].slice->num_parts)
    plan->num_slices++;
  DART_TRY(DART_ARENA_ALLOC(&search->arena, plan->slices, plan->num_slices));
  for (int32_t at = task->end, s = plan->num_slices; s > 0; at -= steps[at].slice->num_parts)
    plan->slices[--s] = steps[at].slice;
  return DART_OK;
}

/* Prunes: true if the parts before `at` already cut well over their share of the best cut. */
static bool is_hopeless(const search_t *search, int32_t at, int64_t kept) {
  const int64_t allowed = search->cutting->cut - search->cutting->lower_bound;
  const int64_t share = (int64_t)search->starts[at] * 64 / search->lattice->num_cells;
  return (search->most_kept[at] - kept) * 64 >= allowed * DART_MIN(share + 24, 64);
}

static dart_ret_t choose_slices(search_t *search, const task_t *task, plan_t *plan) {
  step_t *steps =
      search->steps + (ptrdiff_t)__builtin_popcount(task->done) * (search->parts->count + 1);
  int32_t ends[MAX_ENDS];
  volumes_t wanted;
  choose_volumes(search, task, plan->order, &wanted);
  steps[task->end] = (step_t){.leads_to_end = true};
  for (int32_t at = task->end - 1; at >= task->first; at--) {
    steps[at] = (step_t){0};
    for (int32_t e = list_ends(search, task, &wanted, at, ends) - 1; e >= 0; e--)
      steps[at].leads_to_end |= steps[ends[e]].leads_to_end;
    if (search->work < 0)
      return DART_OUT_OF_WORK;
  }

  dart_region_t rest;
  dart_region_t slice;
  dart_region_t unused;
  for (int32_t at = task->first; at < task->end; at++) {
    if ((at > task->first && !steps[at].slice) ||
        (task->done == 0 && at > 0 && is_hopeless(search, at, steps[at].kept)) ||
        !split(search, task->region, plan->order, task->first, at, &unused, &rest))
      continue;
    for (int32_t e = list_ends(search, task, &wanted, at, ends) - 1; e >= 0; e--) {
      const task_t inner = {&slice, at, ends[e], task->done | 1U << plan->order[0]};
      step_t *step = &steps[inner.end];
      if (!step->leads_to_end ||
          (step->slice &&
           steps[at].kept + search->most_kept[inner.end] - search->most_kept[at] <= step->kept) ||
          !split(search, &rest, plan->order, at, inner.end, &slice, &unused))
        continue;
      const plan_t *found = NULL;
      DART_TRY(plan_task(search, &inner, &found));
      if (found->kept != IMPOSSIBLE && (!step->slice || steps[at].kept + found->kept > step->kept))
        *step = (step_t){steps[at].kept + found->kept, found, true};
    }
  }
  return collect_slices(search, task, steps, plan);
}

static void split_into_parts(search_t *search, const task_t *task, plan_t *plan) {
  const dart_region_t *region = task->region;
  dart_region_t part;
  dart_region_t rest;
  int64_t kept = 0;
  for (int32_t p = task->first; p < task->end; p++, region = &rest) {
    if (!split(search, region, plan->order, p, p + 1, &part, &rest))
      return;
    kept += dart_region_kept(&part, search->lattice);
    search->work -= (int64_t)part.count * (part.count + 4) * WORK_OF_PAIR;
  }
  plan->kept = kept;
}

/* Replaces `best` if slicing along `axis` in that style keeps more. */
static dart_ret_t try_order(search_t *search, const task_t *task, int32_t axis, unsigned style,
                            plan_t *best) {
  const int32_t num_axes = search->lattice->num_axes;
  plan_t plan = {.kept = IMPOSSIBLE, .num_parts = task->end - task->first};
  if (task->done >> axis & 1 || !make_order(num_axes, task, axis, style, plan.order) ||
      best->kept == search->most_kept[task->end] - search->most_kept[task->first])
    return DART_OK;
  if (__builtin_popcount(task->done) == num_axes - 1 || plan.num_parts == 1)
    split_into_parts(search, task, &plan);
  else
    DART_TRY(choose_slices(search, task, &plan));
  if (plan.kept > best->kept)
    *best = plan;
  return DART_OK;
}

/* Tasks that differ only by a shift, of the region or of its parts, get one number. */
static dart_ret_t number_task(search_t *search, const task_t *task, int32_t *number) {
  const int32_t num_axes = search->lattice->num_axes;
  const dart_box_t *boxes = task->region->boxes;
  const int32_t start = search->starts[task->first];
  dart_box_t corner = boxes[0];
  for (int32_t b = 1; b < task->region->count; b++)
    for (int32_t a = 0; a < num_axes; a++)
      corner.low[a] = DART_MIN(corner.low[a], boxes[b].low[a]);
  int32_t key[2 + 2 * MAX_AXES * DART_REGION_MAX_BOXES];
  int32_t *next = key;
  *next++ = (int32_t)task->done;
  *next++ = dart_parts_first_alike(search->parts, start, search->starts[task->end] - start);
  for (int32_t b = 0; b < task->region->count; b++) {
    for (int32_t a = 0; a < num_axes; a++) {
      *next++ = boxes[b].low[a] - corner.low[a];
      *next++ = boxes[b].high[a] - corner.low[a];
    }
  }
  search->work -= 300 + (next - key) * 25;
  return dart_intern_add(&search->keys, key, (size_t)(next - key) * sizeof *key, number);
}

static dart_ret_t plan_task(search_t *search, const task_t *task, const plan_t **plan) {
  if (search->work < 0 || search->keys.keys.size > MAX_KEY_BYTES)
    return DART_OUT_OF_WORK;
  const int32_t known = search->keys.count;
  int32_t number = 0;
  DART_TRY(number_task(search, task, &number));
  if (number < known) {
    *plan = search->plans[number];
    return DART_OK;
  }
  plan_t *best = NULL;
  DART_TRY(DART_ARENA_ALLOC(&search->arena, best, 1));
  DART_TRY(DART_RESERVE(search->plans, search->plan_capacity, number + 1));
  *plan = search->plans[number] = best;
  best->kept = IMPOSSIBLE;
  for (int32_t axis = 0; axis < search->lattice->num_axes; axis++)
    for (unsigned style = 0; style < (search->reach > 0 ? 4U : 1U); style++)
      DART_TRY(try_order(search, task, axis, style, best));
  return DART_OK;
}

static void paint(search_t *search, const plan_t *plan, const dart_region_t *region,
                  int32_t first) {
  dart_region_t slice;
  dart_region_t rest;
  dart_region_t unused;
  for (int32_t at = first, s = 0; at < first + plan->num_parts; s++) {
    const int32_t end = at + (plan->slices ? plan->slices[s]->num_parts : 1);
    if (plan->slices) {
      split(search, region, plan->order, first, at, &unused, &rest);
      split(search, &rest, plan->order, at, end, &slice, &unused);
      paint(search, plan->slices[s], &slice, at);
    } else {
      split(search, at == first ? region : &rest, plan->order, at, end, &slice, &rest);
      dart_region_paint(&slice, search->lattice, at, search->cutting->candidate);
    }
    at = end;
  }
}

static dart_ret_t search_at_reach(search_t *search) {
  dart_cutting_t *cutting = search->cutting;
  dart_region_t whole = {.count = 1, .boxes[0].volume = search->lattice->num_cells};
  for (int32_t a = 0; a < search->lattice->num_axes; a++)
    whole.boxes[0].high[a] = search->lattice->axes[a].size;
  const task_t task = {&whole, 0, search->parts->count, 0};
  for (unsigned style = 0; style < 2; style++) {
    for (int32_t axis = 0; axis < search->lattice->num_axes; axis++) {
      plan_t plan = {.kept = dart_lattice_weight(search->lattice) - cutting->cut};
      DART_TRY(try_order(search, &task, axis, style, &plan));
      if (plan.num_parts == 0)
        continue;
      paint(search, &plan, &whole, 0);
      dart_cutting_offer(cutting, search->parts);
      search->work -= 40 * (int64_t)search->lattice->num_cells;
    }
  }
  return DART_OK;
}

static dart_ret_t prepare(search_t *search, dart_arena_t *arena) {
  const dart_parts_t *parts = search->parts;
  DART_TRY(DART_ARENA_ALLOC(arena, search->starts, parts->count + 1));
  DART_TRY(DART_ARENA_ALLOC(arena, search->most_kept, parts->count + 1));
  DART_TRY(DART_ARENA_ALLOC(arena, search->steps,
                            (int64_t)(parts->count + 1) * search->lattice->num_axes));
  DART_TRY(dart_mesh_most_kept(search->lattice, parts->sizes, parts->count, search->most_kept + 1));
  for (int32_t p = 0; p < parts->count; p++) {
    search->starts[p + 1] = search->starts[p] + parts->sizes[p];
    search->most_kept[p + 1] += search->most_kept[p];
  }
  return DART_OK;
}

dart_ret_t dart_mesh_cut_slabs(dart_cutting_t *cutting, const dart_parts_t *parts, int64_t *work) {
  if (cutting->lattice->num_axes > MAX_AXES || cutting->cut <= cutting->lower_bound)
    return DART_OK;
  dart_arena_t arena = {0};
  search_t search = {cutting, cutting->lattice, parts, .work = *work};
  dart_ret_t result = prepare(&search, &arena);
  for (; result == DART_OK && search.reach <= MAX_REACH; search.reach++) {
    result = search_at_reach(&search);
    dart_intern_release(&search.keys);
    dart_arena_release(&search.arena);
  }
  *work = search.work;
  free(search.plans);
  dart_arena_release(&arena);
  return result == DART_OUT_OF_WORK ? DART_OK : result;
}
