#include "base/array.h"

#include <stdlib.h>
#include <string.h>

void *dart_array_new(int64_t count, size_t item_size) {
  void *items = count < 0 ? NULL : calloc((size_t)DART_MAX(count, 1), item_size);
  if (!items)
    dart_error_set("out of memory");
  return items;
}

dart_ret_t dart_array_alloc(void *items_at, int64_t count, size_t item_size) {
  void *items = dart_array_new(count, item_size);
  memcpy(items_at, &items, sizeof items);
  return items ? DART_OK : DART_ERR_NOMEM;
}

void *dart_array_copy(const void *items, int64_t count, size_t item_size) {
  void *copy = dart_array_new(count, item_size);
  if (copy && count > 0)
    memcpy(copy, items, (size_t)count * item_size);
  return copy;
}

dart_ret_t dart_array_reserve(void *items_at, int32_t *capacity, int64_t needed, size_t item_size) {
  if (needed <= *capacity)
    return DART_OK;
  const int64_t next = DART_MAX(DART_GROWN((int64_t)*capacity), 8);
  const int64_t grown = DART_MIN(DART_MAX(needed, next), INT32_MAX);
  if (needed > grown || (size_t)grown > SIZE_MAX / item_size)
    return DART_FAIL_NOMEM();
  void *items = NULL;
  memcpy(&items, items_at, sizeof items);
  items = realloc(items, (size_t)grown * item_size);
  if (!items)
    return DART_FAIL_NOMEM();
  memcpy(items_at, &items, sizeof items);
  *capacity = (int32_t)grown;
  return DART_OK;
}

static void insertion_sort(int32_t *ids, int32_t count) {
  for (int32_t next = 1; next < count; next++) {
    const int32_t id = ids[next];
    int32_t place = next;
    for (; place > 0 && ids[place - 1] > id; place--)
      ids[place] = ids[place - 1];
    ids[place] = id;
  }
}

static void sort_by_byte(const int32_t *from, int32_t *to, int32_t count, int shift) {
  int32_t starts[257] = {0};
  for (int32_t i = 0; i < count; i++)
    starts[((from[i] >> shift) & 0xff) + 1]++;
  for (int byte = 0; byte < 256; byte++)
    starts[byte + 1] += starts[byte];
  for (int32_t i = 0; i < count; i++)
    to[starts[(from[i] >> shift) & 0xff]++] = from[i];
}

dart_ret_t dart_ids_sort(int32_t *ids, int32_t count) {
  enum {
    FEW = 64
  };
  int32_t sorted = 1;
  while (sorted < count && ids[sorted - 1] <= ids[sorted])
    sorted++;
  if (sorted >= count)
    return DART_OK;
  if (count <= FEW) {
    insertion_sort(ids, count);
    return DART_OK;
  }
  int32_t *spare = NULL;
  DART_TRY(DART_ALLOC(spare, count));
  for (int shift = 0; shift < 32; shift += 16) {
    sort_by_byte(ids, spare, count, shift);
    sort_by_byte(spare, ids, count, shift + 8);
  }
  free(spare);
  return DART_OK;
}

static int compare_keyed(const void *left, const void *right) {
  const dart_keyed_t *a = left;
  const dart_keyed_t *b = right;
  return a->key != b->key ? DART_COMPARE(a->key, b->key) : DART_COMPARE(a->index, b->index);
}

void dart_keyed_sort(dart_keyed_t *items, int32_t count) {
  int32_t sorted = 1;
  while (sorted < count && compare_keyed(&items[sorted - 1], &items[sorted]) <= 0)
    sorted++;
  if (sorted < count)
    qsort(items, (size_t)count, sizeof *items, compare_keyed);
}

int32_t dart_ids_lower_bound(const int32_t *ids, int32_t count, int32_t id) {
  int32_t low = 0;
  while (low < count) {
    const int32_t middle = low + (count - low) / 2;
    if (ids[middle] < id)
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}
