/* Binding plans for units and threads: exact cases, then the rules that hold on any machine. */
#include <dash/dart/if/dart_bind.h>

#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "base/ranges.h"
#include "job/job.h"
#include "support/faults.h"
#include "support/tree.h"

/* The CPUs of core k are 2k and 2k + 1. A cache has two cores, and a socket two NUMA nodes. */
#define SERVER                                                                                     \
  "{'cores': 16, 'threads': 2, 'packages': 2, 'numa': 4, 'caches': [{'level': 3, 'cpus': 8}]}"
#define SMALL "{'cores': 4, 'threads': 2}"
#define FLAT "{'cores': 8}"
#define LAPTOP                                                                                     \
  "{'cores': ['0', '1', '2', '3', '4-5', '6-7'], 'numa': 1, 'kinds': [{'cpus': '0-3', "            \
  "'core_type': 'E', 'top_mhz': 3000}, {'cpus': '4-7', 'core_type': 'P', 'top_mhz': 5000}]}"
#define UNBOUND(count) "[{'cpus': 'all', 'count': " #count "}]"

enum {
  MOST_CPUS = 1024
};

static dart_job_t *one_node(const char *layout, const char *units) {
  char body[1024];
  snprintf(body, sizeof body, "'nodes': [{'hosts': 'a', 'layout': %s, 'units': %s}]", layout,
           units);
  return test_job(body);
}

static dart_cpulist_t mask_of(const dart_job_t *job, int32_t unit) {
  return dart_job_binding(job, dart_job_locate(job, unit))->mask;
}

/* Destroys the job. `expected` has each unit's new mask. */
static void expect_plan(dart_job_t *job, dart_bind_policy_t policy, const char *expected) {
  dart_job_t *bound = NULL;
  dart_buffer_t text = {0};
  assert_ok(dart_job_bind(job, policy, &bound));
  for (int32_t unit = 0; unit < bound->num_units; unit++) {
    dart_buffer_append_text(&text, unit > 0 ? " " : "");
    dart_cpulist_format(mask_of(bound, unit), &text);
  }
  assert_string_equal(dart_buffer_text(&text), expected);
  dart_buffer_release(&text);
  dart_domain_destroy(test_tree_of(bound, DART_TREE_CACHE));
  dart_job_destroy(job);
}

static void compact_plans(void **state) {
  (void)state;
  static const char *const cases[][3] = {
      {SERVER, UNBOUND(1), "0-31"},
      {SERVER, UNBOUND(2), "0-15 16-31"},
      {SERVER, UNBOUND(3), "0-7 8-15 16-31"},
      {SERVER, UNBOUND(4), "0-7 8-15 16-23 24-31"},
      {SERVER, UNBOUND(6), "0-3 4-7 8-15 16-19 20-23 24-31"},
      {LAPTOP, UNBOUND(2), "0-3 4-7"},
      {LAPTOP, UNBOUND(6), "0 1 2 3 4-5 6-7"},
      /* No unit straddles NUMA nodes that are uneven, or wider than a socket. */
      {"{'cores': 8, 'packages': 2, 'numa': ['0-3', '4', '5', '6-7']}", UNBOUND(4), "0-3 4 5 6-7"},
      {"{'cores': 8, 'packages': 4, 'numa': 2}", UNBOUND(3), "0-1 2-3 4-7"},
      /* Cores are shared only when they are too few, and then CPUs. */
      {SMALL, UNBOUND(5), "0 1 2-3 4-5 6-7"},
      {"{'cores': 2}", UNBOUND(3), "0 0 1"},
      /* Bound to sockets, in turn, as Open MPI does. */
      {SERVER, "['0-15', '16-31', '0-15', '16-31']", "0-7 16-23 8-15 24-31"},
      /* What overlaps nothing stays, and CPUs outside all masks may be another job's. */
      {FLAT, "['5', '0-2']", "5 0-2"},
      {FLAT, "['2-5', '2-5', '7']", "2-3 4-5 7"},
      {FLAT, "['1', '1']", "1 1"},
      /* Units that lack cores get another's spare ones, if that is enough for all. */
      {FLAT, "['0', '0', '1-2']", "0 1 2"},
      {FLAT, "['0', '0', '0', '1-2']", "0 0 0 1-2"},
      {FLAT, "[{'cpus': '0', 'cpuset': '0', 'count': 2}, '1-2']", "0 0 1-2"},
      /* Each keeps to its cpuset. */
      {FLAT, "['all', {'cpus': '0-3', 'cpuset': '0-3'}]", "4-7 0-3"},
      {FLAT, "['0-2', {'cpus': '0-1', 'cpuset': '0-1'}, {'cpus': '0', 'cpuset': '0'}]", "2 1 0"},
      /* A cache of its own is worth a few cores, unless the threads need them. */
      {"{'cores': 8, 'caches': [{'level': 3, 'cpus': ['0-2', '3-7']}]}", UNBOUND(2), "0-2 3-7"},
      {"{'cores': 8, 'caches': [{'level': 3, 'cpus': ['0', '1-7']}]}", UNBOUND(2), "0-3 4-7"},
      {"{'cores': 8, 'caches': [{'level': 3, 'cpus': ['0-2', '3-7']}]}",
       "[{'cpus': 'all', 'count': 2, 'omp_threads': 4}]", "0-3 4-7"},
  };
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++)
    expect_plan(one_node(cases[i][0], cases[i][1]), DART_BIND_COMPACT, cases[i][2]);
}

