/* Measured weights on three ranks. Nothing here depends on the machine's speed or load. */
#include <math.h>
#include <string.h>
#include <time.h>

#include "mpi/scenario.h"

enum {
  NUM_UNITS = 3
};

static const double briefly = 0.005;

static bool is_near(double a, double b) {
  return fabs(a - b) <= 1e-9 * fabs(b);
}

/* All units have the same weights, which are the rates over their mean. */
static void check_weights(const double *weights, double own_rate) {
  double first[NUM_UNITS];
  double sum = 0;
  memcpy(first, weights, sizeof first);
  MPI_Bcast(first, NUM_UNITS, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  for (int unit = 0; unit < NUM_UNITS; unit++)
    CHECK(first[unit] == weights[unit]);
  MPI_Allreduce(&own_rate, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  CHECK(own_rate > 0 && is_near(weights[rank_in(MPI_COMM_WORLD)], own_rate / sum * NUM_UNITS));
}

static void built_in(void) {
  CHECK_OK(dart_init(NULL, NULL));
  const int num_threads = rank_in(MPI_COMM_WORLD); /* 0 is the unit's own limit */
  for (int kernel = DART_KERNEL_COMPUTE; kernel <= DART_KERNEL_MEMORY; kernel++) {
    double weights[NUM_UNITS];
    dart_measurement_t own = {0};
    CHECK_OK(dart_measure_weights(DART_TEAM_ALL, (dart_kernel_t)kernel, num_threads, briefly,
                                  weights, &own));
    check_weights(weights, own.rate);
    CHECK(own.cpus > 0 && (own.mhz == -1 || own.mhz > 0));
    /* No core comes near this, unless a compiler has dropped the work. */
    CHECK(own.rate / own.cpus < 1e12);
  }
}

typedef struct {
  long milliseconds;
  double last_end;
} nap_t;

static double now(void) {
  struct timespec time = {0};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void take_nap(void *context) {
  nap_t *nap = context;
  nanosleep(&(struct timespec){.tv_nsec = nap->milliseconds * 1000000}, NULL);
  nap->last_end = now();
}

static void callers_kernel(void) {
  CHECK_OK(dart_init(NULL, NULL));
  nap_t nap = {.milliseconds = rank_in(MPI_COMM_WORLD) == 1 ? 400 : 1};
  double weights[NUM_UNITS];
  dart_measurement_t own = {0};
  const double start = now();
  CHECK_OK(dart_measure_weights_with(DART_TEAM_ALL, take_nap, &nap, briefly, weights, &own));
  check_weights(weights, own.rate);
  CHECK(weights[1] < weights[0] && weights[1] < weights[2]);
  CHECK(own.rate <= 1000.0 / (double)nap.milliseconds);
  /* The fast units work on while the slow one, after a call to warm up, is timed. */
  CHECK(nap.last_end - start > 0.4);
}

static void step_times(void) {
  CHECK_OK(dart_init(NULL, NULL));
  const double speed = rank_in(MPI_COMM_WORLD) == 2 ? 4 : 1;
  double weights[] = {1, 1, 1};
  for (int step = 0; step < 40; step++)
    CHECK_OK(dart_team_adjust_weights(DART_TEAM_ALL, weights[rank_in(MPI_COMM_WORLD)] / speed, 0.5,
                                      weights));
  check_weights(weights, speed);
}

/* Only the last unit passes each bad argument. */
static void bad_arguments(void) {
  const dart_team_t all = DART_TEAM_ALL;
  const dart_kernel_t compute = DART_KERNEL_COMPUTE;
  const bool errs = rank_in(MPI_COMM_WORLD) == NUM_UNITS - 1;
  double weights[] = {1, 2, 3};
  CHECK_FAILS(dart_measure_weights(all, compute, 1, 0, weights, NULL), DART_ERR_NOTINIT, "");
  CHECK_OK(dart_init(NULL, NULL));
  CHECK_FAILS(dart_measure_weights(9, compute, 1, 0, weights, NULL), DART_ERR_INVAL, "no team 9");
  CHECK_FAILS(dart_measure_weights(all, errs ? DART_KERNEL_MEMORY : compute, 1, 0, weights, NULL),
              DART_ERR_INVAL, "same kernel");
  CHECK_FAILS(dart_measure_weights(all, errs ? 2 : compute, 1, 0, weights, NULL), DART_ERR_INVAL,
              "2 is neither");
  CHECK_FAILS(dart_measure_weights(all, compute, errs ? -1 : 1, 0, weights, NULL), DART_ERR_INVAL,
              "number of threads");
  CHECK_FAILS(dart_measure_weights(all, compute, 1, errs ? NAN : 0, weights, NULL), DART_ERR_INVAL,
              "time to measure");
  CHECK_FAILS(dart_measure_weights(all, compute, 1, 0, errs ? NULL : weights, NULL), DART_ERR_INVAL,
              "weights_out");
  CHECK_FAILS(dart_measure_weights_with(all, errs ? NULL : take_nap, NULL, 0, weights, NULL),
              DART_ERR_INVAL, "kernel");
  CHECK_FAILS(dart_team_adjust_weights(all, errs ? -1 : 1, 0.5, weights), DART_ERR_INVAL,
              "part 2 is negative");
  CHECK_FAILS(dart_team_adjust_weights(all, 1, errs ? 0.1 : 0.5, weights), DART_ERR_INVAL,
              "same weights and damping");
  CHECK_FAILS(dart_team_adjust_weights(all, 1, 0.5, errs ? (double[]){1, 2, 4} : weights),
              DART_ERR_INVAL, "same weights and damping");
  CHECK_FAILS(dart_team_adjust_weights(all, 1, 0.5, errs ? (double[]){0, 0, 0} : weights),
              DART_ERR_INVAL, "zero");
  CHECK(weights[0] == 1 && weights[1] == 2 && weights[2] == 3);
}

static double outcome[NUM_UNITS];

static void reset_outcome(void) {
  for (int unit = 0; unit < NUM_UNITS; unit++)
    outcome[unit] = 5;
}

static dart_ret_t measure(void) {
  reset_outcome();
  return dart_measure_weights(DART_TEAM_ALL, DART_KERNEL_COMPUTE, 2, briefly, outcome, NULL);
}

static dart_ret_t adjust(void) {
  reset_outcome();
  return dart_team_adjust_weights(DART_TEAM_ALL, 1, 0, outcome);
}

static void check_outcome(bool has_succeeded) {
  CHECK(is_near(outcome[0] + outcome[1] + outcome[2], has_succeeded ? 3 : 15));
}

static void faults(void) {
  CHECK_OK(dart_init(NULL, NULL));
  scenario_fail_each_allocation(measure, 0, check_outcome);
  scenario_fail_each_allocation(adjust, 0, check_outcome);
}

int main(int argc, char **argv) {
  static const scenario_t scenarios[] = {
      {"built-in", built_in},     {"callers-kernel", callers_kernel},
      {"step-times", step_times}, {"bad-arguments", bad_arguments},
      {"faults", faults},
  };
  return scenario_main(argc, argv, scenarios, DART_COUNT_OF(scenarios));
}
