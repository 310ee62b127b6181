/* DART's locality calls for the teams of another runtime, which it knows only by their ids. */
#include <dart_hosted.h>

#include <stdlib.h>

#include "base/array.h"
#include "base/log.h"
#include "domain/job_team.h"
#include "live/live.h"

static struct {
  dart_job_t *job; /* NULL before dart_hosted_init */
  unsigned tree_flags;
  dart_hosted_teams_t runtime;
  _Atomic(dart_job_team_t *) teams[INT16_MAX + 1];
} hosted;

static dart_ret_t check_start(const dart_hosted_teams_t *teams) {
  if (hosted.job)
    return DART_FAIL(DART_ERR_OTHER,
                     "dart_hosted_init has been called already, and dart_hosted_exit has not");
  if (!teams || teams->struct_size < sizeof *teams || !teams->team_size || !teams->team_unit_l2g)
    return DART_FAIL(DART_ERR_INVAL,
                     "dart_hosted_init: teams needs its struct_size, team_size and team_unit_l2g");
  return DART_OK;
}

dart_ret_t dart_hosted_init(const dart_bootstrap_t *bootstrap, const dart_hosted_teams_t *teams) {
  dart_discovery_t found;
  const dart_ret_t result = dart_live_discover(bootstrap, check_start(teams), &found);
  if (result != DART_OK || !teams) {
    dart_log(DART_LOG_ERROR, "dart_hosted_init failed: %s", dart_last_error());
    return result;
  }
  hosted.job = found.job;
  hosted.tree_flags = found.choices.tree_flags | DART_TREE_CORE_LEAVES;
  hosted.runtime = *teams;
  return DART_OK;
}

void dart_hosted_exit(void) {
  for (size_t team = 0; team < DART_COUNT_OF(hosted.teams); team++)
    if (atomic_load(&hosted.teams[team]))
      dart_job_team_destroy(atomic_exchange(&hosted.teams[team], NULL));
  dart_job_destroy(hosted.job);
  hosted.job = NULL;
}

static dart_ret_t check_team(dart_team_t team) {
  if (!hosted.job)
    return DART_FAIL(DART_ERR_NOTINIT, "dart_hosted_init has not been called");
  return team < 0 ? DART_FAIL(DART_ERR_INVAL, "there is no team %d", team) : DART_OK;
}

dart_ret_t dart_hosted_job(dart_job_t **job_out) {
  DART_TRY(check_team(DART_TEAM_ALL));
  DART_REQUIRE(job_out);
  *job_out = dart_job_retain(hosted.job);
  return DART_OK;
}

/* The caller frees `*units`, also after a failure. */
static dart_ret_t ask_for_units(dart_team_t team, int32_t *count, int32_t **units) {
  size_t size = 0;
  if (hosted.runtime.team_size(team, &size) != DART_OK || size == 0)
    return DART_FAIL(DART_ERR_INVAL, "the runtime knows no team %d on this unit", team);
  if (size > (size_t)hosted.job->num_units)
    return DART_FAIL(DART_ERR_INVAL, "the runtime gives team %d %zu units, and the job has %d",
                     team, size, hosted.job->num_units);
  *count = (int32_t)size;
  DART_TRY(DART_ALLOC(*units, *count));
  for (int32_t unit = 0; unit < *count; unit++) {
    dart_global_unit_t global = DART_UNDEFINED_GLOBAL_UNIT_ID;
    if (hosted.runtime.team_unit_l2g(team, DART_TEAM_UNIT_ID(unit), &global) != DART_OK)
      return DART_FAIL(DART_ERR_INVAL, "the runtime knows no unit %d of team %d", unit, team);
    (*units)[unit] = global.id;
  }
  return DART_OK;
}

/* `known` is what the table held. A runtime may reuse an id without finalizing its old team. */
static dart_ret_t read_team(dart_team_t team, dart_job_team_t *known) {
  int32_t count = 0;
  int32_t *units = NULL;
  dart_job_team_t *made = NULL;
  dart_ret_t result = ask_for_units(team, &count, &units);
  if (result == DART_OK && !(known && dart_job_team_has_units(known, count, units)))
    result = dart_job_team_create(hosted.job, team, count, units, hosted.tree_flags, &made);
  free(units);
  /* Of threads that look a team up at once, the first one's counts. */
  if (made)
    dart_job_team_destroy(atomic_compare_exchange_strong(&hosted.teams[team], &known, made) ? known
                                                                                            : made);
  return result;
}

static dart_ret_t find_team(dart_team_t team, dart_job_team_t **found) {
  DART_TRY(check_team(team));
  if (!atomic_load(&hosted.teams[team]))
    DART_TRY(read_team(team, NULL));
  *found = atomic_load(&hosted.teams[team]);
  return DART_OK;
}

dart_ret_t dart_team_locality_init(dart_team_t team) {
  DART_TRY(check_team(team));
  return read_team(team, atomic_load(&hosted.teams[team]));
}

dart_ret_t dart_team_locality_finalize(dart_team_t team) {
  DART_TRY(check_team(team));
  dart_job_team_destroy(atomic_exchange(&hosted.teams[team], NULL));
  return DART_OK;
}

dart_ret_t dart_domain_team_locality(dart_team_t team, const char *tag,
                                     dart_domain_t **domain_out) {
  DART_REQUIRE(domain_out);
  *domain_out = NULL;
  DART_REQUIRE(tag);
  dart_job_team_t *found = NULL;
  DART_TRY(find_team(team, &found));
  return dart_job_team_domain(found, tag, domain_out);
}

dart_ret_t dart_unit_locality(dart_team_t team, dart_team_unit_t unit,
                              dart_unit_locality_t **locality_out) {
  DART_REQUIRE(locality_out);
  dart_job_team_t *found = NULL;
  DART_TRY(find_team(team, &found));
  return dart_job_team_unit_locality(found, unit, locality_out);
}
