/* Random meshes, nodes and networks. case_map checks each map. */
#include <stdio.h>

#include "mesh_case.h"
#include "network/wiring.h"

static int num_rounds = 80;

static void make_mesh(mesh_case_t *c, uint64_t *seed) {
  static const int longest[] = {200, 18, 7, 4, 3};
  const int num_dims = 1 + test_random(seed, 5);
  c->has_weights = test_random(seed, 3) == 0;
  for (int d = 0; d < num_dims; d++) {
    c->dims[d] = 1 + test_random(seed, longest[num_dims - 1]);
    c->periods[d] = test_random(seed, 2);
    c->weights[d] = test_random(seed, 4) ? test_random(seed, 6) : DART_LIMIT_MESH_WEIGHT;
  }
}

/* Equal nodes, two kinds, or all different; with a partly filled last node, or ranks to spare. */
static void make_nodes(mesh_case_t *c, uint64_t *seed) {
  const int32_t count = case_positions(c) + (test_random(seed, 4) ? 0 : test_random(seed, 60));
  const int32_t sizes[] = {1 + test_random(seed, 24), 1 + test_random(seed, 64)};
  const int32_t kinds = test_random(seed, 4);
  const int32_t num_domains = 1 + test_random(seed, 3);
  while (c->num_ranks < count) {
    const int32_t size = kinds < 2    ? sizes[0] >> kinds | 1
                         : kinds == 2 ? sizes[test_random(seed, 2)]
                                      : 1 + test_random(seed, sizes[0]);
    case_add_nodes(c, 1, DART_MIN(size, count - c->num_ranks), num_domains);
  }
  if (test_random(seed, 2))
    case_shuffle_ranks(c, *seed);
}

static void make_grid(mesh_case_t *c, uint64_t *seed) {
  dart_grid_t grid = {.num_dims = 1 + test_random(seed, 4)};
  int32_t count = 1;
  for (int32_t d = 0; d < grid.num_dims; d++) {
    const int32_t needed = (c->num_nodes + count - 1) / count;
    grid.dims[d] = d + 1 < grid.num_dims ? 1 + test_random(seed, 4) : needed + test_random(seed, 2);
    grid.wraps[d] = test_random(seed, 2);
    count *= grid.dims[d];
  }
  int32_t *positions = DART_NEW(int32_t, count);
  require(positions);
  const int32_t sharing = test_random(seed, 4) ? 1 : 2;
  for (int32_t p = 0; p < count; p++)
    positions[p] = p / sharing;
  case_shuffle(positions, test_random(seed, 2) ? count : c->num_nodes, *seed);
  assert_ok(dart_network_new_grid("test", &grid, c->num_nodes, positions, &c->network));
  free(positions);
}

/* Leaves of any size, under a few spines, which a root may or may not join. */
static void make_switches(mesh_case_t *c, uint64_t *seed) {
  dart_buffer_t text = {0};
  const int32_t num_spines = 1 + test_random(seed, 3);
  const int32_t most = 1 + test_random(seed, 8);
  int32_t num_leaves = 0;
  for (int32_t n = 0, size = 0; n < c->num_nodes || num_leaves < num_spines; n += size) {
    size = test_random(seed, 2) ? most : 1 + test_random(seed, most);
    dart_buffer_printf(&text, "SwitchName=leaf%d Nodes=n[%d-%d]\n", num_leaves++, n, n + size - 1);
  }
  for (int32_t s = 0; s < num_spines; s++)
    dart_buffer_printf(&text, "SwitchName=spine%d Switches=leaf[%d-%d]\n", s,
                       s * num_leaves / num_spines, (s + 1) * num_leaves / num_spines - 1);
  if (test_random(seed, 4))
    dart_buffer_printf(&text, "SwitchName=root Switches=spine[0-%d]\n", num_spines - 1);
  case_use_switches(c, dart_buffer_text(&text), *seed);
  dart_buffer_release(&text);
}

