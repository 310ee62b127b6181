/* Weights from timing all of a team's units at once. */
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/intern.h"
#include "domain/weights.h"
#include "hardware/benchmark.h"
#include "mpi/runtime.h"

enum {
  CALLERS_KERNEL = -1,
  MIN_STREAM_BYTES = 8 << 20,
  MAX_STREAM_BYTES = 256 << 20,
  STREAM_OVER_CACHES = 4
};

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

static dart_ret_t plan_threads(int num_threads, dart_benchmark_spec_t *spec) {
  if (num_threads < 0 || num_threads > DART_LIMIT_CPUS)
    return DART_FAIL(DART_ERR_INVAL, "the number of threads is %d, and must be from 0 to %d",
                     num_threads, DART_LIMIT_CPUS);
  const dart_job_t *job = dart_runtime.job;
  const dart_place_t place = dart_job_locate(job, dart_runtime.my_id);
  const dart_binding_t *binding = dart_job_binding(job, place);
  const int32_t limit = dart_job_share(job, place)->thread_limit;
  const int32_t stated = binding->settings.omp_threads;
  spec->num_threads = num_threads > 0 ? num_threads : stated > 0 ? DART_MIN(stated, limit) : limit;
  /* A described machine's CPUs and thread limit do not apply to the real one. */
  if (dart_runtime.origin == DART_ORIGIN_MACHINE)
    spec->cpus = binding->mask;
  else if (num_threads == 0)
    spec->num_threads = 1;
  spec->bytes = stream_bytes(dart_job_host_class(job, place.host), spec->num_threads);
  return DART_OK;
}

/* A unit that stopped early would free its CPU and memory bus, and speed up those still timed. */
static dart_ret_t work_until_all_are_done(MPI_Comm comm, dart_benchmark_t *benchmark) {
  MPI_Request request = MPI_REQUEST_NULL;
  DART_TRY(DART_MPI(MPI_Ibarrier, comm, &request));
  for (;;) {
    int are_done = 0;
    DART_TRY(DART_MPI(MPI_Test, &request, &are_done, MPI_STATUS_IGNORE));
    if (are_done)
      return DART_OK;
    dart_benchmark_keep_busy(benchmark);
  }
}

static dart_ret_t measure(dart_team_t team, dart_ret_t so_far, dart_benchmark_spec_t spec,
                          double *weights, dart_measurement_t *own) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find(team, &state));
  if (so_far == DART_OK && !(spec.seconds >= 0 && spec.seconds <= DART_LIMIT_MEASURE_SECONDS))
    so_far = DART_FAIL(DART_ERR_INVAL, "the time to measure for must be from 0 to %d seconds",
                       DART_LIMIT_MEASURE_SECONDS);
  DART_TRY(dart_agree_on_number(state->comm, so_far,
                                spec.function ? CALLERS_KERNEL : (int)spec.kernel, "kernel"));
  spec.seconds = spec.seconds > 0 ? fmax(spec.seconds, 1e-6) : default_seconds;
  spec.counts_cycles = own != NULL;
  dart_benchmark_t *benchmark = NULL;
  dart_measurement_t measured = {0};
  dart_ret_t result = dart_agree(state->comm, dart_benchmark_prepare(&spec, &benchmark));
  if (result == DART_OK) {
    measured = dart_benchmark_run(benchmark);
    result = work_until_all_are_done(state->comm, benchmark);
  }
  dart_benchmark_end(benchmark);
  DART_TRY(result);
  DART_TRY(
      DART_MPI(MPI_Allgather, &measured.rate, 1, MPI_DOUBLE, weights, 1, MPI_DOUBLE, state->comm));
  const int count = state->locality.members.count;
  double sum = 0;
  for (int unit = 0; unit < count; unit++)
    sum += weights[unit];
  for (int unit = 0; unit < count; unit++)
    weights[unit] /= sum / count;
  if (own)
    *own = measured;
  return DART_OK;
}

dart_ret_t dart_measure_weights(dart_team_t team, dart_kernel_t kernel, int num_threads,
                                double seconds, double *weights_out, dart_measurement_t *own_out) {
  DART_TRY(dart_runtime_check());
  dart_benchmark_spec_t spec = {.kernel = kernel, .seconds = seconds};
  dart_ret_t result = DART_CHECK_POINTER(weights_out);
  if (result == DART_OK && kernel != DART_KERNEL_COMPUTE && kernel != DART_KERNEL_MEMORY)
    result = DART_FAIL(DART_ERR_INVAL, "%d is neither DART_KERNEL_COMPUTE nor DART_KERNEL_MEMORY",
                       (int)kernel);
  if (result == DART_OK)
    result = plan_threads(num_threads, &spec);
  return measure(team, result, spec, weights_out, own_out);
}

dart_ret_t dart_measure_weights_with(dart_team_t team, dart_kernel_function_t *kernel,
                                     void *context, double seconds, double *weights_out,
                                     dart_measurement_t *own_out) {
  const dart_benchmark_spec_t spec = {
      .function = kernel, .context = context, .num_threads = 1, .seconds = seconds};
  return measure(team, kernel ? DART_CHECK_POINTER(weights_out) : DART_CHECK_POINTER(kernel), spec,
                 weights_out, own_out);
}

dart_ret_t dart_team_adjust_weights(dart_team_t team, double step_seconds, double damping,
                                    double *weights) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find(team, &state));
  const int count = state->locality.members.count;
  double *times = DART_NEW(double, count);
  dart_ret_t result = times ? DART_CHECK_POINTER(weights) : DART_ERR_NOMEM;
  if (result == DART_OK)
    result = dart_weights_check(weights, count);
  /* With equal arguments, all units get the same weights or the same error. */
  const uint64_t hash = result == DART_OK ? dart_hash(weights, (size_t)count * sizeof *weights) ^
                                                dart_hash(&damping, sizeof damping) >> 1
                                          : 0;
  result = dart_agree_on_number(state->comm, result, (int64_t)(hash >> 1), "weights and damping");
  if (result == DART_OK)
    result =
        DART_MPI(MPI_Allgather, &step_seconds, 1, MPI_DOUBLE, times, 1, MPI_DOUBLE, state->comm);
  if (result == DART_OK)
    result = dart_weights_adjust(count, times, damping, weights);
  free(times);
  return result;
}
