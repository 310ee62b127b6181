/*
 * How node leaders tell the first of them about their hosts, with no MPI. The root sends a sample
 * of its own host. Each leader answers with a summary of how it differs, with hashes for its layout
 * and host bindings. The root then asks one leader for each of those that it has not seen.
 */
#ifndef DART_DISCOVER_EXCHANGE_H
#define DART_DISCOVER_EXCHANGE_H

#include <dash/dart/if/dart_job.h>

#include "job/bindings.h"
#include "job/layout.h"

/* What a leader knows of its host. Start it as {0}. */
typedef struct {
  char name[DART_LOCALITY_HOST_MAX_SIZE];
  uint32_t boot_id;      /* 0 if unknown */
  dart_layout_t *layout; /* its typical memory sizes are this host's */
  dart_host_bindings_t bindings;
  int32_t *unit_ids; /* one a binding, ascending */

  dart_buffer_t packed[2]; /* the layout and the host bindings */
} dart_host_report_t;

/* On each leader, once the other fields are filled. */
dart_ret_t dart_host_report_finish(dart_host_report_t *report);
void dart_host_report_release(dart_host_report_t *report);

/* The steps, in order. The first, third and last are the root's. */
void dart_exchange_sample(const dart_host_report_t *root, dart_buffer_t *sample);
dart_ret_t dart_exchange_summary(const dart_host_report_t *own, const dart_buffer_t *sample,
                                 dart_buffer_t *summary);
dart_ret_t dart_exchange_requests(dart_messages_t summaries, dart_buffer_t *requests);
dart_ret_t dart_exchange_details(const dart_host_report_t *own, int32_t leader,
                                 const dart_buffer_t *requests, dart_buffer_t *details);
dart_ret_t dart_exchange_job(const dart_buffer_t *sample, dart_messages_t summaries,
                             dart_messages_t details, dart_job_t **job);

#endif
