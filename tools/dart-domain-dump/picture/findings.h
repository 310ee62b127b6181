/* A diagnosis on the page, and in a picture. */
#ifndef DUMP_FINDINGS_H
#define DUMP_FINDINGS_H

#include "scene.h"

/* Appends the findings as HTML, with their fixes. */
void dump_write_findings(const dart_diagnosis_t *diagnosis, dart_buffer_t *out);

/* Adds a chip below the boxes for each finding. */
dart_ret_t dump_scene_add_findings(dump_scene_t *scene, const dart_diagnosis_t *diagnosis);

#endif
