#include "job/job.h"

#include <stdlib.h>

#include "base/array.h"

/* Host classes that differ only in their layouts keep one copy of their bindings. */
static dart_ret_t share_bindings(dart_job_t *job, dart_intern_t *known, dart_buffer_t *key) {
  for (int32_t number = 0, entry = 0; number < job->num_host_classes; number++) {
    dart_host_bindings_t *bindings = &job->host_classes[number].bindings;
    dart_buffer_truncate(key, 0);
    dart_host_bindings_pack(bindings, key);
    DART_TRY(dart_buffer_status(key));
    DART_TRY(dart_intern_add(known, key->data, key->size, &entry));
    int32_t *first = dart_intern_value(known, entry);
    *first = *first < 0 ? number : *first;
    if (*first == number)
      continue;
    dart_host_bindings_release(bindings);
    bindings->at = job->host_classes[*first].bindings.at;
    bindings->count = job->host_classes[*first].bindings.count;
  }
  return DART_OK;
}

int32_t *dart_job_sum_hosts(dart_job_t *job) {
  dart_intern_t known = {0};
  dart_buffer_t key = {0};
  const dart_ret_t result = job->num_host_classes > 1 ? share_bindings(job, &known, &key) : DART_OK;
  dart_intern_release(&known);
  dart_buffer_release(&key);
  if (result != DART_OK)
    return NULL;
  int32_t *first_binding = DART_NEW(int32_t, job->num_hosts + 1);
  for (int32_t host = 0; first_binding && host < job->num_hosts; host++) {
    const dart_host_class_t *host_class = dart_job_host_class(job, host);
    dart_capacity_add(&job->capacity, &host_class->capacity);
    first_binding[host + 1] = job->num_units += host_class->bindings.count;
  }
  return first_binding;
}

dart_job_t *dart_job_retain(const dart_job_t *job) {
  /* The reference count is the only field that changes in a finished job. */
  const union {
    const dart_job_t *borrowed;
    dart_job_t *owned;
  } same = {job};
  atomic_fetch_add(&same.owned->extra_owners, 1);
  return same.owned;
}

void dart_job_destroy(dart_job_t *job) {
  if (!job || atomic_fetch_sub(&job->extra_owners, 1) > 0)
    return;
  for (int32_t host_class = 0; host_class < job->num_host_classes; host_class++)
    dart_host_class_release(&job->host_classes[host_class]);
  free(job->host_classes);
  free(job->hosts);
  free(job->nodes);
  free(job->names);
  free(job->memory_mib);
  dart_unit_map_release(&job->map);
  dart_network_destroy(job->network);
  dart_job_destroy(job->own.launched);
  dart_usage_destroy(job->usage);
  free(job);
}

dart_ret_t dart_job_size(const dart_job_t *job, size_t *num_units_out) {
  DART_REQUIRE(job);
  DART_REQUIRE(num_units_out);
  *num_units_out = (size_t)job->num_units;
  return DART_OK;
}

int64_t dart_job_memory_bytes(const dart_job_t *job, int32_t host, const int32_t *memories,
                              int32_t count) {
  const int32_t *sizes = dart_job_memory_mib(job, host);
  int64_t bytes = -1;
  for (int32_t i = 0; i < count; i++)
    if (sizes[memories[i]] >= 0)
      bytes = DART_MAX(bytes, 0) + ((int64_t)sizes[memories[i]] << 20);
  return bytes;
}

dart_ret_t dart_job_check_unit(const dart_job_t *job, int32_t unit) {
  if (unit < 0 || unit >= job->num_units)
    return DART_FAIL(DART_ERR_INVAL, "there is no unit %d: the job has %d units", unit,
                     job->num_units);
  return DART_OK;
}

dart_ret_t dart_job_refuse_as_torn(const dart_job_t *job) {
  return DART_FAIL(
      DART_ERR_INVAL,
      "the launcher started %d tasks and MPI sees %d, so they are separate jobs; use "
      "the mpiexec of the MPI that the program was built with, or give srun --mpi=pmi2 "
      "for MPICH and --mpi=pmix for Open MPI",
      job->launched_tasks, job->num_units);
}
