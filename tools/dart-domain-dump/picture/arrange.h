/* Giving each box of a scene its place and size, in whole pixels. */
#ifndef DUMP_ARRANGE_H
#define DUMP_ARRANGE_H

#include "scene.h"

enum {
  DUMP_PADDING = 8,  /* within a box */
  DUMP_CORE_GAP = 3, /* between cores */
  DUMP_STACK = 6,    /* how far the outlines stacked behind a folded box stick out */
  DUMP_LINE_HEIGHT = 16,
  DUMP_NARROWEST_SHEET = 480
};

void dump_arrange(dump_scene_t *scene);

/* Where the box's first line of text starts, below its top. */
static inline int32_t dump_top_margin(const dump_box_t *box) {
  return dump_is_chip(box->style) ? 3 : 5;
}

#endif
