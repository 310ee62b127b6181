/* Which CPUs each rank gets. The launchers' masks here are those that they really gave. */
#include <stdio.h>

#include "job/job.h"
#include "launch/threads.h"
#include "planning.h"
#include "support/tree.h"

static void binds_like_openmpi(void **state) {
  (void)state;
  static const plan_case_t cases[] = {
      {"a", "-n 2", "0-1 2-3"},
      {"a", "-n 5", "0-7 8-15 16-23 24-31 0-7"},
      {"a", "-n 2 --bind-to none", "0-31 0-31"},
      {"a", "-n 3 --map-by socket", "0-15 16-31 0-15"},
      {"a", "-n 3 --map-by l3cache", "0-3 4-7 8-11"},
      {"a", "-n 3 --map-by socket --bind-to core", "0-1 16-17 2-3"},
      {"a", "-n 3 --bind-to socket", "0-15 0-15 16-31"},
      {"a", "-n 3 --bind-to hwthread", "0 8 16"},
      {"a", "-n 3 --map-by hwthread --bind-to core", "0-1 0-1 2-3"},
      {"a", "--map-by ppr:1:socket", "0-1 16-17"},
      {"a", "--npersocket 2", "0-7 8-15 16-23 24-31"},
      {"a", "--map-by ppr:2:socket:PE=3", "0-5 6-11 16-21 22-27"},
      {"a", "-n 4 --map-by socket --rank-by socket:fill", "0-15 0-15 16-31 16-31"},
      {"a", "-n 2 --cpu-set 1-2,5 --bind-to core", "2-5,10-11 2-5,10-11"},
      {"a", "-n 2 --cpu-set 1,3 --use-hwthread-cpus", "1,3 1,3"},
      {"a", "-n 3 --cpu-list 3,1 --bind-to cpu-list:ordered", "2 3 6"},
      {"a", "-n 3 --cpu-list 1 --bind-to cpu-list:ordered", "!too few CPUs for 3 ranks"},
      {"a", "--bind-to cpu-list:ordered", "!give --cpu-list too"},
      {"a", "--cpu-set 16", "!names a core that the host lacks"},
      {"a", "--cpu-set 1,", "!a list of CPUs such as"},
      {"a", "--cpu-set 2-1", "!a list of CPUs such as"},
      {"a", "--cpu-set 1 --map-by core", "!each state the mapping"},
      {"a\nb", "--cpu-set 1 -n 40 --oversubscribe", "!past the slots of several hosts"},
      {"a", "-n 2 --bind-to-socket", "0-15 0-15"},
      {"a", "-n 2 --cpus-per-proc 3 --use-hwthread-cpus", "0-2 8-10"},
      {"a", "-n 3 --map-by socket --rank-by core --bind-to core", "0-1 2-3 16-17"},
      {"a slots=2", "-n 3 --oversubscribe", "0-31 0-31 0-31"},
      {"a slots=2", "-n 3 --oversubscribe --bind-to core", "0-1 8-9 16-17"},
      {"a\nlogin\n", "-n 2 --map-by seq", "0-31 0-1"},
      {"a slots=17", "--bind-to core", "!core:overload-allowed"},
      {"a", "-n 6 --map-by slot:PE=3", "!the CPUs run out"},
      {"a", "-n 1 --map-by core:PE=2", "!too small for PE=2"},
      {"a", "-n 1 --map-by l3cache:PE=3", "!too few for PE=3"},
      {"a", "-n 1 --map-by slot:PE=2 --bind-to socket", "!contradicts"},
      {"a", "-n 1 --bind-to l2cache", "!has no l2cache"},
  };
  plan_expect(PLAN_BIG_NODE, SHOW_CPUS, cases, DART_COUNT_OF(cases));
  static const plan_case_t crowded[] = {
      {"a\nb\n", "--map-by ppr:1:socket --bind-to socket", "0-1 0-1"},
      {"a slots=2\nb slots=3\n", "--map-by core", "0 1 0-1 0-1 0-1"},
      {"a slots=2\nb slots=3\n", "--map-by core --oversubscribe", "0 1 0 1 0"},
  };
  plan_expect(PLAN_SMALL_NODE, SHOW_CPUS, crowded, DART_COUNT_OF(crowded));
}

