/* Maps whose best cost is known, and the mapper's refusals. */
#include "base/buffer.h"
#include "mesh_case.h"

static void use_network(mesh_case_t *c, const char *shape) {
  assert_ok(dart_network_open(shape, &c->network));
}

/* Leaves of `size` hosts, under spines of `leaves` leaves, under a root. */
static void use_tree(mesh_case_t *c, int32_t size, int32_t leaves) {
  dart_buffer_t text = {0};
  const int32_t num_leaves = c->num_nodes / size;
  for (int32_t l = 0; l < num_leaves; l++)
    dart_buffer_printf(&text, "SwitchName=l%d Nodes=n[%d-%d]\n", l, l * size, l * size + size - 1);
  for (int32_t s = 0; s < num_leaves / leaves; s++)
    dart_buffer_printf(&text, "SwitchName=s%d Switches=l[%d-%d]\n", s, s * leaves,
                       s * leaves + leaves - 1);
  dart_buffer_printf(&text, "SwitchName=root Switches=s[0-%d]\n", num_leaves / leaves - 1);
  case_use_switches(c, dart_buffer_text(&text), 7);
  dart_buffer_release(&text);
}

/* Maps a case, and releases it. */
static dart_mesh_report_t report_of(mesh_case_t *c) {
  case_map(c);
  const dart_mesh_report_t report = c->report;
  case_release(c);
  return report;
}

static void short_rings_have_no_extra_edges(void **state) {
  (void)state;
  mesh_case_t c = {.dims = {2, 1, 3}, .periods = {1, 1, 1}};
  case_add_nodes(&c, 6, 1, 1);
  assert_int_equal(report_of(&c).cost.cut, 3 + 2 * 3);
}

static void a_mesh_without_dimensions_has_one_position(void **state) {
  (void)state;
  mesh_case_t c = {0};
  case_add_nodes(&c, 2, 2, 1);
  case_map(&c);
  assert_int_equal(c.rank_at[0], 0);
  case_release(&c);
}

static void shuffled_ranks_are_gathered(void **state) {
  (void)state;
  mesh_case_t c = {.dims = {50, 48}};
  case_add_nodes(&c, 50, 48, 1);
  case_shuffle_ranks(&c, 1);
  const dart_mesh_report_t report = report_of(&c);
  assert_int_equal(report.cost.cut, 602);
  assert_int_equal(report.lower_bound, 602);
}

static void weights_stretch_the_parts(void **state) {
  (void)state;
  mesh_case_t c = {.dims = {16, 16}, .weights = {4, 1}, .has_weights = true};
  case_add_nodes(&c, 16, 16, 1);
  assert_int_equal(report_of(&c).cost.cut, 4 * 16 + 7 * 16); /* boxes of 8x2 */
}

static void parts_close_short_rings(void **state) {
  (void)state;
  mesh_case_t c = {.dims = {12, 6, 12}, .periods = {1, 1, 1}};
  case_add_nodes(&c, 16, 54, 1);
  assert_int_equal(report_of(&c).cost.cut, 16 * 2 * 18); /* boxes of 3x6x3 */
}

static void polishing_finds_what_no_slicing_does(void **state) {
  (void)state;
  mesh_case_t c = {.dims = {5, 3, 8}, .periods = {1, 1, 1}};
  case_add_nodes(&c, 6, 20, 1);
  const dart_mesh_report_t report = report_of(&c);
  assert_int_equal(report.cost.cut, 108);
  assert_int_equal(report.lower_bound, 108);
}

static void more_effort_is_no_worse(void **state) {
  (void)state;
  mesh_case_t c = {.dims = {7, 5}};
  case_add_nodes(&c, 5, 7, 2);
  use_network(&c, "mesh:3x2");
  case_map(&c);
  const int64_t by_default = c.report.cost.hops;
  c.effort = DART_MESH_EFFORT_MAX;
  require(report_of(&c).cost.hops <= by_default);
}

