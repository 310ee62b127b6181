/* Which findings a job gets, on which units, and with which fix. */
#include <stdio.h>
#include <string.h>

#include "check/diagnosis.h"
#include "support/faults.h"
#include "support/tree.h"

/* A job file's entry. Each layout has two sockets, or two kinds, of four cores. */
#define NODES(hosts, layout, units)                                                                \
  "{'hosts': '" hosts "', 'layout': '" layout "', 'units': " units "}"
#define NODE(layout, units) NODES("a", layout, units)
#define ON(cpus, keys) "{'cpus': '" cpus "', " keys "}"
#define TWO(first, second) "[" first ", " second "]"
#define ONE_MACHINE(units) "{'hosts': 'a', 'layout': 'plain', 'machine': 1, 'units': " units "}"

static dart_job_t *job_of(const char *nodes) {
  char body[2000];
  snprintf(body, sizeof body,
           "'layouts': {'plain': {'cores': 8, 'packages': 2},"
           " 'smt': {'cores': 8, 'threads': 2, 'packages': 2},"
           " 'hybrid': {'cores': 8, 'kinds': [{'cpus': '0-3', 'top_mhz': 4000},"
           "                                  {'cpus': '4-7', 'top_mhz': 2000}]},"
           " 'gpu': {'cores': 8, 'packages': 2, 'devices': [{'kind': 'gpu', 'vendor': 'amd',"
           "  'cpus': '4-7'}, {'kind': 'fabric', 'cpus': '0-3'}]},"
           " 'gpus': {'cores': 8, 'packages': 2, 'numa': 4, 'devices': [{'kind': 'gpu', 'vendor':"
           "  'amd', 'cpus': '0-1'}, {'kind': 'gpu', 'vendor': 'amd', 'cpus': '4-5'}]},"
           " 'fabric': {'cores': 8, 'packages': 2, 'devices': [{'kind': 'fabric', 'cpus': '4-7'}]},"
           " 'card': {'cores': 8, 'cards': [{'cores': 60}]}}, 'nodes': [%s]",
           nodes);
  return test_job(body);
}

static dart_diagnosis_t *diagnose(const char *nodes, int threads) {
  dart_job_t *job = job_of(nodes);
  dart_diagnosis_t *diagnosis = NULL;
  assert_ok(dart_job_check(job, threads, &diagnosis));
  dart_job_destroy(job);
  return diagnosis;
}

typedef struct {
  const char *nodes;
  int threads;
  const char *expected;
} case_t;

