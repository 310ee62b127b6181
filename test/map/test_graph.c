/* The parts of the mapper that need no geometry, on a graph that is no lattice. */
#include "map/anneal.h"
#include "map/cost.h"
#include "map/map.h"
#include "support/test.h"

/*
 * Eight cliques of six vertices, with heavy edges of many weights. Vertex v is in clique v % 8, so
 * rank order splits them all. 24 medium edges join the cliques 2k and 2k + 1. Vertex 0 is a hub,
 * with a light edge to each vertex outside its pair of cliques. The best maps are thus known.
 */
enum {
  COUNT = 48,
  NUM_CLIQUES = 8,
  NODE_SIZE = 12
};
#define LIGHT (INT64_C(1) << 20)
#define MEDIUM (INT64_C(1) << 39)
#define HEAVY (INT64_C(1) << 40)

static int64_t weight_between(int32_t a, int32_t b) {
  if (a % NUM_CLIQUES == b % NUM_CLIQUES)
    return a == b ? 0 : HEAVY + (int64_t)a * b * LIGHT;
  if (a % NUM_CLIQUES / 2 == b % NUM_CLIQUES / 2)
    return (a / NUM_CLIQUES + b / NUM_CLIQUES) % 3 != 0 ? MEDIUM : 0;
  return a == 0 || b == 0 ? LIGHT : 0;
}

static int32_t first_edge[COUNT + 1];
static dart_edge_t edges[COUNT * COUNT];
static const dart_graph_t graph = {COUNT, first_edge, .edges = edges};

/* Four nodes of two NUMA domains each, on two switches. */
static int32_t node_of_rank[COUNT], numa_of_rank[COUNT];
static dart_map_ranks_t ranks = {COUNT, node_of_rank, .numa_of = numa_of_rank};
static dart_network_t *network;
static dart_map_target_t target;
static dart_arena_t arena;

/* The hub has 12 edges to the other node of its switch, and 24 to the other switch. */
static const dart_mesh_cost_t best = {36 * LIGHT, (12 * 2 + 24 * 4) * LIGHT, 24 * LIGHT,
                                      MEDIUM * 4 * 24};

static int set_up(void **state) {
  (void)state;
  for (int32_t v = 0, end = 0; v < COUNT; v++) {
    for (int32_t to = 0; to < COUNT; to++)
      if (weight_between(v, to) > 0)
        edges[end++] = (dart_edge_t){to, weight_between(v, to)};
    first_edge[v + 1] = end;
    node_of_rank[v] = v / NODE_SIZE;
    numa_of_rank[v] = v % NODE_SIZE / 6;
  }
  const char *path = test_write_file("topology.conf", "SwitchName=a Nodes=n[0-1]\n"
                                                      "SwitchName=b Nodes=n[2-3]\n"
                                                      "SwitchName=top Switches=a,b\n");
  assert_ok(dart_network_open(path, &network));
  ranks.network = network;
  assert_ok(dart_map_select_first(&ranks, COUNT, &arena, &target));
  return 0;
}

static int tear_down(void **state) {
  (void)state;
  dart_arena_release(&arena);
  dart_network_destroy(network);
  return 0;
}

static dart_mesh_cost_t cost_by_definition(const int32_t *rank_of) {
  dart_mesh_cost_t cost = {0};
  for (int32_t a = 0; a < COUNT; a++) {
    for (int32_t b = 0; b < a; b++) {
      const int64_t weight = weight_between(a, b);
      const bool share_node = rank_of[a] / NODE_SIZE == rank_of[b] / NODE_SIZE;
      const bool share_switch = rank_of[a] / NODE_SIZE / 2 == rank_of[b] / NODE_SIZE / 2;
      cost.cut += share_node ? 0 : weight;
      cost.hops += share_node ? 0 : weight * (share_switch ? 2 : 4);
      cost.switch_cut += share_switch ? 0 : weight;
      cost.numa_cut += share_node && rank_of[a] / 6 != rank_of[b] / 6 ? weight : 0;
    }
  }
  return cost;
}

/* Each of `count` labels must be used equally often. */
static void expect_even(const int32_t *label_of, int32_t count) {
  int32_t uses[COUNT] = {0};
  for (int32_t v = 0; v < COUNT; v++) {
    require(label_of[v] >= 0 && label_of[v] < count);
    require(++uses[label_of[v]] <= COUNT / count);
  }
}

