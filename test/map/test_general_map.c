/* The mapper for any graph. The meshes' cases lend it their ranks and networks. */
#include <stdio.h>

#include "map/general/map.h"
#include "map/traffic/traffic.h"
#include "mesh_case.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
void *__real_calloc(size_t count, size_t size);

static int64_t until_failure = -1;

void *__wrap_calloc(size_t count, size_t size) {
  return until_failure-- == 0 ? NULL : __real_calloc(count, size);
}
// NOLINTEND(bugprone-reserved-identifier)

typedef struct {
  mesh_case_t machine;
  int32_t count;
  dart_flows_t flows;
  dart_graph_t graph;
  dart_graph_map_t map;
  dart_arena_t arena;
} case_t;

static void add_flow(case_t *c, int32_t from, int32_t to, int64_t weight) {
  assert_ok(dart_flows_add(&c->flows, from, to, weight));
}

/* `lines` has a letter for each axis: open, periodic or all-to-all. */
static void add_grid(case_t *c, const char *lines, const int32_t *dims, const int64_t *weights) {
  c->count = 1;
  for (size_t a = 0; lines[a]; a++)
    c->count *= dims[a];
  for (int32_t a = 0, stride = 1; lines[a]; stride *= dims[a++]) {
    for (int32_t v = 0; v < c->count; v++) {
      const int32_t at = v / stride % dims[a];
      for (int32_t to = at + 1; to < dims[a]; to++)
        if (to == at + 1 || lines[a] == 'a' || (lines[a] == 'p' && to - at == dims[a] - 1))
          add_flow(c, v, v + (to - at) * stride, weights[a]);
    }
  }
}

static void shuffle(case_t *c) {
  int32_t *name = NULL;
  assert_ok(DART_ARENA_ALLOC(&c->arena, name, c->count));
  for (int32_t v = 0; v < c->count; v++)
    name[v] = v;
  case_shuffle(name, c->count, 7);
  for (dart_flow_t *flow = c->flows.at; flow < c->flows.at + c->flows.count; flow++)
    *flow = (dart_flow_t){name[flow->from], name[flow->to], flow->weight};
}

static void expect_cost(const case_t *c, const int32_t *rank_of, const dart_mesh_cost_t *reported) {
  const mesh_case_t *machine = &c->machine;
  dart_mesh_cost_t cost = {0};
  for (int32_t f = 0; f < c->flows.count; f++) {
    const dart_flow_t flow = c->flows.at[f];
    const int32_t a = rank_of ? rank_of[flow.from] : flow.from;
    const int32_t b = rank_of ? rank_of[flow.to] : flow.to;
    if (machine->node_of[a] == machine->node_of[b]) {
      cost.numa_cut += flow.weight * (machine->numa_of[a] != machine->numa_of[b]);
      continue;
    }
    cost.cut += flow.weight;
    cost.hops +=
        flow.weight *
        (machine->network
             ? dart_network_hops_between(machine->network, machine->node_of[a], machine->node_of[b])
             : 2);
  }
  assert_int_equal(reported->cut, cost.cut);
  assert_int_equal(reported->hops, cost.hops);
  assert_int_equal(reported->numa_cut, cost.numa_cut);
}

static dart_ret_t try_map(case_t *c, dart_graph_map_t *map) {
  const dart_map_ranks_t ranks = case_ranks(&c->machine);
  DART_TRY(dart_flows_to_graph(c->flows.at, c->flows.count, c->count, &c->arena, &c->graph));
  return dart_graph_map_ranks(&ranks, &c->graph, c->machine.effort, &c->arena, map);
}

/* Maps it, and checks what every map promises. */
static dart_mesh_cost_t map(case_t *c) {
  assert_ok(try_map(c, &c->map));
  const dart_mesh_report_t *report = &c->map.report;
  bool *is_taken = NULL;
  assert_ok(DART_ARENA_ALLOC(&c->arena, is_taken, c->machine.num_ranks));
  for (int32_t v = 0; v < c->count; v++) {
    assert_in_range(c->map.rank_of[v], 0, c->machine.num_ranks - 1);
    require(!is_taken[c->map.rank_of[v]]);
    is_taken[c->map.rank_of[v]] = true;
  }
  assert_int_equal(c->map.rank_of[0], 0);
  expect_cost(c, c->map.rank_of, &report->cost);
  expect_cost(c, NULL, &report->rank_order);
  const bool is_on_grid = c->machine.network && dart_network_is_grid(c->machine.network);
  require(is_on_grid ? report->cost.hops <= report->rank_order.hops
                     : report->cost.cut <= report->rank_order.cut);
  require(report->lower_bound <= report->cost.cut);
  return report->cost;
}

