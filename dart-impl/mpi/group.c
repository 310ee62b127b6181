/* DART's calls on groups. They call no MPI, but know the running job's size if there is one. */
#include <dash/dart/if/dart_initialization.h>
#include <dash/dart/if/dart_team_group.h>
#include <dash/dart/if/dart_team_split.h>

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "domain/scope.h"
#include "domain/split.h"
#include "mpi/runtime.h"

dart_ret_t dart_group_create(dart_group_t *group_out) {
  DART_REQUIRE(group_out);
  return dart_unit_set_new(NULL, 0, group_out);
}

dart_ret_t dart_group_destroy(dart_group_t *group) {
  DART_REQUIRE(group);
  dart_unit_set_destroy(*group);
  *group = DART_GROUP_NULL;
  return DART_OK;
}

dart_ret_t dart_group_clone(dart_group_t group, dart_group_t *copy_out) {
  DART_REQUIRE(group);
  DART_REQUIRE(copy_out);
  return dart_group_intersect(group, group, copy_out);
}

dart_ret_t dart_group_union(dart_group_t a, dart_group_t b, dart_group_t *group_out) {
  DART_REQUIRE(a);
  DART_REQUIRE(b);
  DART_REQUIRE(group_out);
  int32_t *ids = NULL;
  DART_TRY(DART_ALLOC(ids, a->count + b->count));
  dart_unit_set_fill(a, ids);
  dart_unit_set_fill(b, ids + a->count);
  const dart_ret_t result = dart_unit_set_new(ids, a->count + b->count, group_out);
  free(ids);
  return result;
}

dart_ret_t dart_group_intersect(dart_group_t a, dart_group_t b, dart_group_t *group_out) {
  DART_REQUIRE(a);
  DART_REQUIRE(b);
  DART_REQUIRE(group_out);
  int32_t *ids = NULL;
  DART_TRY(DART_ALLOC(ids, a->count));
  dart_unit_set_fill(a, ids);
  int32_t count = 0;
  for (int32_t i = 0; i < a->count; i++)
    if (dart_unit_set_has(b, ids[i]))
      ids[count++] = ids[i];
  const dart_ret_t result = dart_unit_set_new(ids, count, group_out);
  free(ids);
  return result;
}

static bool is_an_id(dart_global_unit_t unit) {
  return unit.id >= 0 && unit.id < DART_LIMIT_UNITS;
}

dart_ret_t dart_group_addmember(dart_group_t group, dart_global_unit_t unit) {
  DART_REQUIRE(group);
  if (dart_initialized())
    DART_TRY(dart_job_check_unit(dart_runtime.job, unit.id));
  if (!is_an_id(unit))
    return DART_FAIL(DART_ERR_INVAL, "there is no unit %d", unit.id);
  return dart_unit_set_add(group, unit.id);
}

dart_ret_t dart_group_delmember(dart_group_t group, dart_global_unit_t unit) {
  DART_REQUIRE(group);
  if (is_an_id(unit))
    dart_unit_set_remove(group, unit.id);
  return DART_OK;
}

dart_ret_t dart_group_ismember(dart_group_t group, dart_global_unit_t unit,
                               int32_t *is_member_out) {
  DART_REQUIRE(group);
  DART_REQUIRE(is_member_out);
  *is_member_out = is_an_id(unit) && dart_unit_set_has(group, unit.id);
  return DART_OK;
}

dart_ret_t dart_group_size(dart_group_t group, size_t *size_out) {
  DART_REQUIRE(group);
  DART_REQUIRE(size_out);
  *size_out = (size_t)group->count;
  return DART_OK;
}

dart_ret_t dart_group_getmembers(dart_group_t group, dart_global_unit_t *units_out) {
  DART_REQUIRE(group);
  if (group->count == 0)
    return DART_OK;
  DART_REQUIRE(units_out);
  int32_t *ids = NULL;
  DART_TRY(dart_unit_set_list(group, &ids));
  memcpy(units_out, ids, (size_t)group->count * sizeof *ids);
  free(ids);
  return DART_OK;
}

