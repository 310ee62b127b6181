/* Weights by what a program really uses of each unit's share. */
#include "domain/weights.h"

#include "base/array.h"

/* The unit's capacity, scaled from all of its CPUs to one for each core or thread that counts. */
static double amount_of(const dart_host_class_t *host_class, int32_t index, dart_basis_t basis,
                        dart_weigh_by_t by) {
  const dart_share_t *share = &host_class->shares[index];
  const dart_unit_settings_t *settings = &host_class->bindings.at[index].settings;
  const double capacity = share->figures.capacity.by[basis];
  if (by == DART_WEIGH_BY_DMHZ)
    return capacity;
  const double cpus = settings->quota > 0 ? DART_MIN(settings->quota, share->cpus) : share->cpus;
  double used = DART_MIN(share->cores, cpus);
  if (settings->max_threads > 0)
    used = DART_MIN(used, settings->max_threads);
  if (by == DART_WEIGH_BY_THREADS)
    used = DART_MIN(used, DART_MAX(settings->omp_threads, 1));
  return capacity / cpus * used;
}

dart_ret_t dart_members_weights(const dart_job_t *job, const dart_members_t *members,
                                dart_basis_t basis, dart_weigh_by_t by, double *weights) {
  if (by != DART_WEIGH_BY_DMHZ && by != DART_WEIGH_BY_CORES && by != DART_WEIGH_BY_THREADS)
    return DART_FAIL(DART_ERR_INVAL, "%d is none of the DART_WEIGH_BY_ constants", (int)by);
  long double sum = 0;
  for (int32_t i = 0; i < members->count; i++) {
    const dart_place_t place = dart_job_locate(job, dart_members_at(members, i));
    sum += weights[i] = amount_of(dart_job_host_class(job, place.host), place.binding, basis, by);
  }
  for (int32_t i = 0; i < members->count; i++)
    weights[i] /= (double)(sum / members->count);
  return DART_OK;
}

dart_ret_t dart_job_weights(const dart_job_t *job, dart_weigh_by_t by, double *weights_out) {
  DART_REQUIRE(job);
  if (job->num_units > 0)
    DART_REQUIRE(weights_out);
  const dart_members_t all = dart_members_all(job->num_units);
  return dart_members_weights(job, &all, dart_capacity_basis(&job->capacity), by, weights_out);
}
