/* The first step of dart_shape_derive: each unit's share of the CPUs that it may use. */
#ifndef DART_JOB_SHARE_H
#define DART_JOB_SHARE_H

#include "job/shape.h"

/* Fills in `set_mhz`, `capacity`, and all of `shares` but the domains that they are in. */
dart_ret_t dart_shape_derive_shares(dart_shape_t *shape);

#endif
