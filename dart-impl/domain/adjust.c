/* New weights from the times that a step took. */
#include <dash/dart/if/dart_measure.h>

#include <math.h>

#include "domain/weights.h"

static dart_ret_t check_times(int count, const double *seconds, double damping) {
  if (!(damping >= 0 && damping < 1))
    return DART_FAIL(DART_ERR_INVAL, "the damping must be from 0 to below 1");
  for (int part = 0; part < count; part++)
    if (!isfinite(seconds[part]) || seconds[part] < 0)
      return DART_FAIL(DART_ERR_INVAL, "the step time of part %d is %s", part,
                       seconds[part] < 0 ? "negative" : "not a finite number");
  return DART_OK;
}

dart_ret_t dart_weights_adjust(int num_parts, const double *step_seconds, double damping,
                               double *weights) {
  DART_REQUIRE(step_seconds);
  DART_REQUIRE(weights);
  if (num_parts < 1)
    return DART_FAIL(DART_ERR_INVAL, "there are %d parts, and there must be at least 1", num_parts);
  DART_TRY(dart_weights_check(weights, num_parts));
  DART_TRY(check_times(num_parts, step_seconds, damping));

  /* Relative to the largest weight and the shortest time, nothing below can overflow. */
  double largest = 0;
  double shortest = INFINITY;
  for (int part = 0; part < num_parts; part++) {
    largest = fmax(largest, weights[part]);
    if (weights[part] > 0 && step_seconds[part] > 0)
      shortest = fmin(shortest, step_seconds[part]);
  }
  double all = 0;
  double timed = 0; /* the weight of the parts that have a time; only it is redistributed */
  double speeds = 0;
  for (int part = 0; part < num_parts; part++) {
    weights[part] /= largest;
    all += weights[part];
    if (weights[part] > 0 && step_seconds[part] > 0) {
      timed += weights[part];
      speeds += weights[part] * (shortest / step_seconds[part]);
    }
  }
  for (int part = 0; part < num_parts; part++) {
    if (weights[part] > 0 && step_seconds[part] > 0 && speeds > 0) {
      const double even = weights[part] * (shortest / step_seconds[part]) / speeds * timed;
      weights[part] = damping * weights[part] + (1 - damping) * even;
    }
    weights[part] *= num_parts / all;
  }
  return DART_OK;
}
