/* The probe's algorithm, on modelled networks with modelled noise. */
#include <math.h>

#include "network/network_support.h"
#include "network/probe/probe.h"

typedef struct {
  dart_network_t *truth;
  double hop_latency;    /* on top of 1 for any message */
  double uplink_penalty; /* multiplies the time a byte between switches, if set */
  double jitter;         /* each time is up to this share too long */
  int32_t stall_percent; /* of measurements, which take up to 20 longer */
  double bias;           /* each pair is always up to this share too slow */
  double budget;         /* in measurements, if set */
  int32_t num_cpus;      /* if set, the hosts take turns on so many CPUs */
  int32_t failing_call;
  uint64_t seed;
  int32_t calls, reports;
} model_t;

static double chance(uint64_t *seed) {
  return test_random(seed, 1000000) / 1e6;
}

static double disturbed(model_t *model, double time) {
  const bool stalls = test_random(&model->seed, 100) < model->stall_percent;
  return time * (1 + model->jitter * chance(&model->seed)) +
         (stalls ? 20 * chance(&model->seed) : 0);
}

static dart_ret_t measure(void *context, int32_t a, int32_t b, dart_timing_t *timing) {
  model_t *model = context;
  require(a != b);
  if (++model->calls == model->failing_call)
    return DART_FAIL(DART_ERR_OTHER, "the cable is out");
  const int32_t links = dart_network_hops_between(model->truth, a, b);
  uint64_t pair = dart_hash((int32_t[]){DART_MIN(a, b), DART_MAX(a, b)}, 2 * sizeof a);
  const double bias = 1 + model->bias * chance(&pair);
  timing->latency = disturbed(model, bias * (1 + model->hop_latency * links));
  timing->byte_time = disturbed(model, bias * (links > 2 ? fmax(model->uplink_penalty, 1) : 1));
  timing->elapsed = 1;
  timing->is_crowded = model->num_cpus > 0 && a % model->num_cpus == b % model->num_cpus;
  timing->latency *= timing->is_crowded ? 50 : 1;
  timing->byte_time *= timing->is_crowded ? 2 : 1;
  return DART_OK;
}

static void count_report(void *context, const dart_probe_report_t *so_far) {
  require(so_far->num_pairs > 0 && so_far->num_placed <= so_far->num_nodes);
  ((model_t *)context)->reports++;
}

static dart_ret_t try_probe(model_t *model, dart_network_t **found, dart_probe_report_t *report) {
  const dart_prober_t prober = {.num_hosts = model->truth->num_hosts,
                                .budget_seconds = model->budget > 0 ? model->budget : INFINITY,
                                .measure = measure,
                                .on_progress = count_report,
                                .context = model};
  return dart_probe_network(&prober, found, report);
}

/* Takes over the model's network, and asserts that the probe finds its kind and all its hops. */
static int64_t expect_recovery(model_t model, dart_network_kind_t kind) {
  dart_network_t *found = NULL;
  dart_probe_report_t report;
  assert_ok(try_probe(&model, &found, &report));
  assert_int_equal(found->kind, kind);
  assert_int_equal(report.num_placed, model.truth->num_hosts);
  assert_int_equal(model.reports, model.calls);
  expect_same_hops(found, model.truth, NULL);
  dart_network_destroy(found);
  dart_network_destroy(model.truth);
  return report.num_pairs;
}

static dart_network_t *mixed_up(dart_network_t *network, uint64_t seed) {
  int32_t *hosts = shuffled(network->num_hosts, seed);
  dart_network_t *mixed = NULL;
  assert_ok(dart_network_select(network, hosts, network->num_hosts, &mixed));
  free(hosts);
  dart_network_destroy(network);
  return mixed;
}

static dart_network_t *flat(int32_t count) {
  dart_network_t *network = NULL;
  assert_ok(dart_network_new(DART_NETWORK_FLAT, "test", count, &network));
  return network;
}

