/* Discovery over a transport with every collective. Most units take part in only three of them. */
#include <string.h>

#include "discover/exchange.h"
#include "discover/survey.h"
#include "job/io/wire.h"
#include "job/job.h"

/* A job that fits on the stack needs no agreement that all have memory for it. */
enum {
  SHORT_JOB_BYTES = 16 << 10
};

/* Only a leader can fail alone. */
static dart_ret_t survey_host(const dart_peer_set_t *host, const dart_buffer_t *process,
                              dart_messages_t slots, bool all_fit, dart_host_report_t *report,
                              bool *is_real) {
  const dart_transport_t *transport = &host->transport;
  dart_messages_t gathered = {0};
  if (all_fit) {
    char slot[DART_PROCESS_SLOT] = {0};
    memcpy(slot, process->data, process->size);
    DART_TRY(transport->gather(transport->context, slot, sizeof slot, slots.bytes));
  } else {
    DART_TRY(dart_gather_bytes(host, DART_OK, process, &gathered));
  }
  dart_ret_t result = DART_OK;
  if (host->rank == 0)
    result = dart_survey_as_leader(transport, all_fit ? slots : gathered, report, is_real);
  dart_gathered_release(&gathered);
  return result;
}

/* Unit 0 builds the job from the reports of the leaders. Only unit 0 can fail alone. */
static dart_ret_t collect_hosts(const dart_peer_set_t *leaders, dart_ret_t so_far,
                                const dart_host_report_t *own, dart_job_t **job) {
  const bool is_root = leaders->rank == 0;
  dart_buffer_t sample = {0};
  dart_buffer_t summary = {0};
  dart_buffer_t requests = {0};
  dart_buffer_t detail = {0};
  dart_messages_t summaries;
  dart_messages_t details;
  if (so_far == DART_OK && is_root)
    dart_exchange_sample(own, &sample);
  dart_ret_t result = dart_broadcast_bytes(leaders, so_far, &sample);
  if (result == DART_OK)
    result = dart_exchange_summary(own, &sample, &summary);
  result = dart_gather_bytes(leaders, result, &summary, &summaries);
  if (result == DART_OK && is_root)
    result = dart_exchange_requests(summaries, &requests);
  result = dart_broadcast_bytes(leaders, result, &requests);
  if (result == DART_OK)
    result = dart_exchange_details(own, leaders->rank, &requests, &detail);
  result = dart_gather_bytes(leaders, result, &detail, &details);
  if (result == DART_OK && is_root)
    result = dart_exchange_job(&sample, summaries, details, job);
  dart_buffer_release(&sample);
  dart_buffer_release(&summary);
  dart_buffer_release(&requests);
  dart_buffer_release(&detail);
  dart_gathered_release(&summaries);
  dart_gathered_release(&details);
  return result;
}

/* The same where there is one host. */
static dart_ret_t collect_own_host(const dart_host_report_t *own, dart_job_t **job) {
  dart_buffer_t summary = {0};
  dart_buffer_t detail = {0};
  for (int i = 0; i < DART_NUM_DETAILS; i++)
    dart_buffer_append(&detail, own->packed[i].data, own->packed[i].size);
  dart_ret_t result = dart_buffer_status(&detail);
  if (result == DART_OK)
    result = dart_exchange_summary(own, NULL, &summary);
  if (result == DART_OK)
    result =
        dart_exchange_job(NULL, (dart_messages_t){1, summary.data, (int[]){0, (int)summary.size}},
                          (dart_messages_t){1, detail.data, (int[]){0, (int)detail.size}}, job);
  dart_buffer_release(&summary);
  dart_buffer_release(&detail);
  return result;
}

/* A leader passes the packed job on to its host, or tells it that there is none. */
static dart_ret_t spread_job(const dart_peer_set_t *host, dart_ret_t so_far, dart_buffer_t *bytes,
                             dart_job_t **job, bool *is_real) {
  char short_job[SHORT_JOB_BYTES];
  char *data = host->rank == 0 ? bytes->data : short_job;
  if (so_far == DART_OK)
    so_far = dart_buffer_status(bytes);
  int64_t head = so_far == DART_OK ? (int64_t)bytes->size * 2 + *is_real : 0;
  DART_TRY(dart_peers_broadcast(host, &head, sizeof head));
  const size_t size = (size_t)head / 2;
  *is_real = head % 2;
  if (size > sizeof short_job) {
    DART_TRY(dart_broadcast_bytes(host, so_far, bytes));
    data = bytes->data;
  } else {
    DART_TRY(dart_peers_broadcast(host, data, (int)size));
  }
  if (so_far != DART_OK || size == 0 || *job)
    return so_far;
  dart_unpacker_t in = dart_unpacker_of(data, size);
  return dart_job_unpack(&in, job);
}

dart_ret_t dart_survey_by_leaders(const dart_peer_set_t *all, const dart_peer_set_t *host,
                                  const dart_buffer_t *process, dart_messages_t slots, bool all_fit,
                                  dart_job_t **job, bool *is_real) {
  dart_peer_set_t leaders = DART_NO_PEERS;
  const bool leads = host->rank == 0;
  if (host->size < all->size) {
    const dart_ret_t split = dart_peers_split(all, DART_OK, leads ? all->rank : -1, &leaders);
    if (split != DART_OK) {
      dart_peers_release(&leaders);
      return split;
    }
  }
  dart_host_report_t report = {0};
  dart_buffer_t bytes = {0};
  dart_ret_t result = survey_host(host, process, slots, all_fit, &report, is_real);
  if (leaders.size > 0)
    result = collect_hosts(&leaders, result, &report, job);
  else if (leads && result == DART_OK)
    result = collect_own_host(&report, job);
  if (result == DART_OK && *job)
    dart_job_pack(*job, &bytes);
  if (leaders.size > 0)
    result = dart_broadcast_bytes(&leaders, result, &bytes);
  result = spread_job(host, result, &bytes, job, is_real);
  dart_buffer_release(&bytes);
  dart_host_report_release(&report);
  dart_peers_release(&leaders);
  return result;
}