static void spread_takes_sockets_and_numa_nodes_in_turn(void **state) {
  (void)state;
  expect_plan(one_node(SERVER, UNBOUND(8)), DART_BIND_SPREAD,
              "0-3 16-19 8-11 24-27 4-7 20-23 12-15 28-31");
  expect_plan(one_node("{'cores': 2}", UNBOUND(4)), DART_BIND_SPREAD, "0 1 0 1");
}

static void each_node_has_its_own_plan(void **state) {
  (void)state;
  expect_plan(test_job("'nodes': [{'hosts': 'a,b', 'order': 'cyclic', 'layout': " FLAT
                       ", 'units': " UNBOUND(2) "}, {'hosts': 'idle', 'layout': " FLAT "},"
                                                "{'hosts': 'c', 'layout': " FLAT
                                                ", 'units': " UNBOUND(4) "}]"),
              DART_BIND_COMPACT, "0-3 0-3 4-7 4-7 0-1 2-3 4-5 6-7");
}

static void nodes_that_are_one_machine_share_its_cores(void **state) {
  (void)state;
#define CONTAINER(boot) "{'hosts': 'a', 'machine': " boot ", 'layout': " FLAT ", 'units': ['all']}"
  expect_plan(test_job("'nodes': [" CONTAINER("1") "," CONTAINER("2") "," CONTAINER("1") "]"),
              DART_BIND_COMPACT, "0-3 0-7 4-7");
}

static void thread_plans(void **state) {
  (void)state;
  static const struct {
    const char *layout, *units;
    dart_thread_policy_t policy;
    int count, cpus[10];
  } cases[] = {
      {SERVER, "['all']", DART_THREADS_CLOSE, 4, {0, 2, 4, 6}},
      {SERVER, "['all']", DART_THREADS_SPREAD, 8, {0, 16, 8, 24, 4, 20, 12, 28}},
      {SMALL, "['all']", DART_THREADS_CLOSE, 10, {0, 2, 4, 6, 1, 3, 5, 7, 0, 2}},
      {SMALL, "['all']", DART_THREADS_SPREAD, 5, {0, 2, 4, 6, 1}},
      /* Close threads pass over a cache, or a socket, in which the mask has too little. */
      {SERVER, "['2-7']", DART_THREADS_CLOSE, 2, {4, 6}},
      {SERVER, "['14-31']", DART_THREADS_CLOSE, 5, {16, 18, 20, 22, 24}},
      {LAPTOP, "['all']", DART_THREADS_CLOSE, 3, {4, 6, 0}},
      {LAPTOP, "['all']", DART_THREADS_SPREAD, 7, {4, 6, 0, 1, 2, 3, 5}},
      /* The second of two unbound units keeps off the first one's CPUs for as long as it can. */
      {FLAT, UNBOUND(2), DART_THREADS_CLOSE, 2, {4, 5}},
      {FLAT, UNBOUND(2), DART_THREADS_SPREAD, 6, {4, 5, 6, 7, 0, 1}},
  };
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    dart_job_t *job = one_node(cases[i].layout, cases[i].units);
    int cpus[10] = {0};
    assert_ok(dart_job_thread_cpus(job, DART_GLOBAL_UNIT_ID(job->num_units - 1), cases[i].count,
                                   cases[i].policy, cpus));
    for (int thread = 0; thread < cases[i].count; thread++)
      if (cpus[thread] != cases[i].cpus[thread])
        test_fail_at(__FILE__, __LINE__, "case %zu: thread %d is on CPU %d", i, thread,
                     cpus[thread]);
    dart_job_destroy(job);
  }
}

