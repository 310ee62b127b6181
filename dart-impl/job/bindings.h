/* The bindings of one host's units: each one's CPUs, GPUs and settings. */
#ifndef DART_JOB_BINDINGS_H
#define DART_JOB_BINDINGS_H

#include "job/cpulist.h"
#include "job/settings.h"

typedef enum {
  DART_GPUS_ANY,    /* nothing limits it, so it has all of the host's */
  DART_GPUS_LISTED, /* just those in `gpus`, which may be none */
  DART_GPUS_UNKNOWN
} dart_gpu_access_t;

typedef struct {
  dart_cpulist_t mask;       /* the CPUs that it may run on */
  dart_cpulist_t cpuset;     /* those that it could be bound to; empty for all of the host's */
  dart_cpulist_t allocation; /* those that its job has on the host; empty for just the cpuset */
  dart_cpulist_t gpus;       /* the `index` of each GPU that it may use */
  dart_gpu_access_t gpu_access;
  dart_unit_settings_t settings;
} dart_binding_t;

/* Start it as {0}. */
typedef struct {
  dart_binding_t *at;
  int32_t count, capacity; /* without a capacity, `at` is borrowed */
  int32_t stored_cpus;     /* in all lists in `arena`, for the limit */
  dart_arena_t arena;
} dart_host_bindings_t;

/* Appends a copy of the binding, with its lists and texts. */
dart_ret_t dart_host_bindings_append(dart_host_bindings_t *bindings, const dart_binding_t *binding);

/* The same with the binding's mask replaced. */
dart_ret_t dart_host_bindings_append_on(dart_host_bindings_t *bindings,
                                        const dart_binding_t *binding, const dart_cpuset_t *mask);

/* Appends a binding that has no allocation and no limit on its GPUs. `cpuset` may be NULL. */
dart_ret_t dart_host_bindings_add(dart_host_bindings_t *bindings, const dart_cpuset_t *mask,
                                  const dart_cpuset_t *cpuset, dart_unit_settings_t settings);

/* `copy` must be empty. Release it after a failure too. */
dart_ret_t dart_host_bindings_copy(dart_host_bindings_t *copy,
                                   const dart_host_bindings_t *bindings);

/* Appends the last binding again, sharing its CPU lists. */
dart_ret_t dart_host_bindings_repeat_last(dart_host_bindings_t *bindings);
void dart_host_bindings_release(dart_host_bindings_t *bindings);

bool dart_bindings_are_equal(const dart_binding_t *a, const dart_binding_t *b);

/* How many bindings, from `first` on, are equal to it. */
int32_t dart_host_bindings_count_repeats(const dart_host_bindings_t *bindings, int32_t first);

void dart_binding_pack(const dart_binding_t *binding, dart_buffer_t *out);
void dart_host_bindings_pack(const dart_host_bindings_t *bindings, dart_buffer_t *out);

/* `bindings` must be empty. */
dart_ret_t dart_host_bindings_unpack(dart_unpacker_t *in, dart_host_bindings_t *bindings);

#endif
