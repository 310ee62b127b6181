/* The "units" of a job file's nodes. */
#ifndef DART_JOB_IO_BINDINGS_JSON_H
#define DART_JOB_IO_BINDINGS_JSON_H

#include "base/json.h"
#include "job/bindings.h"
#include "job/layout.h"

/* Appends the bindings of a keyword, a count or an array. A NULL value has none. */
dart_ret_t dart_host_bindings_read(const dart_json_t *json, json_t *value,
                                   const dart_layout_t *layout, dart_host_bindings_t *bindings);

/* NULL for lack of memory. */
json_t *dart_host_bindings_to_json(const dart_host_bindings_t *bindings);

#endif
