/* The most that a set of cells can keep, against trying every set. */
#include "map/cost.h"
#include "map/mesh/bound.h"
#include "mesh_case.h"

enum {
  MAX_CELLS = 16
};

static void find_most_kept(const dart_lattice_t *lattice, int64_t *most) {
  const dart_graph_t graph = dart_lattice_graph(lattice);
  const int64_t weight = dart_lattice_weight(lattice);
  for (uint32_t set = 1; set < 1U << lattice->num_cells; set++) {
    int32_t labels[MAX_CELLS] = {0};
    for (int32_t cell = 0; cell < lattice->num_cells; cell++)
      labels[cell] = set >> cell & 1 ? -1 : cell;
    const int64_t kept = weight - dart_map_cut(&graph, labels);
    most[__builtin_popcount(set)] = DART_MAX(most[__builtin_popcount(set)], kept);
  }
}

static int64_t most_kept(const mesh_case_t *c, int32_t size) {
  const dart_mesh_t mesh = case_mesh(c);
  dart_lattice_t lattice;
  int64_t kept = 0;
  assert_ok(dart_lattice_init(&lattice, &mesh));
  assert_ok(dart_mesh_most_kept(&lattice, &size, 1, &kept));
  return kept;
}

static void is_exact_on_small_meshes(void **state) {
  (void)state;
  static const mesh_case_t cases[] = {
      {.dims = {9}, .periods = {1}},
      {.dims = {4, 4}},
      {.dims = {4, 4}, .periods = {1, 1}},
      {.dims = {5, 3}, .periods = {0, 1}},
      {.dims = {3, 5}, .periods = {1, 1}, .weights = {1, 4}, .has_weights = true},
      {.dims = {7, 2}, .periods = {1, 1}, .weights = {0, 3}, .has_weights = true},
      {.dims = {2, 3, 1, 2}, .periods = {1, 1, 1, 0}, .weights = {2, 3, 9, 5}, .has_weights = true},
      {.dims = {2, 2, 2, 2}}};
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    const dart_mesh_t mesh = case_mesh(&cases[i]);
    dart_lattice_t lattice;
    int64_t most[MAX_CELLS + 1] = {0};
    assert_ok(dart_lattice_init(&lattice, &mesh));
    find_most_kept(&lattice, most);
    for (int32_t size = 1; size <= lattice.num_cells; size++)
      assert_int_equal(most_kept(&cases[i], size), most[size]);
  }
}

/* Harary and Harborth: n squares keep at most 2n - ceil(2 sqrt n) edges. */
static void follows_the_formula_in_the_plane(void **state) {
  (void)state;
  const mesh_case_t plane = {.dims = {100, 100}};
  for (int32_t size = 1, sides = 2; size <= 3000; size += 1 + size / 32) {
    while (sides * sides < 4 * size)
      sides++;
    assert_int_equal(most_kept(&plane, size), 2 * size - sides);
  }
}

static void is_tight_for_large_boxes(void **state) {
  (void)state;
  assert_int_equal(most_kept(&(mesh_case_t){.dims = {40, 40, 40}}, 1000), 3 * 900);
  const mesh_case_t weighted = {.dims = {99, 99}, .weights = {4, 1}, .has_weights = true};
  assert_int_equal(most_kept(&weighted, 80 * 20), 4 * 79 * 20 + 80 * 19);
  const mesh_case_t rings = {.dims = {50, 4, 50}, .periods = {0, 1, 0}};
  assert_int_equal(most_kept(&rings, 15 * 4 * 15), 900 + 2 * 14 * 4 * 15);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(is_exact_on_small_meshes),
                                     cmocka_unit_test(follows_the_formula_in_the_plane),
                                     cmocka_unit_test(is_tight_for_large_boxes)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
