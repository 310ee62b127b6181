/* What a dart_group_t is: a hashed set of unit ids, so that members may come in any order. */
#ifndef DART_DOMAIN_UNIT_SET_H
#define DART_DOMAIN_UNIT_SET_H

#include "base/error.h"

typedef struct dart_group_struct {
  int32_t count;
  uint32_t num_slots; /* at least twice the count */
  int32_t *slots;     /* a unit's id plus 1, or 0 */
} dart_unit_set_t;

/* `ids` may be in any order, and repeat. */
dart_ret_t dart_unit_set_new(const int32_t *ids, int32_t count, dart_unit_set_t **set);
void dart_unit_set_destroy(dart_unit_set_t *set);

/* Ids are from 0 to below DART_LIMIT_UNITS. */
dart_ret_t dart_unit_set_add(dart_unit_set_t *set, int32_t unit);
void dart_unit_set_remove(dart_unit_set_t *set, int32_t unit);
bool dart_unit_set_has(const dart_unit_set_t *set, int32_t unit);

/* Writes the members, in no order. */
void dart_unit_set_fill(const dart_unit_set_t *set, int32_t *ids);

/* The members, ascending. The caller frees them. */
dart_ret_t dart_unit_set_list(const dart_unit_set_t *set, int32_t **ids);

#endif
