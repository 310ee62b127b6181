#include "base/cpuset.h"

#include <string.h>

#include "base/array.h"
#include "base/ranges.h"

void dart_cpuset_clear(dart_cpuset_t *set) {
  memset(set->words, 0, (size_t)set->num_words * sizeof set->words[0]);
  set->num_words = 0;
}

void dart_cpuset_unite(dart_cpuset_t *set, const dart_cpuset_t *other) {
  for (int32_t i = 0; i < other->num_words; i++)
    set->words[i] |= other->words[i];
  set->num_words = DART_MAX(set->num_words, other->num_words);
}

void dart_cpuset_intersect(dart_cpuset_t *set, const dart_cpuset_t *other) {
  for (int32_t i = 0; i < set->num_words; i++)
    set->words[i] &= other->words[i];
}

int32_t dart_cpuset_count(const dart_cpuset_t *set) {
  int32_t count = 0;
  for (int32_t i = 0; i < set->num_words; i++)
    count += __builtin_popcountll(set->words[i]);
  return count;
}

bool dart_cpuset_is_equal(const dart_cpuset_t *a, const dart_cpuset_t *b) {
  const size_t words = (size_t)DART_MAX(a->num_words, b->num_words);
  return memcmp(a->words, b->words, words * sizeof a->words[0]) == 0;
}

dart_ret_t dart_cpuset_parse(dart_cpuset_t *set, const char *text) {
  dart_cpuset_clear(set);
  int32_t listed = 0;
  for (const char *cursor = text; dart_ranges_remain(cursor);) {
    dart_range_t range;
    const dart_ret_t result = dart_range_scan(&cursor, DART_LIMIT_CPUS - 1, &range);
    if (result != DART_OK)
      return DART_FAIL_WITHIN(result, "the CPU list '%.80s'", text);
    listed += range.count;
    if (listed > DART_LIMIT_LISTED_CPUS)
      return DART_FAIL(DART_ERR_INVAL,
                       "the CPU list '%.80s' is past the limit of %d CPUs, with repeats", text,
                       DART_LIMIT_LISTED_CPUS);
    for (int32_t i = 0; i < range.count; i++)
      dart_cpuset_add(set, range.first + i * range.stride);
  }
  return DART_OK;
}

void dart_cpuset_format(const dart_cpuset_t *set, dart_buffer_t *text) {
  const char *separator = "";
  for (int32_t first = dart_cpuset_next(set, -1); first >= 0; separator = ",") {
    int32_t count = 1;
    while (dart_cpuset_has(set, first + count))
      count++;
    dart_buffer_append_text(text, separator);
    dart_range_format((dart_range_t){first, count, 1}, text);
    first = dart_cpuset_next(set, first + count - 1);
  }
}
