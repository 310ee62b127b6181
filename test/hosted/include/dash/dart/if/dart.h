/* A small runtime that defines DART's names itself. Its units are forked processes. */
#ifndef TINY_DART_H
#define TINY_DART_H

#include <dash/dart/if/dart_types.h>

#include <dart-locality/dart_locality.h>

enum {
  DART_TEAM_ALL = 0,
  TINY_UNITS = 8
};

/* Returns in each of TINY_UNITS new processes. The first process exits when they have. */
dart_ret_t dart_init(void);
dart_ret_t dart_exit(void);
dart_ret_t dart_myid(dart_global_unit_t *unit);
dart_ret_t dart_team_size(dart_team_t team, size_t *size);
dart_ret_t dart_team_unit_l2g(dart_team_t team, dart_team_unit_t unit, dart_global_unit_t *global);

/* Local. The team of a domain's units, in descending order, under an id of the caller's choice. */
dart_ret_t dart_team_create(const dart_domain_locality_t *domain, dart_team_t team);
dart_ret_t dart_team_destroy(dart_team_t team);

#endif
