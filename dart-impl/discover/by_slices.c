/*
 * Discovery over an allgather. A leader leaves its report in its segment, and the host's units send
 * a slice of its summary each. Each distinct layout and set of bindings is then sent by all the
 * units that have it, unless those are all that there are.
 */
#include <limits.h>

#include "base/array.h"
#include "discover/exchange.h"
#include "discover/fallback.h"
#include "discover/neighbours.h"
#include "discover/survey.h"

/* A summary's size is sent in these. The longest name and the most memories take under 21,000. */
enum {
  SIZE_BITS = 16,
  HAS_FAILED = (1 << SIZE_BITS) - 1
};

typedef struct {
  const dart_peer_set_t *all;
  dart_arena_t arena;
  dart_neighbours_t neighbours;

  /* The summary, which starts with the sizes of the details; the details; whether it is real. */
  dart_buffer_t report;
  size_t summary_size;
  dart_messages_t summaries; /* by host */

  dart_messages_t details[DART_NUM_DETAILS]; /* the distinct ones */
  int32_t *detail_of[DART_NUM_DETAILS];      /* by unit */
} slices_t;

static int32_t leader_of(const slices_t *slices, int32_t host) {
  return slices->neighbours.units[slices->neighbours.starts[host]];
}

static dart_ret_t write_report(slices_t *slices, const dart_buffer_t *process,
                               dart_host_report_t *host) {
  dart_buffer_t *report = &slices->report;
  dart_messages_t processes;
  bool is_real = false;
  DART_TRY(dart_neighbours_collect(&slices->neighbours, slices->all->rank, process, &slices->arena,
                                   &processes));
  DART_TRY(dart_survey_as_leader(&slices->all->transport, processes, host, &is_real));
  for (int detail = 0; detail < DART_NUM_DETAILS; detail++)
    dart_pack_int(report, (int64_t)host->packed[detail].size);
  DART_TRY(dart_exchange_hardware(host, NULL, report));
  slices->summary_size = report->size;
  for (int detail = 0; detail < DART_NUM_DETAILS; detail++)
    dart_buffer_append(report, host->packed[detail].data, host->packed[detail].size);
  dart_buffer_append(report, &(char){(char)is_real}, 1);
  return processes.count > 1 ? dart_segment_append(slices->neighbours.own.fd, report)
                             : dart_buffer_status(report);
}

/* Turns the sizes in starts[1] and up into starts, and allocates the bytes. */
static dart_ret_t make_room(dart_arena_t *arena, dart_messages_t *messages) {
  for (int32_t i = 0; i < messages->count; i++) {
    if (messages->starts[i + 1] > INT_MAX - messages->starts[i])
      return DART_FAIL(DART_ERR_OTHER, "the hosts' reports are past the limit of %d bytes",
                       INT_MAX);
    messages->starts[i + 1] += messages->starts[i];
  }
  return DART_ARENA_ALLOC(arena, messages->bytes, messages->starts[messages->count]);
}

/* Reads the sizes that the leaders have just sent, and the own leader's report. */
static dart_ret_t prepare_summaries(slices_t *slices) {
  const dart_neighbours_t *neighbours = &slices->neighbours;
  dart_messages_t *summaries = &slices->summaries;
  summaries->count = neighbours->num_hosts;
  DART_TRY(DART_ARENA_ALLOC(&slices->arena, summaries->starts, summaries->count + 1));
  for (int32_t host = 0; host < summaries->count; host++)
    summaries->starts[host + 1] =
        (int)dart_fallback_number(slices->all, leader_of(slices, host), SIZE_BITS);
  slices->summary_size = (size_t)summaries->starts[neighbours->host_of[slices->all->rank] + 1];
  DART_TRY(make_room(&slices->arena, summaries));
  if (neighbours->joined.fd >= 0)
    DART_TRY(dart_segment_read_all(neighbours->joined.fd, &slices->report));
  return dart_unpack_status(
      &(dart_unpacker_t){.failed = slices->report.size <= slices->summary_size});
}

/* Fails on all units or on none. */
static dart_ret_t share_summaries(slices_t *slices, const dart_buffer_t *process) {
  const dart_peer_set_t *all = slices->all;
  dart_host_report_t host = {0};
  dart_ret_t result =
      slices->neighbours.joined.fd < 0 ? write_report(slices, process, &host) : DART_OK;
  dart_host_report_release(&host);
  DART_TRY(dart_fallback_numbers(
      all, result == DART_OK ? (uint32_t)slices->summary_size : HAS_FAILED, SIZE_BITS));
  bool has_failed = result != DART_OK;
  for (int unit = 0; unit < all->size; unit++)
    has_failed |= dart_fallback_number(all, unit, SIZE_BITS) == HAS_FAILED;
  DART_TRY(dart_peers_agree(all, has_failed ? result : prepare_summaries(slices)));
  if (has_failed)
    return dart_fallback_refuse();
  return dart_fallback_share(all, slices->neighbours.host_of, slices->report.data,
                             slices->summaries);
}

/* Reads the sizes of a host's details, and yields the rest of its summary. */
static dart_unpacker_t open_summary(const slices_t *slices, int32_t host,
                                    int32_t sizes[DART_NUM_DETAILS]) {
  dart_unpacker_t in = dart_message_of(slices->summaries, host);
  for (int detail = 0; detail < DART_NUM_DETAILS; detail++)
    sizes[detail] = dart_unpack_within(&in, 0, INT32_MAX);
  return in;
}

