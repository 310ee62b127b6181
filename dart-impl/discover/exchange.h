/*
 * The messages in which host leaders describe their hosts to the first of them, the root. The root
 * sends a sample of its own host. Each leader answers with a summary of how it differs, with hashes
 * of its layout and bindings. The root then asks one leader for each of those that it has not seen.
 */
#ifndef DART_DISCOVER_EXCHANGE_H
#define DART_DISCOVER_EXCHANGE_H

#include "hardware/survey.h"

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