static void finds_just_the_faults(void **state) {
  (void)state;
  static const case_t cases[] = {
      {NODE("plain", "8"), 1, ""},
      {NODES("n[1-9]", "smt", "2"), 8, ""},
      {NODE("smt", "'cpu'"), 0, ""},
      {NODE("smt", "['0-14:2']"), 8, ""},
      {NODE("plain", "['all']"), 2, ""},
      {NODE("plain", "['0-3', '4-7', '0-3', '4-7']"), 2, ""},
      {NODE("plain", "[]"), 4, ""},
      {NODE("card", "8"), 0, ""},
      {NODE("plain", "8") "," NODES("a-mic0", "smt", "[]") "," NODES("a-mic1", "smt", "2"), 0, ""},
      {NODE("card", "['all', 'all']"), 0, "unbound 0-1"},
      {NODE("smt", "['0-14:2', '0-14:2']"), 0, "unbound 0-1; straddles-numa 0-1"},
      {NODE("card", "['all', '0']"), 0, "oversubscribed 1; overlapping-masks 0-1"},
      {NODE("plain", "['0', '0', '1']"), 1, "oversubscribed 0-1; idle-cores 0-2"},
      /* Sums of thirds and sevenths must not fall short. */
      {NODE("card", "[{'cpus': '0-6', 'count': 7}, '7']"), 1, ""},
      {NODE("plain", "2"), 5, "threads-exceed-cpus 0-1"},
      {NODE("plain", "[{'cpus': '0-3', 'omp_threads': 4}, {'cpus': '4-7', 'omp_threads': 5}]"), 0,
       "threads-exceed-cpus 1"},
      {NODE("plain", "[{'cpus': 'all', 'omp_threads': 9}]"), 8, ""},
      {NODE("plain", "[{'cpus': 'all', 'quota': 2}]"), 2, ""},
      {NODE("plain", "[{'cpus': 'all', 'quota': 2.5}]"), 3, "quota-below-threads 0"},
      {NODE("plain", "[{'cpus': 'all', 'quota': 0.5}]"), 0, "quota-below-threads 0"},
      {NODE("plain", "['0-3', '4-6']"), 0, "idle-cores 0-1"},
      {NODE("plain", "['0-1,4-5', '2-3,6-7']"), 0, "straddles-numa 0-1"},
      {NODE("plain", "['3-4']"), 0, "straddles-numa 0; idle-cores 0"},
      /* Units of three cores do not fit into two sockets of four, unless they can do with two. */
      {NODE("plain", "['0-2', '3-5', '6-7']"), 0, ""},
      {NODE("plain", "['0-2', '3-5', '6-7']"), 2, "straddles-numa 1"},
      {NODE("hybrid", "['0-3', '4-7']"), 0, ""},
      {NODE("hybrid", "['0-2', '3-7']"), 0, "mixed-core-kinds 1"},
      {NODE("gpu", "2"), 0, ""},
      {NODE("gpu", "['0-1', '4-5']"), 0, "remote-device 0; idle-cores 0-1"},
      {NODES("a,b", "gpu", "['4-7']"), 0, "idle-cores 0-1"},
      {NODE("card", "['0-4', '3-7']"), 0, "overlapping-masks 0-1"},
      /* The job's cores are its allocation's. */
      {NODE("plain", TWO(ON("0", "'cpuset': '0-1'"), ON("1", "'cpuset': '0-1'"))), 0, ""},
      {NODE("plain", "[" ON("0-1", "'cpuset': '0-1', 'count': 2") "]"), 0, "unbound 0-1"},
      {NODE("plain", "[" ON("0-1", "'cpuset': '0-1', 'allocation': '0-3', 'count': 2") "]"), 0,
       "unbound 0-1; idle-cores 0-1"},
      {NODE("smt", "[" ON("8-10", "'allocated_cpus': 4") "]"), 0, ""},
      {NODE("smt", "[" ON("8-10", "'allocated_cpus': 6") "]"), 0, "idle-cores 0"},
      /* OpenMP's places. */
      {NODE("card", "[" ON("all", "'omp_proc_bind': 'primary'") "]"), 0, "threads-exceed-cpus 0"},
      {NODE("card", "[" ON("all", "'omp_proc_bind': 'primary'") "]"), 1, ""},
      {NODE("card", "[" ON("all", "'omp_proc_bind': 'primary', 'omp_places': 'sockets'") "]"), 8,
       ""},
      {NODE("plain", TWO(ON("0-3", "'omp_places': 'cores', 'count': 2"), "'4-7'")), 2,
       "threads-exceed-cpus 0-1"},
      {NODE("card", TWO(ON("all", "'omp_places': '{0}:4'"), ON("all", "'omp_places': '{4}:4'"))), 4,
       ""},
      /* The GPUs that the units have. */
      {NODE("gpus", TWO(ON("0-3", "'gpus': 0"), ON("4-7", "'gpus': 1"))), 0, ""},
      {NODE("gpus", TWO(ON("0-3", "'gpus': 1"), ON("4-7", "'gpus': 0"))), 0, "remote-device 0-1"},
      {NODE("gpus", TWO(ON("0-3", "'gpus': 0"), ON("4-7", "'gpus': 0"))), 0,
       "shared-gpu 0-1; remote-device 1; idle-gpus 0-1"},
      {NODE("gpus", TWO(ON("0-3", "'gpus': 0, 'allocated_gpus': 1"), ON("4-7", "'gpus': 0"))), 0,
       ""},
      {NODE("gpus", TWO(ON("0-3", "'gpus': 0"), ON("4-7", "'gpus': ''"))), 0, "idle-gpus 0-1"},
      {NODE("gpus", TWO(ON("0-3", "'gpus': 0"), ON("4-7", "'gpus': 'unknown'"))), 0, ""},
      {NODE("gpus", "[" ON("2-3", "'gpus': ''") "]"), 0, "idle-cores 0"},
      {NODE("gpus", "['0', '1']"), 0, "shared-gpu 0-1; idle-cores 0-1; idle-gpus 0-1"},
      {NODE("gpus", TWO(ON("0", "'cpuset': '0-1'"), ON("1", "'cpuset': '0-1'"))), 0, ""},
      {NODE("fabric", "['0-3']"), 0, "idle-cores 0"},
      {NODES("a,b", "fabric", "['0-3']"), 0, "remote-device 0-1; idle-cores 0-1"},
      {NODE("plain", "2") "," NODES("b", "plain", "4"), 0, "uneven-nodes 2-5"},
      {NODE("plain", "2") "," NODES("b", "smt", "4"), 0, ""},
      {NODE("plain", "2") "," NODES("b", "plain", "[]"), 0, "uneven-nodes 0-1; idle-cores "},
      {NODE("card", "[{'cpus': 'all', 'omp_threads': 8}]") "," NODES("b", "card", "8"), 0, ""},
      {NODE("plain", "2") "," NODE("plain", "2"), 0, ""},
      {ONE_MACHINE("2") "," NODES("b", "plain", "4") "," ONE_MACHINE("2"), 0, "split-host 0-1,6-7"},
      {ONE_MACHINE("['0-3']") "," ONE_MACHINE("['4-7']"), 0, "split-host 0-1"},
  };
  for (const case_t *it = cases; it < cases + DART_COUNT_OF(cases); it++) {
    dart_diagnosis_t *diagnosis = diagnose(it->nodes, it->threads);
    dart_buffer_t text = {0};
    for (int i = 0; i < diagnosis->count; i++)
      dart_buffer_printf(&text, "%s%s %s", i > 0 ? "; " : "", diagnosis->findings[i].id,
                         diagnosis->findings[i].units);
    if (strcmp(dart_buffer_text(&text), it->expected) != 0)
      test_fail_at(__FILE__, __LINE__, "%s with %d threads: expected '%s', got '%s'", it->nodes,
                   it->threads, it->expected, dart_buffer_text(&text));
    dart_buffer_release(&text);
    dart_diagnosis_destroy(diagnosis);
  }
}

