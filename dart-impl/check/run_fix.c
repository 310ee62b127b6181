#include "check/run_fix.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "bind/place.h"
#include "check/confine.h"
#include "check/measured.h"

typedef struct {
  const dart_node_loads_t *loads;
  const dart_verdict_t *verdicts;
  dart_fault_t cause;
  dart_run_options_t options;
  bool cures, lacks_cpus;
  int32_t fitting; /* the most threads that all units have room for */

  /* Of one host. */
  dart_host_class_t offered, placed;
  dart_verdict_t verdict;
  dart_buffer_t warning;
} trial_t;

/* A runtime that nobody instructs starts a thread for each CPU, of its mask or of the host. */
static bool follows_variable(const dart_job_t *job, dart_place_t place) {
  const dart_unit_usage_t *usage =
      job->usage ? &job->usage->units[dart_job_unit_at(job, place.host, place.binding)] : NULL;
  if (!usage || usage->seconds < dart_shortest_watch)
    return true;
  const int32_t stated = dart_usage_stated_threads(usage);
  if (strstr(usage->variables, "OPENBLAS_NUM_THREADS") ||
      strstr(usage->variables, "MKL_NUM_THREADS"))
    return false;
  return stated > 0
             ? usage->busy_threads <= stated
             : usage->busy_threads <= dart_job_binding(job, place)->mask.count ||
                   usage->busy_threads == dart_job_host_class(job, place.host)->layout->num_cpus;
}

/* The launch without the flags that bind, and with the user's own OMP_NUM_THREADS. */
static dart_ret_t offer(trial_t *trial, int32_t host) {
  const dart_job_t *job = trial->loads->job;
  const dart_host_class_t *host_class = dart_job_host_class(job, host);
  trial->offered.layout = dart_layout_retain(host_class->layout);
  for (int32_t i = 0; i < host_class->bindings.count; i++) {
    dart_binding_t binding = host_class->bindings.at[i];
    binding.mask = binding.cpuset.count > 0 ? binding.cpuset : host_class->layout->all_cpus;
    binding.settings.omp_threads =
        job->usage ? dart_usage_stated_threads(&job->usage->units[dart_job_unit_at(job, host, i)])
                   : dart_stated_threads(&binding, trial->loads->circumstances.threads);
    dart_host_class_offer_gpus(host_class, &binding);
    DART_TRY(dart_host_bindings_append(&trial->offered.bindings, &binding));
  }
  return DART_OK;
}

static dart_ret_t try_on(trial_t *trial, int32_t host) {
  const dart_job_t *job = trial->loads->job;
  DART_TRY(offer(trial, host));
  DART_TRY(dart_place_ranks(&trial->offered, &trial->options, &trial->placed, &trial->warning));
  for (int32_t i = 0; i < trial->placed.bindings.count; i++) {
    const dart_place_t place = {host, i};
    dart_binding_t *binding = &trial->placed.bindings.at[i];
    trial->fitting =
        DART_MIN(trial->fitting, dart_fitting_threads(trial->placed.layout, binding, false));
    if (!follows_variable(job, place))
      binding->settings.omp_threads = dart_job_binding(job, place)->settings.omp_threads;
  }
  const dart_circumstances_t circumstances = {0, trial->loads->circumstances.uses_network};
  DART_TRY(dart_host_class_judge(&trial->placed, circumstances, &trial->verdict));
  /* It must not bring a graver finding in its place. */
  const dart_faults_t bit = DART_FAULT_BIT(trial->cause);
  const dart_faults_t new =
      trial->verdict.found & ~trial->verdicts[job->hosts[host].host_class].found;
  trial->cures &= !(trial->verdict.found & bit) && !(new &(bit - 1));
  trial->lacks_cpus |=
      (trial->verdict.found & (DART_FAULT_BIT(DART_FAULT_THREADS_EXCEED_CPUS) |
                               DART_FAULT_BIT(DART_FAULT_QUOTA_BELOW_THREADS))) != 0;
  return DART_OK;
}

static dart_ret_t try_on_all(trial_t *trial, const int32_t *hosts, int32_t num_hosts) {
  const dart_job_t *job = trial->loads->job;
  bool *is_tried = NULL;
  DART_TRY(DART_ALLOC(is_tried, job->num_host_classes));
  dart_ret_t result = DART_OK;
  trial->cures = true;
  trial->lacks_cpus = false;
  for (int32_t i = 0; i < num_hosts && result == DART_OK; i++) {
    if (is_tried[job->hosts[hosts[i]].host_class])
      continue;
    is_tried[job->hosts[hosts[i]].host_class] = true;
    result = try_on(trial, hosts[i]);
    dart_host_class_release(&trial->offered);
    dart_host_class_release(&trial->placed);
    free(trial->verdict.of_binding);
    dart_buffer_release(&trial->warning);
    trial->offered = trial->placed = (dart_host_class_t){0};
    trial->verdict = (dart_verdict_t){0};
  }
  free(is_tried);
  return result;
}

dart_ret_t dart_run_fix_write(const dart_node_loads_t *loads, const dart_verdict_t *verdicts,
                              dart_fault_t fault, const int32_t *hosts, int32_t num_hosts,
                              dart_buffer_t *text) {
  trial_t trial = {loads, verdicts, dart_fault_cause(fault), .fitting = INT32_MAX};
  if (trial.cause == DART_NUM_FAULTS)
    return DART_OK;
  /* What one host does not show, or its masks do not explain, other masks would not cure. */
  for (int32_t i = 0; i < num_hosts; i++) {
    const dart_host_class_t *host_class = dart_job_host_class(loads->job, hosts[i]);
    const bool is_pinned = dart_openmp_is_in_the_way(&host_class->bindings);
    const dart_faults_t found = verdicts[loads->job->hosts[hosts[i]].host_class].found;
    if (host_class->bindings.count == 0 || loads->has_split_host ||
        !(found & DART_FAULT_BIT(trial.cause) ||
          (is_pinned && fault == DART_FAULT_THREADS_STACKED)))
      return DART_OK;
    trial.options.pin = is_pinned ? DART_PIN_CLOSE : trial.options.pin;
  }
  DART_TRY(try_on_all(&trial, hosts, num_hosts));
  /* The user's OMP_NUM_THREADS may be too high for any placement. */
  const bool cures_plainly = trial.cures;
  if (trial.lacks_cpus) {
    trial.options.threads = trial.fitting;
    DART_TRY(try_on_all(&trial, hosts, num_hosts));
    trial.options.threads *= trial.cures && !trial.lacks_cpus;
  }
  if (!cures_plainly && trial.options.threads == 0)
    return DART_OK;
  dart_buffer_append_text(text, "dart-run");
  if (trial.options.threads > 0)
    dart_buffer_printf(text, " --threads %d", trial.options.threads);
  dart_buffer_append_text(text, trial.options.pin == DART_PIN_CLOSE ? " --pin close" : "");
  return DART_OK;
}
