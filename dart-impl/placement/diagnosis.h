/* The findings of a job. diagnosis_shape.h finds the faults, and diagnosis_fix.h their cure. */
#ifndef DART_PLACEMENT_DIAGNOSIS_H
#define DART_PLACEMENT_DIAGNOSIS_H

#include <dash/dart/if/dart_check.h>

#include "base/arena.h"
#include "base/buffer.h"

/* The gravest first. */
typedef enum {
  DART_FAULT_SPLIT_HOST,
  DART_FAULT_OVERSUBSCRIBED,
  DART_FAULT_UNBOUND,
  DART_FAULT_THREADS_EXCEED_CPUS,
  DART_FAULT_QUOTA_BELOW_THREADS,
  DART_FAULT_UNEVEN_NODES,
  DART_FAULT_MIXED_CORE_KINDS,
  DART_FAULT_STRADDLES_NUMA,
  DART_FAULT_REMOTE_DEVICE,
  DART_FAULT_IDLE_CORES,
  DART_NUM_FAULTS
} dart_fault_t;

/* A bit for each fault. */
typedef uint16_t dart_faults_t;
#define DART_FAULT_BIT(fault) ((dart_faults_t)(1U << (fault)))

/* From dart_job_check. */
struct dart_diagnosis {
  int count;
  dart_finding_t findings[DART_NUM_FAULTS];
  dart_arena_t arena;
};

/* Appends the report, in lines of at most 100 columns. */
void dart_diagnosis_write_text(const dart_diagnosis_t *diagnosis, dart_buffer_t *text);

/* Appends the findings as a JSON array. */
void dart_diagnosis_write_json(const dart_diagnosis_t *diagnosis, dart_buffer_t *text);

#endif