static void test_fat_trees_take_n_log_n_pairs(void **state) {
  (void)state;
  for (int32_t width = 2; width <= 16; width *= 2) {
    const double count = pow(width, 3);
    model_t model = {.truth = fat_tree(width, width, width), .hop_latency = 0.2, .jitter = 0.03};
    assert_in_range(expect_recovery(model, DART_NETWORK_SWITCHES), 1, count * log2(count));
    model.truth = mixed_up(fat_tree(width, width, width), 5);
    assert_in_range(expect_recovery(model, DART_NETWORK_SWITCHES), 1, 2 * count * log2(count));
  }
}

static void test_stalls_do_not_mislead_it(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 20; seed++)
    expect_recovery((model_t){.truth = mixed_up(fat_tree(3, 4, 6), seed),
                              .hop_latency = 0.3,
                              .jitter = 0.05,
                              .stall_percent = 5,
                              .seed = seed},
                    DART_NETWORK_SWITCHES);
}

static void test_a_slow_uplink_shows_in_throughput_alone(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 100; seed++)
    expect_recovery((model_t){.truth = mixed_up(fat_tree(1, 2, 2), seed),
                              .uplink_penalty = 10,
                              .jitter = 1,
                              .stall_percent = 20,
                              .seed = seed},
                    DART_NETWORK_SWITCHES);
}

static void test_noise_does_not_split_a_flat_network(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 1000; seed++)
    expect_recovery((model_t){.truth = flat(1 + (int32_t)seed % 12),
                              .jitter = (double)(seed % 5) / 2,
                              .stall_percent = (int32_t)(seed % 7) * 5,
                              .bias = 0.1,
                              .seed = seed},
                    DART_NETWORK_FLAT);
  const model_t large = {.truth = flat(2000), .jitter = 0.05, .stall_percent = 2, .bias = 0.3};
  assert_in_range(expect_recovery(large, DART_NETWORK_FLAT), 1, 2 * 2000);
}

static void test_hosts_that_share_a_cpu_are_not_far_apart(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 12; seed++) {
    model_t model = {.truth = flat(3 + (int32_t)seed), .num_cpus = 2 + (int32_t)seed % 3};
    expect_recovery(model, DART_NETWORK_FLAT);
    model.truth = mixed_up(fat_tree(1, 2, 2), seed);
    model.uplink_penalty = 30;
    expect_recovery(model, DART_NETWORK_SWITCHES);
  }
}

static void test_uneven_trees(void **state) {
  (void)state;
  const char *lonely_first = "SwitchName=a Nodes=a1\nSwitchName=b Nodes=b[1-5]\n"
                             "SwitchName=c Nodes=c[1-3]\nSwitchName=top Switches=a,b,c\n";
  expect_recovery((model_t){.truth = network_of(lonely_first), .hop_latency = 0.3},
                  DART_NETWORK_SWITCHES);

  for (uint64_t seed = 0; seed < 20; seed++) {
    model_t model = {.hop_latency = 5};
    model.truth = mixed_up(network_of("SwitchName=a Nodes=a[1-4]\nSwitchName=b Nodes=b[1-4]\n"
                                      "SwitchName=c Nodes=c[1-4]\nSwitchName=d Nodes=d[1-4]\n"
                                      "SwitchName=e Nodes=e[1-4]\nSwitchName=p Switches=b,c\n"
                                      "SwitchName=q Switches=d,e\nSwitchName=t Switches=a,p,q\n"),
                           seed);
    dart_network_t *found = NULL;
    dart_probe_report_t report;
    assert_ok(try_probe(&model, &found, &report));
    for (int32_t a = 0; a < 20; a++)
      for (int32_t b = 0; b < 20; b++)
        assert_int_equal(found->group_of[a] == found->group_of[b],
                         model.truth->group_of[a] == model.truth->group_of[b]);
    dart_network_destroy(found);
    dart_network_destroy(model.truth);
  }
}

