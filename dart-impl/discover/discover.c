#include "discover/discover.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "discover/exchange.h"
#include "discover/fallback.h"
#include "discover/network_detect.h"
#include "hardware/process.h"
#include "job/io/wire.h"
#include "job/rebind.h"

/* Every unit takes every step below, so that the steps also work over a single allgather. */
typedef struct {
  dart_peer_set_t all;
  dart_peer_set_t host;    /* the units that share memory with this one */
  dart_peer_set_t leaders; /* the first unit of each host */
  dart_host_report_t report;
  dart_origin_t origin;
  dart_job_t *job; /* at first on unit 0 alone */
} state_t;

static dart_ret_t name_host(const dart_transport_t *transport, dart_host_report_t *report) {
  if (transport->host_name)
    return transport->host_name(report->name);
  if (gethostname(report->name, sizeof report->name - 1) != 0)
    return DART_FAIL(DART_ERR_OTHER, "cannot read the host's name: %s", strerror(errno));
  return DART_OK;
}

/* Each leader describes its host. Only a leader can fail alone. */
static dart_ret_t survey_host(state_t *state) {
  const int unit = state->all.rank;
  dart_process_t process;
  dart_buffer_t mine = {0};
  dart_ret_t result = dart_process_inspect(unit, &process);
  if (result == DART_OK)
    dart_process_pack(&process, &mine);
  else
    dart_error_prefix("unit %d", unit);
  dart_messages_t all;
  result = dart_gather_bytes(&state->host, result, &mine, &all);
  dart_buffer_release(&mine);
  DART_TRY(result);

  bool is_real = false;
  if (state->host.rank == 0) {
    result = name_host(&state->all.transport, &state->report);
    if (result == DART_OK)
      result = dart_survey_host(all, &state->report, &is_real);
    if (result != DART_OK)
      dart_error_prefix("host %s", state->report.name);
  }
  dart_gathered_release(&all);
  const dart_ret_t sent = dart_peers_broadcast(&state->host, &is_real, sizeof is_real);
  state->origin = is_real ? DART_ORIGIN_MACHINE : DART_ORIGIN_REPLACED;
  return result == DART_OK ? sent : result;
}

/* Unit 0 builds the job from the reports of the leaders. Only unit 0 can fail alone. */
static dart_ret_t collect_hosts(state_t *state, dart_ret_t so_far) {
  const dart_peer_set_t *leaders = &state->leaders;
  const dart_host_report_t *own = &state->report;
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
  if (result == DART_OK && leaders->rank >= 0)
    result = dart_exchange_summary(own, &sample, &summary);
  result = dart_gather_bytes(leaders, result, &summary, &summaries);
  if (result == DART_OK && is_root)
    result = dart_exchange_requests(summaries, &requests);
  result = dart_broadcast_bytes(leaders, result, &requests);
  if (result == DART_OK && leaders->rank >= 0)
    result = dart_exchange_details(own, leaders->rank, &requests, &detail);
  result = dart_gather_bytes(leaders, result, &detail, &details);
  if (result == DART_OK && is_root)
    result = dart_exchange_job(&sample, summaries, details, &state->job);
  dart_buffer_release(&sample);
  dart_buffer_release(&summary);
  dart_buffer_release(&requests);
  dart_buffer_release(&detail);
  dart_gathered_release(&summaries);
  dart_gathered_release(&details);
  return result;
}

/* Unit 0's job goes to the leaders, and on to their hosts. Without a split, one step is cheaper. */
static dart_ret_t spread_job(state_t *state, dart_ret_t so_far) {
  dart_buffer_t bytes = {0};
  if (so_far == DART_OK && state->job)
    dart_job_pack(state->job, &bytes);
  dart_ret_t result = so_far;
  const bool is_flat = state->leaders.members || state->host.members;
  if (!is_flat)
    result = dart_broadcast_bytes(&state->leaders, result, &bytes);
  result = dart_broadcast_bytes(is_flat ? &state->all : &state->host, result, &bytes);
  dart_unpacker_t in = dart_unpacker_of(bytes.data, bytes.size);
  if (result == DART_OK && !state->job)
    result = dart_job_unpack(&in, &state->job);
  dart_buffer_release(&bytes);
  return dart_peers_agree(&state->all, result);
}

