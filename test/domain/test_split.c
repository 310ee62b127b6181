/* Sets of units, and dividing them along the tree. */
#include "base/ranges.h"
#include "domain/split.h"
#include "support/tree.h"

#define NODES(hosts, mhz)                                                                          \
  "{'hosts': '" hosts "', 'units': 'core', 'layout': {'cores': 8, 'packages': 2, 'numa': 4,"       \
  "'mhz': " #mhz ", 'caches': [{'level': 3, 'cpus': 2}]}}"

static void expect_parts(dart_split_t *split, const char *expected) {
  dart_buffer_t text = {0};
  for (int32_t part = 0; part < split->num_parts; part++) {
    int32_t *units = split->units + split->starts[part];
    const int32_t count = split->starts[part + 1] - split->starts[part];
    assert_ok(dart_ids_sort(units, count));
    dart_buffer_append_text(&text, part > 0 ? " | " : "");
    dart_ranges_format(units, count, 0, &text);
  }
  assert_string_equal(dart_buffer_text(&text), expected);
  dart_buffer_release(&text);
  dart_split_release(split);
}

static void no_unit_is_lost_in_a_split_by_scope(void **state) {
  static const struct {
    const char *job;
    dart_locality_scope_t scope;
    int parts;
    const char *expected;
  } rows[] = {
      {"'nodes': [" NODES("a,b,c", 1) "]", DART_LOCALITY_SCOPE_NODE, 2, "0-15 | 16-23"},
      {"'nodes': [" NODES("a,b", 1) "]", DART_LOCALITY_SCOPE_NODE, 9, "0-7 | 8-15"},
      {"'nodes': [" NODES("a,b", 1) "]", DART_LOCALITY_SCOPE_PACKAGE, 3, "0-7 | 8-11 | 12-15"},
      {"'nodes': [" NODES("a", 1) "]", DART_LOCALITY_SCOPE_CACHE, 4, "0-3 | 4-7"},
      {"'nodes': [" NODES("a", 1) "]", DART_LOCALITY_SCOPE_NETWORK, 2, "0-7"},
      {"'nodes': [" NODES("a,a-mic0", 1) "]", DART_LOCALITY_SCOPE_NUMA, 2, "0-3 | 4-15"},
      {"'nodes': [{'hosts': 'a', 'layout': {'cores': 3, 'threads': 2}, 'units': [4, 1, 2, 0]}]",
       DART_LOCALITY_SCOPE_CORE, 9, "1,3 | 2 | 0"},
  };
  (void)state;
  for (size_t i = 0; i < DART_COUNT_OF(rows); i++) {
    dart_domain_t *root = test_tree(rows[i].job, 0);
    dart_split_t split;
    assert_ok(dart_split_by_scope(NULL, root, rows[i].scope, rows[i].parts, &split));
    expect_parts(&split, rows[i].expected);
    assert_ok(dart_domain_destroy(root));
  }
}

static void only_domains_with_members_count(void **state) {
  (void)state;
  dart_domain_t *root = test_tree("'nodes': [" NODES("a,b,c,d", 1) "]", 0);
  dart_unit_set_t *set = NULL;
  assert_ok(dart_unit_set_new((int32_t[]){31, 9, 8, 9}, 4, &set));
  dart_split_t split;
  assert_ok(dart_split_by_scope(set, root, DART_LOCALITY_SCOPE_NODE, 4, &split));
  expect_parts(&split, "8-9 | 31");
  assert_ok(dart_split_by_scope(set, root->children[0], DART_LOCALITY_SCOPE_NUMA, 4, &split));
  expect_parts(&split, "");
  dart_unit_set_destroy(set);
  assert_ok(dart_domain_destroy(root));
}

static void a_balanced_split_keeps_domains_whole_where_it_can(void **state) {
  static const struct {
    const char *job;
    int parts;
    const char *expected;
  } rows[] = {
      {"'nodes': [" NODES("a", 2000) "," NODES("b,c", 1000) "]", 2, "0-7 | 8-23"},
      /* The best cut is after unit 8, and the nodes' border is close enough. */
      {"'nodes': [" NODES("a", 1700) "," NODES("b,c", 1000) "]", 2, "0-7 | 8-23"},
      {"'nodes': [" NODES("a,b,c", 1000) "]", 2, "0-11 | 12-23"},
      {"'nodes': [" NODES("a", 1000) "]", 3, "0-2 | 3-4 | 5-7"},
      {"'nodes': [{'hosts': 'a', 'layout': {'cores': 99}, 'units': ['2-98', 0, 1]}]", 5,
       "0 | 1 | 2"},
  };
  (void)state;
  for (size_t i = 0; i < DART_COUNT_OF(rows); i++) {
    dart_domain_t *root = test_tree(rows[i].job, 0);
    dart_split_t split;
    assert_ok(dart_split_balanced(NULL, root, rows[i].parts, &split));
    expect_parts(&split, rows[i].expected);
    assert_ok(dart_domain_destroy(root));
  }
}

static void a_set_follows_any_adds_and_removals(void **state) {
  (void)state;
  enum {
    RANGE = 300
  };
  bool expected[RANGE] = {0};
  uint64_t random = 3;
  dart_unit_set_t *set = NULL;
  assert_ok(dart_unit_set_new(NULL, 0, &set));
  for (int step = 0; step < 20000; step++) {
    const int32_t unit = test_random(&random, RANGE);
    assert_int_equal(dart_unit_set_has(set, unit), expected[unit]);
    expected[unit] = test_random(&random, 2);
    if (expected[unit])
      assert_ok(dart_unit_set_add(set, unit));
    else
      dart_unit_set_remove(set, unit);
  }
  int32_t *ids = NULL;
  int32_t count = 0;
  assert_ok(dart_unit_set_list(set, &ids));
  for (int32_t unit = 0; unit < RANGE; unit++)
    if (expected[unit])
      assert_int_equal(ids[count++], unit);
  assert_int_equal(count, set->count);
  free(ids);
  dart_unit_set_destroy(set);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(no_unit_is_lost_in_a_split_by_scope),
      cmocka_unit_test(only_domains_with_members_count),
      cmocka_unit_test(a_balanced_split_keeps_domains_whole_where_it_can),
      cmocka_unit_test(a_set_follows_any_adds_and_removals),
  };
  return cmocka_run_group_tests_name("split", tests, NULL, NULL);
}
