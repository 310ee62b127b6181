/*
 * On many machines: sound placements get no finding, and each fix for a seeded bad launch clears
 * its finding when it is planned. FIX_SEED and FIX_ROUNDS vary the launches.
 */
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "check/diagnosis.h"
#include "job/builder.h"
#include "job/job.h"
#include "launch/plan.h"
#include "support/test.h"

typedef struct {
  const char *topologies[2]; /* of the host a, and of the others */
  const dart_layout_t *layout;
  char hosts[100];
  int32_t num_ranks, threads;
} launch_t;

static int num_fixes, num_by_shell;

/* NULL if the plan is refused. Later options override earlier ones. */
static dart_diagnosis_t *check_plan(const launch_t *launch, const char *launcher,
                                    const char *flags) {
  dart_buffer_t line = {0};
  dart_buffer_printf(&line, "--local login --launcher %s -n %d ", launcher, launch->num_ranks);
  if (!strstr(flags, "-host"))
    dart_buffer_printf(&line, "--hosts %s ", launch->hosts);
  if (launch->threads > 0)
    dart_buffer_printf(&line, "-x OMP_NUM_THREADS=%d ", launch->threads);
  dart_buffer_append_text(&line, flags);
  char first[1000];
  snprintf(first, sizeof first, "a=%s", launch->topologies[0]);
  const char *words[40] = {"--topology", launch->topologies[1], "--topology", first};
  for (size_t i = 4, at = 0; at < line.size; i++) {
    require(i + 1 < DART_COUNT_OF(words));
    const bool is_quoted = line.data[at] == '\'';
    words[i] = line.data + at + is_quoted;
    at += is_quoted + strcspn(words[i], is_quoted ? "'" : " ");
    line.data[at] = '\0';
    at += 1 + is_quoted;
  }
  dart_plan_t *plan = NULL;
  dart_job_t *job = NULL;
  dart_diagnosis_t *diagnosis = NULL;
  if (dart_plan_create(words, &plan) == DART_OK) {
    assert_ok(dart_plan_job(plan, &job));
    assert_ok(dart_job_check(job, 0, &diagnosis));
  }
  dart_job_destroy(job);
  dart_plan_destroy(plan);
  dart_buffer_release(&line);
  return diagnosis;
}

/* Only what the advice owns up to may be left, and never the finding itself. */
static void expect_cure(const launch_t *launch, const dart_finding_t *finding, const char *launcher,
                        const char *fix) {
  num_by_shell += strstr(fix, "sh -c") != NULL;
  num_fixes++;
  dart_diagnosis_t *after = check_plan(launch, launcher, fix);
  const char *problem = after ? NULL : dart_last_error();
  const char *only =
      strcmp(launcher, "openmpi") == 0 ? "Open MPI's flags suit only" : "Hydra's flags suit only";
  const bool is_partial = launch->topologies[0] != launch->topologies[1] &&
                          (strstr(finding->advice, "nodes like") || strstr(finding->advice, only));
  const bool stays_uneven = strstr(finding->advice, "uneven-nodes") != NULL;
  for (int i = 0; after && i < after->count && !is_partial; i++) {
    const char *id = after->findings[i].id;
    if (strcmp(id, finding->id) == 0 || (!strstr(finding->advice, id) && !stays_uneven))
      problem = id;
  }
  if (problem)
    test_fail_at(__FILE__, __LINE__, "%s and %s, hosts %s, %d x %d: '%s' for %s (%s) gave %s",
                 launch->topologies[0], launch->topologies[1], launch->hosts, launch->num_ranks,
                 launch->threads, fix, finding->id, finding->advice, problem);
  dart_diagnosis_destroy(after);
}

static void try_a_launch(launch_t *launch, uint64_t *random) {
  static const char *const bindings[] = {"none", "core", "hwthread", "socket", "numa", "core:3"};
  const int32_t cores = launch->layout->num_cores;
  const int32_t counts[] = {1, 2, 3, 4, 8, cores / 2 + 1, cores, launch->layout->num_cpus + 1};
  const int32_t each = counts[test_random(random, DART_COUNT_OF(counts))];
  const int32_t threads[] = {0, 0, 1, 2, DART_MAX(1, cores / each), cores};
  launch->threads = threads[test_random(random, DART_COUNT_OF(threads))];
  const int32_t others[] = {0, 0, each, each, each + 1, each + 2};
  const int32_t other = others[test_random(random, DART_COUNT_OF(others))];
  launch->num_ranks = each + other;
  char flags[100];
  snprintf(flags, sizeof flags, other > 0 ? "--hosts a:%d,b:%d" : "--hosts a:%d", each, other);
  snprintf(launch->hosts, sizeof launch->hosts, other > 0 ? "a:999,b:999" : "a:999");
  snprintf(flags + strlen(flags), sizeof flags - strlen(flags), " -bind-to %s",
           bindings[test_random(random, DART_COUNT_OF(bindings))]);
  dart_diagnosis_t *diagnosis = check_plan(launch, "hydra", flags);
  for (int i = 0; diagnosis && i < diagnosis->count; i++) {
    expect_cure(launch, &diagnosis->findings[i], "openmpi", diagnosis->findings[i].fix_openmpi);
    expect_cure(launch, &diagnosis->findings[i], "hydra", diagnosis->findings[i].fix_hydra);
  }
  dart_diagnosis_destroy(diagnosis);
}

