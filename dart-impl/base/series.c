/* Each number is stored as its difference from the one `lag` earlier, run-length encoded. */
#include "base/pack.h"

enum {
  MOST_LAG = 8 /* threads in a core, or sockets that ranks cycle over */
};

static int64_t base_of(const int32_t *numbers, int32_t at, int32_t lag) {
  return at >= lag ? numbers[at - lag] : 0;
}

static int64_t step_to(const int32_t *numbers, int32_t at, int32_t lag) {
  return numbers[at] - base_of(numbers, at, lag);
}

static int32_t choose_lag(const int32_t *numbers, int32_t count) {
  int32_t best = 1;
  /* A lag of n costs about n runs at the start, so it cannot beat fewer runs than that. */
  for (int32_t lag = 1, fewest = count; lag <= MOST_LAG && lag < fewest; lag++) {
    int32_t runs = 1;
    for (int32_t at = 1; at < count && runs < fewest; at++)
      runs += step_to(numbers, at, lag) != step_to(numbers, at - 1, lag);
    if (runs < fewest) {
      fewest = runs;
      best = lag;
    }
  }
  return best;
}

void dart_series_pack(const int32_t *numbers, int32_t count, dart_buffer_t *out) {
  const int32_t lag = choose_lag(numbers, count);
  dart_pack_int(out, lag);
  for (int32_t first = 0, end = 1; first < count; first = end++) {
    const int64_t step = step_to(numbers, first, lag);
    while (end < count && step_to(numbers, end, lag) == step)
      end++;
    /* The lowest bit says that a length follows. */
    dart_pack_int(out, 2 * step + (end - first > 1));
    if (end - first > 1)
      dart_pack_int(out, end - first);
  }
}

void dart_series_unpack(dart_unpacker_t *in, int32_t low, int32_t high, int32_t *numbers,
                        int32_t count) {
  const int32_t lag = dart_unpack_within(in, 1, MOST_LAG);
  for (int32_t at = 0; at < count;) {
    const int64_t code = dart_unpack_int(in);
    const bool has_length = code % 2 != 0;
    const int64_t step = (code - has_length) / 2;
    for (int32_t left = has_length ? dart_unpack_within(in, 1, count - at) : 1; left > 0; left--) {
      const int64_t number = base_of(numbers, at, lag) + step;
      in->failed |= number < low || number > high;
      numbers[at++] = in->failed ? low : (int32_t)number;
    }
  }
}
