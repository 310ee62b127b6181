/* The costs that can be counted without a clock: bytes sent, bytes held, and allocations. */
#include <dash/dart/if/dart.h>

#include "domain/build.h"
#include "scale/heap.h"
#include "scale/workload.h"
#include "support/tree.h"

enum {
  UNITS = 7168, /* whole nodes of either size */
  MILLION = 1 << 20
};

static void for_each_recipe(void (*check)(job_recipe_t recipe)) {
  for (rank_order_t order = 0; order < NUM_ORDERS; order++) {
    check((job_recipe_t){UNITS, 128, order, 1});
    check((job_recipe_t){UNITS, 56, order, MOST_LAYOUTS});
  }
}

static void check_bytes_received(job_recipe_t recipe) {
  workload_t workload;
  assert_ok(workload_open(&workload, recipe, NULL));
  const size_t most = 64 * (size_t)workload.job->num_nodes + workload.exchange.layout_bytes +
                      (recipe.order == ORDER_SHUFFLED ? 8 * UNITS : 0);
  assert_in_range(exchange_bytes_received(&workload.exchange, &workload.wire), 1, most);
  assert_in_range(workload.exchange.layout_bytes, 1, 300 * recipe.num_layouts);
  workload_close(&workload);
}

static void a_unit_receives_64_bytes_a_node(void **state) {
  (void)state;
  for_each_recipe(check_bytes_received);
}

static void check_bytes_of_job(job_recipe_t recipe) {
  dart_job_t *job = NULL;
  recipe.num_units = MILLION;
  heap_start();
  assert_ok(generate_job(recipe, &job));
  assert_in_range(heap_use().held_bytes, 1,
                  2000000 + (recipe.order == ORDER_SHUFFLED ? 8 * MILLION : 0));
  dart_job_destroy(job);
}

static void a_million_units_take_2_mb(void **state) {
  (void)state;
  for_each_recipe(check_bytes_of_job);
}

static void check_tree(job_recipe_t recipe) {
  dart_job_t *job = NULL;
  dart_domain_t *root = NULL;
  dart_domain_t *copy = NULL;
  assert_ok(generate_job(recipe, &job));
  heap_start();
  assert_ok(dart_job_tree(job, 0, &root));
  assert_in_range(heap_use().held_bytes, UNITS * sizeof *root, UNITS * 512);
  assert_in_range(heap_use().allocations, 1, 24);
  test_check_tree(root);
  heap_start();
  assert_ok(dart_domain_clone(root, &copy));
  assert_in_range(heap_use().allocations, 1, 4);
  assert_ok(dart_domain_destroy(copy));
  assert_ok(dart_domain_destroy(root));
  dart_job_destroy(job);
}

static void a_tree_is_a_few_blocks_of_512_bytes_a_unit(void **state) {
  (void)state;
  for_each_recipe(check_tree);
}

static void check_queries(job_recipe_t recipe) {
  dart_job_t *job = NULL;
  assert_ok(generate_job(recipe, &job));
  heap_start();
  pretend_team(DART_TEAM_ALL, job, dart_members_all(UNITS), 0);
  for (int32_t id = 0; id < UNITS; id += 97) {
    const dart_team_unit_t unit = {id};
    const dart_team_unit_t other = {UNITS - 1 - id};
    bool shares = false;
    int number = 0;
    double weight = 0;
    dart_locality_scope_t scope = DART_LOCALITY_SCOPE_UNDEFINED;
    assert_ok(dart_units_share_memory(DART_TEAM_ALL, unit, other, &shares));
    assert_ok(dart_units_closest_scope(DART_TEAM_ALL, unit, other, &scope));
    assert_ok(dart_unit_thread_limit(DART_TEAM_ALL, unit, &number, NULL));
    assert_ok(dart_unit_local_rank(DART_TEAM_ALL, unit, DART_LOCALITY_SCOPE_NUMA, &number, NULL));
    assert_ok(dart_unit_weight(DART_TEAM_ALL, unit, &weight));
  }
  assert_int_equal(heap_use().allocations, 0);

  /* A record needs the nodes' labels, and neither the tree nor the other records. */
  dart_unit_locality_t *record = NULL;
  assert_ok(dart_unit_locality(DART_TEAM_ALL, DART_TEAM_UNIT_ID(UNITS - 1), &record));
  assert_in_range(heap_use().peak_bytes, sizeof *record, 4096 + 80 * job->num_nodes);
  end_pretended_team(DART_TEAM_ALL);
  dart_job_destroy(job);
}

static void queries_build_nothing(void **state) {
  (void)state;
  for_each_recipe(check_queries);
}

static heap_use_t use_of(const operation_t *operation, workload_t *workload) {
  assert_ok(operation->prepare(workload));
  heap_start();
  assert_ok(operation->run(workload));
  return heap_use();
}

static void check_growth(job_recipe_t recipe) {
  workload_t small;
  workload_t large;
  recipe.num_units = 2 * 896;
  assert_ok(workload_open(&small, recipe, test_scratch_path("small.json")));
  recipe.num_units *= 10;
  assert_ok(workload_open(&large, recipe, test_scratch_path("large.json")));
  for (const operation_t *operation = operations; operation->name; operation++) {
    const heap_use_t little = use_of(operation, &small);
    const heap_use_t much = use_of(operation, &large);
    if (much.peak_bytes > 12 * little.peak_bytes || much.allocations > 12 * little.allocations)
      test_fail_at(__FILE__, __LINE__,
                   "%s, in %s of %d: from %lld bytes in %lld allocations to %lld in %lld",
                   operation->name, order_names[recipe.order], recipe.node_units,
                   (long long)little.peak_bytes, (long long)little.allocations,
                   (long long)much.peak_bytes, (long long)much.allocations);
  }
  workload_close(&small);
  workload_close(&large);
}

static void ten_times_the_units_take_twelve_times_the_memory_at_most(void **state) {
  (void)state;
  for_each_recipe(check_growth);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_unit_receives_64_bytes_a_node),
      cmocka_unit_test(a_million_units_take_2_mb),
      cmocka_unit_test(a_tree_is_a_few_blocks_of_512_bytes_a_unit),
      cmocka_unit_test(queries_build_nothing),
      cmocka_unit_test(ten_times_the_units_take_twelve_times_the_memory_at_most)};
  return cmocka_run_group_tests_name("costs", tests, NULL, NULL);
}
