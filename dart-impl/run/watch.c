/* Taking samples, and adding each to the tallies of the units. */
#include "run/watch.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/array.h"
#include "hardware/process.h"

static const double least_remote_share = 2.0 / 3, least_remote_mib = 16;

/* Nothing else of a process's environment is kept. */
static const char *const kept_variables[] = {
    "OMP_NUM_THREADS", "OMP_PROC_BIND",        "OMP_PLACES",     "GOMP_CPU_AFFINITY",
    "KMP_AFFINITY",    "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"};

/* What a unit's processes amount to in one sample. */
typedef struct {
  const dart_resident_t *busiest;
  double cpu_seconds;
} family_t;

static dart_ret_t keep_variables(dart_watched_t *unit, char *const *variables) {
  dart_buffer_truncate(&unit->variables, 0);
  for (size_t i = 0; i < DART_COUNT_OF(kept_variables); i++) {
    const char *value = dart_variable_in(variables, kept_variables[i]);
    if (value)
      dart_buffer_printf(&unit->variables, "%s%s=%.60s", unit->variables.size > 0 ? " " : "",
                         kept_variables[i], value);
  }
  return dart_buffer_status(&unit->variables);
}

static dart_ret_t note_quotas(dart_watch_t *watch, dart_watched_t *unit,
                              const dart_buffer_t *folders) {
  unit->num_quotas = 0;
  DART_TRY(dart_buffer_status(folders));
  for (size_t at = 0; at < folders->size && unit->num_quotas < DART_MAX_QUOTAS;) {
    const char *folder = folders->data + at;
    const int32_t known = watch->quota_folders.count;
    int32_t *number = &unit->quotas[unit->num_quotas];
    DART_TRY(DART_RESERVE(watch->throttles, watch->throttle_capacity, known + 1));
    DART_TRY(dart_intern_add(&watch->quota_folders, folder, strlen(folder), number));
    if (*number == known)
      watch->throttles[known] = (dart_throttle_t){-1, 0};
    unit->num_quotas++;
    at += strlen(folder) + 1;
  }
  return DART_OK;
}

static dart_ret_t keep_facts(dart_watch_t *watch, int32_t number, char *const *variables) {
  dart_watched_t *unit = &watch->units[number];
  const char *root = watch->proc.root;
  dart_process_t process;
  dart_buffer_t facts = {0};
  dart_buffer_t folders = {0};
  DART_TRY(dart_process_inspect_other(root, unit->inspected_pid, variables, number, &process));
  dart_process_pack(&process, &facts);
  watch->is_host_stale |=
      facts.size != unit->facts.size ||
      memcmp(dart_buffer_text(&facts), dart_buffer_text(&unit->facts), facts.size) != 0;
  dart_buffer_release(&unit->facts);
  unit->facts = facts;
  dart_ret_t result = dart_buffer_status(&facts);
  if (result == DART_OK && process.limits.num_quotas > 0)
    result = dart_cgroup_read_of(root, unit->inspected_pid, &process.limits, &folders);
  if (result == DART_OK)
    result = note_quotas(watch, unit, &folders);
  dart_buffer_release(&folders);
  return result;
}

/* A process that hides its variables, or has just ended, leaves what was known of the unit. */
static dart_ret_t inspect(dart_watch_t *watch, int32_t number, const dart_resident_t *busiest) {
  dart_watched_t *unit = &watch->units[number];
  if (unit->inspected_pid == busiest->pid && strcmp(unit->name, busiest->stat.name) == 0)
    return DART_OK;
  unit->inspected_pid = busiest->pid;
  memcpy(unit->name, busiest->stat.name, sizeof unit->name);
  char **variables = dart_proc_variables(&watch->proc, busiest->pid);
  char *const *known = variables ? variables : (char *const[]){NULL};
  dart_ret_t result = DART_OK;
  if (variables || unit->facts.size == 0)
    result = keep_facts(watch, number, known);
  if (variables && result == DART_OK)
    result = keep_variables(unit, known);
  free(variables);
  return result;
}

/* A process stays the busiest unless another clearly uses more, so that few are inspected. */
static double weigh(const dart_watch_t *watch, const dart_resident_t *process) {
  const dart_watched_t *unit = &watch->units[process->unit];
  return process->pid == unit->inspected_pid ? 2 * process->rate + 0.1
         : process->pid == unit->target.pid  ? process->rate + 0.05
                                             : process->rate;
}

