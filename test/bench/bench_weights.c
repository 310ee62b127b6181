/*
 * Times one step of work, divided by each kind of weights. It prints a line for each: the name, the
 * median gain over an even split, the lowest and the highest, and the last round's weights.
 */
#include <dash/dart/if/dart.h>
#include <dash/dart/if/dart_mpi.h>

#include <time.h>

#include "base/array.h"
#include "mpi/cart_support.h"

enum {
  MOST_UNITS = 8,
  NUM_ROUNDS = 7,
  NUM_ITEMS = 40000, /* so that a step lasts for many of the scheduler's time slices */
  HASHES_AN_ITEM = 10000,
  SETTLING_STEPS = 5
};

typedef enum {
  EVEN,
  DMHZ,
  BUILT_IN_KERNEL,
  OWN_KERNEL,
  STEP_TIMES,
  NUM_METHODS
} method_t;

static const char *const method_names[NUM_METHODS] = {"even", "dmhz", "measured", "own-kernel",
                                                      "step-times"};

/* Integer work, so the built-in kernel is not the one that is timed. */
static void do_item(void *context) {
  static volatile uint64_t result; /* or the compiler would drop the work */
  (void)context;
  uint64_t hash = result;
  for (int i = 0; i < HASHES_AN_ITEM; i++)
    hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15U + 1;
  result = hash;
}

static double seconds_now(void) {
  struct timespec now = {0};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Yields the time from the first unit's start to the last one's end, on their one clock. */
static double run_step(const double *weights, double *own_seconds) {
  int64_t counts[MOST_UNITS];
  CHECK(dart_partition(NUM_ITEMS, 1, size_of(MPI_COMM_WORLD), weights, counts, NULL) == DART_OK);
  const int64_t count = counts[rank_in(MPI_COMM_WORLD)];
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = seconds_now();
  for (int64_t item = 0; item < count; item++)
    do_item(NULL);
  double span[2] = {-start, seconds_now()};
  *own_seconds = span[1] - start;
  MPI_Allreduce(MPI_IN_PLACE, span, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return span[0] + span[1];
}

/* Each round finds its weights anew, so that the gains include the error of measuring. */
static dart_ret_t find_weights(method_t method, double *weights) {
  for (int unit = 0; unit < MOST_UNITS; unit++)
    weights[unit] = 1;
  if (method == DMHZ)
    return dart_team_weights(DART_TEAM_ALL, weights);
  if (method == BUILT_IN_KERNEL)
    return dart_measure_weights(DART_TEAM_ALL, DART_KERNEL_COMPUTE, 1, 0, weights, NULL);
  if (method == OWN_KERNEL)
    return dart_measure_weights_with(DART_TEAM_ALL, do_item, NULL, 0, weights, NULL);
  dart_ret_t result = DART_OK;
  for (int step = 0; method == STEP_TIMES && step < SETTLING_STEPS && result == DART_OK; step++) {
    double own_seconds = 0;
    run_step(weights, &own_seconds);
    result = dart_team_adjust_weights(DART_TEAM_ALL, own_seconds, 0.5, weights);
  }
  return result;
}

static int compare_reals(const void *a, const void *b) {
  return DART_COMPARE(*(const double *)a, *(const double *)b);
}

static void print_row(method_t method, double *gains, const double *weights) {
  qsort(gains, NUM_ROUNDS, sizeof *gains, compare_reals);
  printf("%s %.2f %.2f %.2f", method_names[method], gains[NUM_ROUNDS / 2], gains[0],
         gains[NUM_ROUNDS - 1]);
  for (int unit = 0; unit < size_of(MPI_COMM_WORLD); unit++)
    printf(" %.2f", weights[unit]);
  printf("\n");
}

int main(int argc, char **argv) {
  CHECK(dart_init(&argc, &argv) == DART_OK && size_of(MPI_COMM_WORLD) <= MOST_UNITS);
  double weights[NUM_METHODS][MOST_UNITS];
  double gains[NUM_METHODS][NUM_ROUNDS];
  for (int round = 0; round < NUM_ROUNDS; round++) {
    double seconds[NUM_METHODS];
    for (method_t method = EVEN; method < NUM_METHODS; method++) {
      double own_seconds = 0;
      CHECK(find_weights(method, weights[method]) == DART_OK);
      seconds[method] = run_step(weights[method], &own_seconds);
      gains[method][round] = seconds[EVEN] / seconds[method];
    }
  }
  for (method_t method = EVEN; method < NUM_METHODS && rank_in(MPI_COMM_WORLD) == 0; method++)
    print_row(method, gains[method], weights[method]);
  return dart_exit() != DART_OK;
}
