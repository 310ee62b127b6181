/* Weights from timing all of a team's units at once. */
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/intern.h"
#include "domain/weights.h"
#include "hardware/benchmark.h"
#include "live/live.h"

enum {
  CALLERS_KERNEL = -1,
  MIN_STREAM_BYTES = 8 << 20,
  MAX_STREAM_BYTES = 256 << 20,
  STREAM_OVER_CACHES = 4
};

/* Several public calls end here, so the message names none. */
#define CHECK_GIVEN(pointer) ((pointer) ? DART_OK : DART_FAIL(DART_ERR_INVAL, #pointer " is NULL"))

static const double default_seconds = 0.2;

/* Together, the host's threads stream through several times what its caches hold. */
static size_t stream_bytes(const dart_host_class_t *host_class, int32_t num_threads) {
  const dart_layout_t *layout = host_class->layout;
  double cached = layout->num_caches > 0 ? 0 : MAX_STREAM_BYTES;
  for (int32_t i = 0; i < layout->num_caches; i++)
    cached += (double)DART_MAX(layout->caches[i].bytes, 0);
  const double each = STREAM_OVER_CACHES * cached / host_class->bindings.count / num_threads;
  return (size_t)fmin(fmax(each, MIN_STREAM_BYTES), MAX_STREAM_BYTES);
}

static dart_ret_t plan_threads(const dart_job_t *job, int num_threads,
                               dart_benchmark_spec_t *spec) {
  DART_TRY(dart_live_check(job));
  if (num_threads < 0 || num_threads > DART_LIMIT_CPUS)
    return DART_FAIL(DART_ERR_INVAL, "the number of threads is %d, and must be from 0 to %d",
                     num_threads, DART_LIMIT_CPUS);
  const dart_place_t place = dart_job_locate(job, job->own.unit);
  const dart_binding_t *binding = dart_job_binding(job, place);
  const int32_t limit = dart_job_share(job, place)->thread_limit;
  const int32_t stated = binding->settings.omp_threads;
  spec->num_threads = num_threads > 0 ? num_threads : stated > 0 ? DART_MIN(stated, limit) : limit;
  /* A described machine's CPUs and thread limit do not apply to the real one. */
  if (job->own.origin == DART_ORIGIN_MACHINE)
    spec->cpus = binding->mask;
  else if (num_threads == 0)
    spec->num_threads = 1;
  spec->bytes = stream_bytes(dart_job_host_class(job, place.host), spec->num_threads);
  return DART_OK;
}

static void keep_busy(void *benchmark) {
  dart_benchmark_keep_busy(benchmark);
}

/*
 * A unit that stopped early would free its CPU and memory bus, and speed up those still timed.
 * An allgather cannot be polled, so without a busy barrier only the unit's other threads go on.
 */
static dart_ret_t work_until_all_are_done(const dart_peer_set_t *team,
                                          dart_benchmark_t *benchmark) {
  if (team->transport.busy_barrier)
    return team->transport.busy_barrier(team->transport.context, keep_busy, benchmark);
  return dart_peers_agree(team, DART_OK);
}

static dart_ret_t measure(const dart_peer_set_t *team, dart_ret_t so_far,
                          dart_benchmark_spec_t spec, double *weights, dart_measurement_t *own) {
  if (so_far == DART_OK && !(spec.seconds >= 0 && spec.seconds <= DART_LIMIT_MEASURE_SECONDS))
    so_far = DART_FAIL(DART_ERR_INVAL, "the time to measure for must be from 0 to %d seconds",
                       DART_LIMIT_MEASURE_SECONDS);
  DART_TRY(dart_peers_agree_on(team, so_far, spec.function ? CALLERS_KERNEL : (int)spec.kernel,
                               "kernel"));
  spec.seconds = spec.seconds > 0 ? fmax(spec.seconds, 1e-6) : default_seconds;
  spec.counts_cycles = own != NULL;
  dart_benchmark_t *benchmark = NULL;
  dart_measurement_t measured = {0};
  dart_ret_t result = dart_peers_agree(team, dart_benchmark_prepare(&spec, &benchmark));
  if (result == DART_OK) {
    measured = dart_benchmark_run(benchmark);
    result = work_until_all_are_done(team, benchmark);
  }
  dart_benchmark_end(benchmark);
  DART_TRY(result);
  DART_TRY(dart_peers_allgather(team, &measured.rate, sizeof measured.rate, weights));
  const int count = team->size;
  double sum = 0;
  for (int unit = 0; unit < count; unit++)
    sum += weights[unit];
  for (int unit = 0; unit < count; unit++)
    weights[unit] /= sum / count;
  if (own)
    *own = measured;
  return DART_OK;
}

dart_ret_t dart_live_measure(const dart_peer_set_t *team, const dart_job_t *job,
                             dart_kernel_t kernel, int num_threads, double seconds,
                             double *weights_out, dart_measurement_t *own_out) {
  dart_benchmark_spec_t spec = {.kernel = kernel, .seconds = seconds};
  dart_ret_t result = CHECK_GIVEN(weights_out);
  if (result == DART_OK && kernel != DART_KERNEL_COMPUTE && kernel != DART_KERNEL_MEMORY)
    result = DART_FAIL(DART_ERR_INVAL, "%d is neither DART_KERNEL_COMPUTE nor DART_KERNEL_MEMORY",
                       (int)kernel);
  if (result == DART_OK)
    result = plan_threads(job, num_threads, &spec);
  return measure(team, result, spec, weights_out, own_out);
}

dart_ret_t dart_live_measure_with(const dart_peer_set_t *team, dart_kernel_function_t *kernel,
                                  void *context, double seconds, double *weights_out,
                                  dart_measurement_t *own_out) {
  const dart_benchmark_spec_t spec = {
      .function = kernel, .context = context, .num_threads = 1, .seconds = seconds};
  return measure(team, kernel ? CHECK_GIVEN(weights_out) : CHECK_GIVEN(kernel), spec, weights_out,
                 own_out);
}

dart_ret_t dart_live_adjust(const dart_peer_set_t *team, double step_seconds, double damping,
                            double *weights) {
  const int count = team->size;
  double *times = DART_NEW(double, count);
  dart_ret_t result = times ? CHECK_GIVEN(weights) : DART_ERR_NOMEM;
  if (result == DART_OK)
    result = dart_weights_check(weights, count);
  /* With equal arguments, all units get the same weights or the same error. */
  const uint64_t hash = result == DART_OK ? dart_hash(weights, (size_t)count * sizeof *weights) ^
                                                dart_hash(&damping, sizeof damping) >> 1
                                          : 0;
  result = dart_peers_agree_on(team, result, (int64_t)(hash >> 1), "weights and damping");
  if (result == DART_OK)
    result = dart_peers_allgather(team, &step_seconds, sizeof step_seconds, times);
  if (result == DART_OK)
    result = dart_weights_adjust(count, times, damping, weights);
  free(times);
  return result;
}
