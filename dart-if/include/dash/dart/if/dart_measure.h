/*
 * Weights from measurement, for dart_partition. The caller provides each array, with one weight per
 * unit of the team. The results have a mean of 1, and are bit-identical on every unit.
 */
#ifndef DART_IF_MEASURE_H
#define DART_IF_MEASURE_H

#include <dash/dart/if/dart_types.h>

DART_BEGIN_DECLS

typedef enum {
  DART_KERNEL_COMPUTE = 0, /**< Floating-point arithmetic in registers. */
  DART_KERNEL_MEMORY = 1   /**< Streaming through arrays larger than the caches. */
} dart_kernel_t;

/** A small piece of the caller's work, the same on every unit. It must not wait for other units. */
typedef void dart_kernel_function_t(void *context);

/** What the calling unit achieved, with all its threads, per second of real time. */
typedef struct {
  double rate; /**< Floating-point operations, bytes, or calls of the caller's kernel. */
  double cpus; /**< Seconds of CPU time: 0.5 is one thread that got half of a CPU. */
  double mhz;  /**< Millions of cycles, from PAPI's counter; -1 where that does not work. */
} dart_measurement_t;

/**
 * Collective. Runs a built-in kernel on all units at once, for `seconds`, or for 0.2 if that is 0.
 * Each unit runs `num_threads` threads; 0 stands for its thread limit, or its OMP_NUM_THREADS if
 * that is lower. `own_out` may be NULL.
 */
DART_API dart_ret_t dart_measure_weights(dart_team_t team, dart_kernel_t kernel, int num_threads,
                                         double seconds, double *weights_out,
                                         dart_measurement_t *own_out);

/**
 * Collective. The same with the caller's kernel, which the calling thread calls again and again,
 * and which may have threads of its own. `mhz` counts the calling thread alone.
 */
DART_API dart_ret_t dart_measure_weights_with(dart_team_t team, dart_kernel_function_t *kernel,
                                              void *context, double seconds, double *weights_out,
                                              dart_measurement_t *own_out);

/**
 * Collective. Each unit passes the time that its share of a step took, excluding waits for the
 * others. All pass the same `weights` and `damping`. The rest is as in dart_weights_adjust.
 */
DART_API dart_ret_t dart_team_adjust_weights(dart_team_t team, double step_seconds, double damping,
                                             double *weights);

/**
 * Updates the weights that divided a step's work, so as to even out the parts' times. `damping`,
 * from 0 to below 1, is the fraction of the old weights that is kept; 0.5 suits most programs. A
 * part with a time or a weight of 0 keeps its share. A failure leaves the weights unchanged. In
 * both libraries; local and thread-safe; needs no dart_init.
 */
DART_API dart_ret_t dart_weights_adjust(int num_parts, const double *step_seconds, double damping,
                                        double *weights);

DART_END_DECLS

#endif
