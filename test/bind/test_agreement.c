/* A plan, a fix and a binding of equal ranks that fill a node give each rank the same CPUs. */
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include <dash/dart/if/dart.h>

#include "base/array.h"
#include "job/job.h"
#include "support/test.h"

static dart_job_t *plan_job(const char *topology, int ranks, const char *flags) {
  char line[4000];
  snprintf(line, sizeof line, "--launcher hydra --hosts a:%d %s", ranks, flags);
  const char *words[20] = {"--topology", topology};
  char *rest = line;
  for (size_t i = 2; (words[i] = strtok_r(NULL, " ", &rest)); i++)
    require(i + 1 < DART_COUNT_OF(words));
  dart_plan_t *plan = NULL;
  dart_job_t *job = NULL;
  assert_ok(dart_plan_create(words, &plan));
  assert_ok(dart_plan_job(plan, &job));
  dart_plan_destroy(plan);
  return job;
}

/* Destroys `other`. */
static void expect_same_masks(const dart_job_t *job, dart_job_t *other, const char *what,
                              const char *topology) {
  for (int32_t unit = 0; unit < job->num_units; unit++)
    if (!dart_cpulist_is_equal(dart_job_binding(job, dart_job_locate(job, unit))->mask,
                               dart_job_binding(other, dart_job_locate(other, unit))->mask))
      test_fail_at(__FILE__, __LINE__, "%d ranks on %s: the %s differs from the plan at rank %d",
                   job->num_units, topology, what, unit);
  dart_job_destroy(other);
}

static int count_findings(const dart_job_t *job) {
  dart_diagnosis_t *diagnosis = NULL;
  int count = 0;
  assert_ok(dart_job_check(job, 0, &diagnosis));
  assert_ok(dart_diagnosis_count(diagnosis, &count));
  dart_diagnosis_destroy(diagnosis);
  return count;
}

/* Where the plan has a fault, a fix may do better by leaving cores idle. */
static bool compare(const char *topology, int ranks, int threads) {
  char flags[100];
  snprintf(flags, sizeof flags, "--threads %d", threads);
  dart_job_t *planned = plan_job(topology, ranks, flags);
  const bool is_sound = count_findings(planned) == 0;
  snprintf(flags, sizeof flags, "-genv OMP_NUM_THREADS=%d", threads);
  dart_job_t *unbound = plan_job(topology, ranks, flags);
  dart_job_t *bound = NULL;
  assert_ok(dart_job_bind(unbound, DART_BIND_COMPACT, &bound));
  expect_same_masks(planned, bound, "binding", topology);
  if (is_sound) {
    dart_diagnosis_t *diagnosis = NULL;
    const char *fix = NULL;
    assert_ok(dart_job_check(unbound, 0, &diagnosis));
    assert_ok(dart_diagnosis_fix(diagnosis, 0, "hydra", &fix));
    expect_same_masks(planned, plan_job(topology, ranks, fix), "fix", topology);
    dart_diagnosis_destroy(diagnosis);
  }
  dart_job_destroy(unbound);
  dart_job_destroy(planned);
  return is_sound;
}

/* Returns how many sound plans it compared. */
static int compare_all_splits(const char *topology) {
  dart_job_t *job = NULL;
  assert_ok(dart_job_describe(topology, 1, 0, NULL, 0, &job));
  const dart_layout_t *layout = dart_job_host_class(job, 0)->layout;
  int count = 0;
  for (int ranks = 2; ranks <= layout->num_cores; ranks++)
    if (layout->num_cores % ranks == 0)
      count += compare(topology, ranks, layout->num_cores / ranks);
  dart_job_destroy(job);
  return count;
}

static void they_agree_on_described_machines(void **state) {
  (void)state;
  static const char *const machines[] = {
      "pack:2 numa:1 core:6 pu:1", "pack:2 numa:2 l3:2 core:3 pu:2",
      "pack:1 l3:3 core:4 pu:2",   "pack:3 numa:1 core:4 pu:1",
      "numa:2 pack:2 core:3 pu:1", "pack:2 numa:1 l3:3 l2:2 core:2 pu:1"};
  for (size_t i = 0; i < DART_COUNT_OF(machines); i++)
    assert_true(compare_all_splits(machines[i]) >= 3);
}

static void they_agree_on_captured_machines(void **state) {
  (void)state;
  char pattern[1000];
  snprintf(pattern, sizeof pattern, "%s/*.xml", test_shared_path("machines"));
  glob_t files;
  require(glob(pattern, 0, NULL, &files) == 0);
  int count = 0;
  for (size_t i = 0; i < files.gl_pathc; i++)
    count += compare_all_splits(files.gl_pathv[i]);
  globfree(&files);
  assert_true(count > 50);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(they_agree_on_described_machines),
                                     cmocka_unit_test(they_agree_on_captured_machines)};
  return cmocka_run_group_tests_name("agreement", tests, NULL, NULL);
}