static void gather_families(const dart_watch_t *watch, family_t *families) {
  for (int32_t i = 0; i < watch->census.count; i++) {
    const dart_resident_t *process = &watch->census.at[i];
    if (process->unit < 0)
      continue;
    family_t *family = &families[process->unit];
    family->cpu_seconds += process->stat.seconds + process->stat.children_seconds;
    if (!process->stat.has_ended &&
        (!family->busiest || weigh(watch, process) > weigh(watch, family->busiest)))
      family->busiest = process;
  }
}

/* Threads that have hardly ever run, such as MPI's helpers, often keep a wider mask. */
static void find_mask(const dart_thread_sample_t *sample, int32_t number, dart_cpuset_t *mask) {
  const dart_threads_t threads = dart_sample_threads_of(sample, number);
  double longest = 0;
  for (const dart_thread_t *thread = threads.first; thread < threads.end; thread++)
    longest = DART_MAX(longest, thread->total.running);
  if (threads.first < threads.end)
    dart_cpuset_clear(mask);
  for (const dart_thread_t *thread = threads.first; thread < threads.end; thread++)
    if (thread->total.running >= 0.05 * longest || dart_is_busy(thread->step, sample->seconds))
      dart_cpulist_add_to(thread->mask, mask);
}

static bool has_quota(const dart_watched_t *unit, int32_t quota) {
  for (int32_t i = 0; i < unit->num_quotas; i++)
    if (unit->quotas[i] == quota)
      return true;
  return false;
}

/* The kernel adds up the stops of all the CPUs on which the group had work. */
static void read_throttles(dart_watch_t *watch, const dart_step_t *steps) {
  for (int32_t quota = 0; quota < watch->quota_folders.count; quota++) {
    dart_cpuset_t cpus = {0};
    int32_t threads = 0;
    dart_throttle_t *throttle = &watch->throttles[quota];
    const double before = throttle->throttled;
    throttle->throttled =
        dart_proc_throttled_seconds(&watch->proc, dart_intern_key(&watch->quota_folders, quota));
    for (int32_t unit = 0; unit < watch->count; unit++)
      if (has_quota(&watch->units[unit], quota)) {
        threads += steps[unit].busy_threads;
        dart_cpuset_unite(&cpus, &steps[unit].cpus);
        watch->units[unit].lacks_throttling |=
            watch->units[unit].is_running && before < 0 && throttle->throttled < 0;
      }
    const double whole = watch->sample.seconds * DART_MIN(threads, dart_cpuset_count(&cpus));
    throttle->share =
        before >= 0 && whole > 0 ? DART_MAX(0, throttle->throttled - before) / whole : 0;
  }
}

/* When to do again what has just taken `cost` seconds: as the watch doubles, or at 0.1% of a CPU.
 */
static double next_time(const dart_watch_t *watch, double cost) {
  const double now = watch->sample.time;
  return now + 0.9 * DART_MIN(now - watch->first_time, DART_MAX(10, 1000 * cost));
}

static dart_ret_t read_pages(dart_watch_t *watch, int32_t number) {
  dart_watched_t *unit = &watch->units[number];
  const dart_layout_t *layout = watch->host.layout;
  int32_t limit = 0;
  for (int32_t i = 0; i < layout->num_memories; i++)
    limit = DART_MAX(limit, layout->memories[i].os_index + 1);
  free(unit->mib);
  DART_TRY(DART_ALLOC(unit->mib, limit + 1));
  unit->num_mib = limit + 1;
  const double start = dart_monotonic_seconds();
  bool is_known = false;
  for (int32_t i = 0; i < watch->census.count; i++)
    if (watch->census.at[i].unit == number)
      is_known |= dart_proc_add_pages(&watch->proc, watch->census.at[i].pid, unit->mib, limit);
  unit->lacks_pages = !is_known && (unit->lacks_pages || unit->next_pages == 0);
  unit->next_pages = next_time(watch, (dart_monotonic_seconds() - start) * watch->count);
  return DART_OK;
}

static bool is_far(const dart_numa_t *memory, const dart_cpuset_t *cpus) {
  return memory->os_index >= 0 && memory->cpus.count > 0 && !dart_cpulist_meets(memory->cpus, cpus);
}

