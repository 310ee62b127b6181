/* Typed fields of JSON, and the places that errors name. */
#include <string.h>

#include "base/json.h"
#include "base/json_write.h"
#include "support/faults.h"
#include "support/test.h"

static dart_ret_t read_fields(const dart_json_t *json, dart_buffer_t *summary) {
  static const char *const keys[] = {"format", "version", "!n",   "real", "flag",
                                     "text",   "list",    "tree", NULL};
  static const char *const trees[] = {"ash", NULL, "oak"};
  int32_t version = 0;
  int32_t number = -1;
  double real = -1;
  bool flag = false;
  const char *text = "none";
  json_t *list = NULL;
  int tree = -1;
  DART_TRY(dart_json_check_format(json, "f", 2, &version));
  DART_TRY(dart_json_check_object(json, json->root, "the file", keys));
  DART_TRY(dart_json_get_array(json, json->root, "list", &list));
  DART_TRY(dart_json_get_int(json, json->root, "n", 1, 100, &number));
  DART_TRY(dart_json_get_real(json, json->root, "real", 0, 2, &real));
  DART_TRY(dart_json_get_bool(json, json->root, "flag", &flag));
  DART_TRY(dart_json_get_text(json, json->root, "text", &text));
  DART_TRY(dart_json_get_choice(json, json->root, "tree", trees, 3, &tree));
  dart_buffer_printf(summary, "%d %d %g %d %s %zu %d", version, number, real, flag, text,
                     json_array_size(list), tree);
  return DART_OK;
}

/* Expects the fields, or the error. Single quotes in `text` are double. */
static void expect_reading(const char *text, const char *expected) {
  dart_document_t document;
  dart_json_t json;
  dart_buffer_t summary = {0};
  assert_ok(dart_document_from_bytes(&document, "in", text, strlen(text)));
  for (char *quote = document.text.data; (quote = strchr(quote, '\''));)
    *quote = '"';
  if (dart_json_parse(&json, &document) != DART_OK || read_fields(&json, &summary) != DART_OK)
    dart_buffer_append_text(&summary, dart_last_error());
  dart_json_release(&json);
  dart_document_release(&document);
  dart_buffer_truncate(&summary, strlen(expected));
  test_expect_text(&summary, expected);
}

#define HEAD "{'format': 'f', 'version': 2,\n"

static void fields_are_read_and_absent_ones_keep_their_defaults(void **state) {
  (void)state;
  expect_reading(HEAD "'n': 1e2, 'real': 1, 'flag': true, 'text': 't', 'list': [0], 'tree': 'OAK'}",
                 "2 100 1 1 t 1 2");
  expect_reading(HEAD "'n': 3, 'text': null, 'comment': [1]}", "2 3 -1 0 none 0 -1");
}

static void errors_name_the_place_and_the_cause(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {" \n", "in:1: the file is empty"},
      {"[]", "in: expected \"format\": \"f\", and found none"},
      {"{'format': 'f'}", "in: the file has no \"version\""},
      {"{'format': 'f',\n'version': 3}", "in: version: version 3 is newer"},
      {HEAD "'n': 1,\n'n': 2}", "in:3: not valid JSON: duplicate"},
      {HEAD "'n': 1,5}", "in:2: not valid JSON"},
      {HEAD "'n': 1", "in:2: not valid JSON: '}' expected near end of file"},
      {"{},\n{}", "in:1: not valid JSON: end of file expected near ','"},
      {HEAD "'n': null}", "in: the file has no \"n\""},
      {HEAD "'m': 1}",
       "in: m: the file has the unknown key \"m\"; its keys are format, version, n,"},
      {HEAD "'n': 1.5}", "in: n: \"n\" must be a whole number"},
      {HEAD "'n': '1'}", "in: n: \"n\" must be a whole number, without quotes"},
      {HEAD "'n': 0}", "in: n: \"n\" must be at least 1"},
      {HEAD "'n': 1e300}", "in: n: \"n\" is past the limit of 100"},
      {HEAD "'n': 1, 'real': 2.5}", "in: real: \"real\" must be a number from 0 to 2"},
      {HEAD "'n': 1, 'flag': 1}", "in: flag: \"flag\" must be true or false"},
      {HEAD "'n': 1, 'text': 1}", "in: text: \"text\" must be a string"},
      {HEAD "'n': 1, 'list': {}}", "in: list: \"list\" must be an array"},
      {HEAD "'n': 1, 'tree': 'elm'}", "in: tree: the value is 'elm', and must be one of: ash oak"},
      {HEAD "'n': 1, 'text': '\xe9'}",
       "in:2: not valid JSON: unable to decode byte 0xe9 near '\"'; convert the file to UTF-8"}};
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++)
    expect_reading(cases[i][0], cases[i][1]);
}

static void a_nested_value_is_named_by_its_path(void **state) {
  (void)state;
  const dart_document_t document = {.name = "in"};
  json_t *target = json_integer(7);
  dart_json_t json = {&document,
                      json_pack("{s[i] s[{} {s[io]}]}", "a", 1, "nodes", "cpus", 0, target)};
  assert_fails(DART_JSON_FAIL(&json, target, "bad"), DART_ERR_INVAL, "in: nodes[1].cpus[1]: bad");
  dart_json_release(&json);
}

static void only_values_with_objects_inside_take_several_lines(void **state) {
  (void)state;
  dart_buffer_t text = {0};
  dart_json_write(&(dart_json_writer_t){.text = &text}, NULL,
                  json_pack("{s[i[i]] s[{si}{}]}", "a", 1, 2, "b", "c", 3));
  test_expect_text(&text, "{\n  \"a\": [1, [2]],\n  \"b\": [\n    {\"c\": 3},\n    {}\n  ]\n}\n");
}

static void a_lack_of_memory_never_changes_a_token(void **state) {
  (void)state;
  for (int length = 1; length < 140; length++) {
    dart_document_t document = {.name = "in"};
    dart_buffer_printf(&document.text, "[1.%0*d, \"%0*d\"]", length / 3 + 1, 0, length, 0);
    for (int64_t spared = 0, has_struck = true; has_struck; spared++) {
      dart_json_t json;
      faults_arm(spared);
      const dart_ret_t result = dart_json_parse(&json, &document);
      has_struck = faults_disarm();
      if (result == DART_OK)
        assert_int_equal(json_string_length(json_array_get(json.root, 1)), length);
      else
        require(has_struck && result == DART_ERR_NOMEM);
      dart_json_release(&json);
    }
    dart_document_release(&document);
  }
}

static void any_bytes_can_be_written(void **state) {
  (void)state;
  dart_buffer_t text = {0};
  dart_json_append(&text, dart_json_string("é\xff\n"), 0);
  test_expect_text(&text, "\"é\xef\xbf\xbd\\n\"");
  dart_json_append(&text, NULL, 0);
  assert_fails(dart_buffer_status(&text), DART_ERR_NOMEM, "out of memory");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(fields_are_read_and_absent_ones_keep_their_defaults),
      cmocka_unit_test(errors_name_the_place_and_the_cause),
      cmocka_unit_test(a_nested_value_is_named_by_its_path),
      cmocka_unit_test(only_values_with_objects_inside_take_several_lines),
      cmocka_unit_test(a_lack_of_memory_never_changes_a_token),
      cmocka_unit_test(any_bytes_can_be_written),
  };
  return cmocka_run_group_tests_name("json", tests, NULL, NULL);
}
