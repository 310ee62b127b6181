/*
 * Dividing a job's part of a host among its ranks, with or without MPI, as dart-run(1) does. In
 * both libraries; needs no dart_init.
 */
#ifndef DART_IF_RUN_H
#define DART_IF_RUN_H

#include <dash/dart/if/dart_job.h>

DART_BEGIN_DECLS

typedef enum {
  DART_PIN_NONE = 0, /**< The threads may move within their rank's CPUs. */
  DART_PIN_CLOSE = 1,
  DART_PIN_SPREAD = 2
} dart_pin_t;

typedef enum {
  DART_RUN_GPUS_DEFAULT = 0, /**< KEEP under torchrun, and otherwise OWN. */
  DART_RUN_GPUS_OWN = 1,     /**< Each rank sees just its own GPUs. */
  DART_RUN_GPUS_KEEP = 2,    /**< Local rank i runs next to the i-th GPU that it sees. */
  DART_RUN_GPUS_NONE = 3     /**< GPUs play no part. */
} dart_run_gpus_t;

/** Start it as {sizeof(dart_run_options_t)}: each 0 is the default. Later versions may add fields.
 */
typedef struct {
  size_t size;
  int threads; /**< Each rank gets this many cores, or CPUs with `smt`, and runs as many threads. */
  int reserve; /**< The cores of each NUMA domain that are left to the system. */
  dart_pin_t pin;
  dart_run_gpus_t gpus;
  bool smt;    /**< A thread for each CPU, in place of each core. */
  bool spread; /**< Consecutive ranks take the NUMA domains in turn. */
  bool cards;  /**< Name each rank's fabric cards to UCX, NCCL and libfabric. */
} dart_run_options_t;

/** The CPUs, threads, devices and variables of a host's ranks. It is read-only. */
typedef struct dart_placement dart_placement_t;

/**
 * Places `num_ranks` ranks on a host, as if they were launched with this process's variables.
 * `topology` is as for dart_job_describe, and `options` may be NULL. The caller destroys the
 * placement.
 */
DART_API dart_ret_t dart_placement_plan(const char *topology, int num_ranks,
                                        const dart_run_options_t *options,
                                        dart_placement_t **placement_out);

/**
 * Binds the calling process, and sets its variables. All ranks of a launch call it, before they
 * start OpenMP, a GPU runtime or any thread. Those of a host meet, and one of them places all.
 *
 * It fails only for bad options. What else goes wrong leaves the process as it was, and gives one
 * rank a line in `warning_out`. One rank of each host gets `placement_out`, unless that is NULL.
 * The others get NULL for both. The caller frees the line, and destroys the placement.
 */
DART_API dart_ret_t dart_place_self(const dart_run_options_t *options,
                                    dart_placement_t **placement_out, char **warning_out);

/** Lends the job of one host that the ranks make up, with a unit for each. */
DART_API dart_ret_t dart_placement_job(const dart_placement_t *placement,
                                       const dart_job_t **job_out);

/** Lends a line on what the placement could not do as asked, or "". */
DART_API dart_ret_t dart_placement_warning(const dart_placement_t *placement,
                                           const char **text_out);

/** These write what `dart-run --dry-run` prints, without and with --json. The caller frees it. */
DART_API dart_ret_t dart_placement_report(const dart_placement_t *placement, char **text_out);
DART_API dart_ret_t dart_placement_json(const dart_placement_t *placement, char **text_out);

/** Accepts NULL. */
DART_API void dart_placement_destroy(dart_placement_t *placement);

DART_END_DECLS

#endif
