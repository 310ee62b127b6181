#include "run/tally.h"

#include "base/array.h"

/* A state lasts if it fills 40% of the watch, or 10 seconds and a tenth of it. */
static bool lasts(const dart_tally_t *tally, double seconds) {
  return tally->seconds >= dart_shortest_watch &&
         seconds >= DART_MIN(0.4 * tally->seconds, DART_MAX(10, 0.1 * tally->seconds));
}

dart_ret_t dart_tally_add(dart_tally_t *tally, const dart_step_t *step, double seconds) {
  DART_TRY(DART_RESERVE(tally->with_threads, tally->capacity, step->busy_threads + 1));
  while (tally->most_threads < step->busy_threads)
    tally->with_threads[++tally->most_threads] = 0;
  if (step->busy_threads > 0)
    tally->with_threads[step->busy_threads] += seconds;
  tally->seconds += seconds;
  for (int loss = 0; loss < DART_NUM_LOSSES; loss++) {
    tally->lost[loss] += step->losses[loss] * seconds;
    tally->affected[loss] += step->losses[loss] >= dart_slight_loss ? seconds : 0;
  }
  return DART_OK;
}

int32_t dart_tally_busy_threads(const dart_tally_t *tally) {
  int32_t threads = tally->most_threads;
  for (double seconds = 0; threads > 0; threads--) {
    seconds += tally->with_threads[threads];
    if (lasts(tally, seconds))
      break;
  }
  return threads;
}

void dart_tally_sum(const dart_tally_t *tally, dart_unit_usage_t *usage) {
  usage->seconds = tally->seconds;
  usage->busy_threads = dart_tally_busy_threads(tally);
  for (int loss = 0; loss < DART_NUM_LOSSES; loss++) {
    const double whole = loss == DART_LOSS_REMOTE ? tally->affected[loss] : tally->seconds;
    const bool counts =
        lasts(tally, tally->affected[loss]) && tally->lost[loss] >= dart_notable_loss * whole;
    usage->losses[loss] = counts ? tally->lost[loss] / whole : 0;
  }
}
