/* Sets of CPU numbers, as plain values that need no allocation. */
#ifndef DART_BASE_CPUSET_H
#define DART_BASE_CPUSET_H

#include "base/buffer.h"
#include "base/limits.h"

/* Start it as {0}. It holds numbers from 0 to DART_LIMIT_CPUS - 1. */
typedef struct {
  int32_t num_words; /* all later words are zero */
  uint64_t words[DART_LIMIT_CPUS / 64];
} dart_cpuset_t;

static inline bool dart_cpuset_has(const dart_cpuset_t *set, int32_t cpu) {
  return cpu >= 0 && cpu < DART_LIMIT_CPUS && (set->words[cpu / 64] >> (cpu % 64) & 1) != 0;
}

static inline void dart_cpuset_add(dart_cpuset_t *set, int32_t cpu) {
  set->words[cpu / 64] |= UINT64_C(1) << (cpu & 63);
  if (set->num_words <= cpu / 64)
    set->num_words = cpu / 64 + 1;
}

static inline void dart_cpuset_remove(dart_cpuset_t *set, int32_t cpu) {
  set->words[cpu / 64] &= ~(UINT64_C(1) << (cpu % 64));
}

void dart_cpuset_clear(dart_cpuset_t *set);
void dart_cpuset_unite(dart_cpuset_t *set, const dart_cpuset_t *other);
void dart_cpuset_intersect(dart_cpuset_t *set, const dart_cpuset_t *other);
int32_t dart_cpuset_count(const dart_cpuset_t *set);
bool dart_cpuset_is_equal(const dart_cpuset_t *a, const dart_cpuset_t *b);

/* The lowest member above `after`, or -1. Start from -1. */
static inline int32_t dart_cpuset_next(const dart_cpuset_t *set, int32_t after) {
  const uint32_t first = (uint32_t)(after + 1);
  uint64_t wanted = ~UINT64_C(0) << (first % 64);
  for (int32_t i = (int32_t)(first / 64); i < set->num_words; i++, wanted = ~UINT64_C(0))
    if (set->words[i] & wanted)
      return 64 * i + __builtin_ctzll(set->words[i] & wanted);
  return -1;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `cpu` is the name of a new variable
#define DART_CPUSET_EACH(cpu, set)                                                                 \
  for (int32_t cpu = dart_cpuset_next((set), -1); cpu >= 0; cpu = dart_cpuset_next((set), cpu))
// NOLINTEND(bugprone-macro-parentheses)

/* Replaces the set by a list such as "0-3,8" or "0-14:2". An empty text is an empty set. */
dart_ret_t dart_cpuset_parse(dart_cpuset_t *set, const char *text);

/* Appends the set as ranges, such as "0-3,8". */
void dart_cpuset_format(const dart_cpuset_t *set, dart_buffer_t *text);

#endif
