/*
 * Binding units to cores, and threads to CPUs. Nothing is bound unless one of these calls, or
 * DART_BIND, asks for it. CPUs have their OS numbers.
 *
 * The dart_job_ calls only plan: they are in both libraries, are thread-safe and need no dart_init.
 * The others refuse, with DART_ERR_INVAL, a job that comes from DART_JOB_FILE or from a machine
 * that hwloc's variables describe.
 */
#ifndef DART_IF_BIND_H
#define DART_IF_BIND_H

#include <dash/dart/if/dart_job.h>

DART_BEGIN_DECLS

/** Both divide a node into the same CPU sets. They differ in which unit gets which. */
typedef enum {
  DART_BIND_COMPACT = 0, /**< Units with adjacent ids are neighbours. */
  DART_BIND_SPREAD = 1   /**< Units with adjacent ids take the NUMA domains in turn. */
} dart_bind_policy_t;

/** Both use every core of the unit before any core's second hardware thread. */
typedef enum {
  DART_THREADS_CLOSE = 0, /**< For threads that share data: the fewest caches and sockets. */
  DART_THREADS_SPREAD = 1 /**< For memory-bound threads: every memory controller. */
} dart_thread_policy_t;

typedef enum {
  DART_BINDING_NONE = 0,   /**< The units have the masks that they started with. */
  DART_BINDING_DONE = 1,   /**< They have been bound by a policy. */
  DART_BINDING_PREVIEW = 2 /**< The tree shows what DART_BIND would do, but nothing was bound. */
} dart_binding_state_t;

/**
 * Collective over all units, while no other thread is inside the library. Units whose masks overlap
 * are bound, with all their threads, to disjoint cores from those masks. The others keep their
 * masks, unless dividing the whole node anew ends the sharing of cores. Afterwards each team has a
 * new tree. Earlier trees stay valid until their team ends, and unit records are updated in place.
 * After a failure on any unit, all keep their old bindings.
 */
DART_API dart_ret_t dart_bind_units(dart_bind_policy_t policy);

/** What DART_BIND and dart_bind_units have done since dart_init. Local. */
DART_API dart_ret_t dart_binding_state(dart_binding_state_t *state_out);

/**
 * Pins the calling thread, as number `index` of `count`, to one of its unit's CPUs. Local and
 * thread-safe. After a failure the thread is bound as before. `cpu_out` may be NULL.
 */
DART_API dart_ret_t dart_bind_thread(int index, int count, dart_thread_policy_t policy,
                                     int *cpu_out);

/**
 * Restores the binding that the calling thread had before its first dart_bind_thread. If
 * dart_bind_units has run since, it gets the unit's new mask. It does nothing to a thread that is
 * not pinned, and also works after dart_exit. In both libraries.
 */
DART_API dart_ret_t dart_restore_thread(void);

/** The job as dart_bind_units would leave it. The caller destroys it. */
DART_API dart_ret_t dart_job_bind(const dart_job_t *job, dart_bind_policy_t policy,
                                  dart_job_t **bound_out);

/**
 * Counts the CPUs in a unit's mask, and writes the lowest `capacity` of them, ascending, to the
 * caller's array. That may be NULL if `capacity` is 0.
 */
DART_API dart_ret_t dart_job_unit_cpus(const dart_job_t *job, dart_global_unit_t unit, int capacity,
                                       int *cpus_out, int *count_out);

/** Fills the caller's array with the CPU that dart_bind_thread gives each of `count` threads. */
DART_API dart_ret_t dart_job_thread_cpus(const dart_job_t *job, dart_global_unit_t unit, int count,
                                         dart_thread_policy_t policy, int *cpus_out);

DART_END_DECLS

#endif
