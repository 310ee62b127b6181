#include "run/waiting.h"

#include "base/array.h"

static void spread(double *by_cpu, int32_t limit, dart_cpulist_t mask, double amount) {
  for (int32_t i = 0; amount != 0 && i < mask.count && mask.at[i] < limit; i++)
    by_cpu[mask.at[i]] += amount / mask.count;
}

dart_ret_t dart_pressure_find(dart_pressure_t *pressure, const dart_thread_sample_t *sample,
                              dart_cpulist_t job_cpus, double unseen, dart_arena_t *arena) {
  const int32_t limit = sample->cpu_limit;
  *pressure = (dart_pressure_t){sample, .outsiders = -unseen / sample->seconds};
  DART_TRY(DART_ARENA_ALLOC(arena, pressure->demand, limit));
  DART_TRY(DART_ARENA_ALLOC(arena, pressure->outside, limit));
  dart_cpuset_t reached = {0};
  for (int32_t i = 0; i < sample->num_threads; i++) {
    const dart_thread_t *thread = &sample->threads[i];
    if (dart_is_busy(thread->step, sample->seconds))
      spread(pressure->demand, limit, thread->mask,
             (thread->step.running + thread->step.waiting) / sample->seconds);
    spread(pressure->outside, limit, thread->mask, -thread->step.running / sample->seconds);
    if (thread->step.running > 0)
      dart_cpulist_add_to(thread->mask, &reached);
  }
  for (int32_t cpu = 0; cpu < limit; cpu++) {
    pressure->outside[cpu] += sample->used ? sample->used[cpu] / sample->seconds : 0;
    pressure->outsiders += dart_cpuset_has(&reached, cpu) ? pressure->outside[cpu] : 0;
  }
  for (int32_t i = 0; i < job_cpus.count && job_cpus.at[i] < limit; i++)
    pressure->free_cpus += DART_MAX(0, 1 - pressure->demand[job_cpus.at[i]]);
  return DART_OK;
}

void dart_step_start(dart_step_t *step, const dart_thread_sample_t *sample, int32_t unit) {
  const dart_threads_t threads = dart_sample_threads_of(sample, unit);
  double waiting = 0;
  *step = (dart_step_t){0};
  for (const dart_thread_t *thread = threads.first; thread < threads.end; thread++) {
    step->running += thread->step.running;
    if (dart_is_busy(thread->step, sample->seconds)) {
      step->busy_threads++;
      waiting += thread->step.waiting;
      dart_cpulist_add_to(thread->mask, &step->cpus);
    }
  }
  /* Threads that take turns, as the stages of a pipeline do, need no CPU each. */
  if (sample->knows_waiting && waiting < dart_notable_loss * sample->seconds)
    step->busy_threads = DART_MIN(step->busy_threads, dart_cpuset_count(&step->cpus));
}

static bool is_within(dart_cpulist_t part, dart_cpulist_t whole) {
  for (int32_t i = 0; part.at != whole.at && i < part.count; i++)
    if (!dart_cpulist_has(whole, part.at[i]))
      return false;
  return true;
}

/* Whether some busy thread's mask confines more of them than it has CPUs. */
static bool are_stacked(dart_threads_t threads, double seconds) {
  const int32_t *tried = NULL;
  for (const dart_thread_t *one = threads.first; one < threads.end; one++) {
    if (!dart_is_busy(one->step, seconds) || one->mask.at == tried)
      continue;
    tried = one->mask.at;
    int32_t confined = 0;
    for (const dart_thread_t *other = threads.first; other < threads.end; other++)
      confined += dart_is_busy(other->step, seconds) && is_within(other->mask, one->mask);
    if (confined > one->mask.count)
      return true;
  }
  return false;
}

static double sum_over(const double *by_cpu, int32_t limit, dart_cpulist_t mask) {
  double sum = 0;
  for (int32_t i = 0; i < mask.count && mask.at[i] < limit; i++)
    sum += by_cpu[mask.at[i]];
  return sum;
}

/* What is left of a loss once a part of it is gone. Losses multiply, and do not add. */
static double without(double loss, double part) {
  return part < loss ? (loss - part) / (1 - part) : 0;
}

void dart_step_blame(dart_step_t *step, const dart_pressure_t *pressure, int32_t unit,
                     double throttled) {
  const dart_thread_sample_t *sample = pressure->sample;
  const dart_threads_t threads = dart_sample_threads_of(sample, unit);
  dart_thread_times_t sum = {0};
  dart_thread_times_t most = {0};
  double crowding = 1; /* the job's threads for each CPU, where that is highest */
  if (step->busy_threads == 0)
    return;
  for (const dart_thread_t *thread = threads.first; thread < threads.end; thread++)
    if (dart_is_busy(thread->step, sample->seconds)) {
      sum.running += thread->step.running;
      sum.waiting += thread->step.waiting;
      most.running = DART_MAX(most.running, thread->step.running);
      most.waiting = DART_MAX(most.waiting, thread->step.waiting);
      const double demand = sum_over(pressure->demand, sample->cpu_limit, thread->mask);
      crowding = DART_MAX(crowding, demand / thread->mask.count);
    }
  /*
   * Threads wait for the slowest. Those that do so asleep, and run one after another, each wait
   * less than they lose together: the time on their CPUs, beyond that of the longest.
   */
  const double serial = sum.running / dart_cpuset_count(&step->cpus) - most.running;
  const double lost = DART_MAX(most.waiting, DART_MIN(sum.waiting, serial)) / sample->seconds;
  /* The time under a quota's stop counts as waiting too. */
  throttled = sample->knows_waiting ? DART_MIN(throttled, lost) : DART_MIN(throttled, 1);
  const double waited = without(lost, throttled);

  double outside = 0;
  DART_CPUSET_EACH(cpu, &step->cpus)
    outside += cpu < sample->cpu_limit ? pressure->outside[cpu] : 0;
  outside = DART_MAX(0, DART_MIN(outside, pressure->outsiders));
  /* Among too many threads of the job's own, the slowest is so by chance. */
  const double mean = without(sum.waiting / (sum.running + sum.waiting), throttled);
  const double unexplained =
      crowding > 1 + dart_slight_loss ? without(mean, 1 - 1 / crowding) : waited;
  const double contended = DART_MIN(outside, unexplained);
  const double crowded = without(waited, contended);

  step->losses[DART_LOSS_THROTTLED] = throttled;
  step->losses[DART_LOSS_CONTENDED] = contended;
  step->losses[DART_LOSS_CROWDED] = crowded;
  if (crowded > dart_slight_loss && pressure->free_cpus > 0.5 &&
      are_stacked(threads, sample->seconds))
    step->losses[DART_LOSS_STACKED] = crowded;
}
