/* Dividing a set of units along the tree. */
#ifndef DART_DOMAIN_SPLIT_H
#define DART_DOMAIN_SPLIT_H

#include "domain/store.h"
#include "domain/unit_set.h"

/* Part p has the units from starts[p] to starts[p + 1]. Release it after a failure too. */
typedef struct {
  int32_t num_parts;
  int32_t *units, *starts;
} dart_split_t;

/* See dart_group_locality_split and dart_group_balanced_split. A NULL set means all units. */
dart_ret_t dart_split_by_scope(const dart_unit_set_t *set, const dart_domain_t *domain,
                               dart_locality_scope_t scope, int32_t most_parts,
                               dart_split_t *split);
dart_ret_t dart_split_balanced(const dart_unit_set_t *set, const dart_domain_t *domain,
                               int32_t most_parts, dart_split_t *split);
void dart_split_release(dart_split_t *split);

#endif
