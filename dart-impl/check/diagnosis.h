/* The findings of a job. faults.h and node_loads.h find them, and fix.h their cure. */
#ifndef DART_CHECK_DIAGNOSIS_H
#define DART_CHECK_DIAGNOSIS_H

#include <dash/dart/if/dart_check.h>

#include "base/json_write.h"
#include "check/faults.h"

/* From dart_job_check. */
struct dart_diagnosis {
  int count;
  dart_finding_t findings[DART_NUM_FAULTS];
  const char **fixes[DART_NUM_FAULTS]; /* of each finding, by launcher; NULL where it has none */
  bool has_units, knows_threads;
  dart_arena_t arena;
};

/* Appends the report. Only a line of flags may pass 100 columns, so that it can be copied. */
void dart_diagnosis_write_text(const dart_diagnosis_t *diagnosis, dart_buffer_t *text);

/* The findings as an array. NULL for lack of memory. */
json_t *dart_diagnosis_to_json(const dart_diagnosis_t *diagnosis);

#endif
