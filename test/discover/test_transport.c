/* Discovery without MPI, over an allgather and over each mix of the optional operations. */
#include <hwloc.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "discover/discover.h"
#include "discover/fallback.h"
#include "discover/forked_job.h"
#include "job/io/wire.h"
#include "support/faults.h"
#include "support/test.h"

/* The twins have one name and one boot id, so only the memory that they share tells them apart. */
static const int host_of[UNITS] = {0, 1, 0, 2, 1, 0};
static const char *const host_names[] = {"first", "twin", "twin"};
static const char *const topologies[] = {"core:2 pu:1", "pack:2 core:3 pu:2", "core:2 pu:1"};
static const char *const addresses[] = {"top.left.a", "top.left.b", "top.right.c"};
static const int num_cpus[] = {2, 12, 2};

static int hwloc_loads;

/* What goes wrong, and on which unit. */
static struct {
  int unit;
  const char *variable, *value;
  int64_t allocation; /* counted from 1 */
} fault;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap fixes these names
int __real_hwloc_topology_load(hwloc_topology_t topology);
int __wrap_hwloc_topology_load(hwloc_topology_t topology) {
  hwloc_loads++;
  return __real_hwloc_topology_load(topology);
}
// NOLINTEND(bugprone-reserved-identifier)

static dart_ret_t discover(dart_transport_t transport, outcome_t *outcome,
                           dart_discovery_t *found) {
  if (transport.rank == fault.unit && fault.variable)
    setenv(fault.variable, fault.value, 1);
  if (transport.rank == fault.unit && fault.allocation > 0)
    faults_arm(fault.allocation - 1);
  const dart_ret_t result = dart_discover(transport, DART_OK, found);
  outcome->had_fault = faults_disarm();
  outcome->hwloc_loads = hwloc_loads;
  DART_TRY(result);
  return dart_job_hash(found->job, &outcome->hash);
}

static dart_ret_t on_three_hosts(dart_transport_t transport, outcome_t *outcome) {
  char threads[16];
  snprintf(threads, sizeof threads, "%d", transport.rank + 1);
  setenv("DART_MAX_UNIT_THREADS", threads, 1);
  setenv("HWLOC_SYNTHETIC", topologies[host_of[transport.rank]], 1);
  setenv("SLURM_TOPOLOGY_ADDR", addresses[host_of[transport.rank]], 1);
  dart_discovery_t found = {0};
  DART_TRY(discover(transport, outcome, &found));
  const dart_job_t *job = found.job;
  require(found.job->own.origin == DART_ORIGIN_REPLACED && job->num_units == UNITS &&
          job->num_nodes == 3);
  for (int unit = 0; unit < UNITS; unit++) {
    const dart_place_t place = dart_job_locate(job, unit);
    int hops = 0;
    assert_int_equal(place.host, host_of[unit]);
    assert_string_equal(dart_job_host_name(job, place.host), host_names[place.host]);
    assert_int_equal(dart_job_host_class(job, place.host)->layout->num_cpus, num_cpus[place.host]);
    assert_int_equal(dart_job_binding(job, place)->settings.max_threads, unit + 1);
    assert_ok(dart_job_hops(job, DART_GLOBAL_UNIT_ID(0), DART_GLOBAL_UNIT_ID(unit), &hops));
    assert_int_equal(hops, 2 * place.host);
  }
  return DART_OK;
}

static dart_ret_t on_this_machine(dart_transport_t transport, outcome_t *outcome) {
  char name[DART_LOCALITY_HOST_MAX_SIZE] = "";
  dart_discovery_t found = {0};
  DART_TRY(discover(transport, outcome, &found));
  require(gethostname(name, sizeof name) == 0);
  require(found.job->own.origin == DART_ORIGIN_MACHINE && found.job->num_hosts == 1);
  assert_string_equal(dart_job_host_name(found.job, 0), name);
  return DART_OK;
}

static dart_ret_t from_a_file(dart_transport_t transport, outcome_t *outcome) {
  if (transport.rank == 4)
    setenv("DART_CPU_MHZ", "900", 1);
  dart_discovery_t found = {0};
  DART_TRY(discover(transport, outcome, &found));
  require(found.job->own.origin == DART_ORIGIN_JOB_FILE && found.job->num_nodes == 2);
  require(dart_job_binding(found.job, dart_job_locate(found.job, 4))->settings.mhz == 900);
  return DART_OK;
}

static const forked_job_t three_hosts = {on_three_hosts, 0, host_of, host_names};

static void expect_on_all(const outcome_t *outcomes, dart_ret_t code, const char *words) {
  for (int unit = 0; unit < UNITS; unit++) {
    if (outcomes[unit].code != code || !strstr(outcomes[unit].text, words))
      fail_msg("unit %d got %d: %s", unit, outcomes[unit].code, outcomes[unit].text);
    if (code != DART_OK)
      assert_string_equal(outcomes[unit].text, outcomes[0].text);
  }
}

/* `loaders` has a bit for each unit that loads hwloc. */
static void expect_same_job_over_any_transport(forked_job_t job, unsigned loaders) {
  outcome_t outcomes[UNITS];
  uint64_t hash = 0;
  for (job.operations = 0; job.operations <= WITH_ALL; job.operations++) {
    run_forked_job(&job, outcomes);
    expect_on_all(outcomes, DART_OK, "");
    hash = job.operations == 0 ? outcomes[0].hash : hash;
    for (int unit = 0; unit < UNITS; unit++) {
      assert_int_equal(outcomes[unit].hash, hash);
      assert_int_equal(outcomes[unit].hwloc_loads, loaders >> unit & 1);
      assert_int_equal(outcomes[unit].allgathers == 0, job.operations == WITH_ALL);
    }
  }
}

