/* The bindings of one host's units: each one's CPU mask, cpuset and settings. */
#ifndef DART_JOB_BINDINGS_H
#define DART_JOB_BINDINGS_H

#include "job/cpulist.h"

/* A field is 0 if it is not set. */
typedef struct {
  double quota;        /* its even part of a cgroup's CPU quota, in CPUs */
  int32_t mhz;         /* DART_CPU_MHZ */
  int32_t max_threads; /* DART_MAX_UNIT_THREADS */
  int32_t omp_threads; /* OMP_NUM_THREADS */
} dart_unit_settings_t;

typedef struct {
  dart_cpulist_t mask;   /* the CPUs that it may run on */
  dart_cpulist_t cpuset; /* those that it could be bound to; empty for all of the host's */
  dart_unit_settings_t settings;
} dart_binding_t;

/* Start it as {0}. */
typedef struct {
  dart_binding_t *at;
  int32_t count, capacity;
  int32_t stored_cpus; /* in all lists in `arena`, for the limit */
  dart_arena_t arena;
} dart_host_bindings_t;

/* Appends a binding. `cpuset` may be NULL. */
dart_ret_t dart_host_bindings_add(dart_host_bindings_t *bindings, const dart_cpuset_t *mask,
                                  const dart_cpuset_t *cpuset, dart_unit_settings_t settings);

/* `copy` must be empty. Release it after a failure too. */
dart_ret_t dart_host_bindings_copy(dart_host_bindings_t *copy,
                                   const dart_host_bindings_t *bindings);

/* Appends the last binding again, sharing its CPU lists. */
dart_ret_t dart_host_bindings_repeat_last(dart_host_bindings_t *bindings);
void dart_host_bindings_release(dart_host_bindings_t *bindings);

bool dart_unit_settings_are_equal(dart_unit_settings_t a, dart_unit_settings_t b);
bool dart_bindings_are_equal(const dart_binding_t *a, const dart_binding_t *b);

/* How many bindings, from `first` on, are equal to it. */
int32_t dart_host_bindings_count_repeats(const dart_host_bindings_t *bindings, int32_t first);

void dart_unit_settings_pack(dart_unit_settings_t settings, dart_buffer_t *out);
dart_unit_settings_t dart_unit_settings_unpack(dart_unpacker_t *in);
void dart_binding_pack(const dart_binding_t *binding, dart_buffer_t *out);
void dart_host_bindings_pack(const dart_host_bindings_t *bindings, dart_buffer_t *out);

/* `bindings` must be empty. */
dart_ret_t dart_host_bindings_unpack(dart_unpacker_t *in, dart_host_bindings_t *bindings);

#endif