/* How many cores, NUMA nodes or the like the CPUs touch. */
static int32_t count_owners(const dart_layout_t *layout, dart_cpulist_t cpus,
                            dart_locality_scope_t scope) {
  dart_cpuset_t owners = {0};
  for (int32_t i = 0; i < cpus.count; i++)
    dart_cpuset_add(&owners,
                    dart_layout_owner(layout, dart_layout_core_of(layout, cpus.at[i]), scope) + 1);
  return dart_cpuset_count(&owners);
}

/* Each CPU has one unit, each core too unless they are too few, and no border is crossed idly. */
static void check_unbound_units(const dart_job_t *bound) {
  const dart_layout_t *layout = dart_job_host_class(bound, 0)->layout;
  const int32_t num_units = bound->num_units;
  dart_cpuset_t used = {0};
  int32_t cpus = 0;
  int32_t cores = 0;
  int32_t straddlers = 0;
  for (int32_t unit = 0; unit < num_units; unit++) {
    const dart_cpulist_t mask = mask_of(bound, unit);
    dart_cpulist_add_to(mask, &used);
    cpus += mask.count;
    cores += count_owners(layout, mask, DART_LOCALITY_SCOPE_CORE);
    straddlers += count_owners(layout, mask, DART_LOCALITY_SCOPE_NUMA) > 1;
    if (num_units >= layout->num_kinds)
      assert_int_equal(count_owners(layout, mask, DART_LOCALITY_SCOPE_PROC_GROUP), 1);
  }
  assert_int_equal(dart_cpuset_count(&used), layout->num_cpus);
  assert_int_equal(cpus, DART_MAX(layout->num_cpus, num_units));
  assert_int_equal(cores, DART_MAX(layout->num_cores, num_units));
  if (num_units >= count_owners(layout, layout->all_cpus, DART_LOCALITY_SCOPE_NUMA))
    assert_int_equal(straddlers, 0);
}

static void check_threads(const dart_job_t *job, int count) {
  const dart_layout_t *layout = dart_job_host_class(job, 0)->layout;
  const dart_global_unit_t unit = DART_GLOBAL_UNIT_ID(0);
  int32_t cpus[MOST_CPUS];
  const dart_cpulist_t taken = {count, cpus};
  for (int policy = DART_THREADS_CLOSE; policy <= DART_THREADS_SPREAD; policy++) {
    assert_ok(dart_job_thread_cpus(job, unit, count, (dart_thread_policy_t)policy, cpus));
    dart_cpuset_t distinct = {0};
    dart_cpulist_add_to(taken, &distinct);
    assert_int_equal(dart_cpuset_count(&distinct), DART_MIN(count, layout->num_cpus));
    assert_int_equal(count_owners(layout, taken, DART_LOCALITY_SCOPE_CORE),
                     DART_MIN(count, layout->num_cores));
    const int32_t num_numa = count_owners(layout, layout->all_cpus, DART_LOCALITY_SCOPE_NUMA);
    const int32_t touched = count_owners(layout, taken, DART_LOCALITY_SCOPE_NUMA);
    if (policy == DART_THREADS_SPREAD)
      assert_int_equal(touched, DART_MIN(count, num_numa));
    else if (count * num_numa <= layout->num_cores)
      assert_int_equal(touched, 1);
  }
}

