/* The network description: hops, groups, binding, and its packed form. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "network/network_support.h"
#include "network/sources/formats.h"

static dart_network_t *opened(const char *shape) {
  dart_network_t *network = NULL;
  assert_ok(dart_network_open(shape, &network));
  return network;
}

static void test_shapes_have_their_distances(void **state) {
  (void)state;
  dart_network_t *torus = opened("torus:8x4x3");
  dart_network_t *mesh = opened("Mesh: 8 X 4 x 3");
  dart_network_t *flat = opened("flat");
  dart_network_kind_t kind = DART_NETWORK_FLAT;
  const char *source = NULL;
  int num_hosts = 0;
  assert_ok(dart_network_describe(torus, &kind, &source, &num_hosts));
  assert_int_equal(kind, DART_NETWORK_TORUS);
  assert_string_equal(source, "stated");
  assert_int_equal(num_hosts, 96);
  assert_int_equal(hops(torus, "0", "95"), 3);
  assert_int_equal(hops(torus, "0", "55"), 4 + 2 + 1);
  assert_int_equal(hops(mesh, "0", "95"), 7 + 3 + 2);
  assert_int_equal(hops(flat, "3", "700"), 2);
  assert_int_equal(hops(flat, "3", "3"), 0);
  assert_fails(dart_network_hops(torus, "0", "96", &num_hosts), DART_ERR_NOTFOUND, "from 0 to 95");
  for (int32_t i = 1; i < mesh->num_hosts; i++)
    assert_int_equal(
        dart_network_hops_between(mesh, mesh->hosts_in_order[i - 1], mesh->hosts_in_order[i]), 1);
  dart_network_destroy(torus);
  dart_network_destroy(mesh);
  dart_network_destroy(flat);
}

static void test_bad_shapes_are_refused(void **state) {
  (void)state;
  static const char *const cases[][2] = {{"torus:", "expected sizes"},
                                         {"torus:8x", "expected sizes"},
                                         {"mesh:8,8", "expected sizes"},
                                         {"mesh:4x0", "at least 1"},
                                         {"torus:2000x2000", "limit of 1048576 hosts"},
                                         {"torus:99999999999999999999x9", "limit of 1048576"},
                                         {"mesh:2x2x2x2x2x2x2x2x2x2", "limit of 8 dimensions"}};
  dart_network_t *network = NULL;
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++)
    assert_fails(dart_network_open(cases[i][0], &network), DART_ERR_INVAL, cases[i][1]);
  assert_null(network);
}

static int32_t hops_in_fat_tree(int32_t a, int32_t b, int32_t width, int32_t hosts_a_leaf) {
  if (a / hosts_a_leaf == b / hosts_a_leaf)
    return a == b ? 0 : 2;
  return a / (width * hosts_a_leaf) == b / (width * hosts_a_leaf) ? 4 : 6;
}

static void test_a_fat_tree_has_leaves_and_pods(void **state) {
  (void)state;
  dart_network_t *network = fat_tree(2, 2, 2);
  expect_groups(network, "core0-0(pod0-0(leaf0-0(0 1) leaf0-1(2 3)) "
                         "pod1-0(leaf1-0(4 5) leaf1-1(6 7)))");
  for (int32_t a = 0; a < 8; a++)
    for (int32_t b = 0; b < 8; b++)
      assert_int_equal(dart_network_hops_between(network, a, b), hops_in_fat_tree(a, b, 2, 2));
  dart_network_destroy(network);
}

static void test_a_stray_host_on_a_spine_keeps_the_pods(void **state) {
  (void)state;
  dart_network_t *network = network_of(
      "{\"format\": \"dart-network\", \"version\": 1, \"switches\": ["
      "{\"name\": \"a\", \"hosts\": \"a[1-8]\"}, {\"name\": \"b\", \"hosts\": \"b[1-2]\"},"
      "{\"name\": \"c\", \"hosts\": \"c[1-2]\"}, {\"name\": \"d\", \"hosts\": \"d[1-2]\"},"
      "{\"name\": \"p\", \"links\": \"a,b\"}, {\"name\": \"q\", \"links\": \"c,d\"},"
      "{\"name\": \"top\", \"links\": \"p,q\", \"hosts\": \"manager\"}]}");
  expect_groups(network, "top(p(a(0 1 2 3 4 5 6 7) b(8 9)) q(c(10 11) d(12 13)) top(14))");
  dart_network_destroy(network);
}

static void test_hosts_forward_nothing(void **state) {
  (void)state;
  dart_network_t *network = network_of("SwitchName=a Nodes=n1,n2,both\n"
                                       "SwitchName=b Nodes=both,n3\n");
  assert_int_equal(hops(network, "n1", "both"), 2);
  assert_int_equal(hops(network, "n3", "both"), 2);
  assert_int_equal(hops(network, "n1", "n3"), -1);
  expect_groups(network, "a(0 1 2) b(3)");
  dart_network_destroy(network);
}

enum {
  MOST_SWITCHES = 24,
  FAR = 1000
};

static dart_network_t *random_graph(uint64_t *seed, int32_t links[][MOST_SWITCHES],
                                    int32_t plugs[][2], int32_t num_hosts) {
  const int32_t count = 1 + test_random(seed, MOST_SWITCHES);
  dart_wiring_t wiring = {0};
  for (int32_t a = 0; a < count; a++) {
    char name[16];
    snprintf(name, sizeof name, "s%d", a);
    assert_ok(dart_wiring_switch(&wiring, name, &(int32_t){0}));
    for (int32_t b = 0; b < count; b++)
      links[a][b] = a == b ? 0 : FAR;
  }
  for (int32_t left = test_random(seed, 2 * count); left > 0; left--) {
    const int32_t a = test_random(seed, count);
    const int32_t b = test_random(seed, count);
    assert_ok(dart_wiring_link(&wiring, a, b));
    links[a][b] = links[b][a] = a != b;
  }
  for (int32_t via = 0; via < count; via++)
    for (int32_t a = 0; a < count; a++)
      for (int32_t b = 0; b < count; b++)
        links[a][b] = DART_MIN(links[a][b], links[a][via] + links[via][b]);
  for (int32_t host = 0; host < num_hosts; host++) {
    plugs[host][0] = test_random(seed, count);
    plugs[host][1] = test_random(seed, 4) == 0 ? test_random(seed, count) : plugs[host][0];
    assert_ok(dart_wiring_plug(&wiring, host, plugs[host][0]));
    assert_ok(dart_wiring_plug(&wiring, host, plugs[host][1]));
  }
  dart_network_t *network = NULL;
  assert_ok(dart_wiring_finish(&wiring, DART_OK, "test", &network));
  return network;
}

/* Packing, and JSON, must give back a network that prints the same. Returns the packed size. */
static size_t expect_round_trips(const dart_network_t *network) {
  dart_buffer_t packed = {0};
  dart_buffer_t text = {0};
  dart_network_pack(network, &packed);
  dart_network_write_json(network, &text);
  dart_network_t *copies[] = {network_of(text.data), NULL};
  dart_unpacker_t in = dart_unpacker_of(packed.data, packed.size);
  assert_ok(dart_network_unpack(&in, &copies[1]));
  assert_ptr_equal(in.next, in.end);
  for (size_t i = 0; i < DART_COUNT_OF(copies); i++) {
    dart_buffer_t again = {0};
    dart_network_write_json(copies[i], &again);
    assert_string_equal(again.data, text.data);
    assert_memory_equal(copies[i]->hosts_in_order, network->hosts_in_order,
                        (size_t)network->num_hosts * sizeof(int32_t));
    dart_buffer_release(&again);
    dart_network_destroy(copies[i]);
  }
  const size_t size = packed.size;
  dart_buffer_release(&packed);
  dart_buffer_release(&text);
  return size;
}

