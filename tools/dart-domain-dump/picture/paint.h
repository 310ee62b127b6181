/* Writing a scene as an svg element. */
#ifndef DUMP_PAINT_H
#define DUMP_PAINT_H

#include "scene.h"

/* Arranges the scene, and appends it. What `out` holds goes to standard output as it grows. */
dart_ret_t dump_paint(dump_scene_t *scene, dart_buffer_t *out);

#endif
