/* Rank 0 runs the probe's algorithm, and tells one pair of node leaders at a time to measure. */
#include "mpi/network_probe.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#include "base/array.h"
#include "base/environment.h"
#include "base/log.h"
#include "discover/network_detect.h"
#include "job/job.h"
#include "mpi/collective.h"
#include "network/probe/probe.h"
#include "network/wiring.h"

enum {
  TAG_COMMAND = 1,
  TAG_PAYLOAD,
  TAG_TIMES
};

enum {
  DEFAULT_SECONDS = 60,
  MAX_SECONDS = 24 * 3600,
  SMALL_BYTES = 1,
  SMALL_ROUNDS = 12,
  LARGE_BYTES = 256 << 10, /* more than a rate-limited link lets through in one burst */
  LARGE_ROUNDS = 3,
  SPIN_NS = 50000,
  FIRST_SLEEP_NS = 20000,
  LEADER_SLEEP_NS = 500000,
  IDLE_SLEEP_NS = 20000000
};

enum {
  TIME_SMALL,
  TIME_LARGE,
  TIME_UNDISTURBED, /* of a small message during which the sender kept its CPU */
  NUM_TIMES
};

typedef enum {
  ROLE_STOP,
  ROLE_PING, /* sends first, and measures the time */
  ROLE_PONG
} role_t;

typedef struct {
  int role, partner;
} command_t;

typedef struct {
  MPI_Comm comm;
  const dart_job_t *job;
  dart_probe_options_t options;
  char *payload;
  double last_time;
} session_t;

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know that MPI_Test ends a request
#ifdef SMPI_H /* in a simulation waiting is free, polling is not, and nothing is preempted */

static dart_ret_t wait_for(MPI_Request *request, long max_sleep) {
  (void)max_sleep;
  return DART_MPI(MPI_Wait, request, MPI_STATUS_IGNORE);
}

static long times_preempted(void) {
  return 0;
}

#else

/*
 * MPI's own waiting spins, which would hold up the ranks that are being timed. With a `max_sleep`
 * of 0, this spins only briefly, and then yields to a partner on the same CPU.
 */
static dart_ret_t wait_for(MPI_Request *request, long max_sleep) {
  const double spin_until = MPI_Wtime() + SPIN_NS * 1e-9;
  for (long sleep_ns = FIRST_SLEEP_NS;; sleep_ns = DART_MIN(2 * sleep_ns, max_sleep)) {
    int is_done = 0;
    DART_TRY(DART_MPI(MPI_Test, request, &is_done, MPI_STATUS_IGNORE));
    if (is_done)
      return DART_OK;
    if (max_sleep > 0)
      nanosleep(&(struct timespec){.tv_nsec = sleep_ns}, NULL);
    else if (MPI_Wtime() > spin_until)
      sched_yield();
  }
}

static long times_preempted(void) {
  struct rusage usage;
  return getrusage(RUSAGE_THREAD, &usage) == 0 ? usage.ru_nivcsw : 0;
}

#endif

static dart_ret_t sleeping_receive(const session_t *session, void *items, int count,
                                   MPI_Datatype type, int from, int tag) {
  MPI_Request request = MPI_REQUEST_NULL;
  DART_TRY(DART_MPI(MPI_Irecv, items, count, type, from, tag, session->comm, &request));
  return wait_for(&request, LEADER_SLEEP_NS);
}

