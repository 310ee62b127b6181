/* dart-run's placements, judged by the check and compared with the other users of the divider. */
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include <dash/dart/if/dart_bind.h>
#include <dash/dart/if/dart_plan.h>

#include "run/placement.h"
#include "support/test.h"

static const char *const nodes[] = {"pack:2 numa:2 l3:2 core:3 pu:2", "pack:3 [numa] core:5 pu:1",
                                    "pack:1 core:7 pu:4"};

static dart_cpulist_t mask_of(const dart_job_t *job, int32_t unit) {
  return dart_job_binding(job, dart_job_locate(job, unit))->mask;
}

static void expect_same_masks(const dart_placement_t *placement, dart_job_t *other) {
  assert_int_equal(placement->count, other->num_units);
  for (int32_t unit = 0; unit < placement->count; unit++)
    assert_true(dart_cpulist_is_equal(mask_of(placement->job, unit), mask_of(other, unit)));
  dart_job_destroy(other);
}

static int32_t count_cores(const char *topology) {
  dart_job_t *job = NULL;
  assert_ok(dart_job_describe(topology, 1, 0, NULL, 0, &job));
  const int32_t count = dart_job_host_class(job, 0)->layout->num_cores;
  dart_job_destroy(job);
  return count;
}

static void it_agrees_with_dart_bind(void **state) {
  (void)state;
  const char *unbound[32];
  for (size_t i = 0; i < DART_COUNT_OF(unbound); i++)
    unbound[i] = "all";
  for (size_t node = 0; node < DART_COUNT_OF(nodes); node++)
    for (int ranks = 1; ranks <= (int)DART_COUNT_OF(unbound); ranks++)
      for (dart_bind_policy_t policy = DART_BIND_COMPACT; policy <= DART_BIND_SPREAD; policy++) {
        const dart_run_options_t options = {sizeof options, .spread = policy == DART_BIND_SPREAD};
        dart_placement_t *placement = NULL;
        dart_job_t *job = NULL;
        dart_job_t *bound = NULL;
        assert_ok(dart_placement_plan(nodes[node], ranks, &options, &placement));
        assert_ok(dart_job_describe(nodes[node], 1, ranks, unbound, 0, &job));
        assert_ok(dart_job_bind(job, policy, &bound));
        expect_same_masks(placement, bound);
        dart_job_destroy(job);
        dart_placement_destroy(placement);
      }
}

static void compare_with_plans(const char *topology) {
  const char *hosts = test_write_file("hosts", "a slots=64\n");
  const int32_t cores = count_cores(topology);
  for (int threads = 1; threads <= 4; threads++)
    for (int ranks = 1; ranks * threads <= cores; ranks++) {
      char numbers[2][16];
      snprintf(numbers[0], sizeof *numbers, "%d", ranks);
      snprintf(numbers[1], sizeof *numbers, "%d", threads);
      const char *const words[] = {"--hostfile", hosts,       "--topology", topology, "-n",
                                   numbers[0],   "--threads", numbers[1],   NULL};
      const dart_run_options_t options = {sizeof options, threads};
      dart_placement_t *placement = NULL;
      dart_plan_t *plan = NULL;
      dart_job_t *planned = NULL;
      assert_ok(dart_placement_plan(topology, ranks, &options, &placement));
      assert_ok(dart_plan_create(words, &plan));
      assert_ok(dart_plan_job(plan, &planned));
      expect_same_masks(placement, planned);
      dart_plan_destroy(plan);
      dart_placement_destroy(placement);
    }
}

static void it_agrees_with_dart_plan(void **state) {
  (void)state;
  for (size_t node = 0; node < DART_COUNT_OF(nodes); node++)
    compare_with_plans(nodes[node]);
  compare_with_plans(test_source_path("doc/examples/gpu-node.xml"));
}

static int judge_all_counts(const char *topology) {
  int num_wrong = 0;
  dart_job_t *job = NULL;
  assert_ok(dart_job_describe(topology, 1, 0, NULL, 0, &job));
  dart_layout_t *layout = dart_job_host_class(job, 0)->layout;
  int32_t *local_ranks = DART_NEW(int32_t, layout->num_cores);
  dart_gpu_limits_t *gpus = DART_NEW(dart_gpu_limits_t, layout->num_cores);
  dart_host_bindings_t offers = {0};
  require(local_ranks && gpus);
  while (offers.count < layout->num_cores) {
    dart_placement_t *placement = NULL;
    dart_diagnosis_t *diagnosis = NULL;
    const dart_finding_t *finding = NULL;
    local_ranks[offers.count] = offers.count;
    assert_ok(dart_host_bindings_append(&offers, &(dart_binding_t){layout->all_cpus}));
    assert_ok(dart_placement_make(&(dart_ranks_t){"", layout, &offers, local_ranks, gpus},
                                  &(dart_run_options_t){.gpus = DART_RUN_GPUS_OWN}, &placement));
    assert_ok(dart_job_check(placement->job, 0, &diagnosis));
    /* With fewer ranks than kinds of core, any placement mixes them or leaves cores idle. */
    for (int i = 0; dart_diagnosis_finding(diagnosis, i, &finding) == DART_OK; i++)
      if (offers.count >= layout->num_kinds || strcmp(finding->id, "mixed-core-kinds") != 0) {
        print_message("%s, %d ranks: %s\n", topology, offers.count, finding->id);
        num_wrong++;
      }
    dart_diagnosis_destroy(diagnosis);
    dart_placement_destroy(placement);
  }
  dart_host_bindings_release(&offers);
  free(local_ranks);
  free(gpus);
  dart_job_destroy(job);
  return num_wrong;
}

static void no_count_of_ranks_has_a_finding(void **state) {
  (void)state;
  for (size_t node = 0; node < DART_COUNT_OF(nodes); node++)
    assert_int_equal(judge_all_counts(nodes[node]), 0);
  assert_int_equal(judge_all_counts(test_source_path("doc/examples/gpu-node.xml")), 0);
}

static void nor_has_it_on_real_machines(void **state) {
  (void)state;
  glob_t files;
  int num_wrong = 0;
  assert_int_equal(glob(test_shared_path("machines/*.xml"), 0, NULL, &files), 0);
  for (size_t i = 0; i < files.gl_pathc; i++)
    num_wrong += judge_all_counts(files.gl_pathv[i]);
  globfree(&files);
  assert_int_equal(num_wrong, 0);
}

static void bad_options_are_refused(void **state) {
  (void)state;
  dart_placement_t *placement = NULL;
  char *warning = NULL;
  assert_fails(dart_placement_plan(nodes[0], 0, NULL, &placement), DART_ERR_INVAL, "0 ranks");
  assert_fails(dart_placement_plan(nodes[0], 1, &(dart_run_options_t){0}, &placement),
               DART_ERR_INVAL, "size");
  dart_run_options_t options = {sizeof options, .threads = -1};
  assert_fails(dart_place_self(&options, &placement, &warning), DART_ERR_INVAL, "threads");
  options = (dart_run_options_t){sizeof options, .pin = (dart_pin_t)3};
  assert_fails(dart_place_self(&options, &placement, &warning), DART_ERR_INVAL, "pin");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(it_agrees_with_dart_bind), cmocka_unit_test(it_agrees_with_dart_plan),
      cmocka_unit_test(no_count_of_ranks_has_a_finding),
      cmocka_unit_test(nor_has_it_on_real_machines), cmocka_unit_test(bad_options_are_refused)};
  unsetenv("OMP_NUM_THREADS");
  return cmocka_run_group_tests_name("placement", tests, NULL, NULL);
}
