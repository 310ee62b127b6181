/* Two passes: measure from the inside out, then place and stretch from the outside in. */
#include "arrange.h"

#include "base/array.h"

enum {
  WIDEST_SHEET = 1180,
  BOX_GAP = 8,
  CHIP_GAP = 5,
  CORE_WIDTH = 26,
  CORE_HEIGHT = 28,
  WIDEST_CORE = 46,
  STRIPE_HEIGHT = 14, /* of one CPU in a split core */
  DIGIT_WIDTH = 7
};

typedef struct {
  int32_t width, height;
} extent_t;

static int32_t divide_up(int32_t a, int32_t b) {
  return (a + b - 1) / b;
}

static int32_t stack_offset(const dump_box_t *box) {
  return box->copies > 1 ? DUMP_STACK : 0;
}

/* Prefers a grid whose rows are all full, if that takes at most one more row. */
static int32_t choose_columns(int32_t count, int32_t most) {
  const int32_t fewest_rows = divide_up(count, most);
  for (int32_t rows = fewest_rows; rows <= fewest_rows + 1 && rows * rows <= count; rows++)
    if (count % rows == 0)
      return count / rows;
  return divide_up(count, fewest_rows);
}

/* The longest label on any core, in digits. The page may write any unit's id into a fold. */
static int32_t count_label_digits(const dump_scene_t *scene, const dump_box_t *box) {
  int32_t digits = scene->is_for_page ? dump_count_digits(scene->view->job->num_units - 1) : 1;
  for (int32_t i = 0; i < box->num_cores; i++) {
    const dump_core_t *core = &box->cores[i];
    for (int32_t thread = 0; thread < core->num_threads; thread++)
      digits = DART_MAX(digits, dump_count_digits(core->threads[thread].unit));
    if (core->state == DUMP_CORE_SHARED)
      digits = DART_MAX(digits, 2 + dump_count_digits(core->busiest->load));
  }
  for (const dump_box_t *child = box->children.first; child; child = child->next) {
    const int32_t within = count_label_digits(scene, child);
    digits = DART_MAX(digits, within);
  }
  return digits;
}

static extent_t measure_grid(dump_box_t *box, int32_t max_width, int32_t core_width) {
  if (box->num_cores == 0)
    return (extent_t){0, 0};
  box->grid.width = core_width;
  box->grid.height = CORE_HEIGHT;
  for (int32_t i = 0; i < box->num_cores; i++)
    if (box->cores[i].state == DUMP_CORE_SPLIT)
      box->grid.height = DART_MAX(box->grid.height, box->cores[i].num_threads * STRIPE_HEIGHT);
  const int32_t pitch = box->grid.width + DUMP_CORE_GAP;
  const int32_t wanted = box->num_cores > 128  ? 32
                         : box->num_cores > 36 ? 16
                         : box->num_cores > 16 ? 12
                                               : 8;
  box->grid.columns = choose_columns(
      box->num_cores, DART_MAX(1, DART_MIN(wanted, (max_width + DUMP_CORE_GAP) / pitch)));
  const int32_t rows = divide_up(box->num_cores, box->grid.columns);
  return (extent_t){box->grid.columns * pitch - DUMP_CORE_GAP,
                    rows * (box->grid.height + DUMP_CORE_GAP) - DUMP_CORE_GAP};
}

/* Breaks the boxes into rows of at most `most` within `max_width`, and returns the row count. */
static int32_t break_rows(dump_box_t *first, int32_t max_width, int32_t most, int32_t gap,
                          extent_t *extent) {
  int32_t rows = 0;
  int32_t in_row = 0;
  extent_t row = {0, 0};
  *extent = (extent_t){0, 0};
  for (dump_box_t *box = first; box; box = box->next) {
    const extent_t own = {box->width + stack_offset(box), box->height + stack_offset(box)};
    box->starts_row = box == first || in_row == most || row.width + gap + own.width > max_width;
    if (box->starts_row) {
      extent->height += rows++ > 0 ? row.height + gap : 0;
      row = (extent_t){-gap, 0};
      in_row = 0;
    }
    row = (extent_t){row.width + gap + own.width, DART_MAX(row.height, own.height)};
    in_row++;
    extent->width = DART_MAX(extent->width, row.width);
  }
  extent->height += row.height;
  return rows;
}

/* Gives boxes of one style and similar widths the same width, so that they line up in columns. */
static void make_tiles(dump_box_t *first) {
  int32_t narrowest = INT32_MAX;
  int32_t widest = 0;
  for (const dump_box_t *box = first; box; box = box->next) {
    if (box->style != first->style || dump_is_chip(box->style))
      return;
    narrowest = DART_MIN(narrowest, box->width + stack_offset(box));
    widest = DART_MAX(widest, box->width + stack_offset(box));
  }
  for (dump_box_t *box = first; box && 2 * widest <= 3 * narrowest; box = box->next) {
    box->width = widest - stack_offset(box);
    box->is_tile = true;
  }
}

