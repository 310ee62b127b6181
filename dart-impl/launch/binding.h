/* Which CPUs the ranks of one host get. Each way of host bindings is a function of a
 * dart_bind_order_t.
 */
#ifndef DART_LAUNCH_BINDING_H
#define DART_LAUNCH_BINDING_H

#include "job/bindings.h"
#include "launch/request.h"

typedef struct {
  const dart_layout_t *layout;
  const dart_rules_t *rules; /* with no default left in the mapping or the binding */
  int32_t num_ranks;
  int32_t threads;
  bool unbinds_on_overload; /* Open MPI gives up its default binding rather than fail */
} dart_bind_order_t;

/* Appends one binding a rank, in the order of the ranks. */
typedef dart_ret_t dart_binder_t(const dart_bind_order_t *order, dart_host_bindings_t *bindings);
dart_binder_t dart_order_bind_unbound, dart_order_bind_like_openmpi, dart_order_bind_like_hydra,
    dart_order_bind_threads;

/* Fills in Open MPI's default mapping and binding. Yields whether the binding was a default. */
bool dart_rules_settle_openmpi(dart_rules_t *rules, int32_t job_size, bool is_oversubscribed);

/* Appends a binding on `cpus`, or on the whole host if that is empty. */
dart_ret_t dart_order_add(const dart_bind_order_t *order, const dart_cpuset_t *cpus,
                          dart_host_bindings_t *bindings);

/*
 * Applies --rank-by OBJECT to ranks that were mapped to `locales`: the host's rank i is the one
 * that was mapped as number `sequence[i]`.
 */
dart_ret_t dart_order_rank(const dart_bind_order_t *order, const dart_span_t *locales,
                           int32_t *sequence);

#endif
