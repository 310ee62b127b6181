#include "paint.h"

#include "arrange.h"
#include "assets.h"
#include "base/array.h"
#include "base/escape.h"
#include "internal/cli.h"

enum {
  NUM_COLOURS = 6, /* the classes u0 to u5 of picture.css */
  BASELINE = 12,   /* within a line of text */
  KEY_WIDTH = 26,  /* the sample in an item of the legend */
  KEY_HEIGHT = 20,
  LEGEND_ROW = 28,
  LEGEND_MARGIN = 2 * DUMP_PADDING
};

static const char *const style_names[DUMP_NUM_BOX_STYLES] = {
    "sheet", "job",  "switch", "group",  "node", "processors", "numa",   "cache",
    "unit",  "zone", "remark", "memory", "gpu",  "nic",        "finding"};
static const char *const state_names[DUMP_NUM_CORE_STATES] = {"owned", "split", "shared", "idle",
                                                              "elsewhere"};

typedef struct {
  int32_t x, y, width, height;
} rect_t;

typedef struct {
  dump_scene_t *scene;
  dart_buffer_t *out;
} painter_t;

static void open_rect(dart_buffer_t *out, rect_t rect, int32_t radius) {
  dart_buffer_printf(out, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"", rect.x, rect.y,
                     rect.width, rect.height);
  if (radius > 0)
    dart_buffer_printf(out, " rx=\"%d\"", radius);
}

static void put_rect(dart_buffer_t *out, rect_t rect, int32_t radius, const char *class_name) {
  open_rect(out, rect, radius);
  dart_buffer_printf(out, " class=\"%s\"/>", class_name);
}

static void put_unit_rect(dart_buffer_t *out, rect_t rect, int32_t radius, int32_t leaf) {
  open_rect(out, rect, radius);
  dart_buffer_printf(out, " class=\"u%d\"/>", leaf % NUM_COLOURS);
}

/* Leaves the tag open, for text in the middle of the rectangle. */
static void open_text(dart_buffer_t *out, rect_t rect) {
  dart_buffer_printf(out, "<text x=\"%d\" y=\"%d\"", rect.x + rect.width / 2,
                     rect.y + rect.height / 2 + 4);
}

static void put_unit_id(const painter_t *painter, rect_t rect, const dump_thread_t *thread) {
  open_text(painter->out, rect);
  if (painter->scene->is_for_page)
    dart_buffer_printf(painter->out, " data-leaves=\"%d\"", thread->leaf);
  dart_buffer_printf(painter->out, ">%d</text>", thread->unit);
}

/* One mark for each CPU, which is hollow if the CPU is idle. */
static void put_thread_marks(dart_buffer_t *out, rect_t rect, const dump_core_t *core) {
  const int32_t pitch = DART_MIN(7, (rect.width - 2) / core->num_threads);
  const int32_t left = rect.x + (rect.width - pitch * core->num_threads + 2) / 2;
  for (int32_t i = 0; i < core->num_threads && pitch > 2; i++)
    put_rect(out, (rect_t){left + i * pitch, rect.y + rect.height - 7, pitch - 2, 4}, 0,
             core->threads[i].load > 0 ? "on" : "off");
}

static void put_stripes(const painter_t *painter, rect_t rect, const dump_core_t *core) {
  for (int32_t i = 0; i < core->num_threads; i++) {
    const dump_thread_t *thread = &core->threads[i];
    const int32_t top = i * rect.height / core->num_threads;
    const rect_t stripe = {rect.x, rect.y + top, rect.width,
                           (i + 1) * rect.height / core->num_threads - top};
    if (thread->leaf < 0) {
      put_rect(painter->out, stripe, 0, thread->load > 0 ? "elsewhere" : "idle");
      continue;
    }
    put_unit_rect(painter->out, stripe, 0, thread->leaf);
    put_unit_id(painter, stripe, thread);
  }
}

