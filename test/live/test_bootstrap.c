/* The public calls over a caller's allgather, in forked processes and in this one. */
#include <dash/dart/if/dart.h>

#include <dirent.h>
#include <sched.h>
#include <string.h>

#include "discover/forked_job.h"
#include "support/test.h"

static const int host_of[UNITS] = {0, 1, 0, 1, 1, 0};
static const char *const host_names[] = {"twin", "twin"};

static int copy(void *context, const void *mine, size_t bytes, void *all) {
  (void)context;
  memcpy(all, mine, bytes);
  return 0;
}

static int refuse_broadcast(void *context, void *data, size_t bytes, int root) {
  (void)context, (void)data, (void)bytes, (void)root;
  return 9;
}

/* Claims three units, and hands every one of them the caller's bytes in reverse. */
static int scramble(void *context, const void *mine, size_t bytes, void *all) {
  (void)context;
  for (size_t i = 0; i < 3 * bytes; i++)
    ((char *)all)[i] = ((const char *)mine)[bytes - 1 - i % bytes];
  return 0;
}

static const dart_bootstrap_t alone = {sizeof alone, 0, 1, NULL, copy};

static void a_bad_bootstrap_is_refused(void **state) {
  (void)state;
  static const struct {
    dart_bootstrap_t bootstrap;
    const char *words;
  } cases[] = {{{0, 0, 1, NULL, copy}, "struct_size is 0"},
               {{sizeof alone, 0, 1}, "no allgather"},
               {{sizeof alone, 0, 0, NULL, copy}, "has 0 units"},
               {{sizeof alone, 0, INT32_MAX, NULL, copy}, "from 1 to 16777216"},
               {{sizeof alone, 2, 2, NULL, copy}, "rank is 2"},
               {{sizeof alone, -1, 2, NULL, copy}, "rank is -1"}};
  dart_job_t *job = NULL;
  assert_fails(dart_job_discover(NULL, &job), DART_ERR_INVAL, "NULL");
  assert_fails(dart_job_discover(&alone, NULL), DART_ERR_INVAL, "job_out is NULL");
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++)
    assert_fails(dart_job_discover(&cases[i].bootstrap, &job), DART_ERR_INVAL, cases[i].words);
  require(dart_job_discover(&(dart_bootstrap_t){sizeof alone, 1, 3, NULL, scramble}, &job) !=
          DART_OK);
  assert_null(job);
}

static void fields_past_the_size_are_ignored(void **state) {
  (void)state;
  dart_job_t *job = NULL;
  dart_bootstrap_t bootstrap = alone;
  bootstrap.broadcast = refuse_broadcast;
  setenv("DART_NETWORK", "flat", 1);
  assert_fails(dart_job_discover(&bootstrap, &job), DART_ERR_OTHER, "broadcast failed with code 9");
  bootstrap.struct_size = offsetof(dart_bootstrap_t, broadcast);
  assert_ok(dart_job_discover(&bootstrap, &job));
  unsetenv("DART_NETWORK");
  dart_job_destroy(job);
}

