#include "run/census.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"

enum {
  UNDECIDED = -2,
  MAX_NEIGHBOURS = 3
};

static const double least_neighbour_rate = 0.05;

static int compare_pid(const void *pid, const void *resident) {
  return DART_COMPARE(*(const int32_t *)pid, ((const dart_resident_t *)resident)->pid);
}

dart_resident_t *dart_census_find(const dart_census_t *census, int32_t pid) {
  return census->count > 0
             ? bsearch(&pid, census->at, (size_t)census->count, sizeof *census->at, compare_pid)
             : NULL;
}

static void read_again(dart_resident_t *resident, dart_proc_t *proc, double now) {
  dart_proc_stat_t stat;
  if (now <= resident->read_at)
    return;
  if (dart_proc_stat(proc, resident->pid, &stat) && stat.start == resident->stat.start) {
    resident->rate = (stat.seconds - resident->stat.seconds) / (now - resident->read_at);
    resident->stat = stat;
    resident->read_at = now;
  } else {
    *resident = (dart_resident_t){resident->pid, DART_OUTSIDER, .stat.has_ended = true};
  }
}

/* Pids wrap around, so a child may come before its parent. A watcher is no part of what it sees. */
static void decide_units(dart_census_t *census, const dart_proc_t *proc) {
  dart_resident_t *const end = census->at + census->count;
  dart_resident_t *self = *proc->root ? NULL : dart_census_find(census, getpid());
  if (self && self->unit == UNDECIDED)
    self->unit = DART_OUTSIDER;
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (dart_resident_t *one = census->at; one < end; one++) {
      const dart_resident_t *parent =
          one->unit == UNDECIDED ? dart_census_find(census, one->stat.parent) : NULL;
      if (parent && parent->unit >= 0) {
        one->unit = parent->unit;
        has_changed = true;
      }
    }
  }
  for (dart_resident_t *one = census->at; one < end; one++)
    one->unit = DART_MAX(one->unit, DART_OUTSIDER);
}

static dart_ret_t list_again(dart_census_t *census, dart_proc_t *proc, double now) {
  dart_resident_t *residents = NULL;
  int32_t count = 0;
  DART_TRY(dart_proc_list(proc, 0, &census->pids));
  DART_TRY(DART_ALLOC(residents, census->pids.count));
  for (int32_t i = 0; i < census->pids.count; i++) {
    const dart_resident_t *known = dart_census_find(census, census->pids.at[i]);
    residents[count] =
        known ? *known : (dart_resident_t){census->pids.at[i], UNDECIDED, .read_at = now};
    count += known || dart_proc_stat(proc, residents[count].pid, &residents[count].stat);
  }
  free(census->at);
  census->at = residents;
  census->count = count;
  decide_units(census, proc);
  return DART_OK;
}

dart_ret_t dart_census_update(dart_census_t *census, dart_proc_t *proc, int64_t forks, double now) {
  if (forks <= 0 || forks != census->forks)
    DART_TRY(list_again(census, proc, now));
  census->forks = forks;
  for (int32_t i = 0; i < census->count; i++)
    if (census->at[i].unit >= 0)
      read_again(&census->at[i], proc, now);
  return dart_proc_status(proc);
}

void dart_census_enrol(dart_census_t *census, const dart_proc_t *proc, const int32_t *pids,
                       int32_t count) {
  for (int32_t i = 0; i < census->count; i++)
    census->at[i].unit = UNDECIDED;
  for (int32_t unit = 0; unit < count; unit++) {
    dart_resident_t *root = dart_census_find(census, pids[unit]);
    if (root)
      root->unit = unit;
  }
  decide_units(census, proc);
}

/* Only the main thread's mask is read, so a process with more threads may run anywhere. */
static bool may_run_on(const dart_resident_t *resident, dart_proc_t *proc,
                       const dart_cpuset_t *cpus) {
  dart_cpuset_t mask = {0};
  if (resident->stat.num_threads > 1 ||
      !dart_proc_thread_mask(proc, resident->pid, resident->pid, &mask))
    return true;
  dart_cpuset_intersect(&mask, cpus);
  return dart_cpuset_count(&mask) > 0;
}

void dart_census_name_neighbours(dart_census_t *census, dart_proc_t *proc,
                                 const dart_cpuset_t *cpus, double now, dart_buffer_t *names) {
  const dart_resident_t *busiest[MAX_NEIGHBOURS + 1] = {0};
  DART_EACH(dart_resident_t, one, census->at, census->count) {
    if (one->unit != DART_OUTSIDER)
      continue;
    read_again(one, proc, now);
    if (one->rate < least_neighbour_rate || !may_run_on(one, proc, cpus))
      continue;
    int place = MAX_NEIGHBOURS;
    for (; place > 0 && (!busiest[place - 1] || busiest[place - 1]->rate < one->rate); place--)
      busiest[place] = busiest[place - 1];
    busiest[place] = one;
  }
  for (int i = 0; i < MAX_NEIGHBOURS && busiest[i]; i++)
    dart_buffer_printf(names, "%s%s (pid %d)", i > 0 ? ", " : "", busiest[i]->stat.name,
                       busiest[i]->pid);
}

void dart_census_release(dart_census_t *census) {
  free(census->at);
  free(census->pids.at);
  *census = (dart_census_t){0};
}