/* What the plans of test_fixes cannot have: quotas, and threads that differ. */
static void words_the_first_fix(void **state) {
  (void)state;
  static const case_t cases[] = {
      {NODES("a,b", "smt", "['all', 'all']"), 12,
       "--map-by ppr:2:node:PE=4 --bind-to core -x OMP_NUM_THREADS=8 | "
       "-ppn 2 -bind-to core:4 -genv OMP_NUM_THREADS=8 | --nodes=2 --ntasks=4 --ntasks-per-node=2 "
       "--cpus-per-task=4 "
       "--threads-per-core=1 --distribution=block:block --cpu-bind=cores env OMP_NUM_THREADS=8"},
      {NODE("plain", "[{'cpus': '0-3', 'quota': 2.5}, {'cpus': '4-7', 'quota': 2.5}]"), 4,
       "-bind-to core:4 -genv OMP_NUM_THREADS=2 |"},
      {NODE("plain", "[{'cpus': '0-3', 'quota': 0.5, 'count': 2}, {'cpus': '4-7', 'quota': 0.5, "
                     "'count': 2}]"),
       0, "| -n 2 -bind-to core:4 |"},
      {NODE("plain", "[{'cpus': 'all', 'quota': 0.5}]"), 0, "That leaves quota-below-threads."},
      {NODE("card", "[{'cpus': '0-3', 'omp_threads': 2}, {'cpus': '4-7', 'omp_threads': 6}]"), 0,
       "| -bind-to user:0-1,2-7 | --nodes=1 --ntasks=2 --ntasks-per-node=2 --distribution=block "
       "--whole "
       "--cpu-bind=mask_cpu:0x3,0xfc"},
      {NODE("plain", "[{'cpus': 'all', 'omp_threads': 8}]") "," NODES(
           "b", "plain", "[{'cpus': 'all', 'omp_threads': 2}]"),
       0, "| -ppn 1 -bind-to core:8 -genv OMP_NUM_THREADS=8 |"},
      {ONE_MACHINE("1") "," NODES("b", "plain", "2") "," ONE_MACHINE("1"), 0,
       "| -hosts a:2,b:2 -ppn 2 -bind-to core:4 |"},
      /* A mask of the whole node would touch the GPU's domain too, and mend nothing. */
      {NODE("gpu", "['0-3']"), 4, "| -bind-to user:4-7 |"},
      {NODE("card", "[" ON("all", "'omp_proc_bind': 'primary'") "]"), 8,
       "-bind-to core:8 env OMP_PLACES=cores OMP_PROC_BIND=close |"},
      {NODE("gpus", TWO(ON("0-3", "'gpus': 1"), ON("4-7", "'gpus': 0"))), 0, "Drop --gpu-bind"},
      {NODE("plain", "[" ON("4", "'cpuset': '4-5'") "]"), 0, "to 2 CPUs of its own"},
      {NODE("card", "['0-3']"), 4, "8 CPUs of its own. It takes more threads"},
      {NODE("smt", "['0-3', '8-11']"), 4, "8 CPUs of its own. |"},
      {NODE("plain", "['all', 'all']") "," NODES("<script>", "smt", "['all']"), 0,
       "which the host file must state"},
  };
  for (const case_t *it = cases; it < cases + DART_COUNT_OF(cases); it++) {
    dart_diagnosis_t *diagnosis = diagnose(it->nodes, it->threads);
    const dart_finding_t *finding = NULL;
    assert_ok(dart_diagnosis_finding(diagnosis, 0, &finding));
    char text[1000];
    snprintf(text, sizeof text, "%s | %s | %s | %s", finding->advice, finding->fix_openmpi,
             finding->fix_hydra, finding->fix_slurm);
    if (!strstr(text, it->expected))
      test_fail_at(__FILE__, __LINE__, "%s: expected '%s' in '%s'", it->nodes, it->expected, text);
    dart_diagnosis_destroy(diagnosis);
  }
}