static void only_a_discovered_job_is_live(void **state) {
  (void)state;
  dart_job_t *job = NULL;
  dart_job_t *copied = NULL;
  dart_job_t *bound = NULL;
  dart_replica_t *replica = NULL;
  dart_global_unit_t unit;
  void *bytes = NULL;
  void *memory = NULL;
  const void *nearest = NULL;
  size_t size = 0;
  double weight = 0;
  assert_ok(dart_job_discover(&alone, &job));
  assert_ok(dart_job_memory_alloc(job, NULL, DART_ALLOC_LOCAL, 100, &memory, NULL));
  assert_ok(dart_memory_free(memset(memory, 1, 100), 100));
  assert_ok(dart_job_replica_create(job, "table", 6, &replica));
  assert_ok(dart_job_to_bytes(job, &bytes, &size));
  dart_job_destroy(job);
  assert_ok(dart_replica_nearest(replica, &nearest));
  assert_string_equal(nearest, "table");
  dart_replica_destroy(replica);

  assert_fails(dart_job_from_bytes(bytes, size / 2, &copied), DART_ERR_INVAL, "the job's bytes");
  assert_ok(dart_job_from_bytes(bytes, size, &copied));
  free(bytes);
  static const char words[] = "not discovered";
  assert_fails(dart_job_myid(copied, &unit), DART_ERR_INVAL, words);
  assert_fails(dart_job_bind_thread(copied, 0, 1, DART_THREADS_CLOSE, NULL), DART_ERR_INVAL, words);
  assert_fails(dart_job_bind_units(copied, &alone, DART_BIND_COMPACT, &bound), DART_ERR_INVAL,
               words);
  assert_fails(dart_job_memory_alloc(copied, NULL, DART_ALLOC_LOCAL, 1, &memory, NULL),
               DART_ERR_INVAL, words);
  assert_fails(dart_job_replica_create(copied, "", 1, &replica), DART_ERR_INVAL, words);
  assert_fails(dart_job_measure_weights(copied, &alone, DART_KERNEL_COMPUTE, 1, 0, &weight, NULL),
               DART_ERR_INVAL, words);
  dart_job_destroy(copied);
}

static void expect_on_all(const forked_job_t *job, dart_ret_t code, const char *text) {
  outcome_t outcomes[UNITS];
  run_forked_job(job, outcomes);
  for (int unit = 0; unit < UNITS; unit++)
    if (outcomes[unit].code != code || (code != DART_OK && !strstr(outcomes[unit].text, text)))
      fail_msg("unit %d got %d: %s", unit, outcomes[unit].code, outcomes[unit].text);
}

static void expect_mask_of(const dart_job_t *job, int unit) {
  cpu_set_t mask;
  int cpus[CPU_SETSIZE];
  int count = 0;
  require(sched_getaffinity(0, sizeof mask, &mask) == 0);
  assert_ok(dart_job_unit_cpus(job, DART_GLOBAL_UNIT_ID(unit), CPU_SETSIZE, cpus, &count));
  assert_int_equal(CPU_COUNT(&mask), count);
  for (int i = 0; i < count; i++)
    require(CPU_ISSET(cpus[i], &mask));
}

static dart_ret_t bind_twice(dart_transport_t transport, outcome_t *outcome) {
  (void)outcome;
  const dart_bootstrap_t all = forked_bootstrap(transport);
  dart_job_t *jobs[3] = {0};
  dart_binding_state_t state = DART_BINDING_NONE;
  int cpu = -1;
  setenv("DART_BIND", all.rank == 0 ? "spread" : "nonsense", 1);
  DART_TRY(dart_job_discover(&all, &jobs[0]));
  assert_ok(dart_job_binding_state(jobs[0], &state));
  assert_int_equal(state, DART_BINDING_DONE);
  expect_mask_of(jobs[0], all.rank);
  assert_fails(dart_job_bind_units(jobs[0], &all, all.rank == 3, &jobs[1]), DART_ERR_INVAL,
               "same binding policy");
  DART_TRY(dart_job_bind_units(jobs[0], &all, DART_BIND_COMPACT, &jobs[1]));
  expect_mask_of(jobs[1], all.rank);
  DART_TRY(dart_job_bind_thread(jobs[1], 0, 1, DART_THREADS_CLOSE, &cpu));
  assert_int_equal(sched_getcpu(), cpu);
  DART_TRY(dart_restore_thread());
  expect_mask_of(jobs[1], all.rank);
  return DART_OK;
}

static void units_and_threads_are_bound(void **state) {
  (void)state;
  expect_on_all(&(forked_job_t){bind_twice}, DART_OK, "");
}

static void spin(void *context) {
  ++*(volatile int *)context;
}

