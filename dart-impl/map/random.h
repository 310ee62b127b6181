/* Random numbers for the searches. The same seed gives the same numbers on every machine. */
#ifndef DART_MAP_RANDOM_H
#define DART_MAP_RANDOM_H

#include <stdint.h>

/* From 0 to `bound` - 1. */
static inline int32_t dart_map_random(uint64_t *state, int32_t bound) {
  *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (int32_t)((*state >> 32) * (uint64_t)bound >> 32);
}

/* The rise in cost that an annealing step accepts: exponential, with a median of `heat` / 256. */
static inline int64_t dart_map_tolerance(uint64_t *state, int64_t heat) {
  const uint32_t draw = (uint32_t)dart_map_random(state, INT32_MAX) << 1 | 1U;
  const int halvings = __builtin_clz(draw);
  const int64_t logarithm = (int64_t)halvings * 256 + (int64_t)(~(draw << halvings) >> 23);
  return logarithm * heat >> 16;
}

#endif