static dart_ret_t prepare_details(slices_t *slices, dart_intern_t seen[DART_NUM_DETAILS]) {
  const dart_neighbours_t *neighbours = &slices->neighbours;
  for (int detail = 0; detail < DART_NUM_DETAILS; detail++) {
    DART_TRY(DART_ARENA_ALLOC(&slices->arena, slices->detail_of[detail], slices->all->size));
    DART_TRY(DART_ARENA_ALLOC(&slices->arena, slices->details[detail].starts,
                              neighbours->num_hosts + 1));
  }
  for (int32_t host = 0; host < neighbours->num_hosts; host++) {
    int32_t sizes[DART_NUM_DETAILS];
    int32_t numbers[DART_NUM_DETAILS];
    int unseen = 0;
    dart_unpacker_t in = open_summary(slices, host, sizes);
    DART_TRY(dart_exchange_number(&in, seen, numbers, &unseen));
    for (int detail = 0; detail < DART_NUM_DETAILS; detail++) {
      if (unseen >> detail & 1)
        slices->details[detail].starts[++slices->details[detail].count] = sizes[detail];
      for (int32_t i = neighbours->starts[host]; i < neighbours->starts[host + 1]; i++)
        slices->detail_of[detail][neighbours->units[i]] = numbers[detail];
    }
  }
  size_t own_size = slices->summary_size + 1;
  for (int detail = 0; detail < DART_NUM_DETAILS; detail++) {
    own_size +=
        (size_t)slices->details[detail].starts[slices->detail_of[detail][slices->all->rank] + 1];
    DART_TRY(make_room(&slices->arena, &slices->details[detail]));
  }
  return dart_unpack_status(&(dart_unpacker_t){.failed = own_size != slices->report.size});
}

/* Fails on all units or on none. */
static dart_ret_t share_details(slices_t *slices, bool *is_real) {
  dart_intern_t seen[DART_NUM_DETAILS] = {0};
  const dart_ret_t prepared = prepare_details(slices, seen);
  for (int detail = 0; detail < DART_NUM_DETAILS; detail++)
    dart_intern_release(&seen[detail]);
  DART_TRY(dart_peers_agree(slices->all, prepared));
  const char *own = slices->report.data + slices->summary_size;
  for (int detail = 0; detail < DART_NUM_DETAILS; detail++) {
    const int32_t *detail_of = slices->detail_of[detail];
    DART_TRY(dart_fallback_share(slices->all, detail_of, own, slices->details[detail]));
    const int *start = &slices->details[detail].starts[detail_of[slices->all->rank]];
    own += start[1] - start[0];
  }
  *is_real = *own;
  return DART_OK;
}

static void append_rest(dart_buffer_t *bytes, dart_unpacker_t in) {
  dart_buffer_append(bytes, in.next, (size_t)(in.end - in.next));
}

/* Writes what the leaders would have sent to a root: each detail comes with its first host. */
static dart_ret_t build_job(slices_t *slices, dart_buffer_t *summaries, dart_buffer_t *details,
                            dart_job_t **job) {
  const dart_neighbours_t *neighbours = &slices->neighbours;
  const int32_t count = neighbours->num_hosts;
  int *summary_starts = NULL;
  int *detail_starts = NULL;
  int32_t num_sent[DART_NUM_DETAILS] = {0};
  DART_TRY(DART_ARENA_ALLOC(&slices->arena, summary_starts, count + 1));
  DART_TRY(DART_ARENA_ALLOC(&slices->arena, detail_starts, count + 1));
  for (int32_t host = 0; host < count; host++) {
    const int32_t leader = leader_of(slices, host);
    const int32_t *start = &neighbours->starts[host];
    int32_t sizes[DART_NUM_DETAILS];
    append_rest(summaries, open_summary(slices, host, sizes));
    dart_exchange_units(neighbours->boot_ids[leader], neighbours->units + start[0],
                        start[1] - start[0], summaries);
    for (int detail = 0; detail < DART_NUM_DETAILS; detail++)
      if (slices->detail_of[detail][leader] == num_sent[detail])
        append_rest(details, dart_message_of(slices->details[detail], num_sent[detail]++));
    summary_starts[host + 1] = (int)summaries->size;
    detail_starts[host + 1] = (int)details->size;
  }
  DART_TRY(dart_buffer_status(summaries));
  DART_TRY(dart_buffer_status(details));
  return dart_exchange_job(NULL, (dart_messages_t){count, summaries->data, summary_starts},
                           (dart_messages_t){count, details->data, detail_starts}, job);
}

dart_ret_t dart_survey_by_slices(const dart_peer_set_t *all, const dart_buffer_t *process,
                                 dart_job_t **job, bool *is_real) {
  slices_t slices = {.all = all};
  dart_buffer_t summaries = {0};
  dart_buffer_t details = {0};
  dart_ret_t result = dart_neighbours_find(all, process, &slices.arena, &slices.neighbours);
  if (result == DART_OK)
    result = share_summaries(&slices, process);
  dart_neighbours_release(&slices.neighbours);
  if (result == DART_OK)
    result = share_details(&slices, is_real);
  if (result == DART_OK)
    result = build_job(&slices, &summaries, &details, job);
  dart_buffer_release(&summaries);
  dart_buffer_release(&details);
  dart_buffer_release(&slices.report);
  dart_arena_release(&slices.arena);
  return result;
}
