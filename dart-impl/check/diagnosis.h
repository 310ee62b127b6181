/* The findings of a job. faults.h and node_loads.h find them, and fix.h their cure. */
#ifndef DART_CHECK_DIAGNOSIS_H
#define DART_CHECK_DIAGNOSIS_H

#include <dash/dart/if/dart_check.h>

#include "base/json_write.h"
#include "check/faults.h"

/* From dart_job_check. */
struct dart_diagnosis {
  const struct dart_launcher *launcher; /* the only one whose fixes are shown; NULL for all */
  int count;
  dart_finding_t findings[DART_NUM_FAULTS];
  const char **fixes[DART_NUM_FAULTS];  /* of each finding, by launcher; NULL where it has none */
  dart_fault_t faults[DART_NUM_FAULTS]; /* of each finding */
  dart_faults_t ignored;                /* those that were found, and waived */
  bool has_units, knows_threads, has_unknown_gpus;
  const char *run_fixes[DART_NUM_FAULTS]; /* by fault, as is the next; "" where it has none */
  double lost_fractions[DART_NUM_FAULTS]; /* -1 unless measured */
  const char *gaps;                       /* lines on what a watch has missed, or "" */
  dart_arena_t arena;
};

static inline bool dart_finding_is_note(const dart_diagnosis_t *diagnosis,
                                        const dart_finding_t *finding) {
  return dart_fault_severity(diagnosis->faults[finding - diagnosis->findings]) ==
         DART_SEVERITY_NOTE;
}

/* A finding's fix under a launcher, by its place in the table, or NULL if it is not to be shown. */
const char *dart_diagnosis_shown_fix(const dart_diagnosis_t *diagnosis, int index, int launcher);

/* Appends the last lines of the report: the verdict, and what it leaves out. */
void dart_diagnosis_write_verdict(const dart_diagnosis_t *diagnosis, dart_buffer_t *text);

/* Appends the report. Only a line of flags may pass 100 columns, so that it can be copied. */
void dart_diagnosis_write_text(const dart_diagnosis_t *diagnosis, dart_buffer_t *text);

/* The findings as an array. NULL for lack of memory. */
json_t *dart_diagnosis_to_json(const dart_diagnosis_t *diagnosis);

#endif