static void release(case_t *c) {
  case_release(&c->machine);
  free(c->flows.at);
  dart_arena_release(&c->arena);
}

static void expect_pattern(case_t *c, const char *expected) {
  dart_buffer_t text = {0};
  require(c->map.grid.num_axes > 0);
  dart_graph_map_name_pattern(&c->map, true, &text);
  test_expect_text(&text, expected);
}

static void expect_verdict(case_t *c, const char *expected) {
  dart_buffer_t text = {0};
  dart_graph_map_judge(&c->map, &text);
  test_expect_text(&text, expected);
}

static void hidden_grids(void **state) {
  (void)state;
  static const struct {
    const char *lines;
    int32_t dims[4];
    int64_t weights[4];
    int32_t node_size;
    int64_t cut;
    const char *pattern;
  } grids[] = {
      {"ooo", {8, 16, 8}, {1, 1, 1}, 64, 448, "a 16x8x8 grid"},
      {"ppp", {4, 4, 4}, {5, 5, 5}, 8, 480, "a periodic 4x4x4 grid"},
      {"pop", {3, 8, 6}, {100, 10, 1}, 24, 144, "a partly periodic 8x6x3 grid"},
      {"aa", {12, 14}, {7, 6}, 28, 14 * 66 * 7 - 6 * 14 * 7, "a 14x12 grid of all-to-all lines"},
      {"p", {40}, {3}, 10, 12, "a ring of 40"},
      {"oo", {2, 12}, {1, 1}, 6, 6, "a 12x2 grid"}};
  for (size_t i = 0; i < DART_COUNT_OF(grids); i++) {
    case_t c = {0};
    add_grid(&c, grids[i].lines, grids[i].dims, grids[i].weights);
    shuffle(&c);
    case_add_nodes(&c.machine, c.count / grids[i].node_size, grids[i].node_size, 1);
    assert_int_equal(map(&c).cut, grids[i].cut);
    char pattern[128];
    snprintf(pattern, sizeof pattern, "%s, with 100%% of the bytes", grids[i].pattern);
    expect_pattern(&c, pattern);
    release(&c);
  }
}

static void a_grid_in_noise(void **state) {
  (void)state;
  case_t c = {0};
  add_grid(&c, "oo", (int32_t[]){16, 16}, (int64_t[]){1000, 1000});
  for (int32_t v = 1; v < c.count; v++)
    add_flow(&c, 0, v, 20);
  shuffle(&c);
  case_add_nodes(&c.machine, 16, 16, 1);
  assert_int_equal(map(&c).cut, 96 * 1000 + 240 * 20);
  expect_pattern(&c, "a 16x16 grid, with 99% of the bytes");
  release(&c);
}

/* Groups of random heavy edges, of which the i-th is the i-th node's size, in a ring of light ones.
 */
static void add_groups(case_t *c, int64_t light) {
  uint64_t seed = 1;
  c->count = c->machine.num_ranks;
  for (int32_t first = 0, end = 0; first < c->count; first = end) {
    while (end < c->count && c->machine.node_of[end] == c->machine.node_of[first])
      end++;
    for (int32_t v = first + 1; v < end; v++)
      for (int i = 0; i < 3; i++)
        add_flow(c, v, first + test_random(&seed, v - first), 50 + test_random(&seed, 50));
    add_flow(c, end - 1, end % c->count, light);
  }
}

static void planted_groups(void **state) {
  (void)state;
  for (int64_t light = 0; light < 2; light++) {
    case_t c = {0};
    case_add_nodes(&c.machine, 12, 24, 1);
    add_groups(&c, light);
    shuffle(&c);
    assert_int_equal(map(&c).cut, 12 * light);
    assert_int_equal(c.map.grid.num_axes, 0);
    dart_graph_map_t again;
    assert_ok(try_map(&c, &again));
    assert_memory_equal(again.rank_of, c.map.rank_of, (size_t)c.count * sizeof *again.rank_of);
    release(&c);
  }
}

static void the_hierarchy(void **state) {
  (void)state;
  case_t c = {0};
  case_add_nodes(&c.machine, 16, 8, 1);
  add_groups(&c, 1);
  shuffle(&c);
  case_release(&c.machine);
  c.machine = (mesh_case_t){0};
  case_add_nodes(&c.machine, 8, 16, 2);
  case_use_switches(
      &c.machine, "SwitchName=a Nodes=n[0-3]\nSwitchName=b Nodes=n[4-7]\nSwitchName=t Switches=a,b",
      3);
  const dart_mesh_cost_t cost = map(&c);
  assert_int_equal(cost.cut, 8);
  assert_int_equal(cost.switch_cut, 2);
  assert_int_equal(cost.numa_cut, 8);
  release(&c);
}

