/* Over a plain allgather, a unit of a regular job receives 48 bytes a unit, and each layout once.
 */
#include <dash/dart/if/dart_bootstrap.h>

#include <stdio.h>

#include "discover/forked_job.h"
#include "job/io/wire.h"
#include "job/job.h"
#include "support/test.h"

static const char *const topologies[] = {"pack:2 numa:1 l3:2 l2:8 l1d:1 core:1 pu:2",
                                         "pack:4 numa:1 l3:1 l2:7 l1d:1 core:1 pu:1"};
static int host_of[UNITS];
static int num_layouts;

/* The hash stands for the bytes of the job's layouts. */
static dart_ret_t discover(dart_transport_t transport, outcome_t *outcome) {
  dart_job_t *job = NULL;
  const dart_bootstrap_t bootstrap = forked_bootstrap(transport);
  setenv("HWLOC_SYNTHETIC", topologies[host_of[transport.rank] % num_layouts], 1);
  DART_TRY(dart_job_discover(&bootstrap, &job));
  require(job->num_host_classes == num_layouts);
  for (int unit = 0; unit < UNITS; unit++)
    require(dart_job_locate(job, unit).host == host_of[unit]);
  dart_buffer_t layouts = {0};
  for (int i = 0; i < num_layouts; i++)
    dart_layout_pack(job->host_classes[i].layout, false, &layouts);
  outcome->hash = layouts.size;
  return DART_OK;
}

static void regular_jobs_stay_within_the_bound(void **state) {
  (void)state;
  static const struct {
    int hosts, layouts;
    bool is_round_robin;
    const char *domain;
  } cases[] = {{1, 1, false, ".cluster.example"},
               {3, 1, false, ".cluster.example"},
               {6, 1, true, ".cluster.example"},
               {4, 2, false, ".cluster.example"},
               {6, 2, true, ".cluster.example"},
               {12, 1, false, ".cluster.example"},
               {24, 1, false, ""}};
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    char names[UNITS][32];
    const char *name_of[UNITS];
    outcome_t outcomes[UNITS];
    for (int unit = 0; unit < UNITS; unit++) {
      snprintf(names[unit], sizeof names[unit], "n%04d%s", unit, cases[i].domain);
      name_of[unit] = names[unit];
      host_of[unit] =
          cases[i].is_round_robin ? unit % cases[i].hosts : unit * cases[i].hosts / UNITS;
    }
    num_layouts = cases[i].layouts;
    run_forked_job(&(forked_job_t){discover, 0, host_of, name_of}, outcomes);
    const int64_t besides_layouts =
        outcomes[0].received_bytes - (num_layouts > 1 ? (int64_t)outcomes[0].hash : 0);
    print_message("%d hosts, %d layouts: %.1f bytes a unit, in %d allgathers\n", cases[i].hosts,
                  num_layouts, (double)besides_layouts / UNITS, outcomes[0].allgathers);
    assert_int_equal(outcomes[0].code, DART_OK);
    assert_in_range(besides_layouts, UNITS, 48 * UNITS);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(regular_jobs_stay_within_the_bound)};
  return cmocka_run_group_tests_name("allgather bytes", tests, NULL, NULL);
}