static dart_ret_t apply_settings(void *messages, int32_t unit, dart_cpuset_t *mask,
                                 dart_unit_settings_t *settings) {
  (void)mask;
  dart_unpacker_t in = dart_message_of(*(const dart_messages_t *)messages, unit);
  dart_unit_settings_override(settings, dart_unit_settings_unpack(&in));
  return dart_unpack_status(&in);
}

/* The variables that describe one unit apply to a job from a file, too. */
static dart_ret_t take_settings(state_t *state, dart_ret_t so_far) {
  dart_unit_settings_t settings = {0};
  if (so_far == DART_OK)
    so_far = dart_unit_settings_from_environment(&settings);
  const int has_none = dart_unit_settings_are_equal(settings, (dart_unit_settings_t){0});
  int all_have_none = 0;
  DART_TRY(dart_peers_minimum(&state->all, has_none, &all_have_none));
  if (all_have_none)
    return so_far;
  dart_buffer_t mine = {0};
  dart_unit_settings_pack(settings, &mine);
  dart_messages_t all;
  dart_ret_t result = dart_gather_bytes(&state->all, so_far, &mine, &all);
  dart_job_t *from_file = state->job;
  if (result == DART_OK && from_file) {
    state->job = NULL;
    result = dart_job_rebind(from_file, NULL, apply_settings, &all, &state->job);
    dart_job_destroy(from_file);
  }
  dart_buffer_release(&mine);
  dart_gathered_release(&all);
  return result;
}

static dart_ret_t load_job_file(state_t *state, const char *path) {
  const dart_ret_t result = dart_job_load(path, &state->job);
  if (result != DART_OK)
    return DART_FAIL_WITHIN(result == DART_ERR_NOTFOUND ? DART_ERR_INVAL : result, "DART_JOB_FILE");
  if (state->job->num_units != state->all.size)
    return DART_FAIL(DART_ERR_INVAL, "DART_JOB_FILE: %s has %d units, and the job runs with %d",
                     path, state->job->num_units, state->all.size);
  return DART_OK;
}

static dart_ret_t find_nodes(state_t *state) {
  const dart_peer_set_t *all = &state->all;
  const char *path = all->rank == 0 ? getenv("DART_JOB_FILE") : NULL;
  bool is_from_file = path && *path;
  DART_TRY(dart_peers_broadcast(all, &is_from_file, sizeof is_from_file));
  const dart_ret_t split = dart_peers_split_by_host(all, &state->host);
  DART_TRY(dart_peers_split(all, split, state->host.rank == 0 ? all->rank : -1, &state->leaders));
  if (!is_from_file)
    return spread_job(state, collect_hosts(state, survey_host(state)));
  state->origin = DART_ORIGIN_JOB_FILE;
  return spread_job(state, take_settings(state, path ? load_job_file(state, path) : DART_OK));
}

dart_ret_t dart_discover(dart_transport_t transport, dart_ret_t so_far, dart_discovery_t *found) {
  state_t state = {.all = dart_peers_of(transport)};
  dart_ret_t result = dart_fallback_start(&state.all);
  if (result == DART_OK)
    result = dart_peers_agree(&state.all, so_far);
  if (result == DART_OK)
    result = find_nodes(&state);
  dart_peers_release(&state.leaders);
  dart_host_report_release(&state.report);
  if (result == DART_OK && transport.rank == 0)
    dart_log(DART_LOG_INFO, "the job has %d units on %d nodes", state.job->num_units,
             state.job->num_nodes);
  if (result == DART_OK && !found->skips_network)
    result = dart_detect_network(&state.all, state.origin == DART_ORIGIN_JOB_FILE, state.job);
  if (result == DART_OK && found->keeps_host)
    found->host = state.host.transport.context;
  else
    dart_peers_release(&state.host);
  free(state.all.fallback);
  if (result != DART_OK) {
    dart_job_destroy(state.job);
    return result;
  }
  found->job = state.job;
  found->origin = state.origin;
  return DART_OK;
}