static void measure(dump_box_t *box, int32_t max_width, int32_t core_width);

/* Balances the rows: four boxes become two rows of two, and not rows of three and one. */
static extent_t measure_rows(dump_box_t *first, int32_t max_width, int32_t gap,
                             int32_t core_width) {
  extent_t extent = {0, 0};
  int32_t count = 0;
  for (dump_box_t *box = first; box; box = box->next, count++)
    measure(box, max_width - stack_offset(box), core_width);
  make_tiles(first);
  const int32_t rows = break_rows(first, max_width, count, gap, &extent);
  if (rows > 1 && break_rows(first, max_width, divide_up(count, rows), gap, &extent) > rows)
    break_rows(first, max_width, count, gap, &extent);
  return extent;
}

static void stack_below(extent_t *sum, extent_t more, int32_t gap) {
  sum->width = DART_MAX(sum->width, more.width);
  sum->height += more.height > 0 ? more.height + gap : 0;
}

static int32_t head_height(const dump_box_t *box) {
  return 2 * dump_top_margin(box) + box->num_labels * DUMP_LINE_HEIGHT;
}

static void measure(dump_box_t *box, int32_t max_width, int32_t core_width) {
  const int32_t max_inner_width = max_width - 2 * DUMP_PADDING;
  extent_t inside = {box->style == DUMP_BOX_SHEET ? DUMP_NARROWEST_SHEET : 0, head_height(box)};
  for (int32_t i = 0; i < box->num_labels; i++)
    inside.width = DART_MAX(inside.width, box->labels[i].width);
  stack_below(&inside, measure_grid(box, max_inner_width, core_width), DUMP_PADDING);
  stack_below(&inside, measure_rows(box->children.first, max_inner_width, BOX_GAP, core_width),
              DUMP_PADDING);
  stack_below(&inside, measure_rows(box->chips.first, inside.width, CHIP_GAP, core_width),
              DUMP_PADDING);
  box->width = inside.width + 2 * DUMP_PADDING;
  box->height = inside.height;
}

static void place_inside(dump_box_t *box, int32_t head);

/* A row's boxes get one height, and share the width that is left. Chips keep their own. */
static int32_t place_rows(dump_box_t *first, int32_t left, int32_t top, int32_t width,
                          int32_t gap) {
  int32_t growth = -1; /* the width added to each box; for tiles, as in their first row */
  while (first) {
    extent_t row = {-gap, 0};
    int32_t count = 0;
    int32_t tallest_head = 0;
    const dump_box_t *end = first;
    do {
      row = (extent_t){row.width + gap + end->width + stack_offset(end),
                       DART_MAX(row.height, end->height + stack_offset(end))};
      tallest_head = DART_MAX(tallest_head, head_height(end));
      count++;
      end = end->next;
    } while (end && !end->starts_row);
    if (growth < 0 || !first->is_tile)
      growth = dump_is_chip(first->style) ? 0 : (width - row.width) / count;
    for (int32_t x = left; first != end; first = first->next) {
      const int32_t slack = first->is_tile ? row.height - stack_offset(first) - first->height : 0;
      first->x = x;
      first->y = top;
      first->width += growth;
      first->height = row.height - stack_offset(first);
      x += first->width + stack_offset(first) + gap;
      place_inside(first, DART_MIN(tallest_head, head_height(first) + slack));
    }
    top += row.height + (first ? gap : DUMP_PADDING);
  }
  return top;
}

/* The contents start `head` below its top, which lines them up with those of its neighbours. */
static void place_inside(dump_box_t *box, int32_t head) {
  const int32_t left = box->x + DUMP_PADDING;
  const int32_t width = box->width - 2 * DUMP_PADDING;
  int32_t top = box->y + head;
  if (box->num_cores > 0) {
    const int32_t filling = (width + DUMP_CORE_GAP) / box->grid.columns - DUMP_CORE_GAP;
    box->grid.x = left;
    box->grid.y = top;
    box->grid.width = DART_MAX(box->grid.width, DART_MIN(filling, WIDEST_CORE));
    top += divide_up(box->num_cores, box->grid.columns) * (box->grid.height + DUMP_CORE_GAP) -
           DUMP_CORE_GAP + DUMP_PADDING;
  }
  top = place_rows(box->children.first, left, top, width, BOX_GAP);
  place_rows(box->chips.first, left, top, width, CHIP_GAP);
}

void dump_arrange(dump_scene_t *scene) {
  const int32_t digits = count_label_digits(scene, &scene->sheet);
  measure(&scene->sheet, WIDEST_SHEET, DART_MAX(CORE_WIDTH, digits * DIGIT_WIDTH + 5));
  place_inside(&scene->sheet, head_height(&scene->sheet));
}
