/* What a launcher is asked when it binds the ranks of one host, and helpers for the answer. */
#ifndef DART_LAUNCH_BINDING_H
#define DART_LAUNCH_BINDING_H

#include "job/bindings.h"
#include "launch/rules.h"

typedef struct {
  const dart_layout_t *layout;
  dart_rules_t rules; /* a binder may fill in its defaults */
  int32_t num_ranks, threads;
  int32_t job_size;
  int32_t num_gpus;         /* that the launcher gives the ranks; 0 if it does not say */
  bool is_oversubscribed;   /* some host has more ranks than slots */
  bool is_remote;           /* not the launching host; stated only under --map-by seq */
  bool unbinds_on_overload; /* Open MPI gives up its default binding rather than fail */
  dart_arena_t scratch;     /* for the binder; the caller releases it */
} dart_bind_order_t;

/* Appends one binding a rank, in the order of the ranks. */
typedef dart_ret_t dart_binder_t(dart_bind_order_t *order, dart_host_bindings_t *bindings);
dart_binder_t dart_bind_none;

/* Follows a list of masks. Ranks past its end stay unbound. */
dart_binder_t dart_bind_list;

/* Open MPI 4's --cpu-set: all of its CPUs for each rank, or one each if it is ordered. */
dart_binder_t dart_bind_cpu_list;

/* Reads "3" or "3-5", and moves past it. */
bool dart_scan_range(const char **cursor, int64_t *first, int64_t *last);

/* Appends a binding to `cpus`, or to the whole host if that is empty. */
dart_ret_t dart_order_add(const dart_bind_order_t *order, const dart_cpuset_t *cpus,
                          dart_host_bindings_t *bindings);

/*
 * Applies --rank-by OBJECT to ranks that were mapped to `locales`: the host's rank i is the one
 * that was mapped as number `sequence[i]`.
 */
dart_ret_t dart_order_rank(dart_bind_order_t *order, const dart_span_t *locales, int32_t *sequence);

/* Whether two masks share a CPU. */
bool dart_bindings_overlap(const dart_host_bindings_t *bindings);

/* Whether the masks of `start` are the first of `whole`, which must have as many. */
bool dart_bindings_are_prefix(const dart_host_bindings_t *start, const dart_host_bindings_t *whole);

#endif
