/* The global ids of a team's units, ascending. Evenly spaced ones take no memory. */
#ifndef DART_DOMAIN_MEMBERS_H
#define DART_DOMAIN_MEMBERS_H

#include "base/error.h"

typedef struct {
  int32_t count, first, stride;
  int32_t *ids; /* NULL if they are evenly spaced */
} dart_members_t;

static inline dart_members_t dart_members_all(int32_t count) {
  return (dart_members_t){.count = count, .stride = 1};
}

/* Copies what it needs of the ascending `ids`. */
dart_ret_t dart_members_init(dart_members_t *members, const int32_t *ids, int32_t count);
dart_ret_t dart_members_copy(dart_members_t *copy, const dart_members_t *members);
void dart_members_release(dart_members_t *members);

static inline int32_t dart_members_at(const dart_members_t *members, int32_t index) {
  return members->ids ? members->ids[index] : members->first + index * members->stride;
}

/* The unit's id within the team, or -1. */
int32_t dart_members_index(const dart_members_t *members, int32_t unit);

#endif