static void test_tori_and_meshes(void **state) {
  (void)state;
  static const char *const shapes[] = {"torus:4x4x4", "torus:8x8",   "torus:3x3x3", "torus:7x5x2",
                                       "torus:9",     "torus:8x8x8", "mesh:6x5",    "mesh:3x4x5",
                                       "mesh:7",      "torus:6x4x3"};
  for (size_t i = 0; i < DART_COUNT_OF(shapes); i++)
    for (uint64_t seed = 0; seed < 4; seed++) {
      dart_network_t *grid = NULL;
      assert_ok(dart_network_open(shapes[i], &grid));
      const dart_network_kind_t kind = grid->kind;
      const int32_t most_pairs = (6 * grid->grid.num_dims + 4) * grid->num_hosts;
      const model_t model = {.truth = mixed_up(grid, seed), .hop_latency = 0.5, .jitter = 0.01};
      assert_in_range(expect_recovery(model, kind), 1, most_pairs);
    }
}

static void test_the_budget_holds(void **state) {
  (void)state;
  model_t model = {.truth = mixed_up(fat_tree(4, 4, 8), 1), .hop_latency = 0.3};
  int32_t num_partial = 0;
  for (int32_t budget = 10; budget < 4000; budget += 97) {
    model.budget = budget;
    model.calls = 0;
    dart_network_t *found = NULL;
    dart_probe_report_t report;
    assert_ok(try_probe(&model, &found, &report));
    assert_in_range(model.calls, 1, budget);
    assert_int_equal(found->num_hosts, 128);
    if (report.num_placed == 128)
      expect_same_hops(found, model.truth, NULL);
    for (int32_t host = 1; found->group_of && host < 128; host++)
      require(found->group_of[host] != found->group_of[0] ||
              model.truth->group_of[host] == model.truth->group_of[0]);
    num_partial += report.num_placed > 0 && report.num_placed < 128;
    dart_network_destroy(found);
  }
  assert_true(num_partial > 0);
  dart_network_destroy(model.truth);
}

static void test_pairs_stay_bounded_with_very_many_leaves(void **state) {
  (void)state;
  model_t model = {.truth = fat_tree(500, 1, 2), .hop_latency = 0.3};
  dart_network_t *found = NULL;
  dart_probe_report_t report;
  assert_ok(try_probe(&model, &found, &report));
  assert_in_range(report.num_pairs, 1, 9 * 1000 * log2(1000));
  assert_int_equal(found->num_groups, 501);
  dart_network_destroy(found);
  dart_network_destroy(model.truth);
}

static void test_a_failed_measurement_fails_the_probe(void **state) {
  (void)state;
  model_t model = {.truth = fat_tree(2, 2, 4), .hop_latency = 0.3};
  dart_network_t *found = NULL;
  dart_probe_report_t report;
  for (model.failing_call = 1;; model.failing_call++) {
    model.calls = 0;
    const dart_ret_t result = try_probe(&model, &found, &report);
    if (model.calls < model.failing_call)
      break;
    assert_fails(result, DART_ERR_OTHER, "the cable is out");
    assert_null(found);
  }
  dart_network_destroy(found);
  dart_network_destroy(model.truth);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_fat_trees_take_n_log_n_pairs),
      cmocka_unit_test(test_stalls_do_not_mislead_it),
      cmocka_unit_test(test_a_slow_uplink_shows_in_throughput_alone),
      cmocka_unit_test(test_noise_does_not_split_a_flat_network),
      cmocka_unit_test(test_hosts_that_share_a_cpu_are_not_far_apart),
      cmocka_unit_test(test_uneven_trees),
      cmocka_unit_test(test_tori_and_meshes),
      cmocka_unit_test(test_the_budget_holds),
      cmocka_unit_test(test_pairs_stay_bounded_with_very_many_leaves),
      cmocka_unit_test(test_a_failed_measurement_fails_the_probe),
  };
  return cmocka_run_group_tests_name("probe", tests, NULL, NULL);
}
