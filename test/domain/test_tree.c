/* The tree as it is built: its levels, its figures, and lookups in it. */
#include <string.h>

#include "domain/build.h"
#include "support/tree.h"

#define ONE_NODE(layout, units)                                                                    \
  "'nodes': [{'hosts': 'n', 'layout': " layout ", 'units': " units "}]"
#define TWO_SOCKETS "{'cores': 8, 'threads': 2, 'packages': 2, 'mhz': 2000, 'memory_mib': 4096}"

static int thread_limit_of(const dart_domain_t *root, const char *tag) {
  int threads = 0;
  assert_ok(dart_domain_thread_limit(test_find(root, tag), &threads));
  return threads;
}

static void the_worked_example_comes_out(void **state) {
  static const struct {
    const char *tag;
    dart_locality_scope_t scope;
    int cores, min_threads, max_threads, children, is_symmetric, is_homogeneous;
    double dmhz;
  } rows[] = {
      {".", DART_LOCALITY_SCOPE_GLOBAL, 544, 2, 4, 4, 1, 0, 2444800},
      {".0", DART_LOCALITY_SCOPE_NODE, 136, 2, 4, 3, 0, 0, 611200},
      {".0.0", DART_LOCALITY_SCOPE_PROC_GROUP, 16, 2, 2, 2, 1, 1, 83200},
      {".0.0.1", DART_LOCALITY_SCOPE_NUMA, 8, 2, 2, 8, 1, 1, 41600},
      {".0.1", DART_LOCALITY_SCOPE_PROC_GROUP, 60, 4, 4, 0, 1, 1, 264000},
      {".0.2", DART_LOCALITY_SCOPE_PROC_GROUP, 60, 4, 4, 2, 1, 1, 264000},
      {".0.2.1", DART_LOCALITY_SCOPE_UNIT, 30, 4, 4, 0, 1, 1, 132000},
  };
  (void)state;
  dart_job_t *job = NULL;
  assert_ok(dart_job_load(test_source_path("doc/examples/number-crunch-9000.json"), &job));
  dart_domain_t *root = test_tree_of(job, 0);
  assert_string_equal(root->host, "number-crunch-9000");
  for (size_t i = 0; i < DART_COUNT_OF(rows); i++) {
    const dart_domain_t *domain = test_find(root, rows[i].tag);
    assert_int_equal(domain->scope, rows[i].scope);
    assert_int_equal(domain->num_cores, rows[i].cores);
    assert_int_equal(domain->min_threads, rows[i].min_threads);
    assert_int_equal(domain->max_threads, rows[i].max_threads);
    assert_int_equal(domain->num_domains, rows[i].children);
    assert_int_equal(domain->is_symmetric, rows[i].is_symmetric);
    assert_int_equal(domain->is_homogeneous, rows[i].is_homogeneous);
    assert_true(domain->dmhz == rows[i].dmhz);
  }
  assert_int_equal(thread_limit_of(root, ".0.2.1"), 120);
  double factor = 0;
  assert_ok(dart_domain_balance_factor(test_find(root, ".0.1"), test_find(root, ".0.0"), &factor));
  assert_int_equal((int)(factor * 1000), 3173);
  assert_ok(dart_domain_destroy(root));
}

static void a_hundred_similar_names_are_a_hundred_nodes(void **state) {
  (void)state;
  dart_domain_t *root =
      test_tree("'nodes': [{'hosts': 'node[1-100]', 'layout': {'cores': 2}, 'units': 1}]", 0);
  assert_int_equal(root->num_nodes, 100);
  assert_int_equal(root->node_id, -1);
  assert_int_equal(root->shared_mem_bytes, 0);
  assert_true(root->is_symmetric);
  for (int node = 0; node < 100; node++)
    assert_int_equal(root->children[node]->children[0]->node_id, node);
  assert_string_equal(test_find(root, ".9")->host, "node10");
  assert_true(root->dmhz == -1 && root->min_cpu_mhz == -1 && root->memory_bytes == -1);
  assert_ok(dart_domain_destroy(root));
}