static void binds_like_hydra(void **state) {
  (void)state;
  static const plan_case_t cases[] = {
      {"a:2", "-map-by socket", "0-31 0-31"},
      {"a:3", "-bind-to socket", "0-15 16-31 0-15"},
      {"a:3", "-bind-to core -map-by package", "0-1 16-17 2-3"},
      {"a:3", "-bind-to numa -map-by l3cache", "0-7 0-7 8-15"},
      {"a:5", "-bind-to core:3 -map-by socket", "0-5 16-21 6-11 22-27 0-1,12-15"},
      {"a:2", "-bind-to core:3 -map-by core", "0-5 2-7"},
      {"a:4", "-bind-to user:0-3+8,99,1+99", "0-3,8 0-31 1 0-31"},
      {"a:1 binding=user:4,5\nb:1\n", "-n 3 -bind-to core", "4 0-1 5"},
      {"a:1\nb:1\na:1\n", "-bind-to core", "0-1 0-1 0-1"},
      {"a:1", "-bind-to core:17", "!more than the host has"},
      {"a:1", "-bind-to user:3-1", "!not '3-1'"},
      {"a:1\nb binding=tight\n", "", "!hosts:2: binding= takes"},
  };
  plan_expect(PLAN_BIG_NODE, SHOW_CPUS, cases, DART_COUNT_OF(cases));
  /* A mask goes round within the smallest object that holds its domain: 9-11 lie in 8-11. */
  static const plan_case_t unaligned[] = {{"a:20", "-bind-to core:2 -map-by core:3",
                                           "0-1 3-4 6-7 9-10 12-13 0,15 2-3 5-6 8-9 11-12 14-15 "
                                           "1-2 4-5 7-8 10-11 13-14 2-3 5-6 8-9 8,11"}};
  plan_expect("package:2 numa:1 l3:2 core:4 pu:1", SHOW_CPUS, unaligned, 1);
  /* Two cores of two threads, and three of one. */
  static const plan_case_t hybrid[] = {
      {"a:4", "-bind-to core:2 -map-by socket", "0-3 2-4 4,6 0-1,8"}};
  plan_expect(plan_restricted_node("package:1 core:5 pu:2", "0x15f"), SHOW_CPUS, hybrid, 1);
}

