#include "mpi/discover.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "hardware/process.h"
#include "hardware/survey.h"
#include "job/io/wire.h"
#include "job/rebind.h"
#include "mpi/network_detect.h"

typedef struct {
  MPI_Comm all;
  MPI_Comm host;    /* the units that share memory with this one */
  MPI_Comm leaders; /* the first of each host; MPI_COMM_NULL on the others */
  dart_host_report_t report;
  dart_job_t *job; /* at first on unit 0 alone */
} discovery_t;

static dart_ret_t split_by_host(discovery_t *discovery) {
  const int rank = dart_rank_in(discovery->all);
  dart_ret_t result = DART_MPI(MPI_Comm_split_type, discovery->all, MPI_COMM_TYPE_SHARED, rank,
                               MPI_INFO_NULL, &discovery->host);
  if (result == DART_OK)
    result = DART_MPI(MPI_Comm_set_errhandler, discovery->host, MPI_ERRORS_RETURN);
  else
    discovery->host = MPI_COMM_NULL;
  const bool leads = result == DART_OK && dart_rank_in(discovery->host) == 0;
  return dart_split_comm(discovery->all, result, leads ? 0 : MPI_UNDEFINED, rank,
                         &discovery->leaders);
}

static dart_ret_t name_host(dart_host_report_t *report) {
  char name[MPI_MAX_PROCESSOR_NAME + 1] = "";
  int length = 0;
  DART_TRY(DART_MPI(MPI_Get_processor_name, name, &length));
  snprintf(report->name, sizeof report->name, "%.*s", DART_LIMIT_HOST_NAME_BYTES, name);
  return DART_OK;
}

/* Collective over the host. Only its leader can fail alone. */
static dart_ret_t survey_host(discovery_t *discovery, dart_origin_t *origin) {
  const int unit = dart_rank_in(discovery->all);
  dart_process_t process;
  dart_buffer_t mine = {0};
  dart_ret_t result = dart_process_inspect(unit, &process);
  if (result == DART_OK)
    dart_process_pack(&process, &mine);
  else
    dart_error_prefix("unit %d", unit);
  dart_gathered_t all;
  result = dart_gather_bytes(discovery->host, result, &mine, &all);
  dart_buffer_release(&mine);
  DART_TRY(result);

  bool is_real = false;
  if (discovery->leaders != MPI_COMM_NULL) {
    result = name_host(&discovery->report);
    if (result == DART_OK)
      result = dart_survey_host(dart_gathered_messages(&all, dart_size_of(discovery->host)),
                                &discovery->report, &is_real);
    if (result != DART_OK)
      dart_error_prefix("host %s", discovery->report.name);
  }
  dart_gathered_release(&all);
  int shared = is_real;
  const dart_ret_t sent = DART_MPI(MPI_Bcast, &shared, 1, MPI_INT, 0, discovery->host);
  *origin = shared ? DART_ORIGIN_MACHINE : DART_ORIGIN_REPLACED;
  return result == DART_OK ? sent : result;
}

/* Collective over the leaders. Only unit 0 can fail alone. */
static dart_ret_t collect_hosts(discovery_t *discovery, dart_ret_t so_far) {
  MPI_Comm comm = discovery->leaders;
  const dart_host_report_t *own = &discovery->report;
  const int count = dart_size_of(comm);
  const bool is_root = dart_rank_in(comm) == 0;
  dart_buffer_t sample = {0};
  dart_buffer_t summary = {0};
  dart_buffer_t requests = {0};
  dart_buffer_t detail = {0};
  dart_gathered_t summaries;
  dart_gathered_t details;
  if (so_far == DART_OK && is_root)
    dart_exchange_sample(own, &sample);
  dart_ret_t result = dart_broadcast_bytes(comm, so_far, &sample);
  if (result == DART_OK)
    result = dart_exchange_summary(own, &sample, &summary);
  result = dart_gather_bytes(comm, result, &summary, &summaries);
  if (result == DART_OK && is_root)
    result = dart_exchange_requests(dart_gathered_messages(&summaries, count), &requests);
  result = dart_broadcast_bytes(comm, result, &requests);
  if (result == DART_OK)
    result = dart_exchange_details(own, dart_rank_in(comm), &requests, &detail);
  result = dart_gather_bytes(comm, result, &detail, &details);
  if (result == DART_OK && is_root)
    result = dart_exchange_job(&sample, dart_gathered_messages(&summaries, count),
                               dart_gathered_messages(&details, count), &discovery->job);
  dart_buffer_release(&sample);
  dart_buffer_release(&summary);
  dart_buffer_release(&requests);
  dart_buffer_release(&detail);
  dart_gathered_release(&summaries);
  dart_gathered_release(&details);
  return result;
}

/* Collective over all. Unit 0's job goes to the leaders, and from each to its host. */
static dart_ret_t spread_job(discovery_t *discovery, dart_ret_t so_far) {
  dart_buffer_t bytes = {0};
  if (so_far == DART_OK && discovery->job)
    dart_job_pack(discovery->job, &bytes);
  dart_ret_t result = so_far;
  if (discovery->leaders != MPI_COMM_NULL)
    result = dart_broadcast_bytes(discovery->leaders, result, &bytes);
  result = dart_broadcast_bytes(discovery->host, result, &bytes);
  dart_unpacker_t in = dart_unpacker_of(bytes.data, bytes.size);
  if (result == DART_OK && !discovery->job)
    result = dart_job_unpack(&in, &discovery->job);
  dart_buffer_release(&bytes);
  return dart_agree(discovery->all, result);
}

