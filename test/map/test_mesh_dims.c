/* Choosing the shape of a mesh. */
#include "mesh_case.h"

typedef struct {
  int32_t num_nodes, size;
  int num_dims;
  int64_t extents[4]; /* none if the first is 0 */
  int periods[4], dims[4];
} request_t;

static dart_ret_t choose(request_t *request, int *weights) {
  mesh_case_t c = {0};
  case_add_nodes(&c, request->num_nodes, request->size, 1);
  const dart_map_ranks_t ranks = case_ranks(&c);
  const dart_ret_t result = dart_mesh_choose_dims(&ranks, request->num_dims,
                                                  request->extents[0] ? request->extents : NULL,
                                                  request->periods, request->dims, weights);
  case_release(&c);
  return result;
}

static void shapes_suit_the_domain(void **state) {
  (void)state;
  struct {
    request_t request;
    int dims[4], weights[4];
  } cases[] = {{{8, 8, 3}, {4, 4, 4}, {1, 1, 1}},
               {{1, 12, 2}, {4, 3}, {4, 3}},
               {{7, 1, 3}, {7, 1, 1}, {1, 1, 1}},
               {{4, 16, 2, .extents = {100, 1600}}, {2, 32}, {1, 1}},
               {{4, 4, 3, .dims = {0, 1, 0}}, {4, 1, 4}, {1, 1, 1}},
               {{2, 6, 2, .extents = {60, 60}, .dims = {2, 6}}, {2, 6}, {1, 3}},
               {{1, 4, 2, .periods = {1, 0}, .dims = {2, 2}}, {2, 2}, {2, 1}},
               {{3, 5, 2, .extents = {3, 5}}, {3, 5}, {1, 1}},
               {{2, 2, 2, .extents = {INT64_MAX, 1}}, {4, 1}, {1, 1}},
               {{1, 1, 0}}};
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    int weights[4] = {0};
    assert_ok(choose(&cases[i].request, weights));
    assert_memory_equal(cases[i].request.dims, cases[i].dims, sizeof cases[i].dims);
    assert_memory_equal(weights, cases[i].weights, sizeof weights);
  }
}

/* 9x7 has the least halo in all, but only 21x3 gives each of nine nodes a square of the domain. */
static void nodes_matter_more_than_ranks(void **state) {
  (void)state;
  request_t on_one_node = {1, 63, 2};
  assert_ok(choose(&on_one_node, NULL));
  assert_int_equal(on_one_node.dims[0], 9);
  request_t on_nine = {9, 7, 2};
  assert_ok(choose(&on_nine, NULL));
  assert_int_equal(on_nine.dims[0], 21);
}

static void impossible_shapes_are_refused(void **state) {
  (void)state;
  struct {
    request_t request;
    const char *words;
  } cases[] = {{{2, 6, 2, .dims = {0, 5}}, "dimension 1 has size 5"},
               {{2, 6, 2, .dims = {0, -1}}, "size -1"},
               {{2, 6, 2, .dims = {2, 3}}, "no mesh of 12 positions"},
               {{1, 7, 2, .extents = {6, 6}}, "fits the domain"},
               {{1, 4, 2, .extents = {6, 0}}, "extent 0"},
               {{1, 4, 0}, "no mesh of 4 positions"},
               {{1, 4, -1}, "not -1"}};
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    request_t request = cases[i].request;
    assert_fails(choose(&request, NULL), DART_ERR_INVAL, cases[i].words);
    assert_memory_equal(request.dims, cases[i].request.dims, sizeof request.dims);
  }
}

static void a_job_supplies_the_nodes(void **state) {
  (void)state;
  static const char *const cpus[] = {"0", "1", "2", "3"};
  dart_job_t *job = NULL;
  assert_ok(dart_job_describe("core:4 pu:1", 4, 4, cpus, 1000, &job));
  int dims[2] = {0};
  assert_ok(dart_mesh_dims_create(job, 16, NULL, 2, (const int64_t[]){10, 40}, NULL, dims, NULL));
  assert_int_equal(dims[0], 2);
  assert_int_equal(dims[1], 8);
  assert_fails(dart_mesh_dims_create(job, 16, NULL, 2, NULL, NULL, NULL, NULL), DART_ERR_INVAL,
               "NULL");
  dart_job_destroy(job);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(shapes_suit_the_domain), cmocka_unit_test(nodes_matter_more_than_ranks),
      cmocka_unit_test(impossible_shapes_are_refused), cmocka_unit_test(a_job_supplies_the_nodes)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
