/* Building the scene of a view: one box for each kind of switch, group and node. */
#ifndef DUMP_SCENE_BUILD_H
#define DUMP_SCENE_BUILD_H

#include "scene.h"

/* Release the scene after a failure too. */
dart_ret_t dump_scene_build(dump_scene_t *scene, const dump_view_t *view,
                            const dump_catalog_t *catalog, bool is_for_page);

#endif