static void check_machine(const char *topology) {
  dart_job_t *job = NULL;
  assert_ok(dart_job_describe(topology, 1, 1, (const char *[]){"all"}, 0, &job));
  const dart_layout_t *layout = dart_job_host_class(job, 0)->layout;
  const int32_t cores = layout->num_cores;
  const int32_t cpus = layout->num_cpus;
  const int32_t counts[] = {2, 3, 4, 5, 7, 8, 24, cores - 1, cores, cores + 1, cpus, cpus + 3};
  require(cpus + 3 <= MOST_CPUS);
  const char *all[MOST_CPUS];
  for (int i = 0; i < MOST_CPUS; i++)
    all[i] = "all";
  for (size_t i = 0; i < DART_COUNT_OF(counts); i++) {
    check_threads(job, counts[i]);
    dart_job_t *unbound = NULL;
    dart_job_t *bound = NULL;
    assert_ok(dart_job_describe(topology, 1, counts[i], all, 0, &unbound));
    for (int policy = DART_BIND_COMPACT; policy <= DART_BIND_SPREAD; policy++) {
      assert_ok(dart_job_bind(unbound, (dart_bind_policy_t)policy, &bound));
      check_unbound_units(bound);
      dart_job_destroy(bound);
    }
    dart_job_destroy(unbound);
  }
  dart_job_destroy(job);
}

static void rules_hold_on_synthetic_machines(void **state) {
  (void)state;
  check_machine("pack:2 numa:3 l3:2 core:3 pu:2");
  check_machine("numa:2 pack:2 l2:2 core:2 pu:1");
  check_machine("pack:2 l3:1 numa:2 core:5 pu:4");
  check_machine("pack:2 numa:1 core:4 pu:2(indexes=0,8,2,10,4,12,6,14,1,9,3,11,5,13,7,15)");
}

static void rules_hold_on_real_machines(void **state) {
  (void)state;
  char pattern[4096];
  snprintf(pattern, sizeof pattern, "%s/*.xml", test_shared_path("machines"));
  glob_t files;
  require(glob(pattern, 0, NULL, &files) == 0);
  for (size_t i = 0; i < files.gl_pathc; i++)
    check_machine(files.gl_pathv[i]);
  globfree(&files);
}

static dart_job_t *random_job(uint64_t *seed) {
  dart_buffer_t units = {0};
  for (int32_t unit = 0, count = 2 + test_random(seed, 5); unit < count; unit++) {
    int32_t ends[4]; /* of the cpuset and, within it, the mask */
    ends[0] = test_random(seed, 2) * test_random(seed, 8);
    ends[3] = 7 - test_random(seed, 2) * test_random(seed, 8 - ends[0]);
    ends[1] = ends[0] + test_random(seed, ends[3] - ends[0] + 1);
    ends[2] = ends[1] + test_random(seed, ends[3] - ends[1] + 1);
    dart_buffer_printf(&units, "%s{'cpuset': '%d-%d', 'cpus': '%d-%d'}", unit > 0 ? "," : "[",
                       ends[0], ends[3], ends[1], ends[2]);
  }
  dart_buffer_append_text(&units, "]");
  dart_job_t *job = one_node(test_random(seed, 2) ? "{'cores': 8, 'numa': 2}" : SMALL, units.data);
  dart_buffer_release(&units);
  return job;
}

static unsigned bits_of(dart_cpulist_t cpus) {
  unsigned bits = 0;
  for (int32_t i = 0; i < cpus.count; i++)
    bits |= 1U << cpus.at[i];
  return bits;
}

/* By trying all: whether each of the units can have a CPU of its own among those it is allowed. */
static bool can_be_parted(const unsigned *allowed, int32_t count, unsigned free_cpus) {
  for (unsigned cpu = 1; count > 0 && cpu <= free_cpus; cpu <<= 1)
    if (cpu & free_cpus & *allowed && can_be_parted(allowed + 1, count - 1, free_cpus & ~cpu))
      return true;
  return count == 0;
}

