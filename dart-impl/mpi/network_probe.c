/* Rank 0 runs the probe's algorithm, and tells one pair of node leaders at a time to measure. */
#include "mpi/network_probe.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#include "base/array.h"
#include "base/log.h"
#include "base/number.h"
#include "discover/network_detect.h"
#include "job/job.h"
#include "job/network.h"
#include "mpi/transport.h"
#include "network/probe/probe.h"

enum {
  TAG_ORDER = 1,
  TAG_BALL,
  TAG_TIMES
};

enum {
  DEFAULT_SECONDS = 60,
  MOST_SECONDS = 24 * 3600,
  SMALL_BYTES = 1,
  SMALL_ROUNDS = 12,
  LARGE_BYTES = 256 << 10, /* well past the bursts that a slow link lets through at full speed */
  LARGE_ROUNDS = 3,
  SPIN_NS = 50000,
  FIRST_NAP_NS = 20000,
  LEADER_NAP_NS = 500000,
  BYSTANDER_NAP_NS = 20000000
};

enum {
  TIME_SMALL,
  TIME_LARGE,
  TIME_UNDISTURBED, /* of a small message during which the sender kept its CPU */
  NUM_TIMES
};

typedef enum {
  ROLE_STOP,
  ROLE_SERVE, /* sends first, and keeps the time */
  ROLE_RETURN
} role_t;

typedef struct {
  int role, partner;
} order_t;

typedef struct {
  MPI_Comm comm;
  const dart_job_t *job;
  dart_probe_options_t options;
  char *ball;
  double last_time;
} court_t;

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know that MPI_Test ends a request
#ifdef SMPI_H /* in a simulation waiting is free, polling is not, and no CPU is ever lost */

static dart_ret_t wait_for(MPI_Request *request, long longest_nap) {
  (void)longest_nap;
  return DART_MPI(MPI_Wait, request, MPI_STATUS_IGNORE);
}

static long times_preempted(void) {
  return 0;
}

#else

/*
 * MPI's own waiting spins, which would hold up the ranks that are being timed. With no nap, this
 * spins only briefly, and then lets a partner on the same CPU run.
 */
static dart_ret_t wait_for(MPI_Request *request, long longest_nap) {
  const double spin_until = MPI_Wtime() + SPIN_NS * 1e-9;
  for (long nap = FIRST_NAP_NS;; nap = DART_MIN(2 * nap, longest_nap)) {
    int is_done = 0;
    DART_TRY(DART_MPI(MPI_Test, request, &is_done, MPI_STATUS_IGNORE));
    if (is_done)
      return DART_OK;
    if (longest_nap > 0)
      nanosleep(&(struct timespec){.tv_nsec = nap}, NULL);
    else if (MPI_Wtime() > spin_until)
      sched_yield();
  }
}

static long times_preempted(void) {
  struct rusage usage;
  return getrusage(RUSAGE_THREAD, &usage) == 0 ? usage.ru_nivcsw : 0;
}

#endif

static dart_ret_t receive_asleep(const court_t *court, void *items, int count, MPI_Datatype type,
                                 int from, int tag) {
  MPI_Request request = MPI_REQUEST_NULL;
  DART_TRY(DART_MPI(MPI_Irecv, items, count, type, from, tag, court->comm, &request));
  return wait_for(&request, LEADER_NAP_NS);
}

