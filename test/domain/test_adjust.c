/* Weights from step times. */
#include <dash/dart/if/dart_measure.h>

#include <float.h>
#include <math.h>
#include <string.h>

#include "support/test.h"

static void damping_is_the_part_that_stays(void **state) {
  (void)state;
  double undamped[] = {7, 7, 7};
  double damped[] = {7, 7, 7};
  assert_ok(dart_weights_adjust(3, (double[]){2, 2, 1}, 0, undamped));
  assert_ok(dart_weights_adjust(3, (double[]){2, 2, 1}, 0.75, damped));
  assert_near(undamped[0], 0.75);
  assert_near(undamped[2], 1.5);
  assert_near(damped[0], 0.9375);
  assert_near(damped[2], 1.125);
}

/* The worst error in the last steps, when each time is off by up to `noise`. */
static double settle(double damping, double noise) {
  static const double speeds[] = {0.2, 0.8, 1, 2};
  double weights[] = {1, 1, 1, 1};
  double worst = 0;
  uint64_t seed = 1;
  for (int step = 0; step < 200; step++) {
    double seconds[4];
    for (int i = 0; i < 4; i++)
      seconds[i] = weights[i] / speeds[i] * (1 + noise * (test_random(&seed, 201) - 100) / 100);
    assert_ok(dart_weights_adjust(4, seconds, damping, weights));
    for (int i = 0; i < 4 && step >= 100; i++)
      worst = fmax(worst, fabs(weights[i] / speeds[i] - 1));
  }
  return worst;
}

static void weights_settle_on_the_speeds(void **state) {
  (void)state;
  require(settle(0.5, 0) < 1e-9);
  require(settle(0.8, 0.2) < settle(0, 0.2) / 2);
}

static void a_part_with_no_time_or_no_work_keeps_its_share(void **state) {
  (void)state;
  double weights[] = {2, 0, 1, 1};
  assert_ok(dart_weights_adjust(4, (double[]){0, 5, 1, 3}, 0, weights));
  assert_near(weights[0], 2);
  require(weights[1] == 0);
  assert_near(weights[2], 1.5);
  assert_near(weights[3], 0.5);
  assert_ok(dart_weights_adjust(4, (double[]){0, 0, 0, 0}, 0.5, weights));
  assert_near(weights[2], 1.5);
}

static void extreme_numbers_give_usable_weights(void **state) {
  (void)state;
  static const double extremes[] = {DBL_TRUE_MIN, DBL_MIN, 1, DBL_MAX};
  for (unsigned pick = 0; pick < 256; pick++) {
    double weights[] = {extremes[pick % 4], extremes[pick / 4 % 4]};
    const double seconds[] = {extremes[pick / 16 % 4], extremes[pick / 64]};
    assert_ok(dart_weights_adjust(2, seconds, 0.5, weights));
    require(weights[0] >= 0 && weights[1] >= 0);
    assert_near(weights[0] + weights[1], 2);
  }
}

static void bad_numbers_are_refused_and_change_nothing(void **state) {
  (void)state;
  static const struct {
    double weights[2], seconds[2], damping;
    const char *words;
  } cases[] = {
      {{1, -1}, {1, 1}, 0.5, "negative"},
      {{NAN, 1}, {1, 1}, 0.5, "number"},
      {{0, 0}, {1, 1}, 0.5, "zero"},
      {{3, 1}, {1, -1}, 0.5, "time of part 1 is negative"},
      {{3, 1}, {NAN, 1}, 0.5, "time of part 0 is not a finite"},
      {{3, 1}, {INFINITY, 1}, 0.5, "time of part 0 is not a finite"},
      {{3, 1}, {1, 1}, 1, "damping"},
      {{3, 1}, {1, 1}, -0.1, "damping"},
      {{3, 1}, {1, 1}, NAN, "damping"},
  };
  double weights[2];
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    memcpy(weights, cases[i].weights, sizeof weights);
    assert_fails(dart_weights_adjust(2, cases[i].seconds, cases[i].damping, weights),
                 DART_ERR_INVAL, cases[i].words);
    assert_memory_equal(weights, cases[i].weights, sizeof weights);
  }
  assert_fails(dart_weights_adjust(0, weights, 0, weights), DART_ERR_INVAL, "0 parts");
  assert_fails(dart_weights_adjust(2, NULL, 0, weights), DART_ERR_INVAL, "step_seconds");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(damping_is_the_part_that_stays),
      cmocka_unit_test(weights_settle_on_the_speeds),
      cmocka_unit_test(a_part_with_no_time_or_no_work_keeps_its_share),
      cmocka_unit_test(extreme_numbers_give_usable_weights),
      cmocka_unit_test(bad_numbers_are_refused_and_change_nothing),
  };
  return cmocka_run_group_tests_name("adjust", tests, NULL, NULL);
}
