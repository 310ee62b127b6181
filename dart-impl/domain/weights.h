/* What the calls with weights share. */
#ifndef DART_DOMAIN_WEIGHTS_H
#define DART_DOMAIN_WEIGHTS_H

#include <dash/dart/if/dart_balance.h>

#include "domain/members.h"
#include "job/job.h"

/* Refuses weights that are negative, not finite, or all zero. */
dart_ret_t dart_weights_check(const double *weights, int count);

/* Each member's weight, with a mean of 1. `basis` must be known for them all. */
dart_ret_t dart_members_weights(const dart_job_t *job, const dart_members_t *members,
                                dart_basis_t basis, dart_weigh_by_t by, double *weights);

#endif