static void gives_threads_their_cores(void **state) {
  (void)state;
  static const plan_case_t cases[] = {
      {"a\nb", "--threads 6", "a/0-5 a/6-11 b/0-5 b/6-11"},
      {"a\nb", "--threads 4", "a/0-3 a/6-9 b/0-3 b/6-9"},
      {"a\nb", "--threads 4 -n 3 --launcher hydra", "a/0-3 a/6-9 b/0-3"},
      {"a\nb", "--threads 4 -n 5", "a/0-3 a/4-7 a/8-11 b/0-3 b/6-9"},
      {"a slots=3\nb slots=3", "--threads 4 -n 4", "a/0-3 a/6-9 b/0-3 b/6-9"},
      {"a slots=3", "--threads 4", "a/0-3 a/4-7 a/8-11"},
      {"a slots=12\nb slots=1", "--threads 6", "a/0-5 a/6-11 b/0-5"},
      {"a:1\nb:1", "--threads 6 -n 4", "a/0-5 a/6-11 b/0-5 b/6-11"},
      {"a\nb", "--threads 12", "a/0-11 b/0-11"},
      {"a\nb", "--threads 6 --map-by node", "a/0-5 b/0-5 a/6-11 b/6-11"},
      {"a", "--threads 2 -n 3 --map-by socket", "a/0-1 a/6-7 a/2-3"},
      {"a", "--threads 2 -n 3 --map-by socket --rank-by core", "a/0-1 a/2-3 a/6-7"},
      {"a", "--threads 2 --map-by ppr:2:socket", "a/0-1 a/2-3 a/6-7 a/8-9"},
      {"a:9\nb:9", "--threads 3 -ppn 1", "a/0-2 b/0-2"},
      {"a", "--threads 3 -n 3 --bind-to socket", "a/0-5 a/0-5 a/6-11"},
      {"a", "--threads 6 --bind-to none", "a/0-11 a/0-11"},
      {"a", "--threads 2 -n 2 --map-by slot:PE=4", "a/0-3 a/4-7"},
      {"a", "--threads 6 -n 3 --oversubscribe", "a/0-5 a/0-5 a/6-11"},
      {"a", "--threads 13 --oversubscribe", "a/0-11"},
      {"a", "--threads 13", "!a host has 12"},
      {"a:1", "--threads 6 -n 3", "!hold 2 ranks of 6 threads, not 3"},
      {"a:1", "--threads 6 -ppn 3", "!12 cores hold 2 ranks"},
      {"a", "--threads 4 --map-by ppr:2:socket", "!more than its 3 slots"},
      {"a", "--threads 4 --map-by ppr:2:socket -n 2", "!a socket holds 1"},
      {"a\nb", "--threads 2 -n 3 --topology a=core:2~pu:2", "a/0-3 b/0-1 b/2-3"},
  };
  plan_expect("package:2 numa:1 core:6 pu:1", SHOW_BOTH, cases, DART_COUNT_OF(cases));
  static const plan_case_t wide[] = {
      {"a", "--threads 3 -n 2", "0-5 8-13"},
      {"a", "--threads 7", "0-13 16-29"},
      {"a", "--threads 2 -n 1 --bind-to hwthread", "0,2"},
  };
  plan_expect(PLAN_BIG_NODE, SHOW_CPUS, wide, DART_COUNT_OF(wide));
}

static void pairs_cores_of_one_kind_that_lie_apart(void **state) {
  (void)state;
  dart_job_t *job = test_job("'layouts': {'l': {'cores': 12, 'kinds': ["
                             "{'cpus': '0-2,6-8', 'top_mhz': 4000},"
                             "{'cpus': '3-5,9-11', 'top_mhz': 2000}]}},"
                             "'nodes': [{'hosts': 'a', 'layout': 'l', 'units': 1}]");
  const dart_layout_t *layout = dart_job_host_class(job, 0)->layout;
  int32_t count = 0;
  int32_t *cores = NULL;
  dart_arena_t arena = {0};
  assert_ok(dart_count_local_blocks(layout, (dart_span_t){0, 12}, 2, &count));
  assert_int_equal(count, 6);
  assert_ok(dart_make_blocks(layout, (dart_span_t){0, 12}, 2, count, &arena, &cores));
  static const int32_t expected[] = {0, 1, 2, 6, 3, 4, 5, 9, 7, 8, 10, 11};
  assert_memory_equal(cores, expected, sizeof expected);
  dart_arena_release(&arena);
  dart_job_destroy(job);
}

/* Blocks are whole, disjoint and in order, and only those straddle that have to. */
static void expect_sound_blocks(const char *topology, int32_t threads, int32_t num_ranks) {
  char options[80];
  snprintf(options, sizeof options, "--hosts a --threads %d -n %d", threads, num_ranks);
  dart_plan_t *plan = NULL;
  assert_ok(plan_from(topology, NULL, options, &plan));
  const dart_layout_t *layout = dart_plan_layout(plan, 0);
  dart_cpuset_t taken = {0};
  dart_cpuset_t touched = {0};
  int32_t num_local = 0;
  for (int32_t rank = 0, previous = -1; rank < num_ranks; rank++) {
    dart_objects_touched(layout, DART_OBJECT_CORE, dart_plan_mask(plan, rank), &touched);
    assert_int_equal(dart_cpuset_count(&touched), threads);
    require(dart_cpuset_next(&touched, -1) > previous);
    previous = dart_cpuset_next(&touched, -1);
    dart_cpuset_unite(&taken, &touched);
    dart_objects_touched(layout, DART_OBJECT_NUMA, dart_plan_mask(plan, rank), &touched);
    num_local += dart_cpuset_count(&touched) == 1;
  }
  assert_int_equal(dart_cpuset_count(&taken), threads * num_ranks);
  int32_t room = 0;
  for (int32_t numa = 0; numa < layout->num_memories; numa++) {
    int32_t cores = 0;
    for (int32_t core = 0; core < layout->num_cores; core++)
      cores += layout->cores[core].numa == numa;
    room += cores / threads;
  }
  assert_int_equal(num_local, DART_MIN(room, num_ranks));
  dart_plan_destroy(plan);
}