static void test_random_graphs_agree_with_floyd_and_warshall(void **state) {
  (void)state;
  enum {
    HOSTS = 20
  };
  for (uint64_t round = 0, seed = 1; round < 300; round++) {
    int32_t links[MOST_SWITCHES][MOST_SWITCHES];
    int32_t plugs[HOSTS][2];
    dart_network_t *network = random_graph(&seed, links, plugs, HOSTS);
    for (int32_t a = 0; a < HOSTS; a++)
      for (int32_t b = 0; b < a; b++) {
        int32_t best = FAR;
        for (int i = 0; i < 4; i++)
          best = DART_MIN(best, links[plugs[a][i / 2]][plugs[b][i % 2]]);
        require(dart_network_hops_between(network, a, b) == (best == FAR ? -1 : best + 2));
        require(best == 0 || network->group_of[a] != network->group_of[b]);
      }
    int32_t *hosts = shuffled(HOSTS, round);
    dart_network_t *part = NULL;
    assert_ok(dart_network_select(network, hosts, 1 + test_random(&seed, HOSTS), &part));
    expect_same_hops(part, network, hosts);
    expect_round_trips(part);
    free(hosts);
    dart_network_destroy(part);
    dart_network_destroy(network);
  }
}

/* A host and a switch for each position of a grid, in a seeded order, less `missing` links. */
static dart_network_t *wired_as(const dart_grid_t *grid, const int32_t *positions, int32_t count,
                                int32_t missing) {
  dart_wiring_t wiring = {0};
  for (int32_t a = 0; a < count; a++) {
    char name[16];
    snprintf(name, sizeof name, "s%d", a);
    assert_ok(dart_wiring_switch(&wiring, name, &(int32_t){0}));
    assert_ok(dart_wiring_plug(&wiring, a, a));
    for (int32_t b = 0; b < a; b++)
      if (dart_grid_hops(grid, positions[a], positions[b]) == 1 && --missing < 0)
        assert_ok(dart_wiring_link(&wiring, a, b));
  }
  dart_network_t *network = NULL;
  assert_ok(dart_wiring_finish(&wiring, DART_OK, "test", &network));
  return network;
}

