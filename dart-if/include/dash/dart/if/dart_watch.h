/*
 * Watching processes that run on this host, with or without MPI, as dart-watch(1) does. It stops
 * none and needs no privilege. In both libraries; needs no dart_init. One thread at a time may use
 * a watch.
 */
#ifndef DART_IF_WATCH_H
#define DART_IF_WATCH_H

#include <dash/dart/if/dart_job.h>

DART_BEGIN_DECLS

/** Some processes, each with its descendants, and what their threads have done so far. */
typedef struct dart_watch dart_watch_t;

typedef enum {
  DART_WATCH_PIDS = 0,     /**< A list of process ids, with commas or spaces between. */
  DART_WATCH_NAME = 1,     /**< The name of a program. */
  DART_WATCH_SLURM_JOB = 2 /**< The id of a Slurm job. */
} dart_watch_key_t;

/**
 * Starts to watch, with a first sample. Each process is a unit, ordered by its rank or else by its
 * pid. If none is found it is DART_ERR_NOTFOUND. The caller destroys the watch.
 */
DART_API dart_ret_t dart_watch_attach(dart_watch_key_t key, const char *value,
                                      dart_watch_t **watch_out);

/** Takes one more sample, and counts the units that still run. `num_running_out` may be NULL. */
DART_API dart_ret_t dart_watch_sample(dart_watch_t *watch, int *num_running_out);

/**
 * Takes samples for `seconds`, or until all units have ended. They are at most `interval` seconds
 * apart, where 0 is the default. Unless `folder` is NULL, it saves there now and then, and at the
 * end.
 */
DART_API dart_ret_t dart_watch_follow(dart_watch_t *watch, double seconds, double interval,
                                      const char *folder);

/**
 * Describes what was seen so far. dart_job_check gives such a job the measured findings too. The
 * caller destroys it.
 */
DART_API dart_ret_t dart_watch_job(dart_watch_t *watch, dart_job_t **job_out);

/**
 * Replaces this host's file in a folder, which it makes if need be. dart_job_load reads the folder
 * as one job.
 */
DART_API dart_ret_t dart_watch_save(dart_watch_t *watch, const char *folder);

/** Writes a table of each unit's threads, folded. The caller frees the text with free(). */
DART_API dart_ret_t dart_watch_report(const dart_watch_t *watch, char **text_out);

/** Accepts NULL. */
DART_API void dart_watch_destroy(dart_watch_t *watch);

/**
 * Has the calling process watched until it ends, also after an exec. All ranks of a launch call it,
 * before they start any thread. Those of a host meet, and one forks a watcher for them all, which
 * is nobody's child and saves to `folder`. A watch that cannot start is no failure: one rank gets
 * a line in `warning_out` to free(), and the others get NULL.
 */
DART_API dart_ret_t dart_watch_self(const char *folder, double interval, char **warning_out);

DART_END_DECLS

#endif
