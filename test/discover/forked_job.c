#include "discover/forked_job.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/test.h"

enum {
  MAX_BYTES = 1 << 16,
  MAX_SPLITS = 4,
  TIMEOUT_SECONDS = 60,
  NO_NAMESPACES = 77
};

typedef struct {
  pthread_barrier_t barrier;
  int size;
  char slots[UNITS][MAX_BYTES];
} channel_t;

typedef struct {
  channel_t *channel;
  int rank;
} endpoint_t;

static struct {
  channel_t all, parts[MAX_SPLITS][UNITS];
  outcome_t outcomes[UNITS];
} * shared;

static const forked_job_t *job;
static int unit, num_splits, live_parts;
static endpoint_t endpoints[MAX_SPLITS];

static void open_channel(channel_t *channel, int size) {
  pthread_barrierattr_t attributes;
  pthread_barrierattr_init(&attributes);
  pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_barrier_init(&channel->barrier, &attributes, (unsigned)size);
  channel->size = size;
}

/* Afterwards, and until the next call, each rank's bytes are in its slot. */
static channel_t *post(const endpoint_t *self, const void *mine, size_t bytes) {
  if (bytes > MAX_BYTES)
    abort();
  pthread_barrier_wait(&self->channel->barrier);
  memcpy(self->channel->slots[self->rank], mine, bytes);
  pthread_barrier_wait(&self->channel->barrier);
  return self->channel;
}

static void collect(const endpoint_t *self, const void *mine, size_t bytes, char *all) {
  const channel_t *channel = post(self, mine, bytes);
  for (int rank = 0; all && rank < channel->size; rank++)
    memcpy(all + rank * bytes, channel->slots[rank], bytes);
}

static int allgather(void *context, const void *mine, size_t bytes, void *all) {
  shared->outcomes[unit].received_bytes += (int64_t)bytes * UNITS;
  const int call = ++shared->outcomes[unit].allgathers;
  if (job->failing_call > 0 && call > job->failing_call)
    return ALLGATHER_ERROR;
  collect(context, mine, bytes, all);
  return call == job->failing_call && unit == job->victim ? ALLGATHER_ERROR : 0;
}

static dart_ret_t minimum(void *context, int mine, int *lowest) {
  int all[UNITS] = {0};
  collect(context, &mine, sizeof mine, (char *)all);
  *lowest = mine;
  for (int rank = 0; rank < ((endpoint_t *)context)->channel->size; rank++)
    *lowest = DART_MIN(*lowest, all[rank]);
  return DART_OK;
}

static dart_ret_t bitwise_or(void *context, uint32_t mine, uint32_t *united) {
  uint32_t all[UNITS] = {0};
  collect(context, &mine, sizeof mine, (char *)all);
  *united = 0;
  for (int rank = 0; rank < UNITS; rank++)
    *united |= all[rank];
  return DART_OK;
}

static dart_ret_t broadcast(void *context, void *data, int bytes, int root) {
  memcpy(data, post(context, data, bytes)->slots[root], bytes);
  return DART_OK;
}

static dart_ret_t gather(void *context, const void *mine, int bytes, void *all) {
  collect(context, mine, bytes, all);
  return DART_OK;
}

static dart_ret_t gatherv(void *context, const void *mine, int bytes, void *all, const int *sizes,
                          const int *starts) {
  const channel_t *channel = post(context, mine, bytes);
  for (int rank = 0; all && rank < channel->size; rank++)
    memcpy((char *)all + starts[rank], channel->slots[rank], sizes[rank]);
  return DART_OK;
}

static dart_transport_t transport_of(endpoint_t *self);