static void numa_domains_get_boxes(void **state) {
  (void)state;
  mesh_case_t c = {.dims = {8, 8, 8}};
  case_add_nodes(&c, 8, 64, 8);
  const dart_mesh_report_t report = report_of(&c);
  assert_int_equal(report.cost.cut, 3 * 64);
  assert_int_equal(report.cost.numa_cut, 8 * 3 * 16);
}

static void one_node_is_still_divided(void **state) {
  (void)state;
  mesh_case_t c = {.dims = {4, 12}};
  case_add_nodes(&c, 1, 48, 3);
  assert_int_equal(report_of(&c).cost.numa_cut, 8);
}

static void switches_get_boxes_of_boxes(void **state) {
  (void)state;
  mesh_case_t c = {.dims = {32, 32, 16}, .periods = {1, 1, 1}};
  case_add_nodes(&c, 256, 64, 1);
  use_tree(&c, 16, 4);
  const dart_mesh_cost_t cost = report_of(&c).cost;
  assert_int_equal(cost.cut, 12288);
  assert_int_equal(cost.switch_cut, 4096);
  assert_int_equal(cost.hops, 2 * (12288 + 4096 + 2048)); /* a spine holds 16x16x16 */
}

static void ragged_parts_keep_to_their_switches(void **state) {
  (void)state;
  mesh_case_t c = {.dims = {50, 48}};
  case_add_nodes(&c, 50, 48, 1);
  use_tree(&c, 10, 5);
  const dart_mesh_cost_t cost = report_of(&c).cost;
  assert_int_equal(cost.cut, 602);
  assert_in_range(cost.switch_cut, 1, 160); /* five parts of 480 cut 128; a random map cuts 490 */
}

static void switches_that_are_wired_as_a_torus_get_a_fold(void **state) {
  (void)state;
  dart_buffer_t text = {0};
  dart_buffer_append_text(&text, "{\"format\": \"dart-network\", \"version\": 1, \"switches\": [");
  for (int s = 0; s < 30; s++)
    dart_buffer_printf(&text, "{\"name\": \"s%d\", \"hosts\": \"n%d\", \"links\": \"s%d,s%d\"}%s",
                       s, s, s / 6 * 6 + (s + 1) % 6, (s + 6) % 30, s < 29 ? "," : "]}");
  mesh_case_t c = {.dims = {12, 10}, .periods = {1, 1}};
  case_add_nodes(&c, 30, 4, 1);
  case_use_switches(&c, dart_buffer_text(&text), 5);
  dart_buffer_release(&text);
  assert_int_equal(report_of(&c).cost.hops, 3 * 120);
}

static void a_plane_folds_into_a_torus(void **state) {
  (void)state;
  mesh_case_t c = {.dims = {16, 4}, .periods = {1, 1}};
  case_add_nodes(&c, 64, 1, 1);
  use_network(&c, "torus:4x4x4");
  assert_int_equal(report_of(&c).cost.hops, 128);
}

/* A box of the torus that straddles its wrap, with the hosts in any order. */
static void a_part_of_a_torus_is_found(void **state) {
  (void)state;
  const dart_grid_t grid = {2, {10, 12}, {true, true}};
  int32_t positions[24];
  for (int32_t n = 0; n < 24; n++)
    positions[n] = (8 + n / 6) % 10 * 12 + (9 + n % 6) % 12;
  case_shuffle(positions, 24, 3);
  mesh_case_t c = {.dims = {18, 12}};
  case_add_nodes(&c, 24, 9, 1);
  assert_ok(dart_network_new_grid("test", &grid, 24, positions, &c.network));
  assert_int_equal(report_of(&c).cost.hops, 5 * 12 + 3 * 18);
}

static void a_ragged_part_of_a_torus_beats_rank_order(void **state) {
  (void)state;
  mesh_case_t c = {.dims = {14, 16}};
  case_add_nodes(&c, 56, 4, 1);
  use_network(&c, "torus:10x10");
  const dart_mesh_report_t report = report_of(&c);
  require(3 * report.cost.hops < report.rank_order.hops);
}