static void test_switches_that_are_wired_as_a_grid_are_recognised(void **state) {
  (void)state;
  for (uint64_t round = 0, seed = 1; round < 100; round++) {
    dart_grid_t grid = {.num_dims = 2 + test_random(&seed, 2)};
    int32_t count = 1;
    for (int32_t axis = 0; axis < grid.num_dims; axis++) {
      count *= grid.dims[axis] = axis < 2 ? 3 + test_random(&seed, 5) : 1 + test_random(&seed, 4);
      grid.wraps[axis] = test_random(&seed, 2);
    }
    int32_t *positions = shuffled(count, round);
    dart_network_t *network = wired_as(&grid, positions, count, 0);
    require(network->as_grid);
    for (int32_t a = 0; a < count; a++)
      for (int32_t b = 0; b < a; b++)
        require(dart_network_hops_between(network, a, b) ==
                2 + dart_grid_hops(&grid, positions[a], positions[b]));
    dart_network_destroy(network);
    network = wired_as(&grid, positions, count, 1);
    require(!network->as_grid);
    dart_network_destroy(network);
    free(positions);
  }
}

static void test_parts_of_several_tori_round_trip(void **state) {
  (void)state;
  dart_network_t *rings =
      network_of("RingName=a Nodes=n[1-7]\nTorusName=b Dims=3x4x1 Nodes=m[1-12]");
  int32_t *hosts = shuffled(19, 3);
  for (int32_t count = 1; count <= 19; count++) {
    dart_network_t *part = NULL;
    assert_ok(dart_network_select(rings, hosts, count, &part));
    expect_same_hops(part, rings, hosts);
    expect_round_trips(part);
    dart_network_destroy(part);
  }
  free(hosts);
  dart_network_destroy(rings);
}

static void test_a_job_carries_few_bytes_a_node(void **state) {
  (void)state;
  dart_network_t *network = fat_tree(24, 12, 12);
  int32_t *hosts = shuffled(network->num_hosts, 7);
  for (int32_t count = 4; count <= network->num_hosts; count *= 4) {
    dart_network_t *part = NULL;
    assert_ok(dart_network_select(network, hosts, count, &part));
    expect_same_hops(part, network, hosts);
    assert_in_range(expect_round_trips(part), 1, (count < 500 ? 40 : 8) * count);
    dart_network_destroy(part);
  }
  free(hosts);
  dart_network_destroy(network);
}

static void test_parts_of_grids_round_trip(void **state) {
  (void)state;
  dart_network_t *torus = opened("torus:5x4x3");
  int32_t *hosts = shuffled(60, 3);
  dart_network_t *part = NULL;
  assert_ok(dart_network_select(torus, hosts, 17, &part));
  expect_same_hops(part, torus, hosts);
  expect_round_trips(part);
  expect_round_trips(torus);
  free(hosts);
  dart_network_destroy(part);
  dart_network_destroy(torus);
}

static void test_a_message_that_is_cut_short_is_refused(void **state) {
  (void)state;
  dart_network_t *networks[] = {fat_tree(2, 2, 2), opened("mesh:3x3"), opened("flat"),
                                network_of("RingName=a Nodes=n[1-2]\nRingName=b Nodes=m"), NULL};
  for (size_t i = 0; i < DART_COUNT_OF(networks); i++) {
    dart_buffer_t packed = {0};
    dart_network_pack(networks[i], &packed);
    for (size_t size = 0; size <= packed.size; size++) {
      dart_unpacker_t in = dart_unpacker_of(packed.data, size);
      dart_network_t *copy = NULL;
      assert_int_equal(dart_network_unpack(&in, &copy) == DART_OK, size == packed.size);
      assert_int_equal(copy != NULL, networks[i] && size == packed.size);
      dart_network_destroy(copy);
    }
    dart_buffer_release(&packed);
    dart_network_destroy(networks[i]);
  }
}