static void folds_a_large_job(void **state) {
  (void)state;
  dart_diagnosis_t *diagnosis = diagnose(NODES("n[0001-9999]", "card", "['0-6', '7']"), 2);
  int count = 0;
  const dart_finding_t *finding = NULL;
  assert_ok(dart_diagnosis_count(diagnosis, &count));
  assert_int_equal(count, 1);
  assert_ok(dart_diagnosis_finding(diagnosis, 0, &finding));
  assert_string_equal(finding->units, "1-19997:2");
  assert_string_equal(finding->hosts, "n[0001-9999]");
  assert_int_equal(finding->num_units, 9999);
  assert_int_equal(finding->unit_ids[9998].id, 19997);
  char *report = NULL;
  assert_ok(dart_diagnosis_report(diagnosis, &report));
  assert_non_null(strstr(report, "threads-exceed-cpus: units 1-19997:2 on n[0001-9999]\n"
                                 "  Unit 1 runs 2 threads on 1 CPU"));
  free(report);
  assert_fails(dart_diagnosis_finding(diagnosis, 1, &finding), DART_ERR_INVAL, "no finding 1");
  dart_diagnosis_destroy(diagnosis);
}

static void expect_report(const dart_diagnosis_t *diagnosis, const char *words) {
  char *report = NULL;
  assert_ok(dart_diagnosis_report(diagnosis, &report));
  if (!strstr(report, words) || strstr(report, "is sound"))
    test_fail_at(__FILE__, __LINE__, "expected '%s' in '%s'", words, report);
  free(report);
}

static void notes_and_waived_findings_are_no_faults(void **state) {
  (void)state;
  dart_diagnosis_t *diagnosis = diagnose(NODE("card", "['0-3', '2-5']"), 1);
  int count = 0;
  dart_severity_t severity = DART_SEVERITY_NOTE;
  assert_ok(dart_diagnosis_severity(diagnosis, 0, &severity));
  assert_ok(dart_diagnosis_count_faults(diagnosis, &count));
  assert_true(severity == DART_SEVERITY_FAULT && count == 1);
  assert_fails(dart_diagnosis_ignore(diagnosis, "idle-cores,idle"), DART_ERR_INVAL, "idle-gpus");
  assert_int_equal(diagnosis->count, 2);
  assert_ok(dart_diagnosis_ignore(diagnosis, "unbound, idle-cores"));
  assert_ok(dart_diagnosis_severity(diagnosis, 0, &severity));
  assert_ok(dart_diagnosis_count_faults(diagnosis, &count));
  assert_true(severity == DART_SEVERITY_NOTE && count == 0);
  expect_report(diagnosis, "Unit 0 and unit 1 overlap in part, on CPUs 2-3");
  expect_report(diagnosis, "Hydra:    -bind-to core:4");
  assert_ok(dart_diagnosis_ignore(diagnosis, "overlapping-masks"));
  expect_report(diagnosis, "ignored: idle-cores, overlapping-masks.");
  dart_diagnosis_destroy(diagnosis);

  diagnosis = diagnose(NODE("gpus", "[" ON("all", "'gpus': 'unknown'") "]"), 1);
  expect_report(diagnosis, "unknown, so they were not judged");
  dart_diagnosis_destroy(diagnosis);
}

static void fails_cleanly(void **state) {
  (void)state;
  dart_job_t *job = job_of(NODE("gpu", "['0', '0', '3-4']") "," NODES(
      "b", "hybrid", "[" ON("0-5", "'cpuset': '0-5', 'omp_places': 'cores(5)'") "]"));
  dart_diagnosis_t *diagnosis = NULL;
  assert_fails(dart_job_check(job, -1, &diagnosis), DART_ERR_INVAL, "threads is -1");
  assert_fails(dart_job_check(NULL, 0, &diagnosis), DART_ERR_INVAL, "job is NULL");
  bool has_failed = true;
  for (int64_t count = 0; has_failed; count += 1 + count / 100) {
    faults_arm(count);
    const dart_ret_t result = dart_job_check(job, 2, &diagnosis);
    has_failed = faults_disarm();
    assert_int_equal(result, has_failed ? DART_ERR_NOMEM : DART_OK);
    assert_true(has_failed == !diagnosis);
    dart_diagnosis_destroy(diagnosis);
  }
  dart_job_destroy(job);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(finds_just_the_faults), cmocka_unit_test(words_the_first_fix),
      cmocka_unit_test(folds_a_large_job),
      cmocka_unit_test(notes_and_waived_findings_are_no_faults), cmocka_unit_test(fails_cleanly)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