static void put_face(const painter_t *painter, rect_t rect, const dump_core_t *core) {
  dart_buffer_t *out = painter->out;
  if (core->state == DUMP_CORE_SPLIT) {
    put_stripes(painter, rect, core);
    return;
  }
  if (core->state == DUMP_CORE_OWNED) {
    put_unit_rect(out, rect, 3, core->busiest->leaf);
    if (core->num_threads > 1) {
      put_thread_marks(out, rect, core);
      rect.height -= 5;
    }
    put_unit_id(painter, rect, core->busiest);
    return;
  }
  put_rect(out, rect, 3, state_names[core->state]);
  if (core->state == DUMP_CORE_SHARED) {
    put_rect(out, (rect_t){rect.x + 3, rect.y + rect.height / 2 - 6, rect.width - 6, 12}, 2,
             "plate");
    open_text(out, rect);
    dart_buffer_printf(out, ">×%d</text>", core->busiest->load);
  } else if (core->state == DUMP_CORE_IDLE) {
    open_text(out, rect);
    dart_buffer_append_text(out, ">idle</text>");
  }
}

static void put_core(const painter_t *painter, rect_t rect, const dump_core_t *core) {
  dart_buffer_t *out = painter->out;
  const bool is_for_page = painter->scene->is_for_page;
  dart_buffer_printf(out, "<g class=\"core %s\"%s", state_names[core->state],
                     is_for_page             ? " data-cpus=\""
                     : core->num_threads > 1 ? "><title>CPUs "
                                             : "><title>CPU ");
  for (int32_t i = 0; i < core->num_threads; i++)
    dart_buffer_printf(out, i > 0 ? ",%d" : "%d", core->threads[i].os_index);
  dart_buffer_append_text(out, is_for_page ? "\">" : "</title>");
  put_face(painter, rect, core);
  dart_buffer_append_text(out, "</g>\n");
}

/* A memory is round, a GPU has pins, and a network card points outward. */
static void put_outline(dart_buffer_t *out, rect_t rect, dump_box_style_t style, int32_t leaf) {
  if (style == DUMP_BOX_NIC)
    dart_buffer_printf(out, "<path d=\"M%d %dh%dl6 %dl-6 %dh-%dz\"", rect.x, rect.y, rect.width - 6,
                       rect.height / 2, rect.height - rect.height / 2, rect.width - 6);
  else
    open_rect(out, rect, style == DUMP_BOX_MEMORY ? 11 : style == DUMP_BOX_GPU ? 0 : 6);
  dart_buffer_printf(out, " class=\"%s", style_names[style]);
  if (leaf >= 0)
    dart_buffer_printf(out, " u%d", leaf % NUM_COLOURS);
  dart_buffer_append_text(out, "\"/>");
  if (style == DUMP_BOX_GPU)
    dart_buffer_printf(out, "<path d=\"M%d %dv%dM%d %dv%d\" class=\"pins\"/>", rect.x + 2,
                       rect.y + 2, rect.height - 4, rect.x + rect.width - 2, rect.y + 2,
                       rect.height - 4);
}

static void put_stack(dart_buffer_t *out, rect_t rect, dump_box_style_t style, int32_t reach) {
  for (int32_t offset = reach; offset > 0; offset -= reach / 2)
    put_outline(out, (rect_t){rect.x + offset, rect.y + offset, rect.width, rect.height}, style,
                -1);
}

static void open_box(const painter_t *painter, const dump_box_t *box) {
  dart_buffer_t *out = painter->out;
  const bool is_for_page = painter->scene->is_for_page;
  dart_buffer_append_text(out, "<g");
  if (is_for_page && box->fold >= 0)
    dart_buffer_printf(out, " data-fold=\"%d\"", box->fold);
  if (is_for_page && box->subdomain >= 0)
    dart_buffer_printf(out, " data-subdomain=\"%d\"", box->subdomain);
  if (box->about) {
    dart_buffer_append_text(out, is_for_page ? " data-about=\"" : "><title>");
    dart_append_markup(out, box->about);
    dart_buffer_append_text(out, is_for_page ? "\">" : "</title>");
  } else {
    dart_buffer_append_text(out, ">");
  }
}

