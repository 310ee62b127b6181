/* Arenas, arrays, buffers, the hash table, and packed messages. */
#include <math.h>
#include <string.h>

#include "base/arena.h"
#include "base/intern.h"
#include "base/pack.h"
#include "support/faults.h"
#include "support/test.h"

static void an_arena_hands_out_zeroed_aligned_pieces_that_do_not_overlap(void **state) {
  (void)state;
  dart_arena_t arena = {0};
  uint8_t *pieces[200];
  size_t sizes[200];
  uint64_t random = 1;
  for (size_t i = 0; i < DART_COUNT_OF(pieces); i++) {
    sizes[i] = (size_t)test_random(&random, i % 10 == 0 ? 9000 : 90);
    pieces[i] = dart_arena_new(&arena, (int64_t)sizes[i], 1);
    require(pieces[i] && (uintptr_t)pieces[i] % 8 == 0);
    for (size_t at = 0; at < sizes[i]; at++)
      require(pieces[i][at] == 0);
    memset(pieces[i], (int)i + 1, sizes[i]);
  }
  for (size_t i = 0; i < DART_COUNT_OF(pieces); i++)
    for (size_t at = 0; at < sizes[i]; at++)
      require(pieces[i][at] == i + 1);
  dart_arena_release(&arena);
  assert_string_equal(dart_arena_copy_text(&arena, "again"), "again");
  dart_arena_release(&arena);
}

static void sizes_that_would_overflow_are_a_lack_of_memory(void **state) {
  (void)state;
  dart_arena_t arena = {0};
  require(!dart_arena_new(&arena, INT64_MAX / 4 + 2, 8));
  require(!dart_arena_new(&arena, -1, 8));
  require(!dart_array_new(-1, 8));
  int32_t *items = NULL;
  int32_t capacity = 0;
  assert_fails(DART_RESERVE(items, capacity, INT32_MAX + INT64_C(1)), DART_ERR_NOMEM, "memory");
  dart_buffer_t buffer = {0};
  dart_buffer_append(&buffer, "", SIZE_MAX - 8);
  assert_fails(dart_buffer_status(&buffer), DART_ERR_NOMEM, "memory");
}

static void an_array_that_cannot_grow_stays_as_it_was(void **state) {
  (void)state;
  int32_t *items = NULL;
  int32_t capacity = 0;
  assert_ok(DART_RESERVE(items, capacity, 100));
  items[99] = 7;
  faults_arm(0);
  assert_fails(DART_RESERVE(items, capacity, 101), DART_ERR_NOMEM, "memory");
  require(faults_disarm() && capacity == 100 && items[99] == 7);
  assert_ok(DART_RESERVE(items, capacity, 101));
  require(capacity >= 150 && items[99] == 7);
  free(items);
}

static int compare_ids(const void *a, const void *b) {
  return DART_COMPARE(*(const int32_t *)a, *(const int32_t *)b);
}

static void ids_sort_as_with_qsort(void **state) {
  (void)state;
  uint64_t random = 2;
  for (int32_t count = 0; count < 150; count++) {
    int32_t ids[150];
    int32_t expected[150];
    for (int32_t i = 0; i < count; i++)
      expected[i] = ids[i] = test_random(&random, count % 2 ? INT32_MAX : 40);
    qsort(expected, (size_t)count, sizeof *expected, compare_ids);
    assert_ok(dart_ids_sort(ids, count));
    assert_memory_equal(ids, expected, (size_t)count * sizeof *ids);
  }
}

static void the_lower_bound_is_the_first_place_that_is_not_less(void **state) {
  (void)state;
  const int32_t ids[] = {1, 3, 3, 4};
  const int32_t places[] = {0, 0, 1, 1, 3, 4};
  for (int32_t id = 0; id < 6; id++)
    assert_int_equal(dart_ids_lower_bound(ids, 4, id), places[id]);
  assert_int_equal(dart_ids_lower_bound(NULL, 0, 5), 0);
}

static void a_buffer_prints_across_each_border_of_its_memory(void **state) {
  (void)state;
  for (int width = 1; width < 300; width++) {
    dart_buffer_t buffer = {0};
    dart_buffer_append_text(&buffer, "<");
    dart_buffer_printf(&buffer, "%*s", width, ">");
    require(buffer.size == (size_t)width + 1 && strcmp(buffer.data + width, ">") == 0);
    dart_buffer_release(&buffer);
  }
  dart_buffer_t buffer = {0};
  assert_string_equal(dart_buffer_text(&buffer), "");
  dart_buffer_append_int(&buffer, 0);
  dart_buffer_append_int(&buffer, INT64_MIN);
  assert_string_equal(buffer.data, "0-9223372036854775808");
  dart_buffer_release(&buffer);
}