static void ranks_dealt_over_sockets_make_no_more_domains(void **state) {
  (void)state;
  dart_domain_t *root = test_tree(ONE_NODE(TWO_SOCKETS, "['0-1', '8-9', '2-3', '10-11']"), 0);
  assert_int_equal(test_find(root, ".0.0")->num_domains, 2);
  assert_int_equal(test_find(root, ".0.0.1")->scope, DART_LOCALITY_SCOPE_NUMA);
  assert_string_equal(test_units_of(test_find(root, ".0.0.0")), "0,2");
  assert_string_equal(test_units_of(test_find(root, ".0.0.1")), "1,3");
  assert_int_equal(test_find(root, ".0.0.1.0")->global_index, 2);
  assert_true(test_find(root, ".0.0.1.0")->memory_bytes == INT64_C(4096) << 20);
  assert_ok(dart_domain_destroy(root));
}

static void no_domain_cuts_through_a_mask(void **state) {
  (void)state;
  dart_domain_t *root = test_tree(ONE_NODE("{'cores': 8, 'numa': 4}", "['1,6', '2']"), 0);
  assert_int_equal(test_find(root, ".0.0")->num_domains, 3);
  assert_string_equal(test_cpus_of(test_find(root, ".0.0.0")), "0-1,6-7");
  assert_int_equal(test_find(root, ".0.0.0")->num_numa, 2);
  assert_int_equal(test_find(root, ".0.0.2")->num_units, 0);
  assert_false(test_find(root, ".0.0")->is_symmetric);
  assert_ok(dart_domain_destroy(root));
}

static void shares_are_exact(void **state) {
  static const struct {
    const char *job;
    int thread_limit, cores, threads;
    double dmhz;
  } rows[] = {
      {ONE_NODE("{'cores': 28, 'threads': 2, 'mhz': 2700}", "[{'cpus': 'all', 'count': 7}]"), 8, 4,
       2, 21600},
      {ONE_NODE("{'cores': 49, 'mhz': 1000}", "[{'cpus': 'all', 'count': 49}]"), 1, 1, 1, 1000},
      {ONE_NODE("{'cores': 2, 'mhz': 1000}", "[{'cpus': 'all', 'count': 5}]"), 1, 1, 1, 400},
      /* 1 + 1/2 + 1/3 + 1/6 */
      {ONE_NODE("{'cores': 4, 'mhz': 600}",
                "['all', '1', {'cpus': '2', 'count': 2}, {'cpus': '3', 'count': 5}]"),
       2, 2, 1, 1200},
      /* Two units on the two threads of each core. */
      {ONE_NODE(TWO_SOCKETS, "['0-7:2', '1-7:2']"), 4, 2, 1, 8000},
      {ONE_NODE(TWO_SOCKETS, "[{'cpus': '0-7', 'quota': 2.5}]"), 2, 2, 1, 5000},
      {ONE_NODE(TWO_SOCKETS, "[{'cpus': '0-7', 'quota': 0.5}]"), 1, 1, 1, 1000},
      {ONE_NODE(TWO_SOCKETS, "[{'cpus': '0-7', 'quota': 99}]"), 8, 4, 2, 16000},
      {ONE_NODE(TWO_SOCKETS, "[{'cpus': '0-7', 'max_threads': 3}]"), 3, 3, 1, 16000},
      {ONE_NODE(TWO_SOCKETS, "[{'cpus': '0-2', 'mhz': 100}]"), 3, 2, 1, 300},
  };
  (void)state;
  for (size_t i = 0; i < DART_COUNT_OF(rows); i++) {
    dart_domain_t *root = test_tree(rows[i].job, 0);
    const dart_domain_t *leaf = test_find(root, ".0.0.0.0");
    assert_int_equal(thread_limit_of(root, ".0.0.0.0"), rows[i].thread_limit);
    assert_int_equal(leaf->num_cores, rows[i].cores);
    assert_int_equal(leaf->num_threads, rows[i].threads);
    assert_true(leaf->dmhz == rows[i].dmhz);
    assert_ok(dart_domain_destroy(root));
  }
}

