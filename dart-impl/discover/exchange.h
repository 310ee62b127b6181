/*
 * The messages in which host leaders describe their hosts to the first of them, the root. The root
 * sends a sample of its own host. Each leader answers with a summary of how it differs, with hashes
 * of its layout and bindings. The root then asks one leader for each of those that it has not seen.
 */
#ifndef DART_DISCOVER_EXCHANGE_H
#define DART_DISCOVER_EXCHANGE_H

#include "base/intern.h"
#include "hardware/survey.h"

/* The steps, in order. The first, third and last are the root's. A NULL sample is empty. */
void dart_exchange_sample(const dart_host_report_t *root, dart_buffer_t *sample);
dart_ret_t dart_exchange_summary(const dart_host_report_t *own, const dart_buffer_t *sample,
                                 dart_buffer_t *summary);
dart_ret_t dart_exchange_requests(dart_messages_t summaries, dart_buffer_t *requests);
dart_ret_t dart_exchange_details(const dart_host_report_t *own, int32_t leader,
                                 const dart_buffer_t *requests, dart_buffer_t *details);
dart_ret_t dart_exchange_job(const dart_buffer_t *sample, dart_messages_t summaries,
                             dart_messages_t details, dart_job_t **job);

/* The two halves of a summary. */
dart_ret_t dart_exchange_hardware(const dart_host_report_t *own, const dart_buffer_t *sample,
                                  dart_buffer_t *summary);
void dart_exchange_units(uint32_t boot_id, const int32_t *ids, int32_t count,
                         dart_buffer_t *summary);

/* Numbers a summary's layout and bindings. `unseen` gets bit 1 << detail for each that is new. */
dart_ret_t dart_exchange_number(dart_unpacker_t *in, dart_intern_t seen[DART_NUM_DETAILS],
                                int32_t numbers[DART_NUM_DETAILS], int *unseen);

#endif
