/*
 * Questions about domains, and dividing work. In both libraries; thread-safe; needs no dart_init.
 *
 * Capacities are compared by the first basis known for all: base clock, top clock or CPU count.
 */
#ifndef DART_IF_BALANCE_H
#define DART_IF_BALANCE_H

#include <dash/dart/if/dart_job.h>

DART_BEGIN_DECLS

/** What counts of a unit's share. Each is scaled by the speed of its cores, and by any quota. */
typedef enum {
  DART_WEIGH_BY_DMHZ = 0,   /**< Every hardware thread, as in `dmhz`. */
  DART_WEIGH_BY_CORES = 1,  /**< Every core, once: for programs that run a thread on each. */
  DART_WEIGH_BY_THREADS = 2 /**< Its OMP_NUM_THREADS, or else one, but no more than its cores. */
} dart_weigh_by_t;

/** Fills the caller's array with the weight of each of the job's units. Their mean is 1. */
DART_API dart_ret_t dart_job_weights(const dart_job_t *job, dart_weigh_by_t by,
                                     double *weights_out);

/** Whether the domain lies within one node. */
DART_API dart_ret_t dart_domain_shares_memory(const dart_domain_locality_t *domain,
                                              bool *answer_out);

/** How many threads the unit of a leaf may run. Its `num_cores` is the limit in whole cores. */
DART_API dart_ret_t dart_domain_thread_limit(const dart_domain_locality_t *leaf, int *threads_out);

/** The capacity of `a` divided by that of `b`, which must not be 0. */
DART_API dart_ret_t dart_domain_balance_factor(const dart_domain_locality_t *a,
                                               const dart_domain_locality_t *b, double *factor_out);

/** Fills the caller's array with each child's capacity divided by the children's mean. */
DART_API dart_ret_t dart_domain_weights(const dart_domain_locality_t *domain, double *weights_out);

/**
 * Divides `num_items` by weights, which are finite, not negative, and not all zero. The counts add
 * up exactly, and equal arguments give equal results on every unit. With a `block_size` above 1,
 * each count is a multiple of it, except the last nonzero one. Either output may be NULL.
 */
DART_API dart_ret_t dart_partition(int64_t num_items, int64_t block_size, int num_parts,
                                   const double *weights, int64_t *counts_out,
                                   int64_t *offsets_out);

/**
 * The same in `int`, as MPI_Scatterv takes them. DART_ERR_INVAL, with the outputs unchanged, if a
 * count or an offset does not fit.
 */
DART_API dart_ret_t dart_partition_int(int64_t num_items, int64_t block_size, int num_parts,
                                       const double *weights, int *counts_out, int *offsets_out);

DART_END_DECLS

#endif