static void random_masks_are_parted_whenever_they_can_be(void **state) {
  (void)state;
  uint64_t seed = 1;
  for (int round = 0; round < 3000; round++) {
    dart_job_t *job = random_job(&seed);
    dart_job_t *bound = NULL;
    assert_ok(dart_job_bind(job, (dart_bind_policy_t)(round % 2), &bound));
    unsigned allowed[8] = {0};
    unsigned before = 0;
    unsigned after = 0;
    bool overlap = false;
    for (int32_t unit = 0; unit < job->num_units; unit++) {
      const dart_cpulist_t cpuset = dart_job_binding(job, dart_job_locate(job, unit))->cpuset;
      const unsigned mask = bits_of(mask_of(bound, unit));
      allowed[unit] = cpuset.count > 0 ? bits_of(cpuset) : 0xff;
      require(mask != 0 && (mask & ~allowed[unit]) == 0);
      before |= bits_of(mask_of(job, unit));
      overlap |= (after & mask) != 0;
      after |= mask;
    }
    require((after & ~before) == 0);
    if (overlap && can_be_parted(allowed, job->num_units, before))
      test_fail_at(__FILE__, __LINE__, "round %d leaves an overlap", round);
    dart_job_destroy(bound);
    dart_job_destroy(job);
  }
}

static void bad_arguments_are_refused(void **state) {
  (void)state;
  dart_job_t *job = one_node(FLAT, "['1,3,5']");
  dart_job_t *bound = NULL;
  const dart_global_unit_t unit = DART_GLOBAL_UNIT_ID(0);
  int cpus[3] = {0, 0, -7};
  int count = 0;
  assert_ok(dart_job_unit_cpus(job, unit, 2, cpus, &count));
  require(count == 3 && cpus[0] == 1 && cpus[1] == 3 && cpus[2] == -7);
  assert_ok(dart_job_unit_cpus(job, unit, 0, NULL, &count));
  assert_fails(dart_job_unit_cpus(job, unit, -1, cpus, &count), DART_ERR_INVAL, "capacity");
  assert_fails(dart_job_unit_cpus(job, DART_GLOBAL_UNIT_ID(1), 2, cpus, &count), DART_ERR_INVAL,
               "unit 1");
  assert_fails(dart_job_bind(job, (dart_bind_policy_t)2, &bound), DART_ERR_INVAL, "2 is neither");
  assert_fails(dart_job_bind(NULL, DART_BIND_SPREAD, &bound), DART_ERR_INVAL, "job");
  assert_fails(dart_job_thread_cpus(job, unit, 0, DART_THREADS_CLOSE, cpus), DART_ERR_INVAL,
               "at least 1");
  assert_fails(dart_job_thread_cpus(job, unit, 1, (dart_thread_policy_t)5, cpus), DART_ERR_INVAL,
               "5 is neither");
  dart_job_destroy(job);
}

static void each_allocation_may_fail(void **state) {
  (void)state;
  dart_job_t *job = one_node(SERVER, "['all', 'all', {'cpus': '0-3', 'cpuset': '0-7'}]");
  bool has_struck = true;
  for (int64_t spared = 0; has_struck; spared++) {
    dart_job_t *bound = NULL;
    int cpus[4];
    faults_arm(spared);
    dart_ret_t result = dart_job_bind(job, DART_BIND_SPREAD, &bound);
    if (result == DART_OK)
      result = dart_job_thread_cpus(job, DART_GLOBAL_UNIT_ID(1), 4, DART_THREADS_CLOSE, cpus);
    has_struck = faults_disarm();
    assert_int_equal(result, has_struck ? DART_ERR_NOMEM : DART_OK);
    dart_job_destroy(bound);
  }
  dart_job_destroy(job);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(compact_plans),
      cmocka_unit_test(spread_takes_sockets_and_numa_nodes_in_turn),
      cmocka_unit_test(each_node_has_its_own_plan),
      cmocka_unit_test(nodes_that_are_one_machine_share_its_cores),
      cmocka_unit_test(thread_plans),
      cmocka_unit_test(rules_hold_on_synthetic_machines),
      cmocka_unit_test(rules_hold_on_real_machines),
      cmocka_unit_test(random_masks_are_parted_whenever_they_can_be),
      cmocka_unit_test(bad_arguments_are_refused),
      cmocka_unit_test(each_allocation_may_fail),
  };
  return cmocka_run_group_tests_name("bind", tests, NULL, NULL);
}