static dart_ret_t discover_machine(discovery_t *discovery, dart_origin_t *origin) {
  dart_ret_t result = survey_host(discovery, origin);
  if (discovery->leaders != MPI_COMM_NULL)
    result = collect_hosts(discovery, result);
  return spread_job(discovery, result);
}

static dart_ret_t apply_settings(void *messages, int32_t unit, dart_cpuset_t *mask,
                                 dart_unit_settings_t *settings) {
  (void)mask;
  dart_unpacker_t in = dart_message_of(*(const dart_messages_t *)messages, unit);
  dart_unit_settings_override(settings, dart_unit_settings_unpack(&in));
  return dart_unpack_status(&in);
}

/* Collective over all. The variables that describe one unit hold for a job from a file, too. */
static dart_ret_t take_settings(discovery_t *discovery, dart_ret_t so_far) {
  dart_unit_settings_t settings = {0};
  if (so_far == DART_OK)
    so_far = dart_unit_settings_from_environment(&settings);
  const int has_some = !dart_unit_settings_are_equal(settings, (dart_unit_settings_t){0});
  int any_has = 0;
  DART_TRY(DART_MPI(MPI_Allreduce, &has_some, &any_has, 1, MPI_INT, MPI_MAX, discovery->all));
  if (!any_has)
    return so_far;
  dart_buffer_t mine = {0};
  dart_unit_settings_pack(settings, &mine);
  dart_gathered_t all;
  dart_ret_t result = dart_gather_bytes(discovery->all, so_far, &mine, &all);
  dart_job_t *from_file = discovery->job;
  if (result == DART_OK && from_file) {
    dart_messages_t messages = dart_gathered_messages(&all, from_file->num_units);
    discovery->job = NULL;
    result = dart_job_rebind(from_file, apply_settings, &messages, &discovery->job);
    dart_job_destroy(from_file);
  }
  dart_buffer_release(&mine);
  dart_gathered_release(&all);
  return result;
}

static dart_ret_t load_job_file(discovery_t *discovery, const char *path) {
  const dart_ret_t result = dart_job_load(path, &discovery->job);
  if (result != DART_OK)
    return DART_FAIL_WITHIN(result == DART_ERR_NOTFOUND ? DART_ERR_INVAL : result, "DART_JOB_FILE");
  if (discovery->job->num_units != dart_size_of(discovery->all))
    return DART_FAIL(DART_ERR_INVAL, "DART_JOB_FILE: %s has %d units, and the job runs with %d",
                     path, discovery->job->num_units, dart_size_of(discovery->all));
  return DART_OK;
}

static dart_ret_t discover(discovery_t *discovery, dart_origin_t *origin) {
  const char *path = dart_rank_in(discovery->all) == 0 ? getenv("DART_JOB_FILE") : NULL;
  int is_from_file = path && *path;
  DART_TRY(DART_MPI(MPI_Bcast, &is_from_file, 1, MPI_INT, 0, discovery->all));
  DART_TRY(split_by_host(discovery));
  if (!is_from_file)
    return discover_machine(discovery, origin);
  *origin = DART_ORIGIN_JOB_FILE;
  const dart_ret_t loaded = path ? load_job_file(discovery, path) : DART_OK;
  return spread_job(discovery, take_settings(discovery, loaded));
}

static dart_ret_t find_nodes(MPI_Comm comm, dart_ret_t so_far, dart_origin_t *origin,
                             MPI_Comm *host, dart_job_t **job) {
  DART_TRY(dart_agree(comm, so_far));
  discovery_t discovery = {.all = comm, .host = MPI_COMM_NULL, .leaders = MPI_COMM_NULL};
  dart_origin_t unwanted;
  const dart_ret_t result = discover(&discovery, origin ? origin : &unwanted);
  if (host)
    *host = discovery.host;
  else
    dart_free_comm(&discovery.host);
  dart_free_comm(&discovery.leaders);
  dart_host_report_release(&discovery.report);
  if (result != DART_OK) {
    dart_job_destroy(discovery.job);
    return result;
  }
  if (dart_rank_in(comm) == 0)
    dart_log(DART_LOG_INFO, "the job has %d units on %d nodes", discovery.job->num_units,
             discovery.job->num_nodes);
  *job = discovery.job;
  return DART_OK;
}

dart_ret_t dart_discover_nodes(MPI_Comm comm, dart_ret_t so_far, dart_origin_t *origin,
                               dart_job_t **job) {
  return find_nodes(comm, so_far, origin, NULL, job);
}

dart_ret_t dart_discover(MPI_Comm comm, dart_ret_t so_far, dart_origin_t *origin,
                         dart_job_t **job) {
  return dart_discover_with_host(comm, so_far, origin, NULL, job);
}

dart_ret_t dart_discover_with_host(MPI_Comm comm, dart_ret_t so_far, dart_origin_t *origin,
                                   MPI_Comm *host, dart_job_t **job) {
  dart_origin_t found = DART_ORIGIN_MACHINE;
  DART_TRY(find_nodes(comm, so_far, &found, host, job));
  if (origin)
    *origin = found;
  const dart_ret_t result = dart_detect_network(comm, found == DART_ORIGIN_JOB_FILE, *job);
  if (result != DART_OK) {
    dart_job_destroy(*job);
    *job = NULL;
  }
  return result;
}
