/* The public calls that dart-plan is made of, as another program would use them. */
#include <stdlib.h>
#include <string.h>

#include <jansson.h>

#include <dash/dart/if/dart.h>

#include "support/test.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define NODE "--topology", "core:4 pu:1"

/* Frees the text. */
static void expect_words(char *text, const char *words) {
  if (!text || !strstr(text, words))
    test_fail_at(__FILE__, __LINE__, "expected '%s' in '%s'", words, text ? text : "NULL");
  free(text);
}

static void options_have_lengths(void **state) {
  (void)state;
  const char *const *words =
      WORDS("--mine", "--strict", "-n=2", "-n", "2", "--mca", "a", "--mine", "-ppn");
  static const int lengths[][2] = {{1, 1}, {2, 1}, {3, 2}, {5, 3}};
  int length = 0;
  for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
    assert_ok(dart_plan_option_length(words, lengths[i][0], &length));
    assert_int_equal(length, lengths[i][1]);
  }
  assert_fails(dart_plan_option_length(words, 0, &length), DART_ERR_INVAL, "unknown option --mine");
  assert_fails(dart_plan_option_length(words, 8, &length), DART_ERR_INVAL, "-ppn needs a value");
  assert_fails(dart_plan_option_length(words, 9, &length), DART_ERR_INVAL, "no word 9");
}

static void a_launcher_with_only_fixes_has_no_flags_in_a_plan(void **state) {
  (void)state;
  dart_plan_t *plan = NULL;
  assert_fails(dart_plan_create(WORDS("--launcher", "aprun"), &plan), DART_ERR_INVAL,
               "openmpi1, mpich1, not 'aprun'");
}

static void warnings_outlive_a_failure(void **state) {
  (void)state;
  dart_plan_t *plan = NULL;
  char *warnings = NULL;
  assert_fails(dart_plan_create_with_warnings(
                   WORDS(NODE, "--host", "a", "-skip-launch-node", "-n", "2"), &plan, &warnings),
               DART_ERR_INVAL, "more than the 1 slots");
  assert_null(plan);
  expect_words(warnings, "Open MPI does not know '-skip-launch-node'");
  assert_ok(dart_plan_create_with_warnings(WORDS(NODE, "--host", "a"), &plan, &warnings));
  assert_null(warnings);
  dart_plan_destroy(plan);
}

static void suggestions_need_no_possible_launch(void **state) {
  (void)state;
  char *text = NULL;
  assert_ok(dart_plan_suggest_for(WORDS(NODE, "--host", "a", "-n", "9"), "table", &text, NULL));
  expect_words(text, "Recommended: 1x4");
}

static void a_plan_is_written_with_its_program_notes_and_findings(void **state) {
  (void)state;
  dart_plan_t *plan = NULL;
  dart_diagnosis_t *diagnosis = NULL;
  char *text = NULL;
  char *notes = NULL;
  assert_ok(dart_plan_create(WORDS(NODE, "--hosts", "a:2", "--threads", "1"), &plan));
  assert_ok(dart_plan_write(plan, "command", WORDS("./app", "a b"), NULL, &text, &notes));
  expect_words(text, " ./app 'a b'\n");
  assert_null(notes);
  assert_ok(dart_plan_write(plan, "machinefile", NULL, NULL, &text, &notes));
  expect_words(text, "a:2\n");
  expect_words(notes, "holds no bindings");
  assert_ok(dart_plan_check(plan, &diagnosis));
  assert_ok(dart_plan_write(plan, "json", NULL, diagnosis, &text, NULL));
  expect_words(text, "\"id\": \"idle-cores\"");
  dart_diagnosis_destroy(diagnosis);
  dart_plan_destroy(plan);
}

static void fixes_go_by_launcher_name_and_into_json(void **state) {
  (void)state;
  dart_plan_t *plan = NULL;
  dart_diagnosis_t *diagnosis = NULL;
  assert_ok(dart_plan_create(WORDS(NODE, "--hosts", "a:2", "-x", "OMP_NUM_THREADS=2"), &plan));
  assert_ok(dart_plan_check(plan, &diagnosis));
  char *text = NULL;
  assert_ok(dart_diagnosis_json(diagnosis, &text));
  json_t *findings = json_loads(text, 0, NULL);
  const json_t *in_json = json_object_get(json_array_get(findings, 0), "fix");
  static const char *const fixes[][3] = {
      {"openmpi", "openmpi", "--map-by ppr:2:node:PE=2 --bind-to core"},
      {"Hydra", "hydra", "-bind-to core:2"},
      {"srun", "slurm",
       "--nodes=1 --ntasks=2 --ntasks-per-node=2 --cpus-per-task=2 --distribution=block:block "
       "--cpu-bind=cores"}};
  const char *fix = NULL;
  for (size_t i = 0; i < sizeof fixes / sizeof *fixes; i++) {
    for (int name = 0; name < 2; name++) {
      assert_ok(dart_diagnosis_fix(diagnosis, 0, fixes[i][name], &fix));
      assert_string_equal(fix, fixes[i][2]);
    }
    assert_string_equal(json_string_value(json_object_get(in_json, fixes[i][1])), fixes[i][2]);
  }
  assert_fails(dart_diagnosis_fix(diagnosis, 0, "mpich1", &fix), DART_ERR_NOTFOUND, "'mpich1'");
  assert_fails(dart_diagnosis_fix(diagnosis, 0, "aprun", &fix), DART_ERR_NOTFOUND, "'aprun'");
  assert_fails(dart_diagnosis_fix(diagnosis, 1, "hydra", &fix), DART_ERR_INVAL, "no finding 1");
  json_decref(findings);
  free(text);
  dart_diagnosis_destroy(diagnosis);
  dart_plan_destroy(plan);
}

static void help_and_messages_are_text(void **state) {
  (void)state;
  char *text = NULL;
  assert_ok(dart_plan_help(&text));
  require(strstr(text, "\n  hydra ") && strstr(text, "\n  slurm "));
  expect_words(text, "-ppn N");
  assert_ok(dart_printable("a\033[2J", &text));
  expect_words(text, "a\\x1b[2J");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(options_have_lengths),
      cmocka_unit_test(a_launcher_with_only_fixes_has_no_flags_in_a_plan),
      cmocka_unit_test(warnings_outlive_a_failure),
      cmocka_unit_test(suggestions_need_no_possible_launch),
      cmocka_unit_test(a_plan_is_written_with_its_program_notes_and_findings),
      cmocka_unit_test(fixes_go_by_launcher_name_and_into_json),
      cmocka_unit_test(help_and_messages_are_text),
  };
  return cmocka_run_group_tests_name("plan calls", tests, NULL, NULL);
}
