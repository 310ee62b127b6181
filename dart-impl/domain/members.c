#include "domain/members.h"

#include <stdlib.h>

#include "base/array.h"

dart_ret_t dart_members_init(dart_members_t *members, const int32_t *ids, int32_t count) {
  *members = (dart_members_t){count, count > 0 ? ids[0] : 0, count > 1 ? ids[1] - ids[0] : 1, NULL};
  int32_t even = 2;
  while (even < count && ids[even] - ids[even - 1] == members->stride)
    even++;
  if (even >= count)
    return DART_OK;
  members->ids = dart_array_copy(ids, count, sizeof *ids);
  return members->ids ? DART_OK : DART_ERR_NOMEM;
}

dart_ret_t dart_members_copy(dart_members_t *copy, const dart_members_t *members) {
  *copy = *members;
  return members->ids ? dart_members_init(copy, members->ids, members->count) : DART_OK;
}

void dart_members_release(dart_members_t *members) {
  free(members->ids);
  *members = (dart_members_t){0};
}

int32_t dart_members_index(const dart_members_t *members, int32_t unit) {
  const int32_t index = members->ids ? dart_ids_lower_bound(members->ids, members->count, unit)
                                     : (unit - members->first) / members->stride;
  return index >= 0 && index < members->count && dart_members_at(members, index) == unit ? index
                                                                                         : -1;
}
