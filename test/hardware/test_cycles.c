/* Benchmarks with a stand-in for PAPI, whose counters few test machines have. */
#include <papi.h>

#include "hardware/benchmark.h"
#include "support/test.h"

static struct {
  int start_status;
  bool is_initialized, is_counting;
  int num_sets;
  long long cycles;
} papi;

int PAPI_is_initialized(void) {
  return papi.is_initialized ? PAPI_LOW_LEVEL_INITED : PAPI_NOT_INITED;
}

int PAPI_library_init(int version) {
  papi.is_initialized = true;
  return version;
}

void PAPI_shutdown(void) {
  papi.is_initialized = false;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): PAPI's are in another style
int PAPI_create_eventset(int *events) {
  *events = papi.num_sets++;
  return PAPI_OK;
}

int PAPI_add_named_event(int events, const char *name) {
  assert_int_equal(events, 0);
  assert_string_equal(name, "PAPI_TOT_CYC");
  return PAPI_OK;
}

int PAPI_start(int events) {
  (void)events;
  papi.is_counting = papi.start_status == PAPI_OK;
  return papi.start_status;
}

int PAPI_read(int events, long long *values) {
  (void)events;
  *values = papi.cycles;
  return papi.is_counting ? PAPI_OK : PAPI_ENOTRUN;
}

int PAPI_stop(int events, long long *values) {
  const int status = PAPI_read(events, values);
  papi.is_counting = false;
  return status;
}

int PAPI_cleanup_eventset(int events) {
  (void)events;
  return papi.is_counting ? PAPI_EISRUN : PAPI_OK;
}

int PAPI_destroy_eventset(int *events) {
  *events = PAPI_NULL;
  papi.num_sets--;
  return PAPI_OK;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static void spend_two_million_cycles(void *context) {
  (void)context;
  papi.cycles += 2000000;
}

static dart_measurement_t measure(void) {
  const dart_benchmark_spec_t spec = {.function = spend_two_million_cycles,
                                      .num_threads = 1,
                                      .seconds = 0.001,
                                      .counts_cycles = true};
  dart_benchmark_t *benchmark = NULL;
  assert_ok(dart_benchmark_prepare(&spec, &benchmark));
  const dart_measurement_t measured = dart_benchmark_run(benchmark);
  dart_benchmark_end(benchmark);
  require(measured.rate > 0 && papi.num_sets == 0 && !papi.is_counting);
  return measured;
}

static void cycles_are_counted_over_the_timed_calls(void **state) {
  (void)state;
  const dart_measurement_t measured = measure();
  assert_near(measured.mhz / measured.rate, 2);
  assert_false(papi.is_initialized);
}

static void a_counter_that_does_not_start_leaves_the_clock(void **state) {
  (void)state;
  papi.start_status = PAPI_ESYS;
  assert_near(measure().mhz, -1);
  assert_false(papi.is_initialized);
  papi.start_status = PAPI_OK;
}

static void a_programs_own_papi_stays_up(void **state) {
  (void)state;
  papi.is_initialized = true;
  require(measure().mhz > 0);
  assert_true(papi.is_initialized);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(cycles_are_counted_over_the_timed_calls),
      cmocka_unit_test(a_counter_that_does_not_start_leaves_the_clock),
      cmocka_unit_test(a_programs_own_papi_stays_up),
  };
  return cmocka_run_group_tests_name("cycles", tests, NULL, NULL);
}