static void costs_follow_their_definition(void **state) {
  (void)state;
  for (int32_t stride = 1; stride < COUNT; stride += 6) { /* coprime with COUNT */
    int32_t rank_of[COUNT];
    int32_t node_of[COUNT];
    for (int32_t v = 0; v < COUNT; v++) {
      rank_of[v] = v * stride % COUNT;
      node_of[v] = rank_of[v] / NODE_SIZE;
    }
    const dart_mesh_cost_t expected = cost_by_definition(rank_of);
    dart_mesh_cost_t cost = dart_map_cost(&graph, &target.nodes, node_of);
    cost.numa_cut = dart_map_numa_cut(&graph, &ranks, rank_of);
    assert_memory_equal(&cost, &expected, sizeof cost);
    assert_int_equal(dart_map_cut(&graph, node_of), expected.cut);
  }
  assert_fails(dart_map_check_range(INT64_MAX / 64, network), DART_ERR_INVAL, "overflow");
}

static void annealing_improves_on_rank_order(void **state) {
  (void)state;
  int32_t node_of[COUNT];
  for (int32_t v = 0; v < COUNT; v++)
    node_of[v] = v / NODE_SIZE;
  const int64_t before = dart_map_cost(&graph, &target.nodes, node_of).hops;
  assert_ok(dart_map_anneal(&graph, &target.nodes, 20000000, &arena, node_of));
  expect_even(node_of, 4);
  require(dart_map_cost(&graph, &target.nodes, node_of).hops < before / 2);
}

static void annealing_repairs_a_damaged_map(void **state) {
  (void)state;
  int32_t node_of[COUNT];
  for (int32_t v = 0; v < COUNT; v++) /* the first two vertices of each clique are misplaced */
    node_of[v] = (v % NUM_CLIQUES / 2 + (v < 2 * NUM_CLIQUES ? 1 + v / NUM_CLIQUES : 0)) % 4;
  assert_ok(dart_map_anneal(&graph, &target.nodes, 2000000, &arena, node_of));
  expect_even(node_of, 4);
  assert_int_equal(dart_map_cost(&graph, &target.nodes, node_of).hops, best.hops);
}

static void polishing_finds_the_best_cut(void **state) {
  (void)state;
  int32_t node_of[COUNT];
  for (int32_t v = 0; v < COUNT; v++)
    node_of[v] = v / NODE_SIZE;
  int64_t cut = dart_map_cut(&graph, node_of);
  assert_ok(dart_map_polish(&graph, 4, NULL, 0, 100000000, node_of, &cut));
  expect_even(node_of, 4);
  assert_int_equal(cut, best.cut);
  assert_int_equal(dart_map_cut(&graph, node_of), best.cut);
}

static void the_numa_step_keeps_cliques_together(void **state) {
  (void)state;
  int32_t node_of[COUNT];
  int32_t rank_of[COUNT];
  for (int32_t v = 0; v < COUNT; v++)
    node_of[v] = v % NUM_CLIQUES / 2;
  assert_ok(dart_map_assign_ranks(&graph, &target, node_of, NULL, NULL, 1000000, rank_of));
  expect_even(rank_of, COUNT);
  const dart_mesh_cost_t cost = cost_by_definition(rank_of);
  assert_memory_equal(&cost, &best, sizeof cost);
}

static int64_t fixed_work(void *state, const dart_map_nodes_t *nodes, dart_mesh_effort_t effort) {
  (void)state, (void)nodes, (void)effort;
  return 100000000;
}

static dart_ret_t polish(void *state, const dart_map_nodes_t *nodes, int64_t work, int32_t *node_of,
                         dart_mesh_cost_t *cost) {
  (void)state;
  DART_TRY(dart_map_polish(&graph, nodes->count, NULL, 0, work, node_of, &cost->cut));
  *cost = dart_map_cost(&graph, nodes, node_of);
  return DART_OK;
}

static void a_mapper_needs_two_functions(void **state) {
  (void)state;
  const dart_mapper_t mapper = {.work = fixed_work, .place = polish};
  int32_t rank_of[COUNT];
  dart_mesh_report_t report;
  assert_ok(
      dart_map_graph(&mapper, NULL, &graph, &ranks, DART_MESH_EFFORT_DEFAULT, rank_of, &report));
  expect_even(rank_of, COUNT);
  const dart_mesh_cost_t cost = cost_by_definition(rank_of);
  assert_memory_equal(&cost, &best, sizeof cost);
  assert_memory_equal(&report.cost, &best, sizeof best);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(costs_follow_their_definition),
                                     cmocka_unit_test(annealing_improves_on_rank_order),
                                     cmocka_unit_test(annealing_repairs_a_damaged_map),
                                     cmocka_unit_test(polishing_finds_the_best_cut),
                                     cmocka_unit_test(the_numa_step_keeps_cliques_together),
                                     cmocka_unit_test(a_mapper_needs_two_functions)};
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
