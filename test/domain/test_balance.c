/* Comparing capacities, and dividing items by weights. */
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "support/tree.h"

#define PAIR(first, second)                                                                        \
  "'nodes': [{'hosts': 'a', 'layout': {'cores': 2" first "}},"                                     \
  "{'hosts': 'b', 'layout': {'cores': 4" second "}}]"

static void like_is_compared_with_like(void **state) {
  static const struct {
    const char *job;
    double factor;
  } rows[] = {
      {PAIR(", 'mhz': 3000, 'top_mhz': 4000", ", 'mhz': 1000"), 1.5},
      {PAIR(", 'top_mhz': 4000", ", 'top_mhz': 1000"), 2},
      {PAIR(", 'mhz': 1000, 'top_mhz': 3000", ", 'top_mhz': 2000"), 0.75},
      {PAIR(", 'mhz': 9000", ", 'top_mhz': 2000"), 0.5},
      {PAIR(", 'mhz': 9000", ""), 0.5},
  };
  (void)state;
  for (size_t i = 0; i < DART_COUNT_OF(rows); i++) {
    dart_domain_t *root = test_tree(rows[i].job, 0);
    double factor = 0;
    double weights[2];
    assert_ok(dart_domain_balance_factor(root->children[0], root->children[1], &factor));
    assert_near(factor, rows[i].factor);
    assert_ok(dart_domain_weights(root, weights));
    assert_near(weights[0] / weights[1], rows[i].factor);
    assert_near(weights[0] + weights[1], 2);
    assert_ok(dart_domain_destroy(root));
  }
}

static void queries_read_the_edited_domain(void **state) {
  (void)state;
  dart_domain_t *root = test_tree(PAIR("", ""), 0);
  dart_domain_t *b = root->children[1];
  bool shares = true;
  double factor = 0;
  int threads = 0;
  assert_ok(dart_domain_shares_memory(root, &shares));
  assert_false(shares);
  assert_ok(dart_domain_exclude(root, 2, (const char *[]){".0", ".1.0"}));
  assert_ok(dart_domain_shares_memory(root, &shares));
  assert_true(shares);
  assert_fails(dart_domain_balance_factor(root, b, &factor), DART_ERR_INVAL, "no cores");
  assert_fails(dart_domain_thread_limit(b, &threads), DART_ERR_INVAL, "no unit");
  assert_ok(dart_domain_destroy(root));
}

static void partitions_are_as_people_expect(void **state) {
  static const struct {
    int64_t items, block;
    double weights[3];
    int64_t counts[3];
  } rows[] = {
      {10, 0, {1, 1, 1}, {4, 3, 3}},
      {10, 1, {1.4, 1.6, 7}, {1, 2, 7}},
      {2, 1, {0, 5, 5}, {0, 1, 1}},
      {0, 8, {1, 2, 3}, {0, 0, 0}},
      {100, 16, {1, 1, 1}, {32, 32, 36}},
      {810, 100, {1, 1, 0}, {400, 410, 0}},
      {5, 16, {1, 3, 1}, {0, 5, 0}},
      {6, 1, {DBL_MAX, DBL_MAX, DBL_MAX}, {2, 2, 2}},
      {4, 1, {5e-324, 0, 5e-324}, {2, 0, 2}},
      {INT64_MAX, 1, {1, 1, 0}, {INT64_MAX / 2 + 1, INT64_MAX / 2, 0}},
      {INT64_MAX, INT64_MAX - 1, {1, 1, 0}, {INT64_MAX - 1, 1, 0}},
  };
  (void)state;
  for (size_t i = 0; i < DART_COUNT_OF(rows); i++) {
    int64_t counts[3];
    assert_ok(dart_partition(rows[i].items, rows[i].block, 3, rows[i].weights, counts, NULL));
    assert_memory_equal(counts, rows[i].counts, sizeof counts);
  }
}

static void random_partitions_add_up_and_are_fair(void **state) {
  (void)state;
  uint64_t random = 5;
  for (int trial = 0; trial < 2000; trial++) {
    double weights[40];
    int64_t counts[40];
    int64_t offsets[40];
    const int parts = 1 + test_random(&random, 40);
    const int64_t items = (int64_t)test_random(&random, 1 << 30) << test_random(&random, 20);
    const int64_t block = 1 + test_random(&random, 3) * test_random(&random, 100);
    long double total = 0;
    for (int i = 0; i < parts; i++)
      total += weights[i] = ldexp(1 + test_random(&random, 1000), test_random(&random, 20));
    assert_ok(dart_partition(items, block, parts, weights, counts, offsets));
    const bool last_holds_tail = items * (weights[parts - 1] / total) >= items % block;
    int64_t sum = 0;
    for (int i = 0; i < parts; sum += counts[i++]) {
      assert_true(offsets[i] == sum && (sum % block == 0 || sum == items));
      assert_true(fabsl(counts[i] - items * (weights[i] / total)) <
                  (last_holds_tail ? 1 : 2) * block);
    }
    assert_true(sum == items);
  }
}