static void straddles_only_where_it_must(void **state) {
  (void)state;
  uint64_t seed = 4;
  for (int round = 0; round < 150; round++) {
    int32_t sizes[4];
    for (int i = 0; i < 4; i++)
      sizes[i] = 1 + test_random(&seed, 4);
    char topology[80];
    snprintf(topology, sizeof topology,
             round % 2 ? "package:%d numa:%d l3:%d core:%d pu:2"
                       : "numa:%d package:%d l3:%d core:%d pu:1",
             sizes[0], sizes[1], sizes[2], sizes[3]);
    const int32_t cores = sizes[0] * sizes[1] * sizes[2] * sizes[3];
    const int32_t threads = 1 + test_random(&seed, DART_MIN(cores, 12));
    expect_sound_blocks(topology, threads, cores / threads);
    expect_sound_blocks(topology, threads, 1 + test_random(&seed, cores / threads));
  }
}

static void packs_real_machines(void **state) {
  (void)state;
  static const struct {
    const char *file;
    int32_t cores;
  } machines[] = {{"machines/epyc-vm-uneven-l3.xml", 176},
                  {"machines/knl-snc4-flat.xml", 68},
                  {"machines/arm-gb10-hybrid.xml", 20},
                  {"machines/xeon-2s-snc2.xml", 40}};
  for (size_t i = 0; i < DART_COUNT_OF(machines); i++)
    for (int32_t threads = 3; threads < 20; threads += 7)
      expect_sound_blocks(test_shared_path(machines[i].file), threads, machines[i].cores / threads);
}

static void becomes_a_job(void **state) {
  (void)state;
  dart_plan_t *plan = NULL;
  dart_job_t *job = NULL;
  assert_ok(plan_from(PLAN_BIG_NODE, NULL, "--hosts n[1-99] --threads 8 --map-by node", &plan));
  assert_int_equal(plan->num_binding_sets, 1);
  assert_ok(dart_plan_job(plan, &job));
  dart_plan_destroy(plan);
  assert_int_equal(job->num_units, 198);
  assert_int_equal(job->num_host_classes, 1);
  const dart_place_t place = dart_job_locate(job, 100);
  assert_string_equal(dart_job_host_name(job, place.host), "n2");
  assert_int_equal(dart_job_binding(job, place)->mask.at[0], 16);
  assert_int_equal(dart_job_binding(job, place)->settings.omp_threads, 8);
  dart_job_destroy(job);

  /* Hydra splits a host that comes again. */
  assert_ok(plan_from(PLAN_SMALL_NODE, "a:1\nb:1\na:1\nidle:1\n", "-n 3", &plan));
  assert_ok(dart_plan_job(plan, &job));
  assert_int_equal(job->num_nodes, 3);
  assert_int_equal(job->hosts[2].machine, 0);
  dart_job_destroy(job);
  dart_plan_destroy(plan);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(binds_like_openmpi),
      cmocka_unit_test(binds_like_hydra),
      cmocka_unit_test(gives_threads_their_cores),
      cmocka_unit_test(pairs_cores_of_one_kind_that_lie_apart),
      cmocka_unit_test(straddles_only_where_it_must),
      cmocka_unit_test(packs_real_machines),
      cmocka_unit_test(becomes_a_job),
  };
  return cmocka_run_group_tests_name("bindings", tests, NULL, NULL);
}
