#include "run/sample.h"

#include <stdlib.h>

#include "base/array.h"

typedef struct {
  dart_thread_sample_t *sample;
  const dart_thread_sample_t *before;
  dart_proc_t *proc;
  dart_pids_t ids;
  dart_cpuset_t mask, last_mask;
} taker_t;

static int compare_threads(const void *left, const void *right) {
  const dart_thread_t *a = left;
  const dart_thread_t *b = right;
  return a->unit != b->unit ? DART_COMPARE(a->unit, b->unit) : DART_COMPARE(a->id, b->id);
}

static const dart_thread_t *lower_bound(const dart_thread_sample_t *sample, int32_t unit,
                                        int32_t id) {
  const dart_thread_t key = {unit, id};
  int32_t low = 0;
  for (int32_t high = sample->num_threads; low < high;) {
    const int32_t middle = low + (high - low) / 2;
    if (compare_threads(&sample->threads[middle], &key) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low > 0 ? sample->threads + low : sample->threads;
}

dart_threads_t dart_sample_threads_of(const dart_thread_sample_t *sample, int32_t unit) {
  return (dart_threads_t){lower_bound(sample, unit, 0), lower_bound(sample, unit + 1, 0)};
}

/* The kernel counts a wait when it ends, so a long one may seem to exceed the step. */
static void compare_with_before(const taker_t *taker, dart_thread_t *thread) {
  const dart_thread_t *old = lower_bound(taker->before, thread->unit, thread->id);
  const bool is_new = old == lower_bound(taker->before, thread->unit, thread->id + 1) ||
                      old->total.running > thread->total.running;
  const dart_thread_t former = is_new ? (dart_thread_t){0} : *old;
  const double seconds = taker->sample->seconds;
  thread->step.running = DART_MIN(seconds, thread->total.running - former.total.running);
  thread->step.waiting = DART_MAX(
      0, DART_MIN(seconds - thread->step.running, thread->total.waiting - former.total.waiting));
  thread->watched = (dart_thread_times_t){former.watched.running + thread->step.running,
                                          former.watched.waiting + thread->step.waiting};
}

static dart_ret_t add_thread(taker_t *taker, const dart_resident_t *process, int32_t id) {
  dart_thread_sample_t *sample = taker->sample;
  dart_thread_t thread = {process->unit, id};
  if (!dart_proc_thread_times(taker->proc, process->pid, id, &thread.total) ||
      !dart_proc_thread_mask(taker->proc, process->pid, id, &taker->mask))
    return DART_OK;
  sample->knows_waiting |= thread.total.waiting >= 0;
  thread.total.waiting = DART_MAX(0, thread.total.waiting);
  compare_with_before(taker, &thread);
  if (dart_cpuset_is_equal(&taker->mask, &taker->last_mask)) {
    thread.mask = sample->threads[sample->num_threads - 1].mask;
  } else {
    DART_TRY(dart_cpulist_from_set(&sample->arena, &taker->mask, &thread.mask));
    dart_cpuset_clear(&taker->last_mask);
    dart_cpuset_unite(&taker->last_mask, &taker->mask);
  }
  DART_TRY(DART_RESERVE(sample->threads, sample->capacity, sample->num_threads + 1));
  sample->threads[sample->num_threads++] = thread;
  return DART_OK;
}

static dart_ret_t add_threads(taker_t *taker, const dart_census_t *census) {
  for (int32_t i = 0; i < census->count; i++) {
    const dart_resident_t *process = &census->at[i];
    if (process->unit < 0 || process->stat.has_ended)
      continue;
    if (process->stat.num_threads == 1) {
      DART_TRY(add_thread(taker, process, process->pid));
      continue;
    }
    DART_TRY(dart_proc_list(taker->proc, process->pid, &taker->ids));
    for (int32_t thread = 0; thread < taker->ids.count; thread++)
      DART_TRY(add_thread(taker, process, taker->ids.at[thread]));
  }
  return dart_proc_status(taker->proc);
}

static dart_ret_t find_used(dart_thread_sample_t *sample, const dart_thread_sample_t *before) {
  DART_TRY(DART_ARENA_ALLOC(&sample->arena, sample->used, sample->cpu_limit));
  for (int32_t cpu = 0; cpu < DART_MIN(sample->cpu_limit, before->cpu_limit); cpu++)
    if (sample->unused[cpu] >= 0 && before->unused[cpu] >= 0)
      sample->used[cpu] = sample->seconds - (sample->unused[cpu] - before->unused[cpu]);
  return DART_OK;
}

dart_ret_t dart_thread_sample_take(dart_thread_sample_t *sample, const dart_thread_sample_t *before,
                                   dart_proc_t *proc, dart_census_t *census, int32_t cpu_limit) {
  *sample = (dart_thread_sample_t){.time = dart_proc_now(proc), .cpu_limit = cpu_limit};
  sample->seconds = before->unused ? DART_MAX(0, sample->time - before->time) : 0;
  DART_TRY(DART_ARENA_ALLOC(&sample->arena, sample->unused, cpu_limit));
  const int64_t forks = dart_proc_cpu_times(proc, sample->unused, cpu_limit);
  if (forks >= 0 && before->unused)
    DART_TRY(find_used(sample, before));
  DART_TRY(dart_census_update(census, proc, forks, sample->time));
  taker_t taker = {sample, before, proc};
  const dart_ret_t result = add_threads(&taker, census);
  free(taker.ids.at);
  if (sample->num_threads > 1)
    qsort(sample->threads, (size_t)sample->num_threads, sizeof *sample->threads, compare_threads);
  return result;
}

void dart_thread_sample_release(dart_thread_sample_t *sample) {
  free(sample->threads);
  dart_arena_release(&sample->arena);
  *sample = (dart_thread_sample_t){0};
}
