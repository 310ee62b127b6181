/* Lists of numbers, CPU sets and host lists. */
#include <string.h>

#include "base/cpuset.h"
#include "base/hostlist.h"
#include "base/ranges.h"
#include "support/test.h"

static dart_cpuset_t set_of(const char *text) {
  dart_cpuset_t set = {0};
  assert_ok(dart_cpuset_parse(&set, text));
  return set;
}

static void expect_set(dart_cpuset_t set, const char *expected) {
  dart_buffer_t text = {0};
  dart_cpuset_format(&set, &text);
  test_expect_text(&text, expected);
}

static void cpu_lists_are_read_as_people_write_them(void **state) {
  (void)state;
  static const char *const cases[][2] = {{"", ""},
                                         {" 8 , 0 - 3\n", "0-3,8"},
                                         {"0-7:3", "0,3,6"},
                                         {"2,2,1-2,007", "1-2,7"},
                                         {"63-64", "63-64"},
                                         {"1-62", "1-62"},
                                         {"60-200,16383", "60-200,16383"},
                                         {"5-300:130", "5,135,265"},
                                         {"0-16383", "0-16383"}};
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++)
    expect_set(set_of(cases[i][0]), cases[i][1]);
}

static void a_bad_cpu_list_names_its_fault(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"3-1", "3-1 runs backwards"},
      {"0-4:0", "a stride of 0"},
      {"1,", "after the last comma"},
      {"1-", "a number at the end"},
      {"-1", "a number at '-1'"},
      {"1 2", "a comma at '2'"},
      {"0x3", "a comma at 'x3'"},
      {"0-16383,0-16383,0-16383,0-16383,0", "limit of 65536 CPUs"},
      {"16384", "past the limit of 16383"},
      {"18446744073709551617", "past the limit of 16383"}};
  dart_cpuset_t set = {0};
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++)
    assert_fails(dart_cpuset_parse(&set, cases[i][0]), DART_ERR_INVAL, cases[i][1]);
}

static void sets_of_different_lengths_combine(void **state) {
  (void)state;
  const dart_cpuset_t narrow = set_of("2-5");
  dart_cpuset_t set = set_of("0-3,9000");
  require(!dart_cpuset_has(&set, -1) && !dart_cpuset_has(&set, DART_LIMIT_CPUS));
  assert_int_equal(dart_cpuset_next(&set, 3), 9000);
  dart_cpuset_unite(&set, &narrow);
  expect_set(set, "0-5,9000");
  assert_int_equal(dart_cpuset_count(&set), 7);
  dart_cpuset_intersect(&set, &narrow);
  require(dart_cpuset_is_equal(&set, &narrow));
  dart_cpuset_remove(&set, 3);
  expect_set(set, "2,4-5");
  require(!dart_cpuset_is_equal(&narrow, &set));
}

static void ids_are_written_in_their_order_within_a_width(void **state) {
  (void)state;
  const int32_t ids[] = {4, 5, 10, 20, 30, 7, 9, 1};
  static const char *const by_width[] = {
      [0] = "4-5,10-30:10,7,9,1", [7] = "4-5,...",           [15] = "4-5,...",
      [16] = "4-5,10-30:10,...",  [17] = "4-5,10-30:10,...", [18] = "4-5,10-30:10,7,9,1"};
  for (size_t width = 0; width < DART_COUNT_OF(by_width); width++) {
    if (!by_width[width])
      continue;
    dart_buffer_t text = {0};
    dart_ranges_format(ids, DART_COUNT_OF(ids), width, &text);
    test_expect_text(&text, by_width[width]);
  }
}

static dart_ret_t append_name(const char *name, void *context) {
  dart_buffer_t *names = context;
  dart_buffer_printf(names, "%s%s", names->size > 0 ? " " : "", name);
  return strcmp(name, "stop2") == 0 ? DART_ERR_OTHER : DART_OK;
}

static void host_lists_expand_in_slurms_order(void **state) {
  (void)state;
  static const char *const cases[][2] = {{" , ", ""},
                                         {"a,b a", "a b a"},
                                         {"n[08-11]", "n08 n09 n10 n11"},
                                         {"n[9-10, 003].lab", "n9.lab n10.lab n003.lab"},
                                         {"r[1-2]n[5,7]", "r1n5 r1n7 r2n5 r2n7"},
                                         {"[1-2][3-4][5]", "135 235 145 245"}};
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    dart_buffer_t names = {0};
    assert_ok(dart_hostlist_expand(cases[i][0], append_name, &names));
    test_expect_text(&names, cases[i][1]);
  }
  dart_buffer_t names = {0};
  assert_int_equal(dart_hostlist_expand("stop[1-9]", append_name, &names), DART_ERR_OTHER);
  test_expect_text(&names, "stop1 stop2");
}

static void a_bad_host_list_is_refused_before_any_name(void **state) {
  (void)state;
  static const char *const cases[][2] = {{"a,n[1-", "never closed"},
                                         {"a,n[1", "never closed"},
                                         {"a,n]", "has no '['"},
                                         {"a,n[]", "a number at ']'"},
                                         {"a,n[[1]]", "a number at '[1]]'"},
                                         {"a,n[1;2]", "',' or ']' at ';2]'"},
                                         {"a,n[2-1]", "2-1 runs backwards"},
                                         {"a,n[1-1048576]", "limit of 1048576 hosts"},
                                         {"[1-4294967296][1-4294967296]", "limit of 1048576 hosts"},
                                         {"n[0-9223372036854775807]", "limit of 18 digits"}};
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    dart_buffer_t names = {0};
    assert_fails(dart_hostlist_expand(cases[i][0], append_name, &names), DART_ERR_INVAL,
                 cases[i][1]);
    test_expect_text(&names, "");
  }
}

static void names_fold_without_losing_their_padding(void **state) {
  (void)state;
  const char *const names[] = {"n09",   "n10",    "n011",   "n9",    "n10",
                               "login", "r1n1.x", "r1n2.x", "r2n3.x"};
  dart_buffer_t list = {0};
  dart_hostlist_fold(names, DART_COUNT_OF(names), &list);
  test_expect_text(&list, "n[09-10,011,9-10],login,r1n[1-2].x,r2n3.x");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(cpu_lists_are_read_as_people_write_them),
      cmocka_unit_test(a_bad_cpu_list_names_its_fault),
      cmocka_unit_test(sets_of_different_lengths_combine),
      cmocka_unit_test(ids_are_written_in_their_order_within_a_width),
      cmocka_unit_test(host_lists_expand_in_slurms_order),
      cmocka_unit_test(a_bad_host_list_is_refused_before_any_name),
      cmocka_unit_test(names_fold_without_losing_their_padding),
  };
  return cmocka_run_group_tests_name("lists", tests, NULL, NULL);
}