#define HYBRID                                                                                     \
  "{'cores': ['0', '1', '2-3', '4-5'], 'kinds': [{'cpus': '0-1', 'mhz': 1400, 'top_mhz': 3700},"   \
  "{'cpus': '2-5', 'mhz': 1900, 'top_mhz': 5000}]}"

static void the_fastest_kind_comes_first(void **state) {
  (void)state;
  dart_domain_t *root = test_tree(ONE_NODE(HYBRID, "['0', '2-3']"), 0);
  assert_string_equal(test_cpus_of(test_find(root, ".0.0")), "2-5");
  assert_string_equal(test_units_of(test_find(root, ".0.1")), "0");
  const dart_domain_t *node = test_find(root, ".0");
  assert_false(node->is_homogeneous);
  assert_int_equal(node->num_numa, 1);
  assert_true(node->min_cpu_mhz == 1400 && node->max_cpu_mhz == 5000 && node->dmhz == 10400);
  assert_ok(dart_domain_destroy(root));

  root = test_tree(ONE_NODE(HYBRID, "['all']"), 0);
  assert_int_equal(test_find(root, ".0")->num_domains, 1);
  assert_false(test_find(root, ".0.0.0.0")->is_homogeneous);
  assert_ok(dart_domain_destroy(root));
}

static void cards_join_their_hosts(void **state) {
  (void)state;
  dart_domain_t *root =
      test_tree("'nodes': [{'hosts': 'a-mic1.site,b-mic0', 'layout': {'cores': 3}, 'units': 1},"
                "{'hosts': 'a.site', 'units': 1, 'layout': {'cores': 2, 'cards': [{'cores': 61}, "
                "{'cores': 3}]}},"
                "{'hosts': 'a-micro,-mic0', 'layout': {'cores': 1}, 'units': 1}]",
                0);
  assert_int_equal(root->num_nodes, 4);
  assert_string_equal(test_find(root, ".0")->host, "a.site");
  assert_string_equal(test_find(root, ".1")->host, "b");
  const dart_domain_t *idle = test_find(root, ".0.1");
  assert_string_equal(idle->host, "a-mic0.site");
  assert_true(idle->num_cores == 61 && idle->min_threads == 4 && idle->dmhz == -1);
  assert_null(idle->children);
  assert_string_equal(test_units_of(test_find(root, ".0.2.0")), "0");
  assert_false(test_find(root, ".0")->is_homogeneous);
  assert_ok(dart_domain_destroy(root));
}

#define SWITCHED                                                                                   \
  "'nodes': [{'hosts': 'n[0-3]', 'units': 'core', 'layout': {'cores': 4, 'numa': 2,"               \
  "'caches': [{'level': 3, 'cpus': 4}]}}], 'network': {'kind': 'switches', 'switches': ["          \
  "{'name': 'a', 'hosts': 'n0,n2'}, {'name': 'b', 'hosts': 'n1,n3'},"                              \
  "{'name': 'top', 'links': ['a', 'b']}]}"

