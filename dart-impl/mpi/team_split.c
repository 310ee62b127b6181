/* Teams from locality. Each unit works out its own team from the job, so no member list is sent. */
#include <dash/dart/if/dart_team_split.h>

#include <stdlib.h>

#include "base/array.h"
#include "base/intern.h"
#include "domain/scope.h"
#include "domain/split.h"
#include "mpi/runtime.h"

typedef struct {
  int32_t *ids;
  int32_t count, capacity;
} id_list_t;

static dart_ret_t add_id(id_list_t *list, int32_t id) {
  DART_TRY(DART_RESERVE(list->ids, list->capacity, list->count + 1));
  list->ids[list->count++] = id;
  return DART_OK;
}

static dart_ret_t list_members(const dart_locality_t *parent, dart_locality_scope_t scope,
                               id_list_t *same_domain) {
  const int64_t own = dart_unit_class(parent->job, dart_runtime.my_id, scope);
  for (int32_t i = 0; i < parent->members.count; i++) {
    const int32_t unit = dart_members_at(&parent->members, i);
    if (dart_unit_class(parent->job, unit, scope) == own)
      DART_TRY(add_id(same_domain, unit));
  }
  return DART_OK;
}

static dart_ret_t list_leaders(const dart_locality_t *parent, dart_locality_scope_t scope,
                               id_list_t *leaders) {
  dart_intern_t classes = {0};
  dart_ret_t result = DART_OK;
  for (int32_t i = 0; i < parent->members.count && result == DART_OK; i++) {
    const int32_t unit = dart_members_at(&parent->members, i);
    const int64_t class = dart_unit_class(parent->job, unit, scope);
    int32_t number = 0;
    result = dart_intern_add(&classes, &class, sizeof class, &number);
    if (result == DART_OK && number == leaders->count)
      result = add_id(leaders, unit);
  }
  dart_intern_release(&classes);
  return result;
}

dart_ret_t dart_team_split_scope(dart_team_t parent, dart_locality_scope_t scope,
                                 dart_team_t *team_out, dart_team_t *leaders_out) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find_live(parent, &state));
  dart_ret_t result = team_out ? dart_class_scope_check(scope) : DART_CHECK_POINTER(team_out);
  DART_TRY(dart_agree_on_number(state->comm, result, 2 * (int64_t)scope + (leaders_out != NULL),
                                "scope, or wish for leaders"));
  id_list_t same_domain = {0};
  id_list_t leaders = {0};
  result = list_members(&state->locality, scope, &same_domain);
  if (result == DART_OK && leaders_out && same_domain.ids &&
      same_domain.ids[0] == dart_runtime.my_id)
    result = list_leaders(&state->locality, scope, &leaders);
  dart_team_t team = DART_TEAM_NULL;
  result = dart_team_split_off(state, result, same_domain.ids, same_domain.count, &team);
  if (result == DART_OK && leaders_out) {
    result = dart_team_split_off(state, result, leaders.ids, leaders.count, leaders_out);
    if (result != DART_OK)
      dart_team_remove(team);
  }
  if (result == DART_OK && team_out)
    *team_out = team;
  free(same_domain.ids);
  free(leaders.ids);
  return result;
}

dart_ret_t dart_team_split_balanced(dart_team_t parent, int num_parts, dart_team_t *team_out,
                                    int *part_out) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find_live(parent, &state));
  DART_TRY(dart_agree_on_number(state->comm, DART_CHECK_POINTER(team_out), num_parts,
                                "number of parts"));
  dart_split_t split = {0};
  int part = 0;
  int32_t *ids = NULL;
  int32_t count = 0;
  dart_ret_t result = dart_locality_split_balanced(&state->locality, num_parts, &split);
  if (result == DART_OK) {
    for (int32_t place = 0; place < split.starts[split.num_parts]; place++)
      if (split.units[place] == dart_runtime.my_id)
        part = dart_ids_lower_bound(split.starts, split.num_parts, place + 1) - 1;
    ids = split.units + split.starts[part];
    count = split.starts[part + 1] - split.starts[part];
    result = dart_ids_sort(ids, count);
  }
  result = dart_team_split_off(state, result, ids, count, team_out);
  if (result == DART_OK && part_out)
    *part_out = part;
  dart_split_release(&split);
  return result;
}
