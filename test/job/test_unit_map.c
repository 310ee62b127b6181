/* The map from units to bindings, in both of its forms. */
#include "job/unit_map.h"
#include "support/test.h"

enum {
  MOST_HOSTS = 40,
  MOST_UNITS = MOST_HOSTS * 64
};

typedef struct {
  int32_t num_hosts;
  int32_t first_binding[MOST_HOSTS + 1], unit_of_binding[MOST_UNITS];
} bindings_t;

/* Distributes units block-cyclically over the hosts that still have room. */
static void distribute(bindings_t *bindings, int32_t block) {
  int32_t taken[MOST_HOSTS] = {0};
  for (int32_t unit = 0, host = 0; unit < bindings->first_binding[bindings->num_hosts];
       host = (host + 1) % bindings->num_hosts)
    for (int32_t i = 0; i < block && bindings->first_binding[host] + taken[host] <
                                         bindings->first_binding[host + 1];
         i++)
      bindings->unit_of_binding[bindings->first_binding[host] + taken[host]++] = unit++;
}

static int32_t *copy_starts(const bindings_t *bindings) {
  return dart_array_copy(bindings->first_binding, bindings->num_hosts + 1, sizeof(int32_t));
}

static void expect_bindings(const dart_unit_map_t *map, const bindings_t *bindings) {
  for (int32_t host = 0; host < bindings->num_hosts; host++)
    for (int32_t index = 0;
         index < bindings->first_binding[host + 1] - bindings->first_binding[host]; index++) {
      const int32_t unit = bindings->unit_of_binding[bindings->first_binding[host] + index];
      const dart_place_t place = dart_unit_map_locate(map, unit);
      assert_true(place.host == host && place.binding == index);
      assert_int_equal(dart_unit_map_unit_at(map, place), unit);
    }
}

/* Yields the number of runs. */
static int32_t check_map(const bindings_t *bindings) {
  dart_unit_map_t map;
  dart_unit_map_t received;
  dart_buffer_t bytes = {0};
  assert_ok(
      dart_unit_map_init(&map, bindings->num_hosts, copy_starts(bindings),
                         dart_array_copy(bindings->unit_of_binding, MOST_UNITS, sizeof(int32_t))));
  expect_bindings(&map, bindings);
  dart_unit_map_pack(&map, &bytes);
  dart_unpacker_t in = dart_unpacker_of(bytes.data, bytes.size);
  assert_ok(dart_unit_map_unpack(&received, &in, bindings->num_hosts, copy_starts(bindings)));
  expect_bindings(&received, bindings);
  const int32_t num_runs = map.num_runs;
  dart_unit_map_release(&map);
  dart_unit_map_release(&received);
  dart_buffer_release(&bytes);
  return num_runs;
}

static void a_regular_order_is_one_run(void **state) {
  (void)state;
  bindings_t bindings = {.num_hosts = MOST_HOSTS};
  for (int32_t host = 0; host <= MOST_HOSTS; host++)
    bindings.first_binding[host] = 64 * host;
  for (int32_t block = 1; block <= 64; block *= 2) {
    distribute(&bindings, block);
    assert_int_equal(check_map(&bindings), 1);
  }
}

static void any_order_is_kept(void **state) {
  (void)state;
  uint64_t random = 1;
  int with_tables = 0;
  for (int trial = 0; trial < 600; trial++) {
    bindings_t bindings = {.num_hosts = 1 + test_random(&random, MOST_HOSTS)};
    for (int32_t host = 0; host < bindings.num_hosts; host++)
      bindings.first_binding[host + 1] =
          bindings.first_binding[host] +
          (test_random(&random, 4) ? 48 : test_random(&random, 3) * 7);
    distribute(&bindings, 1 + test_random(&random, 1 << test_random(&random, 7)));
    const int32_t count = bindings.first_binding[bindings.num_hosts];
    for (int32_t swaps = trial % 3 == 0 ? count : trial % 3 - 1; swaps > 0 && count > 0; swaps--) {
      int32_t *a = &bindings.unit_of_binding[test_random(&random, count)];
      int32_t *b = &bindings.unit_of_binding[test_random(&random, count)];
      const int32_t unit = *a;
      *a = *b;
      *b = unit;
    }
    with_tables += check_map(&bindings) == 0;
  }
  assert_in_range(with_tables, 150, 450);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_regular_order_is_one_run),
      cmocka_unit_test(any_order_is_kept),
  };
  return cmocka_run_group_tests_name("unit_map", tests, NULL, NULL);
}