static dart_ret_t find_remote_share(dart_watch_t *watch, int32_t number, dart_step_t *step) {
  const dart_watched_t *unit = &watch->units[number];
  const dart_layout_t *layout = watch->host.layout;
  double remote = 0;
  for (int32_t i = 0; step->busy_threads > 0 && i < layout->num_memories; i++) {
    if (!is_far(&layout->memories[i], &step->cpus))
      continue;
    if (!unit->mib || watch->sample.time > unit->next_pages)
      DART_TRY(read_pages(watch, number));
    if (unit->mib && layout->memories[i].os_index < unit->num_mib - 1)
      remote += unit->mib[layout->memories[i].os_index];
  }
  double total = 0;
  for (int32_t node = 0; node < unit->num_mib; node++)
    total += unit->mib[node];
  if (remote >= least_remote_mib && remote > least_remote_share * total)
    step->losses[DART_LOSS_REMOTE] = remote / total;
  return DART_OK;
}

static dart_ret_t name_neighbours(dart_watch_t *watch, const dart_cpuset_t *contended) {
  if (dart_cpuset_count(contended) == 0 || watch->sample.time < watch->next_neighbours)
    return DART_OK;
  dart_buffer_t names = {0};
  const double start = dart_monotonic_seconds();
  dart_census_name_neighbours(&watch->census, &watch->proc, contended, watch->sample.time, &names);
  watch->next_neighbours = next_time(watch, dart_monotonic_seconds() - start);
  if (names.size > 0 || names.failed) {
    dart_buffer_release(&watch->neighbours);
    watch->neighbours = names;
  }
  return dart_buffer_status(&watch->neighbours);
}

static dart_ret_t add_steps(dart_watch_t *watch, dart_step_t *steps, double unseen,
                            dart_arena_t *scratch) {
  const dart_thread_sample_t *sample = &watch->sample;
  dart_pressure_t pressure;
  dart_cpuset_t contended = {0};
  DART_TRY(dart_pressure_find(&pressure, sample, watch->host.layout->all_cpus, unseen, scratch));
  for (int32_t number = 0; number < watch->count; number++) {
    dart_watched_t *unit = &watch->units[number];
    dart_step_t *step = &steps[number];
    if (!unit->is_running)
      continue;
    double throttled = 0;
    for (int32_t i = 0; i < unit->num_quotas; i++)
      throttled = DART_MAX(throttled, watch->throttles[unit->quotas[i]].share);
    dart_step_blame(step, &pressure, number, throttled);
    DART_TRY(find_remote_share(watch, number, step));
    DART_TRY(dart_tally_add(&unit->tally, step, sample->seconds));
    if (step->losses[DART_LOSS_CONTENDED] >= dart_notable_loss)
      dart_cpuset_unite(&contended, &step->cpus);
  }
  return name_neighbours(watch, &contended);
}

static dart_ret_t add_used(dart_watch_t *watch) {
  const dart_thread_sample_t *sample = &watch->sample;
  if (!sample->used)
    return DART_OK;
  if (!watch->used) {
    DART_TRY(DART_ALLOC(watch->used, sample->cpu_limit));
    watch->num_cpus = sample->cpu_limit;
  }
  for (int32_t cpu = 0; cpu < DART_MIN(watch->num_cpus, sample->cpu_limit); cpu++)
    watch->used[cpu] += sample->used[cpu];
  watch->used_seconds += sample->seconds;
  return DART_OK;
}

static dart_ret_t digest(dart_watch_t *watch, dart_arena_t *scratch) {
  const dart_thread_sample_t *sample = &watch->sample;
  family_t *families = NULL;
  dart_step_t *steps = NULL;
  DART_TRY(DART_ARENA_ALLOC(scratch, families, watch->count));
  DART_TRY(DART_ARENA_ALLOC(scratch, steps, watch->count));
  gather_families(watch, families);
  double unseen = 0;
  for (int32_t number = 0; number < watch->count; number++) {
    dart_watched_t *unit = &watch->units[number];
    const dart_resident_t *root = dart_census_find(&watch->census, unit->target.pid);
    const bool was_running = unit->is_running;
    unit->is_running &= root && root->unit == number && !root->stat.has_ended;
    /* What a unit did before it ended is lost with it, and must not count as an outsider's. */
    unseen += was_running && !unit->is_running ? unit->tally.most_threads * sample->seconds : 0;
    if (!unit->is_running)
      continue;
    DART_TRY(inspect(watch, number, families[number].busiest));
    dart_step_start(&steps[number], sample, number);
    if (steps[number].busy_threads >= DART_MAX(1, dart_tally_busy_threads(&unit->tally)) ||
        unit->tally.most_threads == 0)
      find_mask(sample, number, &unit->mask);
    unseen += families[number].cpu_seconds - unit->cpu_seconds - steps[number].running;
    unit->cpu_seconds = families[number].cpu_seconds;
  }
  read_throttles(watch, steps);
  DART_TRY(add_used(watch));
  watch->knows_waiting |= sample->knows_waiting;
  watch->knows_outsiders |= sample->used != NULL;
  return sample->seconds > 0 ? add_steps(watch, steps, DART_MAX(0, unseen), scratch) : DART_OK;
}

