/*
 * Timing a kernel on one unit's threads, against real time. It has three steps, so that the caller
 * can start all units together, and keep each loaded until the last is timed.
 */
#ifndef DART_HARDWARE_BENCHMARK_H
#define DART_HARDWARE_BENCHMARK_H

#include <dash/dart/if/dart_measure.h>

#include "job/cpulist.h"

typedef struct {
  dart_kernel_function_t *function; /* the caller's kernel, or NULL for the built-in one */
  void *context;
  dart_kernel_t kernel;
  size_t bytes;        /* that each thread streams through */
  int32_t num_threads; /* with the calling one */
  dart_cpulist_t cpus; /* for the other threads; if empty, they inherit the calling one's */
  double seconds;
  bool counts_cycles;
} dart_benchmark_spec_t;

typedef struct dart_benchmark dart_benchmark_t;

/* Returns when all threads are ready. The caller ends the benchmark, also after a failure. */
dart_ret_t dart_benchmark_prepare(const dart_benchmark_spec_t *spec, dart_benchmark_t **benchmark);

/* Returns when every thread is timed. The other threads keep working until dart_benchmark_end. */
dart_measurement_t dart_benchmark_run(dart_benchmark_t *benchmark);

/* One more call of the kernel, on the calling thread. */
void dart_benchmark_keep_busy(dart_benchmark_t *benchmark);

/* Accepts NULL. */
void dart_benchmark_end(dart_benchmark_t *benchmark);

#endif