static void test_binding_matches_names_loosely(void **state) {
  (void)state;
  dart_network_t *network = network_of("SwitchName=a Nodes=n1,N2.lab.example,10.0.0.1\n"
                                       "SwitchName=b Nodes=n10,twin.x.example,twin.y.example\n"
                                       "SwitchName=idle Nodes=n20\n"
                                       "SwitchName=top Switches=a,b,idle\n");
  const char *names[] = {"n10", "n1.lab.example", "n2", "n10", "twin.y.example"};
  dart_network_t *bound = NULL;
  assert_ok(dart_network_bind(network, names, 5, &bound));
  expect_groups(bound, "top(b(0 3 4) a(1 2))");
  assert_int_equal(hops(bound, "0", "3"), 2);
  assert_int_equal(bound->neighbors.count, 3);
  dart_network_t *named = NULL;
  assert_fails(dart_network_name_hosts(bound, names, &named), DART_ERR_INVAL,
               "two nodes are called 'n10'");
  dart_network_destroy(bound);

  static const char *const refused[][2] = {{"n3", "net: the network has no host 'n3'"},
                                           {"n2.other.example", "no host 'n2.other.example'"},
                                           {"10", "no host '10'"},
                                           {"twin", "'twin' fits several"}};
  for (size_t i = 0; i < DART_COUNT_OF(refused); i++)
    assert_fails(dart_network_bind(network, refused[i], 1, &bound), DART_ERR_NOTFOUND,
                 refused[i][1]);
  dart_network_destroy(network);

  network = opened("mesh:2x2");
  assert_fails(dart_network_bind(network, names, 5, &bound), DART_ERR_NOTFOUND,
               "mesh:2x2: the network has 4 hosts, and the job has 5 nodes");
  dart_network_destroy(network);
}

typedef struct {
  const dart_network_t *network;
  uint64_t seed;
  int mistakes;
} asker_t;

static void *ask_at_random(void *context) {
  asker_t *asker = context;
  for (int i = 0; i < 500; i++) {
    const int32_t a = test_random(&asker->seed, asker->network->num_hosts);
    const int32_t b = test_random(&asker->seed, asker->network->num_hosts);
    asker->mistakes +=
        dart_network_hops_between(asker->network, a, b) != hops_in_fat_tree(a, b, 2, 1);
  }
  return NULL;
}

/* The second network has more leaves than the table has rows, and too many to prune by paths. */
static void test_threads_share_the_table(void **state) {
  (void)state;
  static const int32_t pods[] = {50, 3500};
  for (size_t size = 0; size < DART_COUNT_OF(pods); size++) {
    dart_network_t *whole = fat_tree(pods[size], 2, 1);
    dart_network_t *network = NULL;
    assert_ok(dart_network_select(whole, whole->hosts_in_order, whole->num_hosts - 2, &network));
    asker_t askers[4];
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++) {
      askers[i] = (asker_t){.network = size == 0 ? whole : network, .seed = i};
      assert_int_equal(pthread_create(&threads[i], NULL, ask_at_random, &askers[i]), 0);
    }
    for (size_t i = 0; i < 4; i++) {
      pthread_join(threads[i], NULL);
      assert_int_equal(askers[i].mistakes, 0);
    }
    dart_network_destroy(network);
    dart_network_destroy(whole);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_shapes_have_their_distances),
      cmocka_unit_test(test_bad_shapes_are_refused),
      cmocka_unit_test(test_a_fat_tree_has_leaves_and_pods),
      cmocka_unit_test(test_a_stray_host_on_a_spine_keeps_the_pods),
      cmocka_unit_test(test_hosts_forward_nothing),
      cmocka_unit_test(test_random_graphs_agree_with_floyd_and_warshall),
      cmocka_unit_test(test_switches_that_are_wired_as_a_grid_are_recognised),
      cmocka_unit_test(test_parts_of_several_tori_round_trip),
      cmocka_unit_test(test_a_job_carries_few_bytes_a_node),
      cmocka_unit_test(test_parts_of_grids_round_trip),
      cmocka_unit_test(test_a_message_that_is_cut_short_is_refused),
      cmocka_unit_test(test_binding_matches_names_loosely),
      cmocka_unit_test(test_threads_share_the_table),
  };
  return cmocka_run_group_tests_name("network", tests, NULL, NULL);
}
