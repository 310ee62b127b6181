/* A picture as nested boxes. scene*.c and caption.c make them, and arrange.c places them. */
#ifndef DUMP_SCENE_H
#define DUMP_SCENE_H

#include "census.h"
#include "label.h"

/* picture.css has a class for each. */
typedef enum {
  DUMP_BOX_SHEET, /* holds all others */
  DUMP_BOX_JOB,
  DUMP_BOX_SWITCH,
  DUMP_BOX_GROUP,
  DUMP_BOX_NODE,
  DUMP_BOX_PROCESSORS,
  DUMP_BOX_NUMA,
  DUMP_BOX_CACHE,
  DUMP_BOX_UNIT,
  DUMP_BOX_ZONE, /* one of the pieces of hardware that a merged domain spans */
  DUMP_BOX_REMARK,
  DUMP_BOX_MEMORY, /* it and the rest are chips, which line the bottom of their box */
  DUMP_BOX_GPU,
  DUMP_BOX_NIC,
  DUMP_BOX_FINDING,
  DUMP_NUM_BOX_STYLES
} dump_box_style_t;

static inline bool dump_is_chip(dump_box_style_t style) {
  return style >= DUMP_BOX_MEMORY;
}

/* One CPU. */
typedef struct {
  int32_t os_index;
  int32_t load;       /* how many units of the job may run on it */
  int32_t slot, unit; /* of one of those; -1 if none of them is in this box */
} dump_thread_t;

typedef enum {
  DUMP_CORE_OWNED,  /* by one unit, which may leave some of its CPUs idle */
  DUMP_CORE_SPLIT,  /* between units that each have their own CPUs */
  DUMP_CORE_SHARED, /* several units may run on one of its CPUs */
  DUMP_CORE_IDLE,
  DUMP_CORE_ELSEWHERE, /* its units are outside the view, or in another box */
  DUMP_NUM_CORE_STATES
} dump_core_state_t;

typedef struct {
  dump_core_state_t state;
  int32_t num_threads;
  const dump_thread_t *threads;
  const dump_thread_t *busiest; /* the one with the highest load */
} dump_core_t;

enum {
  DUMP_MAX_LABELS = 4
};

typedef struct dump_box dump_box_t;

typedef struct {
  dump_box_t *first, *last;
} dump_boxes_t;

struct dump_box {
  dump_box_style_t style;
  dump_box_t *parent, *next;
  int32_t depth;

  int32_t fold, room; /* what it shows: a number in `fold_of`, and a room of that; or -1 */
  int32_t copies;     /* how many domains it stands for */
  int32_t slot;       /* of the one unit that has this device, or -1 */
  const char *about;  /* a chip's details, as plain lines, or NULL */

  dump_label_t labels[DUMP_MAX_LABELS];
  int32_t num_labels;
  const dump_core_t *cores;
  int32_t num_cores;
  dump_boxes_t children, chips;

  int32_t x, y, width, height; /* on the sheet */
  struct {
    int32_t x, y, columns, width, height; /* the corner of the first core, and the size of each */
  } grid;
  bool starts_row;
  bool is_tile; /* as wide as its siblings */
};

typedef struct {
  const dump_view_t *view;
  const dump_census_t *census;
  bool is_for_page; /* which writes other nodes' ids and names into a fold */

  dump_box_t sheet;
  int32_t *fold_of; /* for each entry, the number of the box that stands for it, or -1 */
  bool has_style[DUMP_NUM_BOX_STYLES], has_state[DUMP_NUM_CORE_STATES];
  bool has_threads, has_folds;

  dart_arena_t arena;
  dump_pen_t pen;
} dump_scene_t;

/* Release it after a failure too. */
dart_ret_t dump_scene_build(dump_scene_t *scene, const dump_view_t *view,
                            const dump_census_t *census, bool is_for_page);
void dump_scene_release(dump_scene_t *scene);

/* The rest is for those who build a scene. This appends a box or a chip to `parent`. */
dart_ret_t dump_scene_add_box(dump_scene_t *scene, dump_box_t *parent, dump_box_style_t style,
                              dump_box_t **box);

/* Gives the box the line that the pen has written, unless that is empty. */
dart_ret_t dump_scene_end_line(dump_scene_t *scene, dump_box_t *box);

/* Fills a node's box with `depth` levels of its contents. */
dart_ret_t dump_scene_fill_node(dump_scene_t *scene, dump_box_t *box,
                                const dump_contents_t *contents, int32_t depth);

dump_box_style_t dump_style_of(const dart_domain_t *domain);

#endif