static dart_ret_t round_trip(const session_t *session, command_t command, int bytes) {
  for (int turn = 0; turn < 2; turn++) {
    MPI_Request request = MPI_REQUEST_NULL;
    DART_TRY((turn == 0) == (command.role == ROLE_PING)
                 ? DART_MPI(MPI_Isend, session->payload, bytes, MPI_BYTE, command.partner,
                            TAG_PAYLOAD, session->comm, &request)
                 : DART_MPI(MPI_Irecv, session->payload, bytes, MPI_BYTE, command.partner,
                            TAG_PAYLOAD, session->comm, &request));
    DART_TRY(wait_for(&request, 0));
  }
  return DART_OK;
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

/* Yields half the time of the fastest round trips. The first ones include waking and connecting. */
static dart_ret_t ping_pong(const session_t *session, command_t command, double times[NUM_TIMES]) {
  for (int kind = 0; kind < NUM_TIMES; kind++)
    times[kind] = INFINITY;
  for (int round = 0; round < SMALL_ROUNDS + LARGE_ROUNDS; round++) {
    const int kind = round < SMALL_ROUNDS ? TIME_SMALL : TIME_LARGE;
    const long preempted = command.role == ROLE_PING ? times_preempted() : 0;
    const double start = MPI_Wtime();
    DART_TRY(round_trip(session, command, kind == TIME_SMALL ? SMALL_BYTES : LARGE_BYTES));
    const double time = (MPI_Wtime() - start) / 2;
    times[kind] = fmin(times[kind], time);
    if (kind == TIME_SMALL && command.role == ROLE_PING && times_preempted() == preempted)
      times[TIME_UNDISTURBED] = fmin(times[TIME_UNDISTURBED], time);
  }
  return DART_OK;
}

static dart_ret_t send_command(const session_t *session, int to, role_t role, int partner) {
  const command_t command = {(int)role, partner};
  return DART_MPI(MPI_Send, &command, 2, MPI_INT, to, TAG_COMMAND, session->comm);
}

static dart_ret_t follow_commands(const session_t *session) {
  for (;;) {
    command_t command = {ROLE_STOP};
    double times[NUM_TIMES] = {0};
    DART_TRY(sleeping_receive(session, &command, 2, MPI_INT, 0, TAG_COMMAND));
    if (command.role == ROLE_STOP)
      return DART_OK;
    DART_TRY(ping_pong(session, command, times));
    if (command.role == ROLE_PING)
      DART_TRY(DART_MPI(MPI_Send, times, NUM_TIMES, MPI_DOUBLE, 0, TAG_TIMES, session->comm));
  }
}

static dart_ret_t measure(void *context, int32_t a, int32_t b, dart_timing_t *timing) {
  session_t *session = context;
  const int pinger = dart_node_leader(session->job, DART_MIN(a, b));
  const int ponger = dart_node_leader(session->job, DART_MAX(a, b));
  double times[NUM_TIMES] = {0};
  DART_TRY(send_command(session, ponger, ROLE_PONG, pinger));
  if (pinger == 0) {
    DART_TRY(ping_pong(session, (command_t){ROLE_PING, ponger}, times));
  } else {
    DART_TRY(send_command(session, pinger, ROLE_PING, ponger));
    DART_TRY(sleeping_receive(session, times, NUM_TIMES, MPI_DOUBLE, pinger, TAG_TIMES));
  }
  const double now = MPI_Wtime();
  *timing = (dart_timing_t){times[TIME_SMALL], times[TIME_LARGE] / LARGE_BYTES,
                            now - session->last_time, isinf(times[TIME_UNDISTURBED])};
  session->last_time = now;
  dart_log(DART_LOG_DEBUG, "probe: nodes %d and %d: %.0f ns, %.0f MB/s%s", a, b,
           1e9 * timing->latency, 1e-6 / timing->byte_time, timing->is_crowded ? ", crowded" : "");
  return DART_OK;
}

static void report_progress(void *context, const dart_probe_report_t *so_far) {
  const dart_probe_options_t *options = &((const session_t *)context)->options;
  if (options->on_progress)
    options->on_progress(so_far, options->context);
}

static dart_ret_t choose_budget(double *seconds) {
  if (*seconds > 0)
    return DART_OK;
  if (*seconds != 0)
    return DART_FAIL(DART_ERR_INVAL, "the probe's budget must not be negative");
  int32_t whole = DEFAULT_SECONDS;
  DART_TRY(dart_getenv_count("DART_PROBE_SECONDS", MAX_SECONDS, &whole));
  *seconds = whole;
  return DART_OK;
}

static dart_ret_t coordinate(session_t *session, dart_network_t **network,
                             dart_probe_report_t *report) {
  const char **names = dart_job_node_names(session->job);
  const dart_prober_t prober = {.num_hosts = session->job->num_nodes,
                                .names = names,
                                .budget_seconds = session->options.budget_seconds,
                                .measure = measure,
                                .on_progress = report_progress,
                                .context = session};
  session->last_time = MPI_Wtime();
  dart_ret_t result = names ? dart_probe_network(&prober, network, report) : DART_ERR_NOMEM;
  free(names);
  for (int32_t node = 1; node < session->job->num_nodes; node++) {
    const dart_ret_t sent =
        send_command(session, dart_node_leader(session->job, node), ROLE_STOP, 0);
    result = result == DART_OK ? sent : result;
  }
  return result;
}

static dart_ret_t sleeping_barrier(MPI_Comm comm) {
  MPI_Request request = MPI_REQUEST_NULL;
  DART_TRY(DART_MPI(MPI_Ibarrier, comm, &request));
  return wait_for(&request, IDLE_SLEEP_NS);
}

static dart_ret_t prepare(session_t *session, int rank) {
  const dart_job_t *job = session->job;
  if (dart_node_leader(job, job->num_nodes - 1) < 0)
    return DART_FAIL(DART_ERR_INVAL, "the node '%s' has no unit to measure from",
                     dart_job_node_name(job, job->num_nodes - 1));
  if (rank == 0)
    DART_TRY(choose_budget(&session->options.budget_seconds));
  if (dart_node_leader(job, dart_job_node_of(job, rank)) != rank)
    return DART_OK;
  session->payload = DART_NEW(char, LARGE_BYTES);
  return session->payload ? DART_OK : DART_ERR_NOMEM;
}

dart_ret_t dart_probe_job(dart_transport_t transport, const dart_job_t *job,
                          const dart_probe_options_t *options, dart_network_t **network,
                          dart_probe_report_t *report) {
  const dart_peer_set_t all = dart_peers_of(transport);
  MPI_Comm comm = dart_comm_of(transport.context);
  session_t session = {.comm = comm, .job = job};
  if (options)
    session.options = *options;
  *network = NULL;
  dart_ret_t result = dart_peers_agree(&all, prepare(&session, all.rank));
  if (result == DART_OK) {
    if (session.payload)
      result = all.rank == 0 ? coordinate(&session, network, report) : follow_commands(&session);
    const dart_ret_t waited = sleeping_barrier(comm);
    result = dart_peers_agree(&all, result == DART_OK ? waited : result);
  }
  free(session.payload);
  return dart_network_keep_if(result, network);
}
