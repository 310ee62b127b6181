/* Where OpenMP's variables put a unit's threads. */
#include <stdio.h>
#include <string.h>

#include "hardware/process.h"
#include "job/openmp.h"
#include "support/tree.h"

static void threads_land_as_under_libgomp(void **state) {
  (void)state;
  static const struct {
    const char *places, *policy;
    int threads;
    const char *expected; /* all places, and those taken */
  } cases[] = {{"", "", 2, "unbound"},
               {"cores", "FALSE", 2, "unbound"},
               {"nonsense", "", 2, "unbound"},
               {"", "master", 4, "2-13 2"},
               {"cores", " Primary,close", 4, "2-13 2-3"},
               {"sockets", "master", 4, "2-13 2-7"},
               {"cores", "", 2, "2-13 2-5"},
               {"cores", "spread", 4, "2-13 2-3,6-7,10-13"},
               {"cores (2)", "close", 8, "2-5 2-5"},
               {"threads", "true", 3, "2-13 2-4"},
               {"numa_domains", "spread", 1, "2-13 2-7"},
               {"{0:4}:4:4", "close", 2, "2-13 2-7"},
               {"{12, 13}:3:-4", "close", 2, "4-5,8-9,12-13 8-9,12-13"},
               {"{2:4,!3},{9}", "master", 2, "2,4-5,9 2,4-5"},
               {"5 3 8-12:2", "", 3, "3,5,8,10,12 3,5,8"},
               {"{0},{1}", "close", 1, "2-13 2"},
               {"{2:16384}:16384", "", 1, "unbound"},
               {"{2", "", 1, "unbound"}};
  dart_job_t *job = test_job("'nodes': [{'hosts': 'a', 'units': ['2-13'],"
                             "'layout': {'cores': 8, 'threads': 2, 'packages': 2}}]");
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    char variables[2][100];
    snprintf(variables[0], sizeof variables[0], "OMP_PLACES=%s", cases[i].places);
    snprintf(variables[1], sizeof variables[1], "OMP_PROC_BIND=%s", cases[i].policy);
    dart_binding_t binding = job->host_classes->bindings.at[0];
    assert_ok(dart_unit_settings_from_variables((char *[]){variables[0], variables[1], NULL},
                                                &binding.settings));
    dart_cpuset_t places = {0};
    dart_cpuset_t taken = {0};
    dart_buffer_t text = {0};
    if (dart_openmp_place(job->host_classes->layout, &binding, cases[i].threads, &places, &taken)) {
      dart_cpuset_format(&places, &text);
      dart_buffer_append_text(&text, " ");
      dart_cpuset_format(&taken, &text);
    } else {
      dart_buffer_append_text(&text, "unbound");
    }
    test_expect_text(&text, cases[i].expected);
  }
  dart_job_destroy(job);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(threads_land_as_under_libgomp)};
  return cmocka_run_group_tests_name("openmp", tests, NULL, NULL);
}
