/* Which CPUs the ranks of one host get. Each way of seating is a function of a dart_seat_order_t.
 */
#ifndef DART_PLACEMENT_PLAN_SEATS_H
#define DART_PLACEMENT_PLAN_SEATS_H

#include "job/seating.h"
#include "placement/plan/request.h"

typedef struct {
  const dart_layout_t *layout;
  const dart_rules_t *rules; /* with no default left in the mapping or the binding */
  int32_t num_ranks;
  int32_t threads;
  bool unbinds_on_overload; /* Open MPI gives up its default binding rather than fail */
} dart_seat_order_t;

/* Appends one seat a rank, in the order of the ranks. */
typedef dart_ret_t dart_seater_t(const dart_seat_order_t *order, dart_seating_t *seating);
dart_seater_t dart_seat_unbound, dart_seat_like_openmpi, dart_seat_like_hydra, dart_seat_threads;

/* Fills in Open MPI's default mapping and binding. Yields whether the binding was a default. */
bool dart_rules_settle_openmpi(dart_rules_t *rules, int32_t job_size, bool is_oversubscribed);

/* Appends a seat on `cpus`, or on the whole host if that is empty. */
dart_ret_t dart_seat_add(const dart_seat_order_t *order, const dart_cpuset_t *cpus,
                         dart_seating_t *seating);

/*
 * Applies --rank-by OBJECT to ranks that were mapped to `locales`: the host's rank i is the one
 * that was mapped as number `sequence[i]`.
 */
dart_ret_t dart_seat_rank(const dart_seat_order_t *order, const dart_span_t *locales,
                          int32_t *sequence);

#endif
