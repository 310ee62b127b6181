/* A team of a caller's runtime, whose units may be in any order. */
#ifndef DART_DOMAIN_JOB_TEAM_H
#define DART_DOMAIN_JOB_TEAM_H

#include <dash/dart/if/dart_job_query.h>

#include "domain/locality.h"

struct dart_job_team {
  dart_locality_t locality; /* its members ascend */
  int32_t *member_of;       /* by team unit; NULL if the team's units ascend too */
};

/* Whether the team has just those units, in that order. */
bool dart_job_team_has_units(const dart_job_team_t *team, int32_t count, const int32_t *units);

#endif