static dart_ret_t split_by(endpoint_t *self, int color, int key, dart_transport_t *part) {
  int all[UNITS][2] = {0};
  collect(self, (int[]){color, key}, sizeof *all, (char *)all);
  endpoint_t *made = &endpoints[num_splits];
  *made = (endpoint_t){&shared->parts[num_splits++][color]};
  int size = 0;
  for (int rank = 0; rank < UNITS; rank++)
    if (all[rank][0] == color && all[rank][1] >= 0) {
      size++;
      made->rank += all[rank][1] < key;
    }
  if (key >= 0 && made->rank == 0)
    open_channel(made->channel, size);
  post(self, "", 0);
  if (key >= 0)
    *part = transport_of(made);
  live_parts += key >= 0;
  return DART_OK;
}

static dart_ret_t split(void *context, int key, dart_transport_t *part) {
  return split_by(context, 0, key, part);
}

static dart_ret_t split_by_host(void *context, dart_transport_t *part) {
  return split_by(context, job->host_of ? job->host_of[unit] : 0, unit, part);
}

static void destroy(void *context) {
  (void)context;
  live_parts--;
}

static dart_transport_t transport_of(endpoint_t *self) {
  const unsigned has = job->operations;
  return (dart_transport_t){.rank = self->rank,
                            .size = self->channel->size,
                            .context = self,
                            .allgather = allgather,
                            .minimum = has & WITH_MINIMUM ? minimum : NULL,
                            .bitwise_or = has & WITH_MINIMUM ? bitwise_or : NULL,
                            .broadcast = has & WITH_BROADCAST ? broadcast : NULL,
                            .gather = has & WITH_GATHER ? gather : NULL,
                            .gatherv = has & WITH_GATHER ? gatherv : NULL,
                            .split = has & WITH_SPLIT ? split : NULL,
                            .split_by_host = has & WITH_SPLIT_BY_HOST ? split_by_host : NULL,
                            .destroy = has & (WITH_SPLIT | WITH_SPLIT_BY_HOST) ? destroy : NULL};
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): LeakSanitizer's name
extern int __lsan_do_recoverable_leak_check(void) __attribute__((weak));

void forked_check_leaks(void) {
  require(!__lsan_do_recoverable_leak_check || __lsan_do_recoverable_leak_check() == 0);
}

static int run_unit(void) {
  /* Otherwise cmocka would go on to the next test in this process. */
  setenv("CMOCKA_TEST_ABORT", "1", 1);
  signal(SIGSEGV, SIG_DFL);
  alarm(TIMEOUT_SECONDS);
  outcome_t *outcome = &shared->outcomes[unit];
  outcome->code = job->body(transport_of(&(endpoint_t){&shared->all, unit}), outcome);
  snprintf(outcome->text, sizeof outcome->text, "%s", dart_last_error());
  return live_parts != 0;
}

static int wait_for_children(void) {
  int worst = 0;
  for (int status = 0; wait(&status) > 0;)
    worst = DART_MAX(worst, WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
  return worst;
}

static int run_host(int host) {
  if (job->host_of && (unshare(CLONE_NEWUSER | CLONE_NEWUTS) != 0 ||
                       sethostname(job->host_names[host], strlen(job->host_names[host])) != 0))
    return NO_NAMESPACES;
  for (unit = 0; unit < UNITS; unit++)
    if ((!job->host_of || job->host_of[unit] == host) && fork() == 0)
      _exit(run_unit());
  return wait_for_children();
}

void run_forked_job(const forked_job_t *to_run, outcome_t outcomes[UNITS]) {
  job = to_run;
  shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  require(shared != MAP_FAILED);
  open_channel(&shared->all, UNITS);
  int num_hosts = 1;
  for (int i = 0; job->host_of && i < UNITS; i++)
    num_hosts = DART_MAX(num_hosts, job->host_of[i] + 1);
  for (int host = 0; host < num_hosts; host++)
    if (fork() == 0)
      _exit(run_host(host));
  const int status = wait_for_children();
  memcpy(outcomes, shared->outcomes, sizeof shared->outcomes);
  munmap(shared, sizeof *shared);
  if (status == NO_NAMESPACES)
    skip();
  assert_int_equal(status, 0);
}
