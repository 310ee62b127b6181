/* The "units" of a job file's nodes. */
#ifndef DART_JOB_SEATING_JSON_H
#define DART_JOB_SEATING_JSON_H

#include "base/json.h"
#include "job/layout.h"
#include "job/seating.h"

/* Appends the seats of a keyword, a count or an array. A NULL value has none. */
dart_ret_t dart_seating_read(const dart_json_t *json, json_t *value, const dart_layout_t *layout,
                             dart_seating_t *seating);

void dart_seating_write(const dart_seating_t *seating, dart_buffer_t *text);

#endif
