/* The check that all calls with weights share. */
#ifndef DART_DOMAIN_WEIGHTS_H
#define DART_DOMAIN_WEIGHTS_H

#include "base/error.h"

/* Refuses weights that are negative, not finite, or all zero. */
dart_ret_t dart_weights_check(const double *weights, int count);

#endif
