/* The job file, in memory. doc/job-file.md has the format. */
#ifndef DART_JOB_IO_JOB_FILE_H
#define DART_JOB_IO_JOB_FILE_H

#include <dash/dart/if/dart_job.h>

#include "base/document.h"

#define DART_JOB_FORMAT "dart-job"

enum {
  DART_JOB_VERSION = 1
};

dart_ret_t dart_job_read(const dart_document_t *document, dart_job_t **job);
dart_ret_t dart_job_write(const dart_job_t *job, dart_buffer_t *text);

#endif
