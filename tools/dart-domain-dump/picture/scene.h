/* A picture as nested boxes. scene_build.c makes them, and arrange.c places them. */
#ifndef DUMP_SCENE_H
#define DUMP_SCENE_H

#include "catalog.h"
#include "contents.h"
#include "label.h"

/* picture.css has a class for each. */
typedef enum {
  DUMP_BOX_SHEET, /* the whole picture */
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
  DUMP_BOX_MEMORY, /* from here on, chips: small boxes along the bottom of their parent */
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
  int32_t leaf, unit; /* the leaf index and id of one of them; -1 if none is in this box */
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

  int32_t fold, subdomain; /* a value of `fold_of`, and an index into its contents; or -1 */
  int32_t copies;          /* how many identical domains it represents */
  int32_t leaf;            /* the leaf index of a device's only user, or -1 */
  const char *about;       /* a chip's details, as plain lines, or NULL */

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
  const dump_catalog_t *catalog;
  bool is_for_page; /* the page's script may relabel a folded box for another node */

  dump_box_t sheet;
  int32_t *fold_of; /* for each entry, the number of the box that represents it, or -1 */
  bool has_style[DUMP_NUM_BOX_STYLES], has_state[DUMP_NUM_CORE_STATES];
  bool has_threads, has_folds;

  dart_arena_t arena;
  dump_pen_t pen;
} dump_scene_t;

void dump_scene_release(dump_scene_t *scene);

/* Appends a box or a chip to `parent`. */
dart_ret_t dump_scene_add_box(dump_scene_t *scene, dump_box_t *parent, dump_box_style_t style,
                              dump_box_t **box);

/* Adds the pen's current line to the box's labels, unless it is empty. */
dart_ret_t dump_scene_end_line(dump_scene_t *scene, dump_box_t *box);

dump_box_style_t dump_style_of(const dart_domain_t *domain);

#endif
