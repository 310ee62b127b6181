/* The state of a watch, for the files that fill it, follow it and describe it. */
#ifndef DART_RUN_WATCH_H
#define DART_RUN_WATCH_H

#include <dash/dart/if/dart_watch.h>

#include "base/intern.h"
#include "hardware/cgroup.h"
#include "hardware/survey.h"
#include "run/lineage.h"
#include "run/tally.h"

typedef struct {
  int32_t pid, rank; /* the rank is -1 if no launcher states it */
} dart_target_t;

typedef struct {
  dart_target_t target;
  bool is_running;
  double cpu_seconds; /* of all its processes, with those that have ended */
  dart_cpuset_t mask; /* of the threads that work, when most were busy */
  dart_tally_t tally;

  /* Of its busiest process. They are read again when that is another, or another program. */
  int32_t inspected_pid;
  char name[DART_PROCESS_NAME_SIZE];
  dart_buffer_t facts; /* a packed dart_process_t */
  dart_buffer_t variables;
  int32_t num_quotas, quotas[DART_MAX_QUOTAS]; /* in the watch's `quota_folders` */

  double *mib; /* as from dart_proc_add_pages; NULL until they are first needed */
  int32_t num_mib;
  double next_pages;
  bool lacks_pages, lacks_throttling;
} dart_watched_t;

/* A cgroup with a quota. */
typedef struct {
  double throttled; /* as from dart_proc_throttled_seconds */
  double share;     /* of the last step */
} dart_throttle_t;

struct dart_watch {
  dart_proc_t proc;
  dart_census_t census;
  dart_thread_sample_t sample; /* the last */
  double first_time;
  bool knows_waiting, knows_outsiders;
  int32_t num_cpus;
  double *used, used_seconds; /* the sums of the samples' own, by OS number */

  int32_t count;
  dart_watched_t *units;
  dart_usage_t *scope; /* without units */

  dart_host_report_t host; /* with masks that are not the measured ones */
  bool is_host_stale;      /* some unit's facts have changed since */

  dart_intern_t quota_folders;
  dart_throttle_t *throttles;
  int32_t throttle_capacity;

  dart_buffer_t neighbours;
  double next_neighbours;
};

/* Takes the first sample. `root` is as in dart_proc_t. The caller destroys the watch. */
dart_ret_t dart_watch_start(const char *root, const dart_target_t *targets, int32_t count,
                            const dart_watch_scope_t *scope, dart_watch_t **watch);

/* dart_watch_attach, to the processes of a capture or, with "", of this host. */
dart_ret_t dart_watch_attach_in(const char *root, dart_watch_key_t key, const char *value,
                                dart_watch_t **watch);

/* Loads hwloc, unless `host` is up to date. */
dart_ret_t dart_watch_survey(dart_watch_t *watch);

/* The scope of a watch of that task's launch. `launch` holds its text. */
dart_watch_scope_t dart_watch_scope_of(const dart_task_t *task, char *const *variables,
                                       dart_buffer_t *launch);

/* Refuses an interval that is neither 0 nor within the limits. */
dart_ret_t dart_watch_check_interval(double interval);

#endif
