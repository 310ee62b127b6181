/* The questions of dart_query.h, for all units of a job. */
#include <dash/dart/if/dart_job_query.h>

#include "domain/build.h"
#include "domain/locality.h"
#include "domain/scope.h"

static dart_ret_t check_units(const dart_job_t *job, dart_global_unit_t a, dart_global_unit_t b) {
  DART_TRY(dart_job_check_unit(job, a.id));
  return dart_job_check_unit(job, b.id);
}

dart_ret_t dart_job_units_share_memory(const dart_job_t *job, dart_global_unit_t a,
                                       dart_global_unit_t b, bool *answer_out) {
  DART_REQUIRE(job);
  DART_REQUIRE(answer_out);
  DART_TRY(check_units(job, a, b));
  *answer_out = dart_job_locate(job, a.id).host == dart_job_locate(job, b.id).host;
  return DART_OK;
}

dart_ret_t dart_job_units_closest_scope(const dart_job_t *job, unsigned flags, dart_global_unit_t a,
                                        dart_global_unit_t b, dart_locality_scope_t *scope_out) {
  DART_REQUIRE(job);
  DART_REQUIRE(scope_out);
  DART_TRY(dart_tree_flags_check(flags, __func__));
  DART_TRY(check_units(job, a, b));
  *scope_out = dart_closest_scope(job, flags, a.id, b.id);
  return DART_OK;
}

dart_ret_t dart_job_unit_thread_limit(const dart_job_t *job, dart_global_unit_t unit,
                                      int *threads_out, int *cores_out) {
  DART_REQUIRE(job);
  DART_TRY(dart_job_check_unit(job, unit.id));
  const dart_share_t *share = dart_job_share(job, dart_job_locate(job, unit.id));
  if (threads_out)
    *threads_out = share->thread_limit;
  if (cores_out)
    *cores_out = share->figures.num_cores;
  return DART_OK;
}

dart_ret_t dart_job_unit_dmhz(const dart_job_t *job, dart_global_unit_t unit, double *dmhz_out) {
  DART_REQUIRE(job);
  DART_REQUIRE(dmhz_out);
  DART_TRY(dart_job_check_unit(job, unit.id));
  *dmhz_out =
      dart_capacity_dmhz(&dart_job_share(job, dart_job_locate(job, unit.id))->figures.capacity);
  return DART_OK;
}

/* It takes constant time, and allocates nothing. */
static void open_all(const dart_job_t *job, dart_locality_t *all) {
  dart_locality_init(all, job, dart_members_all(job->num_units), 0, DART_TEAM_ALL);
}

dart_ret_t dart_job_unit_local_rank(const dart_job_t *job, dart_global_unit_t unit,
                                    dart_locality_scope_t scope, int *rank_out, int *count_out) {
  DART_REQUIRE(job);
  DART_TRY(dart_job_check_unit(job, unit.id));
  dart_locality_t all;
  open_all(job, &all);
  const dart_ret_t result = dart_locality_local_rank(&all, unit.id, scope, rank_out, count_out);
  dart_locality_release(&all);
  return result;
}

dart_ret_t dart_job_unit_weight(const dart_job_t *job, dart_global_unit_t unit,
                                double *weight_out) {
  DART_REQUIRE(job);
  DART_REQUIRE(weight_out);
  DART_TRY(dart_job_check_unit(job, unit.id));
  dart_locality_t all;
  open_all(job, &all);
  *weight_out = dart_locality_weight(&all, unit.id);
  dart_locality_release(&all);
  return DART_OK;
}
