/* From a watch to a job description, and its file. */
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "job/builder.h"
#include "job/job.h"
#include "run/watch.h"

dart_watch_scope_t dart_watch_scope_of(const dart_task_t *task, char *const *variables,
                                       dart_buffer_t *launch) {
  dart_task_name_launch(task, variables, launch);
  return (dart_watch_scope_t){dart_buffer_text(launch), task->hosts ? task->hosts : "", "",
                              task->launcher ? DART_MAX(0, task->size) : 0};
}

dart_ret_t dart_watch_survey(dart_watch_t *watch) {
  if (!watch->is_host_stale)
    return DART_OK;
  int *starts = NULL;
  dart_buffer_t bytes = {0};
  DART_TRY(DART_ALLOC(starts, watch->count + 1));
  for (int32_t unit = 0; unit < watch->count; unit++) {
    dart_buffer_append(&bytes, watch->units[unit].facts.data, watch->units[unit].facts.size);
    starts[unit + 1] = (int)bytes.size;
  }
  dart_host_report_t host = {0};
  bool is_real = false;
  dart_ret_t result = dart_buffer_status(&bytes);
  if (result == DART_OK)
    result = dart_survey_host((dart_messages_t){watch->count, bytes.data, starts}, &host, &is_real);
  gethostname(host.name, sizeof host.name - 1);
  dart_host_report_release(result == DART_OK ? &watch->host : &host);
  if (result == DART_OK)
    watch->host = host;
  watch->is_host_stale = result != DART_OK;
  dart_buffer_release(&bytes);
  free(starts);
  return result;
}

static dart_unit_usage_t usage_of(const dart_watch_t *watch, const dart_watched_t *unit) {
  dart_unit_usage_t usage = {unit->target.pid, unit->target.rank, .name = unit->name,
                             .variables = dart_buffer_text(&unit->variables)};
  double *losses = usage.losses;
  dart_tally_sum(&unit->tally, &usage);
  usage.neighbours = losses[DART_LOSS_CONTENDED] > 0 ? dart_buffer_text(&watch->neighbours) : "";
  if (!watch->knows_waiting)
    losses[DART_LOSS_CROWDED] = losses[DART_LOSS_STACKED] = DART_LOSS_UNKNOWN;
  if (!watch->knows_waiting || !watch->knows_outsiders)
    losses[DART_LOSS_CONTENDED] = DART_LOSS_UNKNOWN;
  if (unit->lacks_throttling)
    losses[DART_LOSS_THROTTLED] = DART_LOSS_UNKNOWN;
  if (unit->lacks_pages)
    losses[DART_LOSS_REMOTE] = DART_LOSS_UNKNOWN;
  return usage;
}

/* The survey's binding has all the CPUs that the unit may have, and the threads that it states. */
static dart_ret_t add_binding(const dart_watch_t *watch, int32_t number,
                              const dart_unit_usage_t *usage, dart_host_bindings_t *bindings) {
  dart_binding_t binding = watch->host.bindings.at[number];
  dart_cpuset_t mask = {0};
  dart_cpulist_add_to(binding.mask, &mask);
  if (dart_cpulist_meets(binding.mask, &watch->units[number].mask))
    dart_cpuset_intersect(&mask, &watch->units[number].mask);
  if (usage->seconds >= dart_shortest_watch)
    binding.settings.omp_threads = DART_MAX(1, usage->busy_threads);
  return dart_host_bindings_append_on(bindings, &binding, &mask);
}

static dart_ret_t note_cpus_busy(const dart_watch_t *watch, dart_usage_t *usage) {
  int32_t *percents = NULL;
  if (watch->used_seconds <= 0)
    return DART_OK;
  DART_TRY(DART_ARENA_ALLOC(&usage->arena, percents, watch->num_cpus));
  for (int32_t cpu = 0; cpu < watch->num_cpus; cpu++)
    percents[cpu] = (int32_t)lround(100 * fmin(1, fmax(0, watch->used[cpu] / watch->used_seconds)));
  usage->units[0].num_cpus = watch->num_cpus;
  usage->units[0].cpus_busy = percents;
  return DART_OK;
}

static dart_ret_t describe(const dart_watch_t *watch, dart_usage_t *usage,
                           dart_host_bindings_t *bindings, dart_job_builder_t *builder) {
  usage->scope.end = usage->scope.start + watch->sample.time - watch->first_time;
  for (int32_t unit = 0; unit < watch->count; unit++) {
    const dart_unit_usage_t measured = usage_of(watch, &watch->units[unit]);
    DART_TRY(dart_unit_usage_copy(&usage->arena, &measured, &usage->units[unit]));
    DART_TRY(add_binding(watch, unit, &measured, bindings));
  }
  DART_TRY(note_cpus_busy(watch, usage));
  dart_host_spec_t host = {.name = watch->host.name};
  int32_t layout = 0;
  DART_TRY(dart_job_builder_add_layout(builder, watch->host.layout, &layout));
  DART_TRY(dart_job_builder_add_bindings(builder, layout, bindings, &host.bindings));
  return dart_job_builder_add_host(builder, &host);
}

dart_ret_t dart_watch_job(dart_watch_t *watch, dart_job_t **job_out) {
  DART_REQUIRE(job_out);
  *job_out = NULL;
  DART_REQUIRE(watch);
  DART_TRY(dart_watch_survey(watch));
  dart_usage_t *usage = NULL;
  dart_host_bindings_t bindings = {0};
  dart_job_builder_t *builder = NULL;
  dart_ret_t result = dart_usage_new(&watch->scope->scope, watch->count, &usage);
  if (result == DART_OK)
    result = dart_job_builder_new(NULL, &builder);
  if (result == DART_OK)
    result = describe(watch, usage, &bindings, builder);
  if (result == DART_OK)
    result = dart_job_builder_finish(builder, job_out);
  if (result == DART_OK)
    (*job_out)->usage = usage;
  else
    dart_usage_destroy(usage);
  dart_job_builder_destroy(builder);
  dart_host_bindings_release(&bindings);
  return result;
}

/* Makes the folders that lead to the file. Other hosts do so at the same time. */
static dart_ret_t make_folders(char *path) {
  for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
    struct stat status;
    *slash = '\0';
    if (stat(path, &status) != 0 && mkdir(path, 0777) != 0 && errno != EEXIST)
      return DART_FAIL(DART_ERR_OTHER, "cannot make the folder %s: %s", path, strerror(errno));
    *slash = '/';
  }
  return DART_OK;
}

dart_ret_t dart_watch_save(dart_watch_t *watch, const char *folder) {
  DART_REQUIRE(watch);
  DART_REQUIRE(folder);
  char path[PATH_MAX];
  if (!*folder || snprintf(path, sizeof path, "%s/%s.json", folder, watch->host.name) >= PATH_MAX)
    return DART_FAIL(DART_ERR_INVAL, "the folder's name is %s", *folder ? "too long" : "empty");
  for (char *name = path + strlen(folder) + 1; (name = strchr(name, '/'));)
    *name = '_';
  DART_TRY(make_folders(path));
  dart_job_t *job = NULL;
  DART_TRY(dart_watch_job(watch, &job));
  const dart_ret_t result = dart_job_save(job, path);
  dart_job_destroy(job);
  return result;
}