static void a_torus(void **state) {
  (void)state;
  case_t c = {0};
  case_add_nodes(&c.machine, 16, 8, 1);
  assert_ok(dart_network_open("torus:4x4", &c.machine.network));
  add_groups(&c, 1);
  shuffle(&c);
  assert_int_equal(map(&c).hops, 16);
  release(&c);
}

static void nothing_to_gain(void **state) {
  (void)state;
  for (int64_t weight = 0; weight < 2; weight++) {
    case_t c = {0};
    add_grid(&c, "a", (int32_t[]){48}, &weight);
    case_add_nodes(&c.machine, 4, 12, 2);
    map(&c);
    for (int32_t v = 0; v < c.count; v++)
      assert_int_equal(c.map.rank_of[v], v);
    expect_verdict(&c, weight ? "No order gains, so rank order is kept."
                              : "There is no traffic, and no order gains, so rank order is kept.");
    release(&c);
  }
}

static void petabytes(void **state) {
  (void)state;
  case_t c = {0};
  add_grid(&c, "oo", (int32_t[]){4, 4}, (int64_t[]){INT64_C(1) << 50, INT64_C(1) << 50});
  case_add_nodes(&c.machine, 4, 4, 1);
  assert_int_equal(map(&c).cut, INT64_C(8) << 50);
  expect_verdict(&c, "The new order cuts the traffic between nodes by 33%.");
  release(&c);
}

static void draw_case(case_t *c, uint64_t *seed) {
  const int32_t num_nodes = 1 + test_random(seed, 9);
  for (int32_t n = 0; n < num_nodes; n++)
    case_add_nodes(&c->machine, 1, 1 + test_random(seed, 12), 1 + test_random(seed, 3));
  const int32_t network = test_random(seed, 4);
  if (network == 1)
    case_use_switches(&c->machine,
                      "SwitchName=a Nodes=n[0-2]\nSwitchName=b Nodes=n[3-8]\n"
                      "SwitchName=t Switches=a,b",
                      *seed);
  if (network > 1)
    assert_ok(dart_network_open(network == 2 ? "torus:3x3" : "mesh:2x5", &c->machine.network));
  if (test_random(seed, 2))
    case_shuffle_ranks(&c->machine, *seed);
  c->count = c->machine.num_ranks - test_random(seed, 2) * test_random(seed, c->machine.num_ranks);
  const int32_t bits = 1 + test_random(seed, 40);
  const int32_t hubs = 1 + test_random(seed, c->count);
  for (int32_t e = test_random(seed, 4 * c->count); e > 0; e--)
    add_flow(c, test_random(seed, hubs), test_random(seed, c->count),
             INT64_C(1) << test_random(seed, bits));
}

static void random_graphs(void **state) {
  (void)state;
  uint64_t seed = 5;
  for (int i = 0; i < 150; i++) {
    case_t c = {0};
    draw_case(&c, &seed);
    const dart_mesh_cost_t usual = map(&c);
    c.machine.effort = DART_MESH_EFFORT_MAX;
    if (c.count < 12 && !c.machine.network)
      require(map(&c).cut <= usual.cut);
    release(&c);
  }
}

static void too_few_ranks(void **state) {
  (void)state;
  case_t c = {.count = 5};
  case_add_nodes(&c.machine, 2, 2, 1);
  assert_fails(try_map(&c, &c.map), DART_ERR_INVAL, "has 5 ranks, but there are only 4");
  release(&c);
}

static void lack_of_memory(void **state) {
  (void)state;
  case_t c = {0};
  add_grid(&c, "op", (int32_t[]){5, 7}, (int64_t[]){2, 3});
  shuffle(&c);
  case_add_nodes(&c.machine, 2, 13, 2);
  case_add_nodes(&c.machine, 1, 9, 1);
  assert_ok(dart_network_open("mesh:3", &c.machine.network));
  for (int64_t turn = 0; until_failure < 0; turn += 1 + turn / 16) {
    dart_arena_release(&c.arena);
    until_failure = turn;
    const dart_ret_t result = try_map(&c, &c.map);
    assert_int_equal(result, until_failure < 0 ? DART_ERR_NOMEM : DART_OK);
  }
  until_failure = -1;
  release(&c);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(hidden_grids),   cmocka_unit_test(a_grid_in_noise),
      cmocka_unit_test(planted_groups), cmocka_unit_test(the_hierarchy),
      cmocka_unit_test(a_torus),        cmocka_unit_test(nothing_to_gain),
      cmocka_unit_test(petabytes),      cmocka_unit_test(random_graphs),
      cmocka_unit_test(too_few_ranks),  cmocka_unit_test(lack_of_memory)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
