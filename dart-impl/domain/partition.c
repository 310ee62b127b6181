/* Dividing items by weights, by largest remainders. Integers make it the same on every machine. */
#include <dash/dart/if/dart_balance.h>

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "domain/weights.h"

__extension__ typedef unsigned __int128 wide_t;

typedef struct {
  wide_t remainder; /* at first, its weight */
  int part;
} quota_t;

dart_ret_t dart_weights_check(const double *weights, int count) {
  bool has_weight = false;
  for (int i = 0; i < count; i++) {
    if (!isfinite(weights[i]) || weights[i] < 0)
      return DART_FAIL(DART_ERR_INVAL, "weight %d is %s", i,
                       weights[i] < 0 ? "negative" : "not a finite number");
    has_weight |= weights[i] > 0;
  }
  return has_weight ? DART_OK : DART_FAIL(DART_ERR_INVAL, "all weights are zero");
}

/* Scales by a power of two, which is exact, to whole numbers whose sum is near 2^62. */
static uint64_t scale_weights(const double *weights, int count, quota_t *quotas) {
  double largest = 0;
  for (int i = 0; i < count; i++)
    largest = DART_MAX(largest, weights[i]);
  const int shift = -ilogb(largest);
  double sum = 0;
  for (int i = 0; i < count; i++)
    sum += ldexp(weights[i], shift);
  uint64_t total = 0;
  for (int i = 0; i < count; i++) {
    quotas[i] = (quota_t){(uint64_t)ldexp(weights[i], shift + 62 - ilogb(sum)), i};
    total += (uint64_t)quotas[i].remainder;
  }
  return total;
}

static int compare_quotas(const void *left, const void *right) {
  const quota_t *a = left;
  const quota_t *b = right;
  return a->remainder != b->remainder ? DART_COMPARE(b->remainder, a->remainder)
                                      : DART_COMPARE(a->part, b->part);
}

/*
 * Only the last part can end in a short block. If its share is at least that block, it gets it,
 * and the rest of its share counts toward whole blocks. If not, the short block counts as whole.
 */
static void apportion_blocks(uint64_t num_items, uint64_t block, int count, const double *weights,
                             quota_t *quotas, int64_t *blocks) {
  const wide_t total = scale_weights(weights, count, quotas);
  const uint64_t tail = num_items % block;
  int last = count - 1;
  while (last > 0 && quotas[last].remainder == 0)
    last--;
  const bool takes_tail = tail > 0 && quotas[last].remainder * num_items >= tail * total;
  const uint64_t items = tail == 0 || takes_tail ? num_items : num_items - tail + block;
  int64_t left = (int64_t)(items / block);
  for (int i = 0; i < count; i++) {
    const wide_t share = quotas[i].remainder * items - (takes_tail && i == last ? tail * total : 0);
    blocks[i] = (int64_t)(share / (total * block));
    quotas[i].remainder = share % (total * block);
    left -= blocks[i];
  }
  blocks[last] += takes_tail;
  qsort(quotas, (size_t)count, sizeof *quotas, compare_quotas);
  for (int i = 0; i < left; i++)
    blocks[quotas[i].part]++;
}

dart_ret_t dart_partition(int64_t num_items, int64_t block_size, int num_parts,
                          const double *weights, int64_t *counts_out, int64_t *offsets_out) {
  DART_REQUIRE(weights);
  if (num_items < 0 || block_size < 0 || num_parts < 1)
    return DART_FAIL(DART_ERR_INVAL, "%lld items in blocks of %lld cannot go to %d parts",
                     (long long)num_items, (long long)block_size, num_parts);
  DART_TRY(dart_weights_check(weights, num_parts));
  const int64_t block = DART_MAX(block_size, 1);
  quota_t *quotas = DART_NEW(quota_t, num_parts);
  int64_t *blocks = DART_NEW(int64_t, num_parts);
  const bool is_allocated = quotas && blocks;
  if (is_allocated)
    apportion_blocks((uint64_t)num_items, (uint64_t)block, num_parts, weights, quotas, blocks);
  int64_t offset = 0;
  for (int i = 0; is_allocated && i < num_parts; i++) {
    const int64_t left = num_items - offset;
    const int64_t count = blocks[i] > left / block ? left : blocks[i] * block;
    if (counts_out)
      counts_out[i] = count;
    if (offsets_out)
      offsets_out[i] = offset;
    offset += count;
  }
  free(quotas);
  free(blocks);
  return is_allocated ? DART_OK : DART_ERR_NOMEM;
}

dart_ret_t dart_partition_int(int64_t num_items, int64_t block_size, int num_parts,
                              const double *weights, int *counts_out, int *offsets_out) {
  int64_t *counts = NULL;
  DART_TRY(DART_ALLOC(counts, 2 * (int64_t)DART_MAX(num_parts, 0)));
  int64_t *offsets = counts + DART_MAX(num_parts, 0);
  dart_ret_t result = dart_partition(num_items, block_size, num_parts, weights, counts, offsets);
  for (int i = 0; i < num_parts && result == DART_OK; i++)
    if (counts[i] > INT_MAX || offsets[i] > INT_MAX)
      result = DART_FAIL(DART_ERR_INVAL,
                         "part %d has %lld items from %lld on, which is past the limit of int; "
                         "count in larger items, or use dart_partition",
                         i, (long long)counts[i], (long long)offsets[i]);
  for (int i = 0; i < num_parts && result == DART_OK; i++) {
    if (counts_out)
      counts_out[i] = (int)counts[i];
    if (offsets_out)
      offsets_out[i] = (int)offsets[i];
  }
  free(counts);
  return result;
}
