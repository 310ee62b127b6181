/* The first step of dart_host_class_derive: each unit's share of the CPUs that it may use. */
#ifndef DART_JOB_SHARE_H
#define DART_JOB_SHARE_H

#include "job/host_class.h"

/* Fills in `set_mhz`, `capacity`, and all of `shares` but the domains that they are in. */
dart_ret_t dart_host_class_derive_shares(dart_host_class_t *host_class);

#endif
