#include "bind/fair.h"

#include "base/array.h"

typedef struct {
  int32_t first, end; /* in `pus` */
  int32_t owner;
} run_t;

typedef struct {
  int32_t num_runs;
  bool is_full;
  int32_t wanted_run, wanted_by; /* during a search: which group wants which of its runs */
} holding_t;

typedef struct {
  const dart_pu_t *pus;
  const dart_cpuset_users_t *cpusets;
  holding_t *holdings;
  int32_t *queue;
  run_t *runs;
  int32_t num_cpusets, num_runs;
} division_t;

static bool may_use(const division_t *division, int32_t cpuset, const run_t *run) {
  const dart_cpulist_t allowed = division->cpusets[cpuset].allowed;
  for (int32_t pu = run->first; pu < run->end; pu++)
    if (dart_cpulist_has(allowed, division->pus[pu].within[DART_BORDER_CPU]))
      return true;
  return false;
}

/* Finds an augmenting path: a free run, or one of a group that can get another in its place. */
static bool grow(division_t *division, int32_t cpuset) {
  holding_t *holdings = division->holdings;
  for (int32_t other = 0; other < division->num_cpusets; other++)
    holdings[other].wanted_by = other == cpuset ? cpuset : -1;
  division->queue[0] = cpuset;
  for (int32_t head = 0, tail = 1; head < tail; head++) {
    int32_t seeker = division->queue[head];
    for (int32_t run = 0; run < division->num_runs; run++) {
      const int32_t owner = division->runs[run].owner;
      if ((owner >= 0 && holdings[owner].wanted_by >= 0) ||
          !may_use(division, seeker, &division->runs[run]))
        continue;
      if (owner >= 0) {
        holdings[owner].wanted_run = run;
        holdings[owner].wanted_by = seeker;
        division->queue[tail++] = owner;
        continue;
      }
      division->runs[run].owner = seeker;
      for (; seeker != cpuset; seeker = holdings[seeker].wanted_by)
        division->runs[holdings[seeker].wanted_run].owner = holdings[seeker].wanted_by;
      return true;
    }
  }
  return false;
}

static int32_t find_smallest(const division_t *division) {
  const holding_t *holdings = division->holdings;
  int32_t smallest = -1;
  for (int32_t cpuset = 0; cpuset < division->num_cpusets; cpuset++)
    if (!holdings[cpuset].is_full &&
        (smallest < 0 ||
         (int64_t)holdings[cpuset].num_runs * division->cpusets[smallest].num_units <
             (int64_t)holdings[smallest].num_runs * division->cpusets[cpuset].num_units))
      smallest = cpuset;
  return smallest;
}

/* Swaps runs so that each group's are adjacent. */
static void gather(division_t *division) {
  run_t *const end = division->runs + division->num_runs;
  for (run_t *a = division->runs; a < end; a++)
    for (run_t *b = end - 1; b > a; b--)
      if (b->owner >= 0 && b->owner < a->owner && may_use(division, b->owner, a) &&
          may_use(division, a->owner, b)) {
        const int32_t owner = a->owner;
        a->owner = b->owner;
        b->owner = owner;
      }
}

dart_ret_t dart_share_among_cpusets(dart_pu_t *pus, int32_t count, dart_border_t grain,
                                    const dart_cpuset_users_t *cpusets, int32_t num_cpusets,
                                    dart_arena_t *scratch) {
  division_t division = {.pus = pus, .cpusets = cpusets, .num_cpusets = num_cpusets};
  DART_TRY(DART_ARENA_ALLOC(scratch, division.holdings, num_cpusets));
  DART_TRY(DART_ARENA_ALLOC(scratch, division.queue, num_cpusets));
  DART_TRY(DART_ARENA_ALLOC(scratch, division.runs, count));
  for (int32_t first = 0, end = 0; first < count; first = end) {
    end = dart_pus_run_end(pus, count, first, grain);
    division.runs[division.num_runs++] = (run_t){first, end, -1};
  }
  for (int32_t cpuset = find_smallest(&division); cpuset >= 0; cpuset = find_smallest(&division))
    if (grow(&division, cpuset))
      division.holdings[cpuset].num_runs++;
    else
      division.holdings[cpuset].is_full = true;
  gather(&division);
  DART_EACH(const run_t, run, division.runs, division.num_runs)
    for (int32_t pu = run->first; pu < run->end; pu++)
      pus[pu].item = run->owner;
  return DART_OK;
}
