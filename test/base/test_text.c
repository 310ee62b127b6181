/* Numbers and escapes in text, and the text of errors. */
#include <pthread.h>
#include <string.h>

#include "base/escape.h"
#include "base/number.h"
#include "base/text.h"
#include "support/test.h"

#define REPLACEMENT "\xef\xbf\xbd"

static void whole_numbers_are_read_whole(void **state) {
  (void)state;
  static const char *const refused[][2] = {{"", "n must be a whole number, not ''"},
                                           {"1.0", "whole number"},
                                           {"1,000", "whole number"},
                                           {"- 1", "whole number"},
                                           {"-6", "at least -5, not -6"},
                                           {"10", "n is 10, past the limit of 9"},
                                           {"4294967297", "past the limit"},
                                           {"-18446744073709551617", "at least"}};
  int32_t number = 0;
  assert_ok(dart_parse_int(" +09\r\n", "n", -5, 9, &number));
  assert_int_equal(number, 9);
  assert_ok(dart_parse_int("-5", "n", -5, 9, &number));
  for (size_t i = 0; i < DART_COUNT_OF(refused); i++)
    assert_fails(dart_parse_int(refused[i][0], "n", -5, 9, &number), DART_ERR_INVAL, refused[i][1]);
  assert_int_equal(number, -5);
}

static void reals_are_rounded_and_lose_their_trailing_zeros(void **state) {
  (void)state;
  static const struct {
    double number;
    int decimals;
    const char *text;
  } cases[] = {{1.5, 3, "1.5"},          {2.004, 3, "2.004"},
               {0.9996, 3, "1"},         {-0.0004, 3, "0"},
               {-0.26, 1, "-0.3"},       {7.6, 0, "8"},
               {1e-9, 9, "0.000000001"}, {1e20, 2, "100000000000000000000"}};
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    dart_buffer_t text = {0};
    dart_append_real(&text, cases[i].number, cases[i].decimals);
    test_expect_text(&text, cases[i].text);
  }
}

static void words_are_trimmed_and_found_in_any_case(void **state) {
  (void)state;
  const char *const names[] = {"core", NULL, "cores"};
  char word[] = " \tCores\r\n";
  assert_int_equal(dart_name_index(dart_trim(word), names, 3), 2);
  assert_int_equal(dart_name_index("cor", names, 3), -1);
}

static void only_well_formed_utf8_has_a_length(void **state) {
  (void)state;
  const char *const good[] = {"a", "\xc2\x80", "\xe2\x82\xac", "\xf4\x8f\xbf\xbf"};
  const char *const bad[] = {"\x80",         "\xc0\xaf",         "\xe2\x82", "\xe0\x9f\xbf",
                             "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xff"};
  for (size_t i = 0; i < DART_COUNT_OF(good); i++)
    assert_int_equal(dart_utf8_length(good[i]), i + 1);
  for (size_t i = 0; i < DART_COUNT_OF(bad); i++)
    assert_int_equal(dart_utf8_length(bad[i]), 0);
}

static void text_stays_text(void **state) {
  (void)state;
  static const struct {
    void (*append)(dart_buffer_t *, const char *);
    const char *text, *escaped;
  } cases[] = {{dart_append_utf8, "</\"\né\xff", "</\"\né" REPLACEMENT},
               {dart_append_markup, "<&>'\"\t\x01é", "&#60;&#38;&#62;&#39;&#34;&#9;&#65533;é"},
               {dart_append_markup, "\xef\xbf\xbe\xef\xbf\xbf", "&#65533;&#65533;"},
               {dart_append_printable, "\x1b[2J\x7f\xc3", "\\x1b[2J\\x7f" REPLACEMENT},
               {dart_append_printable,
                "\xc2\x9b"
                "2J\xc2\xa9",
                "\\x9b2J\xc2\xa9"},
               {dart_append_shell, "me@n1:2,/a.b", "me@n1:2,/a.b"},
               {dart_append_shell, "", "''"},
               {dart_append_shell, "it's $x", "'it'\\''s $x'"}};
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    dart_buffer_t text = {0};
    cases[i].append(&text, cases[i].text);
    test_expect_text(&text, cases[i].escaped);
  }
}

static void *fail_elsewhere(void *was_clean) {
  *(bool *)was_clean = *dart_last_error() == '\0';
  dart_error_set("another thread's");
  return NULL;
}

static void each_thread_has_its_own_error(void **state) {
  (void)state;
  dart_error_set("cause");
  dart_error_set("the %s", dart_last_error());
  dart_error_prefix("file:%d", 3);
  pthread_t thread;
  bool was_clean = false;
  require(pthread_create(&thread, NULL, fail_elsewhere, &was_clean) == 0);
  require(pthread_join(thread, NULL) == 0 && was_clean);
  assert_string_equal(dart_last_error(), "file:3: the cause");
}

static void a_long_path_crowds_out_neither_line_nor_cause(void **state) {
  (void)state;
  dart_error_set("the cause");
  dart_error_prefix("/%03000d/hosts:%d", 0, 7);
  require(strstr(dart_last_error(), "0/hosts:7: the cause"));
  dart_error_set("cannot read /%03000d/hosts: the cause", 0);
  require(strstr(dart_last_error(), "cannot read /0") && strstr(dart_last_error(), "...") &&
          strstr(dart_last_error(), "0/hosts: the cause"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(whole_numbers_are_read_whole),
      cmocka_unit_test(reals_are_rounded_and_lose_their_trailing_zeros),
      cmocka_unit_test(words_are_trimmed_and_found_in_any_case),
      cmocka_unit_test(only_well_formed_utf8_has_a_length),
      cmocka_unit_test(text_stays_text),
      cmocka_unit_test(each_thread_has_its_own_error),
      cmocka_unit_test(a_long_path_crowds_out_neither_line_nor_cause),
  };
  return cmocka_run_group_tests_name("text", tests, NULL, NULL);
}
