/* Series, host bindings and layouts as they are sent. */
#include "base/pack.h"
#include "job/io/wire.h"
#include "support/tree.h"

enum {
  LENGTH = 512
};

static size_t send_series(const int32_t *numbers, int32_t count) {
  dart_buffer_t bytes = {0};
  int32_t received[LENGTH] = {0};
  dart_series_pack(numbers, count, &bytes);
  dart_unpacker_t in = dart_unpacker_of(bytes.data, bytes.size);
  dart_series_unpack(&in, INT32_MIN, INT32_MAX, received, count);
  assert_true(!in.failed && in.next == in.end);
  assert_memory_equal(numbers, received, (size_t)count * sizeof *numbers);
  const size_t size = bytes.size;
  dart_buffer_release(&bytes);
  return size;
}

static void regular_series_take_a_few_bytes(void **state) {
  (void)state;
  int32_t numbers[LENGTH];
  for (int32_t threads = 1; threads <= 8; threads++) {
    for (int32_t i = 0; i < LENGTH; i++)
      numbers[i] = i / threads + i % threads * 1000;
    assert_in_range(send_series(numbers, LENGTH), 1, 5 + 3 * threads);
  }
}

static void any_series_arrives(void **state) {
  (void)state;
  uint64_t random = 1;
  int32_t numbers[LENGTH] = {INT32_MAX, INT32_MIN, INT32_MAX, -1};
  send_series(numbers, 4);
  for (int32_t count = 0; count < 200; count++) {
    for (int32_t i = 0; i < count; i++)
      numbers[i] = test_random(&random, 1 + count % 7 * count) - count;
    send_series(numbers, count);
  }
}

static void a_series_out_of_range_is_refused(void **state) {
  (void)state;
  dart_buffer_t bytes = {0};
  int32_t numbers[] = {2, 4, 6, 8};
  dart_series_pack(numbers, 4, &bytes);
  dart_unpacker_t in = dart_unpacker_of(bytes.data, bytes.size);
  dart_series_unpack(&in, 1, 7, numbers, 4);
  assert_true(in.failed);
  assert_in_range(numbers[3], 1, 7);
  dart_buffer_release(&bytes);
}

static dart_job_t *job_of_all_fields(void) {
  return test_job(
      "'nodes': [{'hosts': 'n[1-2]', 'layout': {"
      "  'cores': ['0,6', '1,7', '2,8', '3', '4', '5'], 'packages': ['0-2,6-8', '3-4'],"
      "  'kinds': [{'cpus': '3-5', 'core_type': 'small', 'mhz': 900, 'mhz_source': 'papi'},"
      "            {'cpus': '0-2,6-8', 'core_type': 'big', 'mhz': 2000, 'top_mhz': 3000}],"
      "  'caches': [{'level': 2, 'cpus': ['3-5'], 'bytes': 5000000000},"
      "             {'level': 1, 'cpus': 6, 'line_bytes': 64}, {'level': 2, 'cpus': ['0,6']}],"
      "  'memories': [{'cpus': 'all', 'mib': 64, 'mbps': 7}, {'cpus': '', 'kind': 'cxl'}],"
      "  'cards': [{'number': 3, 'cores': 5}],"
      "  'devices': [{'kind': 'gpu', 'vendor': 'amd', 'index': 2, 'name': 'card', 'cpus': '3-4'},"
      "              {'kind': 'fabric', 'pci': '0000:01:00.0', 'cpus': '', 'package': 1,"
      "               'usable': false}]},"
      " 'units': [{'cpus': '2,8'}, {'cpus': '0,6', 'count': 3}, {'cpus': '1,7'}, {'cpus': '1,8'},"
      "           {'cpus': '3', 'cpuset': '3-5'}, {'cpus': '4', 'cpuset': '3-5'}, {'cpus': '5'},"
      "           {'cpus': '4', 'quota': 0.5}, {'cpus': 'all', 'count': 2}]}]");
}

static void every_field_arrives(void **state) {
  (void)state;
  dart_job_t *job = job_of_all_fields();
  test_expect_same_when_sent(job);
  dart_job_destroy(job);
}

static void a_damaged_message_is_refused_or_yields_a_job(void **state) {
  (void)state;
  dart_job_t *job = job_of_all_fields();
  dart_buffer_t bytes = {0};
  int refusals = 0;
  dart_job_pack(job, &bytes);
  dart_job_destroy(job);
  for (size_t bit = 0; bit < 8 * bytes.size; bit++) {
    uint8_t *byte = (uint8_t *)bytes.data + bit / 8;
    *byte ^= 1U << bit % 8;
    dart_unpacker_t in = dart_unpacker_of(bytes.data, bytes.size);
    job = NULL;
    const dart_ret_t result = dart_job_unpack(&in, &job);
    assert_true((result == DART_OK) == (job != NULL));
    refusals += result != DART_OK;
    dart_job_destroy(job);
    *byte ^= 1U << bit % 8;
  }
  assert_true(refusals > 0);
  dart_buffer_release(&bytes);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(regular_series_take_a_few_bytes), cmocka_unit_test(any_series_arrives),
      cmocka_unit_test(a_series_out_of_range_is_refused), cmocka_unit_test(every_field_arrives),
      cmocka_unit_test(a_damaged_message_is_refused_or_yields_a_job)};
  return cmocka_run_group_tests_name("wire", tests, NULL, NULL);
}
