#include "hardware/trial.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/array.h"
#include "hardware/affinity.h"
#include "hardware/pages.h"
#include "hardware/papi_cycles.h"

/* A call of a built-in kernel takes some tens of microseconds. */
enum {
  NUM_CHAINS = 16, /* of sums that do not wait for one another */
  NUM_ROUNDS = 4096,
  CHUNK_BYTES = 256 << 10
};

/* Lets clocks rise, the scheduler settle, and late units start, before anything counts. */
static const double warm_up_part = 0.1;

typedef struct {
  dart_trial_t *trial;
  pthread_t thread;
  char *pages; /* two halves; NULL unless the kernel streams, or if there was no room */
  size_t offset;
  double seed;
  dart_measurement_t measured;
} worker_t;

struct dart_trial {
  dart_trial_spec_t spec;
  size_t half_bytes; /* 0 unless the kernel streams */
  worker_t *workers; /* the first is the calling thread */
  int32_t num_started;
  dart_cycle_counter_t counter;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  int32_t num_ready; /* these two are under the lock */
  bool may_start;
  atomic_int num_measured;
  atomic_bool must_stop;
};

static double seconds_on(clockid_t clock) {
  struct timespec now = {0};
  clock_gettime(clock, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double compute(worker_t *worker) {
  double chains[NUM_CHAINS];
  for (int i = 0; i < NUM_CHAINS; i++)
    chains[i] = worker->seed + i;
  for (int round = 0; round < NUM_ROUNDS; round++)
    for (int i = 0; i < NUM_CHAINS; i++)
      chains[i] = chains[i] * 0.9999 + 0.0001;
  double sum = 0;
  for (int i = 0; i < NUM_CHAINS; i++)
    sum += chains[i];
  worker->seed = sum / NUM_CHAINS;
  return 2.0 * NUM_CHAINS * NUM_ROUNDS;
}

/* The C library's copy is tuned for each CPU, whatever flags this library was built with. */
static double stream(worker_t *worker) {
  const size_t half_bytes = worker->trial->half_bytes;
  char *chunk = worker->pages + worker->offset;
  memcpy(chunk + half_bytes, chunk, CHUNK_BYTES);
  worker->offset = (worker->offset + CHUNK_BYTES) % half_bytes;
  return 2.0 * CHUNK_BYTES;
}

/* Yields the amount of work that it did. */
static double call_kernel(worker_t *worker) {
  const dart_trial_spec_t *spec = &worker->trial->spec;
  if (!spec->function)
    return worker->pages ? stream(worker) : compute(worker);
  spec->function(spec->context);
  return 1;
}

static double work_until(worker_t *worker, double end) {
  double work = 0;
  do
    work += call_kernel(worker);
  while (seconds_on(CLOCK_MONOTONIC) < end);
  return work;
}

static void measure(worker_t *worker, const dart_cycle_counter_t *counter) {
  const dart_trial_spec_t *spec = &worker->trial->spec;
  /* The caller's kernel may have threads of its own. */
  const clockid_t cpu_clock = spec->function ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_THREAD_CPUTIME_ID;
  work_until(worker, seconds_on(CLOCK_MONOTONIC) + warm_up_part * spec->seconds);
  const double start = seconds_on(CLOCK_MONOTONIC);
  const double cpu_start = seconds_on(cpu_clock);
  const int64_t first_cycle = dart_cycles_read(counter);
  const double work = work_until(worker, start + spec->seconds);
  const int64_t cycles = dart_cycles_read(counter) - first_cycle;
  const double cpu_seconds = seconds_on(cpu_clock) - cpu_start;
  const double end = seconds_on(CLOCK_MONOTONIC);
  const double seconds = DART_MAX(end - start, spec->seconds);
  worker->measured = (dart_measurement_t){
      .rate = work / seconds,
      .cpus = cpu_seconds / seconds,
      .mhz = first_cycle >= 0 && cycles > 0 ? (double)cycles / seconds / 1e6 : -1};
  atomic_fetch_add(&worker->trial->num_measured, 1);
}

/* Each thread writes its pages first, so that they are in the memory nearest to it. */
static void fill_pages(worker_t *worker) {
  const size_t bytes = 2 * worker->trial->half_bytes;
  void *pages = NULL;
  if (bytes > 0 && dart_pages_map(bytes, &pages) == DART_OK)
    worker->pages = memset(pages, 1, bytes);
}

static void *run_worker(void *argument) {
  worker_t *worker = argument;
  dart_trial_t *trial = worker->trial;
  /* It inherits the mask of a thread that may be pinned. After a refusal it measures that mask. */
  if (trial->spec.cpus.count > 0)
    dart_affinity_pin_thread(trial->spec.cpus);
  fill_pages(worker);
  pthread_mutex_lock(&trial->lock);
  trial->num_ready++;
  pthread_cond_broadcast(&trial->changed);
  while (!trial->may_start)
    pthread_cond_wait(&trial->changed, &trial->lock);
  pthread_mutex_unlock(&trial->lock);
  if (!atomic_load(&trial->must_stop))
    measure(worker, &(dart_cycle_counter_t){0});
  while (!atomic_load(&trial->must_stop))
    call_kernel(worker);
  return NULL;
}

static dart_ret_t start_workers(dart_trial_t *trial) {
  trial->workers[0].trial = trial;
  for (trial->num_started = 1; trial->num_started < trial->spec.num_threads; trial->num_started++) {
    worker_t *worker = &trial->workers[trial->num_started];
    worker->trial = trial;
    const int error = pthread_create(&worker->thread, NULL, run_worker, worker);
    if (error != 0)
      return DART_FAIL(DART_ERR_OTHER, "cannot start %d threads to measure with: %s",
                       trial->spec.num_threads, strerror(error));
  }
  fill_pages(&trial->workers[0]);
  pthread_mutex_lock(&trial->lock);
  while (trial->num_ready < trial->num_started - 1)
    pthread_cond_wait(&trial->changed, &trial->lock);
  pthread_mutex_unlock(&trial->lock);
  for (int32_t i = 0; i < trial->num_started; i++)
    if (trial->half_bytes > 0 && !trial->workers[i].pages)
      return DART_FAIL(DART_ERR_NOMEM, "cannot allocate %zu bytes a thread to measure with",
                       2 * trial->half_bytes);
  return DART_OK;
}

dart_ret_t dart_trial_prepare(const dart_trial_spec_t *spec, dart_trial_t **trial) {
  dart_trial_t *made = *trial = DART_NEW(dart_trial_t, 1);
  if (!made)
    return DART_ERR_NOMEM;
  const bool streams = !spec->function && spec->kernel == DART_KERNEL_MEMORY;
  *made =
      (dart_trial_t){.spec = *spec,
                     .half_bytes = streams ? (spec->bytes / 2 / CHUNK_BYTES + 1) * CHUNK_BYTES : 0,
                     .workers = DART_NEW(worker_t, spec->num_threads),
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER};
  if (!made->workers)
    return DART_ERR_NOMEM;
  DART_TRY(start_workers(made));
  if (spec->counts_cycles)
    made->counter = dart_cycles_start();
  return DART_OK;
}

static void let_workers_go(dart_trial_t *trial) {
  pthread_mutex_lock(&trial->lock);
  trial->may_start = true;
  pthread_cond_broadcast(&trial->changed);
  pthread_mutex_unlock(&trial->lock);
}

dart_measurement_t dart_trial_run(dart_trial_t *trial) {
  let_workers_go(trial);
  measure(&trial->workers[0], &trial->counter);
  while (atomic_load(&trial->num_measured) < trial->num_started)
    dart_trial_keep_busy(trial);
  dart_measurement_t sum = trial->workers[0].measured;
  for (int32_t i = 1; i < trial->num_started; i++) {
    sum.rate += trial->workers[i].measured.rate;
    sum.cpus += trial->workers[i].measured.cpus;
  }
  return sum;
}

void dart_trial_keep_busy(dart_trial_t *trial) {
  call_kernel(&trial->workers[0]);
}

void dart_trial_end(dart_trial_t *trial) {
  if (!trial)
    return;
  atomic_store(&trial->must_stop, true);
  let_workers_go(trial);
  for (int32_t i = 0; i < trial->num_started; i++) {
    if (i > 0)
      pthread_join(trial->workers[i].thread, NULL);
    if (trial->workers[i].pages)
      dart_pages_unmap(trial->workers[i].pages, 2 * trial->half_bytes);
  }
  dart_cycles_stop(&trial->counter);
  pthread_cond_destroy(&trial->changed);
  pthread_mutex_destroy(&trial->lock);
  free(trial->workers);
  free(trial);
}
