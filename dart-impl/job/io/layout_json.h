/* A host's layout and bindings as JSON, as in a job file. doc/job-file.md has the keys. */
#ifndef DART_JOB_IO_LAYOUT_JSON_H
#define DART_JOB_IO_LAYOUT_JSON_H

#include "base/json.h"
#include "job/bindings.h"
#include "job/layout.h"

/* These return NULL for lack of memory. CPUs are a string such as "0-3,8". */
json_t *dart_layout_to_json(const dart_layout_t *layout);
json_t *dart_cpuset_to_json(const dart_cpuset_t *cpus);
json_t *dart_cpulist_to_json(dart_cpulist_t cpus);

/* Yields a finished layout, which the caller releases. */
dart_ret_t dart_layout_read(const dart_json_t *json, json_t *value, dart_layout_t **layout);

/* Reads a list of the layout's CPUs, or "all". */
dart_ret_t dart_layout_read_cpus(const dart_json_t *json, const json_t *value,
                                 const dart_layout_t *layout, dart_cpuset_t *cpus);

/* Appends a node's "units": a keyword, a count or an array. A NULL value has none. */
dart_ret_t dart_host_bindings_read(const dart_json_t *json, json_t *value,
                                   const dart_layout_t *layout, dart_host_bindings_t *bindings);

/* NULL for lack of memory. */
json_t *dart_host_bindings_to_json(const dart_host_bindings_t *bindings);

#endif
