/* What a watcher's measurements add to a diagnosis. Without them, these calls find nothing. */
#ifndef DART_CHECK_MEASURED_H
#define DART_CHECK_MEASURED_H

#include "check/faults.h"
#include "job/job.h"

/* The findings that only a measurement can give. */
bool dart_fault_is_measured(dart_fault_t fault);

/* The finding whose fix is also this one's, which may be itself; or else DART_NUM_FAULTS. */
dart_fault_t dart_fault_cause(dart_fault_t fault);

dart_faults_t dart_measured_faults(const dart_job_t *job, int32_t unit);

/* Appends what the finding's worst unit lost to its harm, and yields that share, or -1. */
double dart_measured_write_harm(const dart_job_t *job, dart_fault_t fault,
                                const dart_finding_t *finding, dart_buffer_t *harm);

/* For a finding that has no cause: its advice, and its flags under a launcher, which may be none.
 */
void dart_measured_write_advice(dart_fault_t fault, dart_buffer_t *text);
void dart_measured_write_flags(const dart_job_t *job, dart_fault_t fault,
                               const dart_finding_t *finding, const char *fix_key,
                               dart_buffer_t *text);

/* Appends a line for each thing that the watch has missed. */
void dart_measured_write_gaps(const dart_job_t *job, dart_buffer_t *text);

#endif