/* Two nodes, with a unit on each CPU, core, or NUMA domain and kind, and a thread on each CPU. */
static void expect_sound(dart_layout_t *layout, const char *topology, dart_object_t object) {
  dart_host_bindings_t bindings = {0};
  dart_cpuset_t taken = {0};
  for (int32_t first = 0; first < layout->num_cpus; first++) {
    const dart_core_t *home = &layout->cores[layout->cpus[first].core];
    dart_cpuset_t mask = {0};
    for (int32_t cpu = first; cpu < layout->num_cpus && !dart_cpuset_has(&taken, first); cpu++) {
      const dart_core_t *core = &layout->cores[layout->cpus[cpu].core];
      if (cpu == first || (object == DART_OBJECT_CORE && core == home) ||
          (object == DART_OBJECT_NUMA && core->numa == home->numa && core->kind == home->kind))
        dart_cpuset_add(&mask, layout->cpus[cpu].os_index);
    }
    DART_CPUSET_EACH(cpu, &mask) {
      dart_cpuset_add(&taken, layout->cpu_of_os[cpu]);
    }
    const dart_unit_settings_t settings = {.omp_threads = dart_cpuset_count(&mask)};
    if (settings.omp_threads > 0)
      assert_ok(dart_host_bindings_add(&bindings, &mask, NULL, settings));
  }
  dart_job_builder_t *builder = NULL;
  int32_t number = 0;
  assert_ok(dart_job_builder_new(NULL, &builder));
  assert_ok(dart_job_builder_add_layout(builder, layout, &number));
  assert_ok(dart_job_builder_add_bindings(builder, number, &bindings, &number));
  assert_ok(dart_job_builder_add_host(builder, &(dart_host_spec_t){"a", .bindings = number}));
  assert_ok(dart_job_builder_add_host(builder, &(dart_host_spec_t){"b", .bindings = number}));
  dart_job_t *job = NULL;
  dart_diagnosis_t *diagnosis = NULL;
  assert_ok(dart_job_builder_finish(builder, &job));
  assert_ok(dart_job_check(job, 0, &diagnosis));
  if (diagnosis->count > 0)
    test_fail_at(__FILE__, __LINE__, "%s with a unit a %s has %s", topology,
                 dart_object_names[object], diagnosis->findings[0].id);
  dart_diagnosis_destroy(diagnosis);
  dart_job_destroy(job);
  dart_job_builder_destroy(builder);
  dart_host_bindings_release(&bindings);
}

static long setting(const char *name, long otherwise) {
  const char *value = getenv(name);
  return value ? strtol(value, NULL, 10) : otherwise;
}

static void try_machine(const char *topology, const char *other, long rounds) {
  dart_job_t *job = NULL;
  assert_ok(dart_job_describe(topology, 1, 0, NULL, 0, &job));
  dart_layout_t *layout = dart_job_host_class(job, 0)->layout;
  expect_sound(layout, topology, DART_OBJECT_HWTHREAD);
  expect_sound(layout, topology, DART_OBJECT_CORE);
  expect_sound(layout, topology, DART_OBJECT_NUMA);
  launch_t launch = {{topology, other}, .layout = layout};
  uint64_t random = (uint64_t)setting("FIX_SEED", 1) + (uint64_t)layout->num_cpus;
  for (rounds = setting("FIX_ROUNDS", rounds); rounds > 0; rounds--)
    try_a_launch(&launch, &random);
  dart_job_destroy(job);
}

/* Most of Open MPI's fixes must be plain flags. */
static void expect_enough_fixes(void) {
  print_message("%d fixes, %d of them through a shell\n", num_fixes, num_by_shell);
  assert_true(num_fixes > 100);
  assert_true(num_by_shell < num_fixes / 4);
  num_fixes = num_by_shell = 0;
}

static void mends_described_machines(void **state) {
  (void)state;
  static const char *const machines[] = {"core:1 pu:1", "core:2 pu:1", "core:7 pu:2",
                                         "package:2 numa:2 l3:2 core:3 pu:2",
                                         "package:3 numa:1 core:4 pu:1"};
  for (size_t i = 0; i < DART_COUNT_OF(machines); i++) {
    try_machine(machines[i], machines[i], 30);
    try_machine(machines[i], "package:2 numa:1 core:4 pu:1", 10);
  }
  char example[1000];
  snprintf(example, sizeof example, "%s", test_source_path("doc/examples/gpu-node.xml"));
  try_machine(example, example, 30);
  expect_enough_fixes();
}

static void mends_captured_machines(void **state) {
  (void)state;
  char pattern[1000];
  snprintf(pattern, sizeof pattern, "%s/*.xml", test_shared_path("machines"));
  glob_t files;
  require(glob(pattern, 0, NULL, &files) == 0);
  for (size_t i = 0; i < files.gl_pathc; i++)
    try_machine(files.gl_pathv[i], files.gl_pathv[i], 3);
  globfree(&files);
  expect_enough_fixes();
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(mends_described_machines),
                                     cmocka_unit_test(mends_captured_machines)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
