#include "hardware/benchmark.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/array.h"
#include "hardware/affinity.h"
#include "hardware/pages.h"
#include "hardware/papi_calls.h"

/* A call of a built-in kernel takes some tens of microseconds. */
enum {
  NUM_CHAINS = 16, /* of independent multiply-adds */
  NUM_ROUNDS = 4096,
  CHUNK_BYTES = 256 << 10
};

/* Lets clocks rise, the scheduler settle, and late units start, before timing begins. */
static const double warm_up_part = 0.1;

typedef struct {
  dart_benchmark_t *benchmark;
  pthread_t thread;
  char *pages; /* two halves; NULL unless the kernel streams, or if there was no room */
  size_t offset;
  double seed;
  dart_measurement_t measured;
} worker_t;

struct dart_benchmark {
  dart_benchmark_spec_t spec;
  size_t half_bytes; /* 0 unless the kernel streams */
  worker_t *workers; /* the first is the calling thread */
  int32_t num_started;
  dart_cycle_counter_t counter;
  sem_t ready, may_start;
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
  const size_t half_bytes = worker->benchmark->half_bytes;
  char *chunk = worker->pages + worker->offset;
  memcpy(chunk + half_bytes, chunk, CHUNK_BYTES);
  worker->offset = (worker->offset + CHUNK_BYTES) % half_bytes;
  return 2.0 * CHUNK_BYTES;
}

/* Yields the amount of work that it did. */
static double call_kernel(worker_t *worker) {
  const dart_benchmark_spec_t *spec = &worker->benchmark->spec;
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
  const dart_benchmark_spec_t *spec = &worker->benchmark->spec;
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
  atomic_fetch_add(&worker->benchmark->num_measured, 1);
}

/* Each thread writes its pages first, so that they are in the memory nearest to it. */
static void fill_pages(worker_t *worker) {
  const size_t bytes = 2 * worker->benchmark->half_bytes;
  void *pages = NULL;
  if (bytes > 0 && dart_pages_map(bytes, &pages) == DART_OK)
    worker->pages = memset(pages, 1, bytes);
}

static void wait_for(sem_t *semaphore) {
  while (sem_wait(semaphore) != 0 && errno == EINTR)
    continue;
}

static void *run_worker(void *argument) {
  worker_t *worker = argument;
  dart_benchmark_t *benchmark = worker->benchmark;
  /* It inherits the mask of a thread that may be pinned. If this fails, it keeps that mask. */
  if (benchmark->spec.cpus.count > 0)
    dart_affinity_pin_thread(benchmark->spec.cpus);
  fill_pages(worker);
  sem_post(&benchmark->ready);
  wait_for(&benchmark->may_start);
  sem_post(&benchmark->may_start); /* for the next thread */
  if (!atomic_load(&benchmark->must_stop))
    measure(worker, &(dart_cycle_counter_t){0});
  while (!atomic_load(&benchmark->must_stop))
    call_kernel(worker);
  return NULL;
}

static dart_ret_t start_workers(dart_benchmark_t *benchmark) {
  benchmark->workers[0].benchmark = benchmark;
  for (benchmark->num_started = 1; benchmark->num_started < benchmark->spec.num_threads;
       benchmark->num_started++) {
    worker_t *worker = &benchmark->workers[benchmark->num_started];
    worker->benchmark = benchmark;
    const int error = pthread_create(&worker->thread, NULL, run_worker, worker);
    if (error != 0)
      return DART_FAIL(DART_ERR_OTHER, "cannot start %d threads to measure with: %s",
                       benchmark->spec.num_threads, strerror(error));
  }
  fill_pages(&benchmark->workers[0]);
  for (int32_t i = 1; i < benchmark->num_started; i++)
    wait_for(&benchmark->ready);
  for (int32_t i = 0; i < benchmark->num_started; i++)
    if (benchmark->half_bytes > 0 && !benchmark->workers[i].pages)
      return DART_FAIL(DART_ERR_NOMEM, "cannot allocate %zu bytes a thread to measure with",
                       2 * benchmark->half_bytes);
  return DART_OK;
}

dart_ret_t dart_benchmark_prepare(const dart_benchmark_spec_t *spec, dart_benchmark_t **benchmark) {
  dart_benchmark_t *made = *benchmark = DART_NEW(dart_benchmark_t, 1);
  if (!made)
    return DART_ERR_NOMEM;
  made->spec = *spec;
  if (!spec->function && spec->kernel == DART_KERNEL_MEMORY)
    made->half_bytes = (spec->bytes / 2 / CHUNK_BYTES + 1) * CHUNK_BYTES;
  sem_init(&made->ready, 0, 0);
  sem_init(&made->may_start, 0, 0);
  DART_TRY(DART_ALLOC(made->workers, spec->num_threads));
  DART_TRY(start_workers(made));
  if (spec->counts_cycles)
    made->counter = dart_cycles_start();
  return DART_OK;
}

dart_measurement_t dart_benchmark_run(dart_benchmark_t *benchmark) {
  sem_post(&benchmark->may_start);
  measure(&benchmark->workers[0], &benchmark->counter);
  while (atomic_load(&benchmark->num_measured) < benchmark->num_started)
    dart_benchmark_keep_busy(benchmark);
  dart_measurement_t sum = benchmark->workers[0].measured;
  for (int32_t i = 1; i < benchmark->num_started; i++) {
    sum.rate += benchmark->workers[i].measured.rate;
    sum.cpus += benchmark->workers[i].measured.cpus;
  }
  return sum;
}

void dart_benchmark_keep_busy(dart_benchmark_t *benchmark) {
  call_kernel(&benchmark->workers[0]);
}

void dart_benchmark_end(dart_benchmark_t *benchmark) {
  if (!benchmark)
    return;
  atomic_store(&benchmark->must_stop, true);
  sem_post(&benchmark->may_start);
  for (int32_t i = 0; i < benchmark->num_started; i++) {
    if (i > 0)
      pthread_join(benchmark->workers[i].thread, NULL);
    if (benchmark->workers[i].pages)
      dart_pages_unmap(benchmark->workers[i].pages, 2 * benchmark->half_bytes);
  }
  dart_cycles_stop(&benchmark->counter);
  sem_destroy(&benchmark->ready);
  sem_destroy(&benchmark->may_start);
  free(benchmark->workers);
  free(benchmark);
}
