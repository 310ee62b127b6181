/* The processes of a host, and the unit that each belongs to: a rank has all its descendants. */
#ifndef DART_RUN_CENSUS_H
#define DART_RUN_CENSUS_H

#include "hardware/proc.h"

enum {
  DART_OUTSIDER = -1
};

typedef struct {
  int32_t pid, unit;
  dart_proc_stat_t stat;
  double read_at;
  double rate; /* the CPUs that it used between its last two readings */
} dart_resident_t;

/* Start it as {0}. */
typedef struct {
  dart_resident_t *at; /* by pid */
  int32_t count;
  int64_t forks; /* the host's count at the last listing */
  dart_pids_t pids;
} dart_census_t;

/*
 * Reads the units' processes again, and any new process. `forks` is from dart_proc_cpu_times: while
 * it stays the same, there is none. One whose parent has ended stays in its unit.
 */
dart_ret_t dart_census_update(dart_census_t *census, dart_proc_t *proc, int64_t forks, double now);

/* NULL if there is none. */
dart_resident_t *dart_census_find(const dart_census_t *census, int32_t pid);

/* Makes pids[u] and its descendants unit u. A pid that is not there is skipped. */
void dart_census_enrol(dart_census_t *census, const dart_proc_t *proc, const int32_t *pids,
                       int32_t count);

/* Reads the outsiders again, and appends the names of the busiest that may run on those CPUs. */
void dart_census_name_neighbours(dart_census_t *census, dart_proc_t *proc,
                                 const dart_cpuset_t *cpus, double now, dart_buffer_t *names);
void dart_census_release(dart_census_t *census);

#endif
