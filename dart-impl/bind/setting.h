/* The variable DART_BIND. */
#ifndef DART_BIND_SETTING_H
#define DART_BIND_SETTING_H

#include <dash/dart/if/dart_bind.h>

enum {
  DART_BIND_UNASKED = DART_BIND_SPREAD + 1
};

/* Yields a dart_bind_policy_t, or DART_BIND_UNASKED. */
dart_ret_t dart_bind_policy_from_environment(int *policy);

#endif