dart_ret_t dart_watch_sample(dart_watch_t *watch, int *num_running_out) {
  DART_REQUIRE(watch);
  dart_thread_sample_t sample;
  dart_arena_t scratch = {0};
  dart_ret_t result = dart_thread_sample_take(&sample, &watch->sample, &watch->proc, &watch->census,
                                              watch->host.layout->os_limit);
  dart_thread_sample_release(result == DART_OK ? &watch->sample : &sample);
  if (result == DART_OK) {
    watch->sample = sample;
    result = digest(watch, &scratch);
  }
  dart_arena_release(&scratch);
  DART_TRY(result);
  int num_running = 0;
  for (int32_t unit = 0; unit < watch->count; unit++)
    num_running += watch->units[unit].is_running;
  if (num_running_out)
    *num_running_out = num_running;
  return dart_proc_status(&watch->proc);
}

static dart_ret_t enrol(dart_watch_t *watch, const dart_target_t *targets, int32_t count) {
  int32_t *pids = NULL;
  DART_TRY(DART_ALLOC(watch->units, count));
  DART_TRY(dart_census_update(&watch->census, &watch->proc, -1, dart_proc_now(&watch->proc)));
  DART_TRY(DART_ALLOC(pids, count));
  dart_ret_t result = DART_OK;
  for (int32_t i = 0; i < count && result == DART_OK; i++) {
    const dart_resident_t *root = dart_census_find(&watch->census, targets[i].pid);
    if (!root || root->stat.has_ended)
      continue;
    dart_watched_t *unit = &watch->units[watch->count];
    *unit = (dart_watched_t){targets[i], .is_running = true};
    pids[watch->count] = root->pid;
    result = inspect(watch, watch->count++, root);
  }
  dart_census_enrol(&watch->census, &watch->proc, pids, watch->count);
  free(pids);
  if (result == DART_OK && watch->count == 0)
    return DART_FAIL(DART_ERR_NOTFOUND, "/proc shows none of the processes");
  return result;
}

dart_ret_t dart_watch_start(const char *root, const dart_target_t *targets, int32_t count,
                            const dart_watch_scope_t *scope, dart_watch_t **watch) {
  dart_watch_t *made = NULL;
  DART_TRY(DART_ALLOC(made, 1));
  made->proc.root = root;
  dart_ret_t result = dart_usage_new(scope, 0, &made->scope);
  if (result == DART_OK)
    result = enrol(made, targets, count);
  if (result == DART_OK)
    result = dart_watch_survey(made);
  if (result == DART_OK)
    result = dart_watch_sample(made, NULL);
  if (result != DART_OK) {
    dart_watch_destroy(made);
    return result;
  }
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  made->scope->scope.start = (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
  made->first_time = made->sample.time;
  *watch = made;
  return DART_OK;
}

void dart_watch_destroy(dart_watch_t *watch) {
  if (!watch)
    return;
  for (int32_t i = 0; i < watch->count; i++) {
    free(watch->units[i].tally.with_threads);
    free(watch->units[i].mib);
    dart_buffer_release(&watch->units[i].facts);
    dart_buffer_release(&watch->units[i].variables);
  }
  free(watch->units);
  free(watch->throttles);
  free(watch->used);
  dart_usage_destroy(watch->scope);
  dart_host_report_release(&watch->host);
  dart_intern_release(&watch->quota_folders);
  dart_buffer_release(&watch->neighbours);
  dart_thread_sample_release(&watch->sample);
  dart_census_release(&watch->census);
  dart_proc_release(&watch->proc);
  free(watch);
}