static void one_host_is_found(void **state) {
  (void)state;
  expect_same_job_over_any_transport((forked_job_t){on_this_machine}, 1);
}

static void hosts_are_told_apart_by_shared_memory(void **state) {
  (void)state;
  expect_same_job_over_any_transport(three_hosts, 1 << 0 | 1 << 1 | 1 << 3);
}

static void a_job_file_replaces_the_machine(void **state) {
  (void)state;
  fault.variable = "DART_JOB_FILE";
  fault.value = test_write_file("job.json", "{\"format\": \"dart-job\", \"version\": 1, \"nodes\": "
                                            "[{\"hosts\": \"n[1-2]\", \"layout\": {\"cores\": 3}, "
                                            "\"units\": 3}]}");
  expect_same_job_over_any_transport((forked_job_t){from_a_file}, 0);
}

static void a_failure_on_one_unit_reaches_all(void **state) {
  (void)state;
  static const struct {
    int unit;
    const char *variable, *value, *words;
  } cases[] = {{4, "DART_CPU_MHZ", "fast", "unit 4: DART_CPU_MHZ"},
               {0, "DART_JOB_FILE", "/nonexistent", "DART_JOB_FILE"},
               {0, "DART_NETWORK", "probe", "cannot time messages"}};
  outcome_t outcomes[UNITS];
  forked_job_t job = three_hosts;
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++)
    for (job.operations = 0; job.operations <= WITH_ALL; job.operations++) {
      fault.unit = cases[i].unit;
      fault.variable = cases[i].variable;
      fault.value = cases[i].value;
      run_forked_job(&job, outcomes);
      expect_on_all(outcomes, DART_ERR_INVAL, cases[i].words);
    }
}

/* Unit 0 is the root, unit 1 leads another host, and unit 2 leads none. */
static void a_lack_of_memory_reaches_all(void **state) {
  (void)state;
  outcome_t outcomes[UNITS];
  for (fault.unit = 0; fault.unit < 3; fault.unit++) {
    for (fault.allocation = 1;; fault.allocation++) {
      run_forked_job(&three_hosts, outcomes);
      if (!outcomes[fault.unit].had_fault)
        break;
      expect_on_all(outcomes, DART_ERR_NOMEM, "out of memory");
    }
    require(fault.allocation > 1);
    expect_on_all(outcomes, DART_OK, "");
  }
}

static void a_failed_allgather_ends_discovery(void **state) {
  (void)state;
  outcome_t outcomes[UNITS];
  forked_job_t job = three_hosts;
  run_forked_job(&job, outcomes);
  /* After the last call, the other units have no way to hear of a failure. */
  const int last = outcomes[0].allgathers;
  for (job.failing_call = 1; job.failing_call < last; job.failing_call++) {
    job.victim = job.failing_call % UNITS;
    run_forked_job(&job, outcomes);
    for (int unit = 0; unit < UNITS; unit++) {
      assert_int_equal(outcomes[unit].code, DART_ERR_OTHER);
      assert_string_equal(outcomes[unit].text, "the allgather failed with code 7");
      assert_int_equal(outcomes[unit].allgathers, job.failing_call + (unit != job.victim));
    }
  }
}

static void append_message(int unit, dart_buffer_t *bytes) {
  for (int i = 0; i < 700 * unit; i++)
    dart_buffer_printf(bytes, "%d:%d ", unit, i);
}

/* The odd units, in reverse order, gather and then broadcast messages of several chunks. */
static dart_ret_t send_long_messages(dart_transport_t transport, outcome_t *outcome) {
  (void)outcome;
  dart_peer_set_t all = dart_peers_of(transport);
  dart_peer_set_t odd;
  dart_messages_t gathered;
  dart_buffer_t bytes = {0};
  dart_buffer_t expected = {0};
  DART_TRY(dart_fallback_start(&all));
  DART_TRY(dart_peers_split(&all, DART_OK, all.rank % 2 ? UNITS - all.rank : -1, &odd));
  if (odd.rank >= 0)
    append_message(all.rank, &bytes);
  DART_TRY(dart_gather_bytes(&odd, DART_OK, &bytes, &gathered));
  for (int unit = 5; unit > 0; unit -= 2)
    append_message(unit, &expected);
  if (all.rank == 5) {
    assert_int_equal(gathered.starts[3], expected.size);
    assert_memory_equal(gathered.bytes, expected.data, expected.size);
  }
  DART_TRY(dart_broadcast_bytes(&odd, DART_OK, all.rank == 5 ? &expected : &bytes));
  if (all.rank != 5)
    assert_string_equal(dart_buffer_text(&bytes), all.rank % 2 ? expected.data : "");
  return DART_OK;
}

static void long_messages_arrive_whole(void **state) {
  (void)state;
  outcome_t outcomes[UNITS];
  run_forked_job(&(forked_job_t){send_long_messages}, outcomes);
  expect_on_all(outcomes, DART_OK, "");
}

static int clear_fault(void **state) {
  (void)state;
  memset(&fault, 0, sizeof fault);
  return 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(one_host_is_found),
      cmocka_unit_test(hosts_are_told_apart_by_shared_memory),
      cmocka_unit_test_teardown(a_job_file_replaces_the_machine, clear_fault),
      cmocka_unit_test_teardown(a_failure_on_one_unit_reaches_all, clear_fault),
      cmocka_unit_test_teardown(a_lack_of_memory_reaches_all, clear_fault),
      cmocka_unit_test(a_failed_allgather_ends_discovery),
      cmocka_unit_test(long_messages_arrive_whole)};
  return cmocka_run_group_tests_name("transport", tests, NULL, NULL);
}