static void bad_weights_are_refused(void **state) {
  (void)state;
  int64_t counts[2] = {7, 7};
  assert_fails(dart_partition(1, 1, 2, (double[]){1, -1}, counts, NULL), DART_ERR_INVAL,
               "negative");
  assert_fails(dart_partition(1, 1, 2, (double[]){NAN, 1}, counts, NULL), DART_ERR_INVAL, "finite");
  assert_fails(dart_partition(1, 1, 2, (double[]){0, 0}, counts, NULL), DART_ERR_INVAL, "zero");
  assert_fails(dart_partition(-1, 1, 2, (double[]){1, 1}, counts, NULL), DART_ERR_INVAL,
               "-1 items");
  assert_fails(dart_partition(1, 1, 2, NULL, counts, NULL), DART_ERR_INVAL, "NULL");
  assert_true(counts[0] == 7 && counts[1] == 7);
}

static void int_partitions_refuse_to_overflow(void **state) {
  (void)state;
  int counts[3] = {0};
  int offsets[3] = {0};
  const double equal[] = {1, 1, 1};
  assert_ok(dart_partition_int(2LL * INT32_MAX, 1, 2, equal, counts, offsets));
  assert_true(counts[0] == INT32_MAX && counts[1] == INT32_MAX && offsets[1] == INT32_MAX);
  assert_ok(dart_partition_int(20, 8, 3, equal, counts, NULL));
  assert_fails(dart_partition_int(1LL << 31, 1, 1, equal, counts, NULL), DART_ERR_INVAL, "part 0");
  assert_fails(dart_partition_int(3LL << 30, 1, 3, equal, counts, offsets), DART_ERR_INVAL,
               "part 2");
  assert_fails(dart_partition_int(1, 1, -1, equal, counts, NULL), DART_ERR_INVAL, "-1 parts");
  assert_true(counts[0] == 8 && counts[1] == 8 && counts[2] == 4);
}

/* Each case has two units, and the first one's weight over the second's by each measure. */
static void weights_follow_what_runs(void **state) {
  (void)state;
  static const struct {
    const char *first, *second;
    double ratios[3];
  } cases[] = {
      {"'cores': 4}, 'units': 1", "'cores': 2}, 'units': 1", {2, 2, 1}},
      {"'cores': 4, 'threads': 2}, 'units': 1", "'cores': 4}, 'units': 1", {2, 1, 1}},
      {"'cores': 4, 'threads': 2}, 'units': [{'cpus': 'all', 'omp_threads': 8}]",
       "'cores': 4}, 'units': [{'cpus': 'all', 'omp_threads': 2}]",
       {2, 1, 2}},
      {"'cores': 1, 'mhz': 3000}, 'units': 1", "'cores': 1, 'mhz': 1000}, 'units': 1", {3, 3, 3}},
      {"'cores': 1}, 'units': 1",
       "'cores': 4}, 'units': [{'cpus': 'all', 'quota': 0.5}]",
       {2, 2, 2}},
      {"'cores': 4}, 'units': 1",
       "'cores': 4}, 'units': [{'cpus': 'all', 'max_threads': 1}]",
       {1, 4, 1}}};
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    char body[300];
    snprintf(body, sizeof body,
             "'nodes': [{'hosts': 'a', 'layout': {%s}, {'hosts': 'b', 'layout': {%s}]",
             cases[i].first, cases[i].second);
    dart_job_t *job = test_job(body);
    double weights[2];
    for (int by = DART_WEIGH_BY_DMHZ; by <= DART_WEIGH_BY_THREADS; by++) {
      assert_ok(dart_job_weights(job, (dart_weigh_by_t)by, weights));
      assert_near(weights[0] / weights[1], cases[i].ratios[by]);
      assert_near(weights[0] + weights[1], 2);
    }
    assert_fails(dart_job_weights(job, (dart_weigh_by_t)3, weights), DART_ERR_INVAL, "3 is none");
    dart_job_destroy(job);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(like_is_compared_with_like),
      cmocka_unit_test(queries_read_the_edited_domain),
      cmocka_unit_test(partitions_are_as_people_expect),
      cmocka_unit_test(random_partitions_add_up_and_are_fair),
      cmocka_unit_test(int_partitions_refuse_to_overflow),
      cmocka_unit_test(weights_follow_what_runs),
      cmocka_unit_test(bad_weights_are_refused),
  };
  return cmocka_run_group_tests_name("balance", tests, NULL, NULL);
}
