/* Making a job description, host by host, from any source. What repeats is stored once. */
#ifndef DART_JOB_BUILDER_H
#define DART_JOB_BUILDER_H

#include "job/bindings.h"
#include "job/layout.h"

typedef struct dart_job_builder dart_job_builder_t;

typedef struct {
  const char *name;
  int32_t bindings;          /* from dart_job_builder_add_bindings */
  const int32_t *unit_ids;   /* one per binding; NULL to continue from the units so far */
  const int32_t *memory_mib; /* one for each of the layout's memories; NULL for the typical ones */
  uint64_t boot_id;          /* equal on hosts that share a kernel; 0 if unknown */
} dart_host_spec_t;

/* `name` is the job's, and may be NULL. */
dart_ret_t dart_job_builder_new(const char *name, dart_job_builder_t **builder);

/* These copy or retain their input, and return the number by which later calls refer to it. */
dart_ret_t dart_job_builder_add_layout(dart_job_builder_t *builder, dart_layout_t *layout,
                                       int32_t *layout_number);
dart_ret_t dart_job_builder_add_bindings(dart_job_builder_t *builder, int32_t layout_number,
                                         const dart_host_bindings_t *bindings,
                                         int32_t *bindings_number);

dart_ret_t dart_job_builder_add_host(dart_job_builder_t *builder, const dart_host_spec_t *host);

/*
 * Joins cards to their hosts, orders the nodes by lowest unit id, and checks that the ids are 0 to
 * n - 1. The caller owns the job. Call it once; the builder must still be destroyed.
 */
dart_ret_t dart_job_builder_finish(dart_job_builder_t *builder, dart_job_t **job);
void dart_job_builder_destroy(dart_job_builder_t *builder);

/* Returns N for HOST-micN[.DOMAIN], and writes HOST[.DOMAIN] to `host`. Otherwise -1. */
int16_t dart_card_number(const char *name, char host[DART_LOCALITY_HOST_MAX_SIZE]);

#endif
