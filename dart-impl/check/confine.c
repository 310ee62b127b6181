#include "check/confine.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "check/faults.h"
#include "job/openmp.h"

typedef struct {
  int32_t threads;
  dart_job_t *view;
  dart_intern_t layouts; /* the first host class with each layout and set of CPUs */
  dart_buffer_t key;
  dart_cpuset_t cpus; /* the job's, in the current host class */
  dart_arena_t arena;
} confiner_t;

/* Hosts of which the job has the same part stay peers, so they get one layout. */
static dart_ret_t find_layout(confiner_t *work, dart_layout_t *whole, int32_t number) {
  dart_layout_t **layout = &work->view->host_classes[number].layout;
  if (dart_cpuset_count(&work->cpus) == whole->num_cpus) {
    *layout = dart_layout_retain(whole);
    return DART_OK;
  }
  int32_t entry = 0;
  dart_buffer_truncate(&work->key, 0);
  dart_pack_int(&work->key, (intptr_t)whole);
  dart_cpuset_pack(&work->cpus, &work->key);
  DART_TRY(dart_buffer_status(&work->key));
  DART_TRY(dart_intern_add(&work->layouts, work->key.data, work->key.size, &entry));
  int32_t *first = dart_intern_value(&work->layouts, entry);
  if (*first >= 0) {
    *layout = dart_layout_retain(work->view->host_classes[*first].layout);
    return DART_OK;
  }
  *first = number;
  return dart_layout_restrict(whole, &work->cpus, layout);
}

/* `taken` gets the CPUs that its threads land on, or stays empty if OpenMP does not pin them. */
static dart_ret_t add_binding(confiner_t *work, dart_binding_t binding, dart_host_class_t *confined,
                              dart_cpulist_t *taken) {
  binding.allocation.count = binding.settings.allocated_cpus = 0;
  /* A watcher has seen where the threads are. */
  if (work->view->usage && work->view->usage->units[0].seconds >= dart_shortest_watch)
    return dart_host_bindings_append(&confined->bindings, &binding);
  /* Without OMP_NUM_THREADS, OpenMP starts a thread for each CPU. */
  if (binding.settings.omp_proc_bind == DART_OMP_BIND_PRIMARY && binding.settings.omp_threads == 0)
    binding.settings.omp_threads = binding.mask.count;
  const int32_t threads = dart_stated_threads(&binding, work->threads);
  dart_cpuset_t places = {0};
  dart_cpuset_t cpus = {0};
  if (!dart_openmp_place(confined->layout, &binding, threads, &places, &cpus))
    return dart_host_bindings_append(&confined->bindings, &binding);
  if (threads > 0)
    DART_TRY(dart_cpulist_from_set(&work->arena, &cpus, taken));
  return dart_host_bindings_append_on(&confined->bindings, &binding, &places);
}

/* Pinned threads cannot make way for one another, while the kernel moves all others aside. */
static dart_ret_t share_taken_cpus(confiner_t *work, dart_host_class_t *confined,
                                   const dart_cpulist_t *taken) {
  int32_t *sharers = NULL;
  DART_TRY(DART_ARENA_ALLOC(&work->arena, sharers, confined->layout->os_limit));
  for (int32_t unit = 0; unit < confined->bindings.count; unit++)
    for (int32_t i = 0; i < taken[unit].count; i++)
      sharers[taken[unit].at[i]]++;
  for (int32_t unit = 0; unit < confined->bindings.count; unit++) {
    double cpus = 0;
    for (int32_t i = 0; i < taken[unit].count; i++)
      cpus += 1.0 / sharers[taken[unit].at[i]];
    const int32_t threads = dart_stated_threads(&confined->bindings.at[unit], work->threads);
    if (taken[unit].count > 0 && dart_whole_cpus(cpus) < threads)
      confined->shares[unit].cpus = DART_MIN(confined->shares[unit].cpus, cpus);
  }
  return DART_OK;
}

static dart_ret_t confine_class(confiner_t *work, const dart_host_class_t *whole, int32_t number) {
  dart_host_class_t *confined = &work->view->host_classes[number];
  const dart_host_bindings_t *bindings = &whole->bindings;
  dart_cpulist_t *taken = NULL;
  dart_host_class_job_cpus(whole, &work->cpus);
  DART_TRY(find_layout(work, whole->layout, number));
  DART_TRY(DART_ARENA_ALLOC(&work->arena, taken, bindings->count));
  for (int32_t unit = 0; unit < bindings->count; unit++)
    if (unit > 0 && dart_bindings_are_equal(&bindings->at[unit], &bindings->at[unit - 1])) {
      taken[unit] = taken[unit - 1];
      DART_TRY(dart_host_bindings_repeat_last(&confined->bindings));
    } else {
      DART_TRY(add_binding(work, bindings->at[unit], confined, &taken[unit]));
    }
  DART_TRY(dart_host_class_derive_shares(confined));
  return share_taken_cpus(work, confined, taken);
}

dart_ret_t dart_job_confine(const dart_job_t *job, int32_t threads, dart_job_t *view) {
  *view = (dart_job_t){.num_units = job->num_units,
                       .num_hosts = job->num_hosts,
                       .num_nodes = job->num_nodes,
                       .hosts = job->hosts,
                       .nodes = job->nodes,
                       .map = job->map,
                       .names = job->names,
                       .usage = job->usage};
  DART_TRY(DART_ALLOC(view->host_classes, job->num_host_classes));
  confiner_t work = {.threads = threads, .view = view};
  dart_ret_t result = DART_OK;
  for (int32_t i = 0; i < job->num_host_classes && result == DART_OK; i++) {
    result = confine_class(&work, &job->host_classes[i], view->num_host_classes++);
    dart_arena_release(&work.arena);
  }
  dart_intern_release(&work.layouts);
  dart_buffer_release(&work.key);
  return result;
}

void dart_job_view_release(dart_job_t *view) {
  for (int32_t i = 0; i < view->num_host_classes; i++)
    dart_host_class_release(&view->host_classes[i]);
  free(view->host_classes);
}

bool dart_openmp_is_in_the_way(const dart_host_bindings_t *bindings) {
  for (int32_t unit = 0; unit < bindings->count; unit++) {
    const dart_unit_settings_t *settings = &bindings->at[unit].settings;
    const bool has_numbers = settings->omp_places && strpbrk(settings->omp_places, "0123456789");
    if (settings->omp_proc_bind == DART_OMP_BIND_PRIMARY ||
        (settings->omp_proc_bind != DART_OMP_BIND_FALSE && has_numbers))
      return true;
  }
  return false;
}