/* Makes a group for each part, or none if it fails. It releases the split. */
static dart_ret_t make_groups(dart_ret_t so_far, dart_split_t *split, dart_group_t *groups_out) {
  dart_group_t *groups = so_far == DART_OK ? DART_NEW(dart_group_t, split->num_parts) : NULL;
  dart_ret_t result = so_far == DART_OK && !groups ? DART_ERR_NOMEM : so_far;
  for (int32_t part = 0; result == DART_OK && part < split->num_parts; part++)
    result = dart_unit_set_new(split->units + split->starts[part],
                               split->starts[part + 1] - split->starts[part], &groups[part]);
  for (int32_t part = 0; groups && part < split->num_parts; part++)
    if (result == DART_OK)
      groups_out[part] = groups[part];
    else
      dart_unit_set_destroy(groups[part]);
  free(groups);
  dart_split_release(split);
  return result;
}

static dart_ret_t check_num_parts(size_t n) {
  if (n < 1 || n > INT32_MAX - 1)
    return DART_FAIL(DART_ERR_INVAL, "a group cannot be split into %zd parts", (ssize_t)n);
  return DART_OK;
}

dart_ret_t dart_group_split(dart_group_t group, size_t n, size_t *num_filled_out,
                            dart_group_t *groups_out) {
  DART_REQUIRE(group);
  DART_REQUIRE(num_filled_out);
  DART_REQUIRE(groups_out);
  DART_TRY(check_num_parts(n));
  dart_split_t split = {.num_parts = (int32_t)n, .starts = DART_NEW(int32_t, (int64_t)n + 1)};
  const dart_ret_t result = split.starts ? dart_unit_set_list(group, &split.units) : DART_ERR_NOMEM;
  const int32_t each = DART_MAX((int32_t)(((size_t)group->count + n - 1) / n), 1);
  for (int32_t part = 0; split.starts && part < split.num_parts; part++)
    split.starts[part + 1] = DART_MIN(split.starts[part] + each, group->count);
  DART_TRY(make_groups(result, &split, groups_out));
  *num_filled_out = (size_t)((group->count + each - 1) / each);
  return DART_OK;
}

/* Without a scope, it makes parts of equal capacity. */
static dart_ret_t split_along(dart_group_t group, const dart_domain_t *domain,
                              const dart_locality_scope_t *scope, size_t n, size_t *num_groups_out,
                              dart_group_t *groups_out) {
  DART_TRY(check_num_parts(n));
  dart_split_t split = {0};
  const dart_ret_t result = scope ? dart_split_by_scope(group, domain, *scope, (int32_t)n, &split)
                                  : dart_split_balanced(group, domain, (int32_t)n, &split);
  DART_TRY(make_groups(result, &split, groups_out));
  *num_groups_out = (size_t)split.num_parts;
  return DART_OK;
}

dart_ret_t dart_group_locality_split(dart_group_t group, dart_domain_t *domain,
                                     dart_locality_scope_t scope, size_t n, size_t *num_groups_out,
                                     dart_group_t *groups_out) {
  DART_REQUIRE(group);
  DART_REQUIRE_DOMAIN(domain);
  DART_REQUIRE(num_groups_out);
  DART_REQUIRE(groups_out);
  DART_TRY(dart_scope_check(scope));
  return split_along(group, domain, &scope, n, num_groups_out, groups_out);
}

dart_ret_t dart_group_balanced_split(dart_group_t group, const dart_domain_t *domain, size_t n,
                                     size_t *num_groups_out, dart_group_t *groups_out) {
  DART_REQUIRE(group);
  DART_REQUIRE_DOMAIN(domain);
  DART_REQUIRE(num_groups_out);
  DART_REQUIRE(groups_out);
  return split_along(group, domain, NULL, n, num_groups_out, groups_out);
}
