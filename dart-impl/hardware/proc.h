/*
 * What /proc says of any process. Processes come and go, so a file that cannot be read is no
 * failure: the call yields false, or nothing.
 */
#ifndef DART_HARDWARE_PROC_H
#define DART_HARDWARE_PROC_H

#include "base/cpuset.h"

/* Start it as {root}. It remembers a lack of memory, so check dart_proc_status once at the end. */
typedef struct {
  const char *root; /* put before each path: "" for this host, or the folder of a capture */
  dart_buffer_t text;
} dart_proc_t;

static inline dart_ret_t dart_proc_status(const dart_proc_t *proc) {
  return dart_buffer_status(&proc->text);
}

static inline void dart_proc_release(dart_proc_t *proc) {
  dart_buffer_release(&proc->text);
}

/* Seconds on a clock that never jumps. */
double dart_monotonic_seconds(void);

/* The same, or the time of a capture. */
double dart_proc_now(dart_proc_t *proc);

/* Start it as {0}, and free `at`. */
typedef struct {
  int32_t *at;
  int32_t count, capacity;
} dart_pids_t;

/* Replaces the list by the threads of a process, or by all processes if `pid` is 0. Ascending. */
dart_ret_t dart_proc_list(const dart_proc_t *proc, int32_t pid, dart_pids_t *pids);

enum {
  DART_PROCESS_NAME_SIZE = 16
};

typedef struct {
  char name[DART_PROCESS_NAME_SIZE];
  int32_t parent, num_threads;
  int64_t start;           /* tells it from a later process with the same pid */
  double seconds;          /* on a CPU, with the threads that have ended */
  double children_seconds; /* of the descendants that it has waited for */
  bool has_ended;          /* but has not been waited for */
} dart_proc_stat_t;

bool dart_proc_stat(dart_proc_t *proc, int32_t pid, dart_proc_stat_t *stat);

/* Whether it is the caller's user's, or the caller is root. */
bool dart_proc_is_ours(const dart_proc_t *proc, int32_t pid);

/* The variables that it started with, as in `environ`, to free(). NULL if they cannot be read. */
char **dart_proc_variables(dart_proc_t *proc, int32_t pid);

/* A descriptor that writes to its standard error and never blocks, or -1. */
int dart_proc_open_stderr(int32_t pid);

/* The seconds that a thread has spent on a CPU, and waiting for one. */
typedef struct {
  double running, waiting;
} dart_thread_times_t;

/* Without the scheduler's statistics, `waiting` is -1. */
bool dart_proc_thread_times(dart_proc_t *proc, int32_t pid, int32_t thread,
                            dart_thread_times_t *times);
bool dart_proc_thread_mask(dart_proc_t *proc, int32_t pid, int32_t thread, dart_cpuset_t *mask);

/*
 * For each CPU below `limit`, the seconds in which it ran no process: it was idle, in an interrupt,
 * or lent to another virtual machine. -1 if unknown. Yields the host's count of forks, or -1.
 */
int64_t dart_proc_cpu_times(dart_proc_t *proc, double *unused, int32_t limit);

/*
 * Adds the process's data to `mib`, by the OS numbers of NUMA nodes. Files that are only read are
 * left out. What is interleaved, or on a node from `limit` on, goes to mib[limit]. It is costly.
 */
bool dart_proc_add_pages(dart_proc_t *proc, int32_t pid, double *mib, int32_t limit);

/* For how long a cgroup's quota has stopped its threads, summed over the CPUs. -1 if unknown. */
double dart_proc_throttled_seconds(dart_proc_t *proc, const char *cgroup_folder);

#endif
