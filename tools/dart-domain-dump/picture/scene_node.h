/* The boxes within one node: its domains, cores, memories and devices. */
#ifndef DUMP_SCENE_NODE_H
#define DUMP_SCENE_NODE_H

#include "scene.h"

/* Fills a node's box with `depth` levels of its contents. */
dart_ret_t dump_scene_fill_node(dump_scene_t *scene, dump_box_t *box,
                                const dump_contents_t *contents, int32_t depth);

#endif
