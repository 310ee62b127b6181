#include "domain/job_team.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/intern.h"
#include "domain/build.h"
#include "domain/scope.h"
#include "domain/split.h"

static int32_t member_of(const dart_job_team_t *team, int32_t unit) {
  return team->member_of ? team->member_of[unit] : unit;
}

static int32_t global_of(const dart_job_team_t *team, int32_t unit) {
  return dart_members_at(&team->locality.members, member_of(team, unit));
}

bool dart_job_team_has_units(const dart_job_team_t *team, int32_t count, const int32_t *units) {
  bool is_same = count == team->locality.members.count;
  for (int32_t i = 0; is_same && i < count; i++)
    is_same = units[i] == global_of(team, i);
  return is_same;
}

/* `sorted` is a copy of `units`. */
static dart_ret_t order_units(const dart_job_t *job, const int32_t *units, int32_t *sorted,
                              int32_t count, dart_job_team_t *team, dart_members_t *members) {
  bool ascends = true;
  for (int32_t i = 0; i < count; i++) {
    DART_TRY(dart_job_check_unit(job, units[i]));
    ascends &= i == 0 || units[i] > units[i - 1];
  }
  if (!ascends) {
    DART_TRY(dart_ids_sort(sorted, count));
    DART_TRY(DART_ALLOC(team->member_of, count));
  }
  for (int32_t i = 0; !ascends && i < count; i++) {
    if (i > 0 && sorted[i] == sorted[i - 1])
      return DART_FAIL(DART_ERR_INVAL, "the team lists unit %d twice", sorted[i]);
    team->member_of[i] = dart_ids_lower_bound(sorted, count, units[i]);
  }
  return dart_members_init(members, sorted, count);
}

dart_ret_t dart_job_team_create(const dart_job_t *job, dart_team_t id, int num_units,
                                const dart_unit_t *units, unsigned flags,
                                dart_job_team_t **team_out) {
  DART_REQUIRE(job);
  DART_REQUIRE(team_out);
  DART_TRY(dart_tree_flags_check(flags, __func__));
  if (num_units < DART_MIN(1, job->num_units) || num_units > job->num_units)
    return DART_FAIL(DART_ERR_INVAL, "a team of this job has from 1 to %d units, not %d",
                     job->num_units, num_units);
  dart_job_team_t *team = NULL;
  DART_TRY(DART_ALLOC(team, 1));
  dart_members_t members = dart_members_all(num_units);
  dart_ret_t result = DART_OK;
  if (units) {
    int32_t *sorted = dart_array_copy(units, num_units, sizeof *units);
    result = sorted ? order_units(job, units, sorted, num_units, team, &members) : DART_ERR_NOMEM;
    free(sorted);
  }
  if (result != DART_OK) {
    free(team->member_of);
    free(team);
    return result;
  }
  dart_locality_init(&team->locality, job, members, flags, id);
  *team_out = team;
  return DART_OK;
}

void dart_job_team_destroy(dart_job_team_t *team) {
  if (!team)
    return;
  dart_locality_release(&team->locality);
  free(team->member_of);
  free(team);
}

static dart_ret_t check_unit(const dart_job_team_t *team, dart_team_unit_t unit) {
  if (unit.id < 0 || unit.id >= team->locality.members.count)
    return DART_FAIL(DART_ERR_INVAL, "there is no unit %d in team %d, which has %d", unit.id,
                     team->locality.team, team->locality.members.count);
  return DART_OK;
}

dart_ret_t dart_job_team_domain(dart_job_team_t *team, const char *tag,
                                dart_domain_t **domain_out) {
  DART_REQUIRE(domain_out);
  *domain_out = NULL;
  DART_REQUIRE(team);
  DART_REQUIRE(tag);
  dart_domain_t *root = NULL;
  DART_TRY(dart_locality_root(&team->locality, &root));
  return dart_domain_find(root, tag, domain_out);
}

dart_ret_t dart_job_team_unit_locality(dart_job_team_t *team, dart_team_unit_t unit,
                                       dart_unit_locality_t **locality_out) {
  DART_REQUIRE(team);
  DART_REQUIRE(locality_out);
  DART_TRY(check_unit(team, unit));
  DART_TRY(dart_locality_record(&team->locality, member_of(team, unit.id), locality_out));
  /* Only the first caller writes, since the others may be reading by now. */
  pthread_mutex_lock(&team->locality.lock);
  if ((*locality_out)->unit.id != unit.id)
    (*locality_out)->unit = unit;
  pthread_mutex_unlock(&team->locality.lock);
  return DART_OK;
}

dart_ret_t dart_job_team_local_rank(const dart_job_team_t *team, dart_team_unit_t unit,
                                    dart_locality_scope_t scope, int *rank_out, int *count_out) {
  DART_REQUIRE(team);
  DART_TRY(check_unit(team, unit));
  return dart_locality_local_rank(&team->locality, member_of(team, unit.id), scope, rank_out,
                                  count_out);
}

dart_ret_t dart_job_team_weights(const dart_job_team_t *team, double *weights_out) {
  DART_REQUIRE(team);
  DART_REQUIRE(weights_out);
  for (int32_t unit = 0; unit < team->locality.members.count; unit++)
    weights_out[unit] = dart_locality_weight(&team->locality, member_of(team, unit));
  return DART_OK;
}

dart_ret_t dart_job_team_split_scope(const dart_job_team_t *team, dart_locality_scope_t scope,
                                     int *parts_out, int *num_parts_out) {
  DART_REQUIRE(team);
  DART_REQUIRE(parts_out);
  DART_TRY(dart_class_scope_check(scope));
  dart_intern_t classes = {0};
  dart_ret_t result = DART_OK;
  for (int32_t unit = 0; unit < team->locality.members.count && result == DART_OK; unit++) {
    const int64_t class = dart_unit_class(team->locality.job, global_of(team, unit), scope);
    result = dart_intern_add(&classes, &class, sizeof class, &parts_out[unit]);
  }
  if (result == DART_OK && num_parts_out)
    *num_parts_out = classes.count;
  dart_intern_release(&classes);
  return result;
}

dart_ret_t dart_job_team_split_balanced(const dart_job_team_t *team, int num_parts,
                                        int *parts_out) {
  DART_REQUIRE(team);
  DART_REQUIRE(parts_out);
  const dart_members_t *members = &team->locality.members;
  dart_split_t split = {0};
  int *part_of_member = NULL;
  dart_ret_t result = dart_locality_split_balanced(&team->locality, num_parts, &split);
  if (result == DART_OK)
    result = DART_ALLOC(part_of_member, members->count);
  for (int part = 0; result == DART_OK && part < split.num_parts; part++)
    for (int32_t place = split.starts[part]; place < split.starts[part + 1]; place++)
      part_of_member[dart_members_index(members, split.units[place])] = part;
  for (int32_t unit = 0; result == DART_OK && unit < members->count; unit++)
    parts_out[unit] = part_of_member[member_of(team, unit)];
  free(part_of_member);
  dart_split_release(&split);
  return result;
}
