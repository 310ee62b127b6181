/* The job file and its parts, in memory. doc/job-file.md has the format. */
#ifndef DART_JOB_IO_JOB_FILE_H
#define DART_JOB_IO_JOB_FILE_H

#include "base/json.h"
#include "base/json_write.h"
#include "job/bindings.h"
#include "job/layout.h"
#include "job/usage.h"

#define DART_JOB_FORMAT "dart-job"

enum {
  DART_JOB_VERSION = 2
};

dart_ret_t dart_job_read(const dart_document_t *document, dart_job_t **job);
dart_ret_t dart_job_write(const dart_job_t *job, dart_buffer_t *text);

/* These return NULL for lack of memory. CPUs are a string such as "0-3,8". */
json_t *dart_layout_to_json(const dart_layout_t *layout);
json_t *dart_cpuset_to_json(const dart_cpuset_t *cpus);
json_t *dart_cpulist_to_json(dart_cpulist_t cpus);

/* Fills and finishes a new layout. */
dart_ret_t dart_layout_read(const dart_json_t *json, json_t *object, dart_layout_t *layout);

/* Reads a list of the layout's CPUs, or "all". */
dart_ret_t dart_layout_read_cpus(const dart_json_t *json, const json_t *value,
                                 const dart_layout_t *layout, dart_cpuset_t *cpus);

/* Appends a node's "units": a keyword, a count or an array. A NULL value has none. */
dart_ret_t dart_host_bindings_read(const dart_json_t *json, json_t *value,
                                   const dart_layout_t *layout, dart_host_bindings_t *bindings);

/* The oldest version that has all of their keys. A file takes it, so that old releases read it. */
int32_t dart_layout_version(const dart_layout_t *layout);
int32_t dart_host_bindings_version(const dart_host_bindings_t *bindings);

/* NULL for lack of memory. */
json_t *dart_host_bindings_to_json(const dart_host_bindings_t *bindings);

/* The file's "watch", which may be NULL. Destroy the usage after a failure too. */
dart_ret_t dart_usage_read(const dart_json_t *json, json_t *object, int32_t num_units,
                           dart_usage_t **usage);
void dart_usage_write(const dart_usage_t *usage, dart_json_writer_t *out);

#endif