static dart_ret_t put_box(const painter_t *painter, const dump_box_t *box) {
  dart_buffer_t *out = painter->out;
  const rect_t rect = {box->x, box->y, box->width, box->height};
  const bool is_chip = dump_is_chip(box->style);
  if (box->copies > 1)
    put_stack(out, rect, box->style, DUMP_STACK);
  open_box(painter, box);
  if (box->style != DUMP_BOX_SHEET)
    put_outline(out, rect, box->style, box->leaf);
  for (int32_t i = 0; i < box->num_labels; i++)
    dart_buffer_printf(out, "\n<text x=\"%d\" y=\"%d\"%s>%s</text>",
                       box->x + (is_chip ? box->width / 2 : DUMP_PADDING),
                       box->y + dump_top_margin(box) + i * DUMP_LINE_HEIGHT + BASELINE,
                       is_chip ? " class=\"chip\"" : "", box->labels[i].markup);
  dart_buffer_append_text(out, "\n");
  for (int32_t i = 0; i < box->num_cores; i++)
    put_core(painter,
             (rect_t){box->grid.x + i % box->grid.columns * (box->grid.width + DUMP_CORE_GAP),
                      box->grid.y + i / box->grid.columns * (box->grid.height + DUMP_CORE_GAP),
                      box->grid.width, box->grid.height},
             &box->cores[i]);
  for (const dump_box_t *child = box->children.first; child; child = child->next)
    DART_TRY(put_box(painter, child));
  for (const dump_box_t *chip = box->chips.first; chip; chip = chip->next)
    DART_TRY(put_box(painter, chip));
  dart_buffer_append_text(out, "</g>\n");
  return cli_write_if_full(out);
}

/* The legend flows like text, and has only what the picture shows. */
typedef struct {
  dump_scene_t *scene;
  dart_buffer_t markup;
  int32_t x, y;
} legend_t;

/* Writes the text of a legend item, and returns the rectangle for its symbol. */
static dart_ret_t add_key(legend_t *legend, const char *words, rect_t *sample) {
  dump_label_t label;
  dump_pen_printf(&legend->scene->pen, DUMP_INK_PLAIN, "%s", words);
  DART_TRY(dump_pen_finish(&legend->scene->pen, &legend->scene->arena, &label));
  const int32_t width = KEY_WIDTH + 6 + label.width;
  if (legend->x + width > legend->scene->sheet.width - LEGEND_MARGIN) {
    legend->x = LEGEND_MARGIN;
    legend->y += LEGEND_ROW;
  }
  *sample = (rect_t){legend->x, legend->y, KEY_WIDTH, KEY_HEIGHT};
  dart_buffer_printf(&legend->markup, "\n<text x=\"%d\" y=\"%d\">%s</text>",
                     legend->x + KEY_WIDTH + 6, legend->y + KEY_HEIGHT / 2 + 4, label.markup);
  legend->x += width + 16;
  return DART_OK;
}

static dart_ret_t add_core_key(legend_t *legend, const char *words, dump_core_state_t state,
                               const dump_thread_t *threads, int32_t num_threads) {
  const painter_t painter = {legend->scene, &legend->markup};
  const dump_core_t core = {state, num_threads, threads, threads};
  rect_t sample;
  DART_TRY(add_key(legend, words, &sample));
  if (num_threads > 1)
    sample = (rect_t){sample.x, sample.y - 2, sample.width, sample.height + 4};
  dart_buffer_printf(&legend->markup, "<g class=\"key %s\">", state_names[state]);
  put_face(&painter, sample, &core);
  dart_buffer_append_text(&legend->markup, "</g>");
  return DART_OK;
}