static dart_ret_t round_trip(const court_t *court, order_t order, int bytes) {
  for (int turn = 0; turn < 2; turn++) {
    MPI_Request request = MPI_REQUEST_NULL;
    DART_TRY((turn == 0) == (order.role == ROLE_SERVE)
                 ? DART_MPI(MPI_Isend, court->ball, bytes, MPI_BYTE, order.partner, TAG_BALL,
                            court->comm, &request)
                 : DART_MPI(MPI_Irecv, court->ball, bytes, MPI_BYTE, order.partner, TAG_BALL,
                            court->comm, &request));
    DART_TRY(wait_for(&request, 0));
  }
  return DART_OK;
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

/* Keeps half of the fastest round trips. The first also wake the partner, and connect to it. */
static dart_ret_t play(const court_t *court, order_t order, double times[NUM_TIMES]) {
  for (int kind = 0; kind < NUM_TIMES; kind++)
    times[kind] = INFINITY;
  for (int round = 0; round < SMALL_ROUNDS + LARGE_ROUNDS; round++) {
    const int kind = round < SMALL_ROUNDS ? TIME_SMALL : TIME_LARGE;
    const long preempted = order.role == ROLE_SERVE ? times_preempted() : 0;
    const double start = MPI_Wtime();
    DART_TRY(round_trip(court, order, kind == TIME_SMALL ? SMALL_BYTES : LARGE_BYTES));
    const double time = (MPI_Wtime() - start) / 2;
    times[kind] = fmin(times[kind], time);
    if (kind == TIME_SMALL && order.role == ROLE_SERVE && times_preempted() == preempted)
      times[TIME_UNDISTURBED] = fmin(times[TIME_UNDISTURBED], time);
  }
  return DART_OK;
}

static dart_ret_t send_order(const court_t *court, int to, role_t role, int partner) {
  const int words[] = {(int)role, partner};
  return DART_MPI(MPI_Send, words, 2, MPI_INT, to, TAG_ORDER, court->comm);
}

static dart_ret_t follow_orders(const court_t *court) {
  for (;;) {
    int words[2] = {ROLE_STOP};
    double times[NUM_TIMES] = {0};
    DART_TRY(receive_asleep(court, words, 2, MPI_INT, 0, TAG_ORDER));
    const order_t order = {words[0], words[1]};
    if (order.role == ROLE_STOP)
      return DART_OK;
    DART_TRY(play(court, order, times));
    if (order.role == ROLE_SERVE)
      DART_TRY(DART_MPI(MPI_Send, times, NUM_TIMES, MPI_DOUBLE, 0, TAG_TIMES, court->comm));
  }
}

static dart_ret_t measure(void *context, int32_t a, int32_t b, dart_timing_t *timing) {
  court_t *court = context;
  const int server = dart_node_leader(court->job, DART_MIN(a, b));
  const int returner = dart_node_leader(court->job, DART_MAX(a, b));
  double times[NUM_TIMES] = {0};
  DART_TRY(send_order(court, returner, ROLE_RETURN, server));
  if (server == 0) {
    DART_TRY(play(court, (order_t){ROLE_SERVE, returner}, times));
  } else {
    DART_TRY(send_order(court, server, ROLE_SERVE, returner));
    DART_TRY(receive_asleep(court, times, NUM_TIMES, MPI_DOUBLE, server, TAG_TIMES));
  }
  const double now = MPI_Wtime();
  *timing = (dart_timing_t){times[TIME_SMALL], times[TIME_LARGE] / LARGE_BYTES,
                            now - court->last_time, isinf(times[TIME_UNDISTURBED])};
  court->last_time = now;
  dart_log(DART_LOG_DEBUG, "probe: nodes %d and %d: %.0f ns, %.0f MB/s%s", a, b,
           1e9 * timing->latency, 1e-6 / timing->byte_time, timing->is_crowded ? ", crowded" : "");
  return DART_OK;
}

static void tell_progress(void *context, const dart_probe_report_t *so_far) {
  const dart_probe_options_t *options = &((const court_t *)context)->options;
  if (options->on_progress)
    options->on_progress(so_far, options->context);
}

static dart_ret_t settle_budget(double *seconds) {
  if (*seconds > 0)
    return DART_OK;
  if (*seconds != 0)
    return DART_FAIL(DART_ERR_INVAL, "the probe's budget must not be negative");
  const char *setting = getenv("DART_PROBE_SECONDS");
  int32_t whole = DEFAULT_SECONDS;
  if (setting && *setting)
    DART_TRY(dart_parse_int(setting, "DART_PROBE_SECONDS", 1, MOST_SECONDS, &whole));
  *seconds = whole;
  return DART_OK;
}

static dart_ret_t direct(court_t *court, dart_network_t **network, dart_probe_report_t *report) {
  const char **names = dart_job_node_names(court->job);
  const dart_prober_t prober = {.num_hosts = court->job->num_nodes,
                                .names = names,
                                .budget_seconds = court->options.budget_seconds,
                                .measure = measure,
                                .on_progress = tell_progress,
                                .context = court};
  court->last_time = MPI_Wtime();
  dart_ret_t result = names ? dart_probe_network(&prober, network, report) : DART_ERR_NOMEM;
  free(names);
  for (int32_t node = 1; node < court->job->num_nodes; node++) {
    const dart_ret_t sent = send_order(court, dart_node_leader(court->job, node), ROLE_STOP, 0);
    result = result == DART_OK ? sent : result;
  }
  return result;
}

static dart_ret_t meet_asleep(MPI_Comm comm) {
  MPI_Request request = MPI_REQUEST_NULL;
  DART_TRY(DART_MPI(MPI_Ibarrier, comm, &request));
  return wait_for(&request, BYSTANDER_NAP_NS);
}

static dart_ret_t prepare(court_t *court, int rank) {
  const dart_job_t *job = court->job;
  if (dart_node_leader(job, job->num_nodes - 1) < 0)
    return DART_FAIL(DART_ERR_INVAL, "the node '%s' has no unit to measure from",
                     dart_job_node_name(job, job->num_nodes - 1));
  if (rank == 0)
    DART_TRY(settle_budget(&court->options.budget_seconds));
  if (dart_node_leader(job, dart_job_node_of(job, rank)) != rank)
    return DART_OK;
  court->ball = DART_NEW(char, LARGE_BYTES);
  return court->ball ? DART_OK : DART_ERR_NOMEM;
}

dart_ret_t dart_probe_job(dart_transport_t transport, const dart_job_t *job,
                          const dart_probe_options_t *options, dart_network_t **network,
                          dart_probe_report_t *report) {
  const dart_peers_t all = dart_peers_of(transport);
  MPI_Comm comm = dart_comm_of(transport.context);
  court_t court = {.comm = comm, .job = job};
  if (options)
    court.options = *options;
  *network = NULL;
  dart_ret_t result = dart_peers_agree(&all, prepare(&court, all.rank));
  if (result == DART_OK) {
    if (court.ball)
      result = all.rank == 0 ? direct(&court, network, report) : follow_orders(&court);
    const dart_ret_t met = meet_asleep(comm);
    result = dart_peers_agree(&all, result == DART_OK ? met : result);
  }
  free(court.ball);
  if (result != DART_OK) {
    dart_network_destroy(*network);
    *network = NULL;
  }
  return result;
}