static void the_optional_levels_appear_on_request(void **state) {
  (void)state;
  dart_domain_t *root =
      test_tree(SWITCHED, DART_TREE_NETWORK | DART_TREE_CACHE | DART_TREE_CORE_LEAVES);
  assert_int_equal(root->num_domains, 2);
  assert_int_equal(test_find(root, ".1")->scope, DART_LOCALITY_SCOPE_NETWORK);
  assert_string_equal(test_units_of(test_find(root, ".1")), "4-7,12-15");
  assert_string_equal(test_find(root, ".0.1")->host, "n2");
  assert_true(test_find(root, ".0.1")->node_id == 2 && test_find(root, ".0.1")->global_index == 1);
  assert_int_equal(test_find(root, ".0.1.0.1.1")->scope, DART_LOCALITY_SCOPE_CACHE);
  assert_int_equal(test_find(root, ".0.1.0.1.1.0")->scope, DART_LOCALITY_SCOPE_CORE);
  assert_string_equal(test_units_of(test_find(root, ".0.1.0.1.1.0")), "11");
  assert_ok(dart_domain_destroy(root));
  root = test_tree(SWITCHED, 0);
  assert_int_equal(test_find(root, ".3.0.1.1")->scope, DART_LOCALITY_SCOPE_UNIT);
  assert_ok(dart_domain_destroy(root));
}

static void expect_same_children(const dart_domain_t *whole, const dart_domain_t *leafless) {
  assert_int_equal(dart_domain_count_children(leafless), whole->num_domains);
  assert_int_equal(leafless->is_symmetric, whole->is_symmetric);
  for (int i = 0; i < whole->num_domains; i++) {
    dart_domain_t scratch;
    const dart_domain_t *child = dart_domain_child(leafless, i, &scratch);
    if (dart_domain_is_leaf(child))
      test_expect_equal_trees(whole->children[i], child);
    expect_same_children(whole->children[i], child);
  }
}

static void a_leafless_tree_makes_the_same_leaves(void **state) {
  (void)state;
  dart_job_t *job =
      test_job("'nodes': [{'hosts': 'a,b,a-mic0', 'order': 'cyclic', 'layout': " TWO_SOCKETS
               ", 'units': ['8', '0-1', '2', '9']}]");
  const dart_members_t all = dart_members_all(job->num_units);
  dart_domain_t *leafless = NULL;
  assert_ok(dart_tree_of_members(job, &all, DART_TREE_LEAFLESS, &leafless));
  dart_domain_t *whole = test_tree_of(job, 0);
  expect_same_children(whole, leafless);
  assert_ok(dart_domain_destroy(leafless));
  assert_ok(dart_domain_destroy(whole));
}

static void tags_are_checked(void **state) {
  static const char *const malformed[] = {"", "0", "..", ".0.", ".01", ".-1", ".a", " .0", ".0 "};
  (void)state;
  dart_domain_t *root = test_tree(SWITCHED, 0);
  dart_domain_t *found = root;
  for (size_t i = 0; i < DART_COUNT_OF(malformed); i++)
    assert_fails(dart_domain_find(root, malformed[i], &found), DART_ERR_INVAL, "malformed");
  assert_fails(dart_domain_find(root, ".0.0.0.0.0.0.0.0.0.0.0.0.0.0.0.0", &found), DART_ERR_INVAL,
               "limit of 31");
  assert_fails(dart_domain_find(root, ".4294967296", &found), DART_ERR_NOTFOUND, ".4294967296");
  assert_null(found);
  const dart_domain_t *node = test_find(root, ".1");
  assert_ptr_equal(test_find(node, ".1.0"), node->children[0]);
  assert_fails(dart_domain_find(node, ".10", &found), DART_ERR_NOTFOUND, "under .1");
  assert_fails(dart_domain_find(node, ".", &found), DART_ERR_NOTFOUND, "under .1");
  assert_fails(dart_domain_find(NULL, ".", &found), DART_ERR_INVAL, "NULL");
  assert_ok(dart_domain_destroy(root));
}

