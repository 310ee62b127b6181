#include "discover/discover.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/log.h"
#include "discover/fallback.h"
#include "discover/network_detect.h"
#include "discover/survey.h"
#include "hardware/process.h"
#include "job/io/wire.h"
#include "job/rebind.h"

/* What all units learn from the first agreement, above the bits of unit 0's choices. */
enum {
  IS_FROM_FILE = 1 << DART_CHOICE_BITS,
  HAS_NETWORK = IS_FROM_FILE << 1,
  HAS_LONG_PROCESS = HAS_NETWORK << 1,
  NUM_FACT_BITS = DART_CHOICE_BITS + 3
};

typedef struct {
  const dart_peer_set_t *all;
  dart_peer_set_t host;  /* the units that share memory, if the transport has every collective */
  dart_messages_t slots; /* on the leader of such a host, for its units' processes */
  dart_buffer_t process;
  const char *job_file; /* on unit 0 */
  uint32_t facts;
  dart_job_t *job;
} state_t;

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
  DART_TRY(dart_peers_minimum(state->all, has_none, &all_have_none));
  if (all_have_none)
    return so_far;
  dart_buffer_t mine = {0};
  dart_unit_settings_pack(settings, &mine);
  dart_messages_t all;
  dart_ret_t result = dart_gather_bytes(state->all, so_far, &mine, &all);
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
  if (state->job->num_units != state->all->size)
    return DART_FAIL(DART_ERR_INVAL, "DART_JOB_FILE: %s has %d units, and the job runs with %d",
                     path, state->job->num_units, state->all->size);
  return DART_OK;
}

static dart_ret_t spread_job_file(state_t *state) {
  dart_buffer_t bytes = {0};
  dart_ret_t result =
      take_settings(state, state->job_file ? load_job_file(state, state->job_file) : DART_OK);
  if (result == DART_OK && state->job)
    dart_job_pack(state->job, &bytes);
  result = dart_broadcast_bytes(state->all, result, &bytes);
  dart_unpacker_t in = dart_unpacker_of(bytes.data, bytes.size);
  if (result == DART_OK && !state->job)
    result = dart_job_unpack(&in, &state->job);
  dart_buffer_release(&bytes);
  return result;
}

/* All that a unit can do alone, so that one agreement covers it. */
static dart_ret_t prepare(state_t *state, const dart_discovery_t *wanted) {
  if (state->all->rank == 0) {
    if (wanted->reads_choices)
      DART_TRY(dart_choices_read(&state->facts));
    const char *path = getenv("DART_JOB_FILE");
    state->job_file = path && *path ? path : NULL;
    state->facts |= state->job_file ? IS_FROM_FILE : 0;
    bool has_network = false;
    if (!wanted->skips_network)
      DART_TRY(dart_network_has_source(state->job_file != NULL, &has_network));
    state->facts |= has_network ? HAS_NETWORK : 0;
  }
  DART_TRY(dart_survey_self(state->all->rank, &state->process));
  state->facts |= state->process.size > DART_PROCESS_SLOT ? HAS_LONG_PROCESS : 0;
  if (state->host.rank != 0)
    return DART_OK;
  dart_messages_t *slots = &state->slots;
  slots->count = state->host.size;
  DART_TRY(DART_ALLOC(slots->starts, slots->count + 1));
  for (int32_t i = 0; i <= slots->count; i++)
    slots->starts[i] = i * DART_PROCESS_SLOT;
  return DART_ALLOC(slots->bytes, slots->starts[slots->count]);
}

static dart_ret_t find_nodes(state_t *state, uint32_t *is_any_described) {
  const bool is_from_file = state->facts & IS_FROM_FILE;
  bool is_real = false;
  dart_ret_t result = DART_OK;
  if (is_from_file)
    result = spread_job_file(state);
  else if (state->all->fallback)
    result = dart_survey_by_slices(state->all, &state->process, &state->job, &is_real);
  else
    result = dart_survey_by_leaders(state->all, &state->host, &state->process, state->slots,
                                    !(state->facts & HAS_LONG_PROCESS), &state->job, &is_real);
  *is_any_described = !is_real;
  DART_TRY(dart_peers_vote(state->all, result, is_any_described, 1));
  state->job->own = (dart_own_unit_t){
      .origin = is_real ? DART_ORIGIN_MACHINE : DART_ORIGIN_REPLACED, .unit = state->all->rank};
  if (is_from_file)
    state->job->own.origin = DART_ORIGIN_JOB_FILE;
  if (state->all->rank == 0)
    dart_log(DART_LOG_INFO, "the job has %d units on %d nodes", state->job->num_units,
             state->job->num_nodes);
  return DART_OK;
}

dart_ret_t dart_discover_among(const dart_peer_set_t *all, dart_ret_t so_far,
                               dart_discovery_t *found) {
  state_t state = {.all = all, .host = DART_NO_PEERS};
  const dart_ret_t split = all->fallback ? DART_OK : dart_peers_split_by_host(all, &state.host);
  dart_ret_t result = so_far == DART_OK ? split : so_far;
  if (result == DART_OK)
    result = prepare(&state, found);
  result = dart_peers_vote(all, result, &state.facts, NUM_FACT_BITS);
  uint32_t is_any_described = 0;
  if (result == DART_OK)
    result = find_nodes(&state, &is_any_described);
  dart_gathered_release(&state.slots);
  dart_buffer_release(&state.process);
  if (result == DART_OK && state.facts & HAS_NETWORK)
    result = dart_detect_network(all, state.facts & IS_FROM_FILE, state.job);
  if (result == DART_OK && found->keeps_host)
    found->host = state.host.transport.context;
  else
    dart_peers_release(&state.host);
  if (result != DART_OK) {
    dart_job_destroy(state.job);
    return result;
  }
  found->job = state.job;
  found->choices = dart_choices_of(state.facts % IS_FROM_FILE);
  found->is_all_real = !is_any_described;
  return DART_OK;
}

dart_ret_t dart_discover(dart_transport_t transport, dart_ret_t so_far, dart_discovery_t *found) {
  dart_peer_set_t all = dart_peers_of(transport);
  dart_ret_t result = dart_fallback_start(&all);
  if (result == DART_OK)
    result = dart_discover_among(&all, so_far, found);
  free(all.fallback);
  return result;
}
