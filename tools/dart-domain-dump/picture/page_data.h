/* The JSON behind the page's search and details. assets/page_index.js describes and reads it. */
#ifndef DUMP_PAGE_DATA_H
#define DUMP_PAGE_DATA_H

#include "scene.h"

/* Appends it. What `out` holds goes to standard output as it grows. */
dart_ret_t dump_write_page_data(const dump_scene_t *scene, dart_buffer_t *out);

#endif