static void a_small_mesh_takes_the_largest_nodes(void **state) {
  (void)state;
  mesh_case_t c = {.dims = {4, 8}};
  case_add_nodes(&c, 1, 16, 1);
  case_add_nodes(&c, 8, 4, 1);
  case_add_nodes(&c, 1, 16, 1);
  const dart_mesh_report_t report = report_of(&c);
  assert_int_equal(report.cost.cut, 4);
  assert_int_equal(report.lower_bound, 4);
}

static void no_switch_needs_to_join_the_nodes(void **state) {
  (void)state;
  mesh_case_t c = {.dims = {2, 4}};
  case_add_nodes(&c, 4, 2, 1);
  case_use_switches(&c, "SwitchName=s0 Nodes=a,b\nSwitchName=s1 Nodes=c,d\n", 1);
  assert_int_equal(report_of(&c).cost.switch_cut, 2);
}

/* case_map checks that rank 0 stays. Here shifts and swaps must make that cost nothing. */
static void keeping_rank_zero_is_mostly_free(void **state) {
  (void)state;
  mesh_case_t c = {.dims = {3, 3}, .periods = {1, 1}};
  case_add_nodes(&c, 1, 8, 2);
  case_add_nodes(&c, 1, 1, 1);
  assert_int_equal(report_of(&c).cost.numa_cut, 6);
  for (uint64_t seed = 1; seed <= 8; seed++) {
    c = (mesh_case_t){.dims = {16, 16}};
    case_add_nodes(&c, 16, 16, 4);
    case_shuffle(c.node_of, c.num_ranks, seed);
    for (int32_t r = 0, seen[16] = {0}; r < c.num_ranks; r++)
      c.numa_of[r] = (int32_t)(seen[c.node_of[r]]++ + seed) % 4;
    if (seed % 2)
      use_tree(&c, 4, 2);
    else
      use_network(&c, "torus:4x4");
    const dart_mesh_cost_t cost = report_of(&c).cost;
    assert_int_equal(cost.hops, seed % 2 ? 2 * (96 + 32 + 16) : 96);
    assert_int_equal(cost.numa_cut, 16 * 8);
  }
}

static void a_small_mesh_stays_on_one_switch(void **state) {
  (void)state;
  mesh_case_t c = {.dims = {4, 4}};
  case_add_nodes(&c, 16, 4, 1);
  use_tree(&c, 4, 2);
  const dart_mesh_report_t report = report_of(&c);
  assert_int_equal(report.cost.switch_cut, 0);
  require(report.rank_order.switch_cut > 0);
}

static void a_job_supplies_nodes_and_domains(void **state) {
  (void)state;
  static const char *const cpus[] = {"0", "4", "1", "5", "2", "6", "3", "7"};
  dart_job_t *job = NULL;
  assert_ok(dart_job_describe("package:2 numa:1 core:4 pu:1", 3, 8, cpus, 1000, &job));
  dart_unit_t units[16]; /* the last two nodes, alternating */
  for (int r = 0; r < 16; r++)
    units[r] = 8 + r % 2 * 8 + r / 2;
  const dart_mesh_t mesh = {.num_dims = 2, .dims = (const int[]){4, 4}};
  int rank_at[16];
  dart_mesh_report_t report;
  assert_ok(dart_mesh_map(job, 16, units, &mesh, DART_MESH_EFFORT_DEFAULT, rank_at, &report));
  assert_int_equal(report.rank_order.cut, 12);
  assert_int_equal(report.cost.cut, 4);
  assert_int_equal(report.cost.numa_cut, 4);

  assert_ok(dart_mesh_map(job, 24, NULL, &mesh, DART_MESH_EFFORT_DEFAULT, rank_at, NULL));
  assert_fails(dart_mesh_map(job, 25, NULL, &mesh, 0, rank_at, NULL), DART_ERR_INVAL, "24 ranks");
  assert_fails(dart_mesh_map(job, 16, NULL, NULL, 0, rank_at, NULL), DART_ERR_INVAL,
               "mesh is NULL");
  units[3] = 24;
  assert_fails(dart_mesh_map(job, 16, units, &mesh, 0, rank_at, NULL), DART_ERR_INVAL, "24");
  dart_job_destroy(job);
}