static void a_failure_sticks_to_a_buffer(void **state) {
  (void)state;
  dart_buffer_t buffer = {0};
  dart_buffer_append_text(&buffer, "kept");
  faults_arm(0);
  dart_buffer_printf(&buffer, "%500s", "lost");
  require(faults_disarm());
  dart_buffer_append_text(&buffer, "later");
  assert_string_equal(buffer.data, "kept");
  dart_buffer_truncate(&buffer, 0);
  assert_fails(dart_buffer_status(&buffer), DART_ERR_NOMEM, "out of memory");
  dart_buffer_release(&buffer);
}

static void keyed_items_sort_by_key_and_then_index(void **state) {
  (void)state;
  dart_keyed_t items[] = {{2, 0}, {-1, 3}, {2, -4}, {-1, 1}};
  const dart_keyed_t sorted[] = {{-1, 1}, {-1, 3}, {2, -4}, {2, 0}};
  dart_keyed_sort(NULL, 0);
  dart_keyed_sort(items, 4);
  assert_memory_equal(items, sorted, sizeof sorted);
}

static void keys_are_numbered_as_they_first_come(void **state) {
  (void)state;
  /* Each is a prefix of the next, and the first is empty. */
  static const char zeros[300];
  dart_intern_t table = {0};
  assert_int_equal(dart_intern_find(&table, "", 0), -1);
  for (int32_t i = 0; i < 600; i++) {
    int32_t number = -1;
    assert_ok(dart_intern_add(&table, zeros, (size_t)i % sizeof zeros, &number));
    assert_int_equal(number, i % 300);
    assert_int_equal(*dart_intern_value(&table, number), i < 300 ? -1 : i - 300);
    *dart_intern_value(&table, number) = i;
  }
  int32_t number = -1;
  assert_int_equal(dart_intern_find(&table, zeros, 17), 17);
  assert_int_equal(dart_intern_find(&table, "oak", 3), -1);
  assert_ok(dart_intern_add(&table, "oaks", 3, &number));
  assert_string_equal(dart_intern_key(&table, 300), "oak");
  dart_intern_release(&table);
}

static void a_message_reads_back_whole_and_fails_when_cut(void **state) {
  (void)state;
  const int64_t numbers[] = {0, 63, -64, 64, -65, INT64_MAX, INT64_MIN};
  const size_t ends[] = {1, 2, 3, 5, 7, 17, 27};
  dart_buffer_t message = {0};
  for (size_t i = 0; i < DART_COUNT_OF(numbers); i++) {
    dart_pack_int(&message, numbers[i]);
    assert_int_equal(message.size, ends[i]);
  }
  dart_pack_real(&message, -M_PI);
  dart_pack_text(&message, "end");
  for (size_t size = 0; size <= message.size; size++) {
    dart_unpacker_t in = dart_unpacker_of(message.data, size);
    for (size_t i = 0; i < DART_COUNT_OF(numbers); i++)
      require(dart_unpack_int(&in) == (size >= ends[i] ? numbers[i] : 0));
    require(dart_unpack_real(&in) == -M_PI || in.failed);
    assert_string_equal(dart_unpack_text(&in), size == message.size ? "end" : "");
    assert_int_equal(dart_unpack_status(&in), size == message.size ? DART_OK : DART_ERR_OTHER);
  }
  dart_unpacker_t in = dart_unpacker_of(message.data, message.size);
  assert_int_equal(dart_unpack_within(&in, 0, 0), 0);
  assert_int_equal(dart_unpack_within(&in, 5, 62), 5);
  assert_fails(dart_unpack_status(&in), DART_ERR_OTHER, "malformed");
  dart_buffer_release(&message);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_arena_hands_out_zeroed_aligned_pieces_that_do_not_overlap),
      cmocka_unit_test(sizes_that_would_overflow_are_a_lack_of_memory),
      cmocka_unit_test(an_array_that_cannot_grow_stays_as_it_was),
      cmocka_unit_test(ids_sort_as_with_qsort),
      cmocka_unit_test(the_lower_bound_is_the_first_place_that_is_not_less),
      cmocka_unit_test(a_buffer_prints_across_each_border_of_its_memory),
      cmocka_unit_test(a_failure_sticks_to_a_buffer),
      cmocka_unit_test(keyed_items_sort_by_key_and_then_index),
      cmocka_unit_test(keys_are_numbered_as_they_first_come),
      cmocka_unit_test(a_message_reads_back_whole_and_fails_when_cut),
  };
  return cmocka_run_group_tests_name("containers", tests, NULL, NULL);
}