static dart_ret_t weigh(dart_transport_t transport, outcome_t *outcome) {
  (void)outcome;
  const dart_bootstrap_t all = forked_bootstrap(transport);
  dart_job_t *job = NULL;
  dart_measurement_t own;
  double weights[UNITS];
  int calls = 0;
  DART_TRY(dart_job_discover(&all, &job));
  DART_TRY(dart_job_measure_weights(job, &all, DART_KERNEL_COMPUTE, 1, 0.002, weights, &own));
  require(own.rate > 0 && weights[all.rank] > 0);
  DART_TRY(dart_bootstrap_measure_weights_with(&all, spin, &calls, 0.002, weights, NULL));
  double sum = 0;
  for (int unit = 0; unit < UNITS; unit++) {
    sum += weights[unit];
    weights[unit] = 1;
  }
  require(calls > 0);
  assert_near(sum, UNITS);
  DART_TRY(dart_bootstrap_adjust_weights(&all, all.rank == 2 ? 2 : 1, 0, weights));
  assert_near(weights[0], 2 * weights[2]);
  return DART_OK;
}

static void weights_are_measured(void **state) {
  (void)state;
  expect_on_all(&(forked_job_t){weigh}, DART_OK, "");
}

static int count_descriptors(void) {
  DIR *folder = opendir("/proc/self/fd");
  int count = 0;
  require(folder);
  while (readdir(folder))
    count++;
  closedir(folder);
  return count;
}

static dart_ret_t leak_nothing(dart_transport_t transport, outcome_t *outcome) {
  (void)outcome;
  const dart_bootstrap_t all = forked_bootstrap(transport);
  dart_job_t *job = NULL;
  setenv("HWLOC_SYNTHETIC", host_of[all.rank] ? "core:2 pu:1" : "core:3 pu:2", 1);
  const int descriptors = count_descriptors();
  const dart_ret_t result = dart_job_discover(&all, &job);
  require((result == DART_OK) == (job != NULL));
  dart_job_destroy(job);
  assert_int_equal(count_descriptors(), descriptors);
  forked_check_leaks();
  return result;
}

static void a_failed_allgather_leaks_nothing(void **state) {
  (void)state;
  outcome_t outcomes[UNITS];
  forked_job_t job = {leak_nothing, 0, host_of, host_names};
  run_forked_job(&job, outcomes);
  assert_int_equal(outcomes[0].code, DART_OK);
  for (job.failing_call = 1; job.failing_call < outcomes[0].allgathers; job.failing_call++) {
    job.victim = job.failing_call % UNITS;
    expect_on_all(&job, DART_ERR_OTHER, "the allgather failed with code 7");
  }
}

static dart_ret_t one_unit_has_no_output(dart_transport_t transport, outcome_t *outcome) {
  (void)outcome;
  const dart_bootstrap_t all = forked_bootstrap(transport);
  dart_job_t *job = NULL;
  return dart_job_discover(&all, all.rank == 4 ? NULL : &job);
}

static dart_ret_t one_unit_has_a_wrong_rank(dart_transport_t transport, outcome_t *outcome) {
  (void)outcome;
  dart_bootstrap_t all = forked_bootstrap(transport);
  dart_job_t *job = NULL;
  all.rank = all.rank == 4 ? 3 : all.rank;
  return dart_job_discover(&all, &job);
}

static void a_mistake_on_one_unit_reaches_all(void **state) {
  (void)state;
  expect_on_all(&(forked_job_t){one_unit_has_no_output}, DART_ERR_INVAL, "job_out is NULL");
  expect_on_all(&(forked_job_t){one_unit_has_a_wrong_rank}, DART_ERR_INVAL, "at its rank, 3");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(units_and_threads_are_bound),
                                     cmocka_unit_test(weights_are_measured),
                                     cmocka_unit_test(a_failed_allgather_leaks_nothing),
                                     cmocka_unit_test(a_mistake_on_one_unit_reaches_all),
                                     cmocka_unit_test(a_bad_bootstrap_is_refused),
                                     cmocka_unit_test(fields_past_the_size_are_ignored),
                                     cmocka_unit_test(only_a_discovered_job_is_live)};
  return cmocka_run_group_tests_name("bootstrap", tests, NULL, NULL);
}
