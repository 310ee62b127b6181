/*
 * A running job without MPI or dart_init: discovery over the caller's allgather, and the calls that
 * act on the calling unit. In both libraries, with no global state.
 *
 * A job is live if it comes from dart_job_discover, dart_job_bind_units or dart_job_current. The
 * calls here refuse any other with DART_ERR_INVAL.
 */
#ifndef DART_IF_BOOTSTRAP_H
#define DART_IF_BOOTSTRAP_H

#include <dash/dart/if/dart_bind.h>
#include <dash/dart/if/dart_measure.h>
#include <dash/dart/if/dart_memory.h>

DART_BEGIN_DECLS

/**
 * How a runtime's processes reach each other. It is used only during a call, on the calling thread.
 * The functions return 0 on success. Neither is called again after a failure, so the runtime must
 * make it fail on the other units too, at once or at their next call.
 */
typedef struct {
  size_t struct_size; /**< sizeof(dart_bootstrap_t). Fields past that size count as NULL. */
  int rank, num_units;
  void *context;

  /** Each unit gives `bytes` bytes, from 1 to 4,096, and gets all units' in rank order. */
  int (*allgather)(void *context, const void *mine, size_t bytes, void *all);

  /** Optional. Without it, a job file or a network costs each unit its size times `num_units`. */
  int (*broadcast)(void *context, void *data, size_t bytes, int root);
} dart_bootstrap_t;

/**
 * Collective. Finds the job that dart_init would, with the same variables, DART_BIND among them.
 * Rank r is unit r. Units are on one host if they can share memory. It fails on all units or on
 * none, with one message, unless `bootstrap` itself is invalid. The caller destroys the job.
 */
DART_API dart_ret_t dart_job_discover(const dart_bootstrap_t *bootstrap, dart_job_t **job_out);

/** The calling unit. */
DART_API dart_ret_t dart_job_myid(const dart_job_t *job, dart_global_unit_t *unit_out);

/**
 * dart_bind_units. Collective over all of the job's units. `job` is the one with their present
 * masks, and does not change. The caller destroys the new one.
 */
DART_API dart_ret_t dart_job_bind_units(const dart_job_t *job, const dart_bootstrap_t *bootstrap,
                                        dart_bind_policy_t policy, dart_job_t **bound_out);

/** The next four are local, and are the calls of the same names without "job_". */
DART_API dart_ret_t dart_job_binding_state(const dart_job_t *job, dart_binding_state_t *state_out);
DART_API dart_ret_t dart_job_bind_thread(const dart_job_t *job, int index, int count,
                                         dart_thread_policy_t policy, int *cpu_out);
DART_API dart_ret_t dart_job_memory_alloc(const dart_job_t *job,
                                          const dart_domain_locality_t *domain,
                                          dart_alloc_policy_t policy, size_t bytes,
                                          void **memory_out, dart_placed_t *placed_out);
DART_API dart_ret_t dart_job_replica_create(const dart_job_t *job, const void *data, size_t bytes,
                                            dart_replica_t **replica_out);

/**
 * The next three are the calls of dart_measure.h. They are collective over `team`, which may be
 * any of the job's units, and the arrays have an entry for each of its ranks.
 */
DART_API dart_ret_t dart_job_measure_weights(const dart_job_t *job, const dart_bootstrap_t *team,
                                             dart_kernel_t kernel, int num_threads, double seconds,
                                             double *weights_out, dart_measurement_t *own_out);
DART_API dart_ret_t dart_bootstrap_measure_weights_with(const dart_bootstrap_t *team,
                                                        dart_kernel_function_t *kernel,
                                                        void *context, double seconds,
                                                        double *weights_out,
                                                        dart_measurement_t *own_out);
DART_API dart_ret_t dart_bootstrap_adjust_weights(const dart_bootstrap_t *team, double step_seconds,
                                                  double damping, double *weights);

DART_END_DECLS

#endif