static dart_ret_t add_keys(legend_t *legend) {
  static const dump_thread_t half[] = {{.load = 1}, {.load = 0}};
  static const dump_thread_t two[] = {{.load = 1}, {.load = 1, .leaf = 1, .unit = 1}};
  static const dump_thread_t crowded[] = {{.load = 2}};
  static const char *const states[DUMP_NUM_CORE_STATES] = {
      "core, and its unit", "core split between units", "2 units share a CPU", "core with no unit",
      "core of a unit not shown here"};
  static const char *const chips[DUMP_NUM_BOX_STYLES] = {
      [DUMP_BOX_MEMORY] = "memory", [DUMP_BOX_GPU] = "GPU", [DUMP_BOX_NIC] = "network card"};
  const dump_scene_t *scene = legend->scene;
  for (dump_core_state_t state = 0; state < DUMP_NUM_CORE_STATES; state++) {
    if (scene->has_state[state])
      DART_TRY(add_core_key(legend, states[state], state, state == DUMP_CORE_SHARED ? crowded : two,
                            state == DUMP_CORE_SPLIT ? 2 : 1));
    if (state == DUMP_CORE_OWNED && scene->has_threads)
      DART_TRY(add_core_key(legend, "CPUs: used, idle", state, half, 2));
  }
  rect_t sample;
  for (dump_box_style_t style = DUMP_BOX_MEMORY; style <= DUMP_BOX_NIC; style++)
    if (scene->has_style[style]) {
      DART_TRY(add_key(legend, chips[style], &sample));
      put_outline(&legend->markup, sample, style, -1);
    }
  if (scene->has_style[DUMP_BOX_ZONE]) {
    DART_TRY(add_key(legend, "border that a unit crosses", &sample));
    put_outline(&legend->markup, sample, DUMP_BOX_ZONE, -1);
  }
  if (scene->has_folds) {
    DART_TRY(add_key(legend, "identical, drawn once", &sample));
    sample = (rect_t){sample.x, sample.y, sample.width - 4, sample.height - 4};
    put_stack(&legend->markup, sample, DUMP_BOX_NODE, 4);
    put_outline(&legend->markup, sample, DUMP_BOX_NODE, -1);
  }
  return dart_buffer_status(&legend->markup);
}

static void open_picture(const dump_scene_t *scene, int32_t height, dart_buffer_t *out) {
  const int32_t width = scene->sheet.width;
  dart_buffer_printf(out,
                     "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"picture\" width=\"%d\" "
                     "height=\"%d\" viewBox=\"0 0 %d %d\">\n",
                     width, height, width, height);
  if (!scene->is_for_page)
    dart_buffer_append_text(out, "<title>Where the units of the job run</title>\n");
  dart_buffer_printf(out,
                     "<style>\n%s</style>\n"
                     "<defs><pattern id=\"hatch\" width=\"6\" height=\"6\" "
                     "patternUnits=\"userSpaceOnUse\" patternTransform=\"rotate(45)\">",
                     dump_picture_css);
  put_rect(out, (rect_t){0, 0, 6, 6}, 0, "plate");
  put_rect(out, (rect_t){0, 0, 3, 6}, 0, "hatching");
  dart_buffer_append_text(out, "</pattern></defs>\n");
  put_rect(out, (rect_t){0, 0, width, height}, 0, "plate");
}

dart_ret_t dump_paint(dump_scene_t *scene, dart_buffer_t *out) {
  dump_arrange(scene);
  const painter_t painter = {scene, out};
  legend_t legend = {.scene = scene, .x = LEGEND_MARGIN, .y = scene->sheet.height};
  dart_ret_t result = add_keys(&legend);
  if (result == DART_OK) {
    open_picture(scene, legend.y + (legend.markup.size > 0 ? LEGEND_ROW + 4 : 0), out);
    result = put_box(&painter, &scene->sheet);
  }
  dart_buffer_printf(out, "<g class=\"legend\">%s\n</g>\n</svg>\n",
                     dart_buffer_text(&legend.markup));
  dart_buffer_release(&legend.markup);
  return result;
}
