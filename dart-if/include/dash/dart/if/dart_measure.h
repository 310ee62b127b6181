/*
 * Weights from measurement, for dart_partition. Each array of weights is the caller's, has one for
 * each unit of the team, and comes back with a mean of 1 and the same bits on every unit.
 */
#ifndef DART_IF_MEASURE_H
#define DART_IF_MEASURE_H

#include <dash/dart/if/dart_types.h>

DART_BEGIN_DECLS

typedef enum {
  DART_KERNEL_COMPUTE = 0, /**< Floating-point arithmetic in registers. */
  DART_KERNEL_MEMORY = 1   /**< Streaming through arrays that outgrow the caches. */
} dart_kernel_t;

/** One small piece of the caller's work, the same on every unit. It must not wait for another. */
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
 * Collective. Each unit brings the time that its share of a step took, without its waits for the
 * others, and all bring the same `weights` and `damping`. The rest is as in dart_weights_adjust.
 */
DART_API dart_ret_t dart_team_adjust_weights(dart_team_t team, double step_seconds, double damping,
                                             double *weights);

/**
 * Replaces the weights that a step's work was divided by with ones that even out its times.
 * `damping`, from 0 to below 1, is the part of the old weights that stays; 0.5 suits most programs.
 * A part with a time or a weight of 0 keeps its share. A failure leaves the weights as they were.
 * In both libraries; local and thread-safe; needs no dart_init.
 */
DART_API dart_ret_t dart_weights_adjust(int num_parts, const double *step_seconds, double damping,
                                        double *weights);

DART_END_DECLS

#endif