static void bad_requests_are_refused(void **state) {
  (void)state;
  static const int ones[DART_LIMIT_MESH_DIMS + 1] = {1};
  const struct {
    dart_mesh_t mesh;
    const char *words;
  } meshes[] = {
      {{.num_dims = -1}, "not -1"},
      {{.num_dims = DART_LIMIT_MESH_DIMS + 1, .dims = ones}, "limit of 64 dimensions"},
      {{.num_dims = 1}, "NULL"},
      {{.num_dims = 2, .dims = (const int[]){2, 0}}, "dimension 1 of the mesh has size 0"},
      {{.num_dims = 2, .dims = (const int[]){65536, 65536}}, "limit of 16777216 positions"},
      {{.num_dims = 3, .dims = (const int[]){2, INT32_MAX, INT32_MAX}}, "limit of 16777216"},
      {{.num_dims = 1, .dims = ones, .weights = (const int[]){-1}}, "weight -1"},
      {{.num_dims = 1, .dims = ones, .weights = (const int[]){1000001}}, "limit of 1000000"},
      {{.num_dims = 1, .dims = (const int[]){5}}, "5 positions, but there are only 4 ranks"}};
  int32_t node_of[] = {0, 0, 1, 2};
  dart_map_ranks_t ranks = {.count = 4, .node_of = node_of};
  int32_t rank_at[4];
  for (size_t i = 0; i < DART_COUNT_OF(meshes); i++)
    assert_fails(dart_mesh_map_ranks(&ranks, &meshes[i].mesh, 0, rank_at, NULL), DART_ERR_INVAL,
                 meshes[i].words);

  const dart_mesh_t line = {.num_dims = 1, .dims = (const int[]){4}};
  assert_fails(dart_mesh_map_ranks(&ranks, &line, 7, rank_at, NULL), DART_ERR_INVAL, "effort");
  dart_network_t *network = NULL;
  assert_ok(dart_network_open("mesh:2", &network));
  ranks.network = network;
  assert_fails(dart_mesh_map_ranks(&ranks, &line, 0, rank_at, NULL), DART_ERR_INVAL,
               "rank 3 is on node 2, but the network has 2 nodes");
  dart_network_destroy(network);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(short_rings_have_no_extra_edges),
      cmocka_unit_test(a_mesh_without_dimensions_has_one_position),
      cmocka_unit_test(shuffled_ranks_are_gathered),
      cmocka_unit_test(weights_stretch_the_parts),
      cmocka_unit_test(parts_close_short_rings),
      cmocka_unit_test(polishing_finds_what_no_slicing_does),
      cmocka_unit_test(more_effort_is_no_worse),
      cmocka_unit_test(numa_domains_get_boxes),
      cmocka_unit_test(one_node_is_still_divided),
      cmocka_unit_test(switches_get_boxes_of_boxes),
      cmocka_unit_test(ragged_parts_keep_to_their_switches),
      cmocka_unit_test(switches_that_are_wired_as_a_torus_get_a_fold),
      cmocka_unit_test(a_plane_folds_into_a_torus),
      cmocka_unit_test(a_part_of_a_torus_is_found),
      cmocka_unit_test(a_ragged_part_of_a_torus_beats_rank_order),
      cmocka_unit_test(a_small_mesh_takes_the_largest_nodes),
      cmocka_unit_test(no_switch_needs_to_join_the_nodes),
      cmocka_unit_test(keeping_rank_zero_is_mostly_free),
      cmocka_unit_test(a_small_mesh_stays_on_one_switch),
      cmocka_unit_test(a_job_supplies_nodes_and_domains),
      cmocka_unit_test(bad_requests_are_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
