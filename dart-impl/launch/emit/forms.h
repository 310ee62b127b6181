/* The forms of --emit: those that no launcher owns, and then each launcher's. */
#ifndef DART_LAUNCH_EMIT_FORMS_H
#define DART_LAUNCH_EMIT_FORMS_H

#include "launch/emit/emit.h"

/* NULL after the last. */
const dart_form_t *dart_form_at(int index);

/* dart_plan_write, with the findings as JSON or NULL. */
dart_ret_t dart_form_write(const dart_plan_t *plan, const char *form, const char *const *program,
                           json_t *findings, char **text_out, char **notes_out);

dart_emitter_t dart_emit_table, dart_emit_json, dart_emit_gpu_wrapper;

/* Appends where a topology came from, and its size. */
void dart_emit_topology(const dart_plan_topology_t *topology, dart_buffer_t *text);

#endif
