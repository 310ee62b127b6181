/* Fails allocations in turn. The linker sends the library's calls here. */
#include "mesh_case.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);

static int64_t until_failure = -1;

void *__wrap_calloc(size_t count, size_t size) {
  return until_failure-- == 0 ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *block, size_t size) {
  return until_failure-- == 0 ? NULL : __real_realloc(block, size);
}
// NOLINTEND(bugprone-reserved-identifier)

static dart_ret_t map(const mesh_case_t *c) {
  const dart_mesh_t mesh = case_mesh(c);
  const dart_map_ranks_t ranks = case_ranks(c);
  return dart_mesh_map_ranks(&ranks, &mesh, DART_MESH_EFFORT_DEFAULT, c->rank_at, NULL);
}

static dart_ret_t choose_dims(const mesh_case_t *c) {
  const dart_map_ranks_t ranks = case_ranks(c);
  int dims[2] = {0};
  return dart_mesh_choose_dims(&ranks, 2, NULL, NULL, dims, NULL);
}

static void fail_in_turn(mesh_case_t *c, dart_ret_t (*call)(const mesh_case_t *)) {
  case_map(c);
  int64_t turn = 0;
  for (;; turn++) {
    until_failure = turn;
    const dart_ret_t result = call(c);
    const bool has_failed = until_failure < 0;
    until_failure = -1;
    if (!has_failed) {
      assert_ok(result);
      break;
    }
    assert_fails(result, DART_ERR_NOMEM, "out of memory");
  }
  require(turn > 5);
  case_release(c);
}

static void with_ranks_to_spare(void **state) {
  (void)state;
  mesh_case_t c = {.dims = {3, 3, 2}};
  case_add_nodes(&c, 2, 3, 1);
  case_add_nodes(&c, 3, 5, 2);
  fail_in_turn(&c, map);
}

static void on_switches(void **state) {
  (void)state;
  mesh_case_t c = {.dims = {4, 6}};
  case_add_nodes(&c, 6, 4, 1);
  case_use_switches(&c,
                    "SwitchName=a Nodes=n[0-2]\nSwitchName=b Nodes=n[3-5]\n"
                    "SwitchName=c Switches=a,b\n",
                    1);
  fail_in_turn(&c, map);
}

static void on_a_grid(void **state) {
  (void)state;
  mesh_case_t c = {.dims = {3, 6}, .periods = {1, 1}};
  case_add_nodes(&c, 6, 3, 1);
  assert_ok(dart_network_open("mesh:6", &c.network));
  fail_in_turn(&c, map);
}

static void choosing_dims(void **state) {
  (void)state;
  mesh_case_t c = {.dims = {15}};
  case_add_nodes(&c, 3, 4, 1);
  case_add_nodes(&c, 1, 3, 1);
  fail_in_turn(&c, choose_dims);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(with_ranks_to_spare),
                                     cmocka_unit_test(on_switches), cmocka_unit_test(on_a_grid),
                                     cmocka_unit_test(choosing_dims)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