static int32_t add_switch(dart_wiring_t *wiring) {
  char name[16];
  int32_t number = 0;
  snprintf(name, sizeof name, "s%d", wiring->switch_names.count);
  assert_ok(dart_wiring_switch(wiring, name, &number));
  return number;
}

/* From no links, so that each switch is a root, to many. Or switches that are wired as a torus. */
static void make_graph(mesh_case_t *c, uint64_t *seed) {
  dart_wiring_t wiring = {0};
  const int32_t width = 1 + test_random(seed, 5);
  const int32_t count = width * (1 + test_random(seed, 6));
  const int32_t kind = test_random(seed, 4);
  while (wiring.switch_names.count < count)
    add_switch(&wiring);
  for (int32_t left = kind < 3 ? kind * test_random(seed, count) : 0; left > 0; left--) {
    const int32_t from = test_random(seed, count);
    assert_ok(dart_wiring_link(&wiring, from, test_random(seed, count)));
  }
  for (int32_t s = 0; kind == 3 && s < count; s++) {
    assert_ok(dart_wiring_link(&wiring, s, s / width * width + (s + 1) % width));
    assert_ok(dart_wiring_link(&wiring, s, (s + width) % count));
  }
  const int32_t run = test_random(seed, 4);
  for (int32_t n = 0; n < c->num_nodes; n++) {
    assert_ok(dart_wiring_plug(&wiring, n, run > 0 ? n / run % count : test_random(seed, count)));
    if (kind == 2 && test_random(seed, 4) == 0)
      assert_ok(dart_wiring_plug(&wiring, n, test_random(seed, count)));
  }
  assert_ok(dart_wiring_finish(&wiring, DART_OK, "test", &c->network));
}

static void make_tori(mesh_case_t *c, uint64_t *seed) {
  dart_wiring_t wiring = {0};
  for (int32_t n = 0; n < c->num_nodes;) {
    const int32_t torus = add_switch(&wiring);
    dart_grid_t grid = {2, {1 + test_random(seed, 8)}, {true, true}};
    grid.dims[1] = 1 + test_random(seed, 3);
    assert_ok(dart_wiring_make_torus(&wiring, &grid));
    for (int32_t p = 0; p < grid.dims[0] * grid.dims[1] && n < c->num_nodes;
         p += 1 + (test_random(seed, 8) == 0)) {
      assert_ok(dart_wiring_plug(&wiring, n++, torus));
      assert_ok(dart_wiring_place(&wiring, p));
    }
  }
  assert_ok(dart_wiring_finish(&wiring, DART_OK, "test", &c->network));
}

static void map_many(uint64_t seed, void (*make_network)(mesh_case_t *, uint64_t *)) {
  for (int round = 0; round < num_rounds; round++) {
    mesh_case_t c = {0};
    make_mesh(&c, &seed);
    make_nodes(&c, &seed);
    if (make_network)
      make_network(&c, &seed);
    case_map(&c);
    if (round % 8 == 0) {
      int32_t *first = c.rank_at;
      c.rank_at = NULL;
      case_map(&c);
      assert_memory_equal(first, c.rank_at, (size_t)case_positions(&c) * sizeof *first);
      free(first);
    }
    case_release(&c);
  }
}

static void flat_networks(void **state) {
  (void)state;
  map_many(1, NULL);
}

static void grids(void **state) {
  (void)state;
  map_many(2, make_grid);
}

static void switch_trees(void **state) {
  (void)state;
  map_many(3, make_switches);
}

static void graphs_of_switches(void **state) {
  (void)state;
  map_many(4, make_graph);
}

static void several_tori(void **state) {
  (void)state;
  map_many(5, make_tori);
}

/* An argument gives the number of rounds, for a longer run. */
int main(int argc, char **argv) {
  if (argc > 1)
    num_rounds = (int)strtol(argv[1], NULL, 10);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(flat_networks), cmocka_unit_test(grids), cmocka_unit_test(switch_trees),
      cmocka_unit_test(graphs_of_switches), cmocka_unit_test(several_tori)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
