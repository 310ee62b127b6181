#include "scene.h"

dart_ret_t dump_scene_add_box(dump_scene_t *scene, dump_box_t *parent, dump_box_style_t style,
                              dump_box_t **box) {
  dump_box_t *made = DART_ARENA_NEW(&scene->arena, dump_box_t, 1);
  if (!made)
    return DART_ERR_NOMEM;
  *made = (dump_box_t){.style = style,
                       .parent = parent,
                       .depth = parent->depth + 1,
                       .fold = -1,
                       .subdomain = -1,
                       .copies = 1,
                       .leaf = -1};
  dump_boxes_t *list = dump_is_chip(style) ? &parent->chips : &parent->children;
  *(list->last ? &list->last->next : &list->first) = made;
  *box = list->last = made;
  scene->has_style[style] = true;
  return DART_OK;
}

dart_ret_t dump_scene_end_line(dump_scene_t *scene, dump_box_t *box) {
  dump_label_t label;
  DART_TRY(dump_pen_finish(&scene->pen, &scene->arena, &label));
  if (*label.markup && box->num_labels < DUMP_MAX_LABELS)
    box->labels[box->num_labels++] = label;
  return DART_OK;
}

dump_box_style_t dump_style_of(const dart_domain_t *domain) {
  switch (domain->scope) {
  case DART_LOCALITY_SCOPE_GLOBAL:
    return DUMP_BOX_JOB;
  case DART_LOCALITY_SCOPE_NETWORK:
    return DUMP_BOX_SWITCH;
  case DART_LOCALITY_SCOPE_NODE:
    return DUMP_BOX_NODE;
  case DART_LOCALITY_SCOPE_PROC_GROUP:
    return DUMP_BOX_PROCESSORS;
  case DART_LOCALITY_SCOPE_NUMA:
    return DUMP_BOX_NUMA;
  case DART_LOCALITY_SCOPE_CACHE:
    return DUMP_BOX_CACHE;
  default:
    return dart_domain_is_leaf(domain) ? DUMP_BOX_UNIT : DUMP_BOX_GROUP;
  }
}

void dump_scene_release(dump_scene_t *scene) {
  dart_arena_release(&scene->arena);
  dump_pen_release(&scene->pen);
}
