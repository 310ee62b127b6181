/* A tree with its job's findings, as the JSON that the programs print. */
#ifndef DART_CHECK_TREE_JSON_H
#define DART_CHECK_TREE_JSON_H

#include <dash/dart/if/dart_check.h>

#include "base/json_write.h"
#include "domain/devices.h"

typedef struct {
  const dart_job_t *job;
  const dart_domain_t *top, *parts;
  int num_parts;
  int32_t depth;                            /* how many levels to write below each of those */
  const dart_diagnosis_t *diagnosis;        /* may be NULL */
  dart_ret_t (*drain)(dart_buffer_t *text); /* unless NULL, it may take the text so far */
} dart_tree_json_t;

dart_ret_t dart_tree_json_write(const dart_tree_json_t *view, dart_buffer_t *text);

/* NULL for lack of memory. */
json_t *dart_device_to_json(const dart_job_t *job, dart_device_ref_t ref);

#endif