static void scopes_are_listed_in_pre_order(void **state) {
  (void)state;
  dart_domain_t *root = test_tree(SWITCHED, 0);
  int count = 0;
  char **tags = NULL;
  assert_ok(dart_domain_scope_tags(test_find(root, ".2"), DART_LOCALITY_SCOPE_NUMA, &count, &tags));
  require(count == 2);
  assert_string_equal(tags[1], ".2.0.1");
  free(tags[0]);
  free(tags[1]);
  free(tags);
  dart_domain_t **domains = NULL;
  assert_ok(dart_domain_scope_domains(root, DART_LOCALITY_SCOPE_UNIT, &count, &domains));
  assert_int_equal(count, 16);
  for (int i = 0; i < count; i++)
    assert_int_equal(domains[i]->global_index, i);
  free(domains);
  assert_fails(dart_domain_scope_domains(root, DART_LOCALITY_SCOPE_CACHE, &count, &domains),
               DART_ERR_NOTFOUND, "cache");
  assert_true(count == 0 && domains == NULL);
  assert_fails(dart_domain_scope_tags(root, 7, &count, &tags), DART_ERR_INVAL, "no scope");
  assert_ok(dart_domain_destroy(root));
}

static void hwinfo_has_every_field(void **state) {
  (void)state;
  dart_job_t *job = test_job(ONE_NODE(
      "{'cores': 40, 'threads': 2, 'packages': 2, 'numa': 20, 'mhz': 2000, 'top_mhz': 3000,"
      "'memory_mib': 1024, 'caches': [{'level': 1, 'cpus': 40, 'bytes': 32768, 'line_bytes': 64},"
      "{'level': 3, 'cpus': 2, 'bytes': 8589934592}]}",
      "['65-69']"));
  dart_hwinfo_t info;
  assert_ok(dart_job_hwinfo(job, DART_GLOBAL_UNIT_ID(0), &info));
  assert_string_equal(info.host, "n");
  assert_true(info.num_cores == 3 && info.num_numa == 2 && info.num_sockets == 1);
  assert_true(info.numa_id == 16 && info.core_id == 32 && info.cpu_id == 65);
  assert_true(info.min_cpu_mhz == 2000 && info.max_cpu_mhz == 3000);
  assert_true(info.min_threads == 1 && info.max_threads == 2 && info.max_shmem_mbps == -1);
  assert_true(info.system_memory_bytes == 20480 && info.numa_memory_bytes == 2048);
  assert_true(info.cache_sizes[0] == 32768 && info.cache_sizes[1] == -1);
  assert_true(info.cache_sizes[2] == INT32_MAX && info.cache_line_sizes[0] == 64);
  const dart_locality_scope_pos_t scopes[] = {
      {DART_LOCALITY_SCOPE_CORE, 32},   {DART_LOCALITY_SCOPE_CACHE, 32},
      {DART_LOCALITY_SCOPE_NUMA, 16},   {DART_LOCALITY_SCOPE_CACHE, 1},
      {DART_LOCALITY_SCOPE_PACKAGE, 1}, {DART_LOCALITY_SCOPE_NODE, 0}};
  assert_int_equal(info.num_scopes, DART_COUNT_OF(scopes));
  assert_memory_equal(info.scopes, scopes, sizeof scopes);
  assert_fails(dart_job_hwinfo(job, DART_GLOBAL_UNIT_ID(1), &info), DART_ERR_INVAL, "no unit 1");
  dart_job_destroy(job);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_worked_example_comes_out),
      cmocka_unit_test(a_hundred_similar_names_are_a_hundred_nodes),
      cmocka_unit_test(ranks_dealt_over_sockets_make_no_more_domains),
      cmocka_unit_test(no_domain_cuts_through_a_mask),
      cmocka_unit_test(shares_are_exact),
      cmocka_unit_test(the_fastest_kind_comes_first),
      cmocka_unit_test(cards_join_their_hosts),
      cmocka_unit_test(the_optional_levels_appear_on_request),
      cmocka_unit_test(a_leafless_tree_makes_the_same_leaves),
      cmocka_unit_test(tags_are_checked),
      cmocka_unit_test(scopes_are_listed_in_pre_order),
      cmocka_unit_test(hwinfo_has_every_field),
  };
  return cmocka_run_group_tests_name("tree", tests, NULL, NULL);
}
