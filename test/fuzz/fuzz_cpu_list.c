/* A CPU list gives a set that survives each of the forms in which we write it. */
#include "base/ranges.h"
#include "fuzz/fuzz.h"
#include "job/cpulist.h"

static void expect_text_gives(dart_buffer_t *text, const dart_cpuset_t *expected) {
  dart_cpuset_t cpus = {0};
  assert_ok(dart_cpuset_parse(&cpus, dart_buffer_text(text)));
  require(dart_cpuset_is_equal(&cpus, expected));
  dart_buffer_release(text);
}

static void check_forms(const dart_cpuset_t *cpus, size_t width) {
  dart_buffer_t text = {0};
  dart_cpuset_format(cpus, &text);
  expect_text_gives(&text, cpus);

  dart_arena_t arena = {0};
  dart_cpulist_t list;
  assert_ok(dart_cpulist_from_set(&arena, cpus, &list));
  require(list.count == dart_cpuset_count(cpus));
  dart_ranges_format(list.at, list.count, 0, &text);
  expect_text_gives(&text, cpus);
  dart_ranges_format(list.at, list.count, width, &text);
  require(text.size <= width);
  dart_buffer_truncate(&text, 0);

  dart_cpuset_t unpacked = {0};
  dart_cpulist_pack(list, &text);
  dart_unpacker_t in = dart_unpacker_of(text.data, text.size);
  dart_cpuset_unpack(&in, &unpacked);
  require(!in.failed && in.next == in.end && dart_cpuset_is_equal(&unpacked, cpus));
  dart_buffer_release(&text);
  dart_arena_release(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = fuzz_text(data, size);
  dart_cpuset_t cpus = {0};
  const dart_ret_t result = dart_cpuset_parse(&cpus, text);
  if (result == DART_OK)
    check_forms(&cpus, sizeof "10000-16383:1000,..." + size % 32);
  else
    assert_fails(result, DART_ERR_INVAL, "the CPU list");
  free(text);
  return 0;
}
