/*
 * Job descriptions, with no MPI: load or describe a job, save it, and build its tree.
 * In both libraries; needs no dart_init. A job is read-only, so any thread may use it.
 */
#ifndef DART_IF_JOB_H
#define DART_IF_JOB_H

#include <dash/dart/if/dart_types.h>

DART_BEGIN_DECLS

/** What hardware each node has, which CPUs each unit may use, and how the nodes are wired. */
typedef struct dart_job dart_job_t;

/** Flags that choose the optional parts of a tree. */
enum {
  DART_TREE_NETWORK = 1,    /**< Switch domains above the nodes. */
  DART_TREE_CACHE = 2,      /**< Last-level-cache domains below NUMA. */
  DART_TREE_CORE_LEAVES = 4 /**< Leaves of CORE scope, in place of UNIT. */
};

/** Reads a job file, or the folder that a watch has saved. The caller destroys the job. */
DART_API dart_ret_t dart_job_load(const char *path, dart_job_t **job_out);

/**
 * Describes `num_nodes` copies of a node. `topology` is an hwloc XML file or synthetic string, or
 * NULL for this machine. Each node gets one unit for each of `unit_cpus`, which are lists of OS
 * numbers such as "0-3,8", or "all". `mhz`, unless 0, replaces the base clocks.
 */
DART_API dart_ret_t dart_job_describe(const char *topology, int num_nodes, int units_per_node,
                                      const char *const *unit_cpus, int mhz, dart_job_t **job_out);

/** Writes a job file atomically: a failure leaves an existing file unchanged. */
DART_API dart_ret_t dart_job_save(const dart_job_t *job, const char *path);

/** The text of the job file, in memory, with a NUL after its end. The caller frees it. */
DART_API dart_ret_t dart_job_to_bytes(const dart_job_t *job, void **bytes_out, size_t *size_out);

/** Reads a job file from memory. The caller destroys the job. */
DART_API dart_ret_t dart_job_from_bytes(const void *bytes, size_t size, dart_job_t **job_out);

/** Accepts NULL. Trees that were built from the job stay valid. */
DART_API void dart_job_destroy(dart_job_t *job);

DART_API dart_ret_t dart_job_size(const dart_job_t *job, size_t *num_units_out);

/** Builds the tree of all units, with DART_TREE_ flags. Free it with dart_domain_destroy. */
DART_API dart_ret_t dart_job_tree(const dart_job_t *job, unsigned flags,
                                  dart_domain_locality_t **root_out);

/** Fills in the hardware under a unit's mask. */
DART_API dart_ret_t dart_job_hwinfo(const dart_job_t *job, dart_global_unit_t unit,
                                    dart_hwinfo_t *hwinfo_out);

DART_END_DECLS

#endif
