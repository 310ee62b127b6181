/* Getting the job that the options name. */
#ifndef DUMP_SOURCE_H
#define DUMP_SOURCE_H

#include <dash/dart/if/dart_job.h>

#include "options.h"

typedef struct {
  dart_job_t *job;
  bool is_live;
  bool is_silent; /* a live unit other than 0, which prints nothing, not even errors */
} dump_source_t;

/* Collective for a live job, as is closing. Close it after a failure too. */
dart_ret_t dump_source_open(dump_source_t *source, const dump_options_t *options);

/* Returns unit 0's exit status on every unit. */
int dump_source_close(dump_source_t *source, int exit_status);

#endif
