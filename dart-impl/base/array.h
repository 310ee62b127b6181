/* Allocating and growing arrays, and small helpers for integers. */
#ifndef DART_BASE_ARRAY_H
#define DART_BASE_ARRAY_H

#include "base/error.h"

#define DART_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define DART_MIN(a, b) ((a) < (b) ? (a) : (b))
#define DART_MAX(a, b) ((a) > (b) ? (a) : (b))
#define DART_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* An empty array may be NULL, to which C allows no offset at all. */
// NOLINTBEGIN(bugprone-macro-parentheses): `type` and `item` make a declaration
#define DART_EACH(type, item, array, count)                                                        \
  for (type *item = (array); (count) > 0 && item < (array) + (count); item++)
// NOLINTEND(bugprone-macro-parentheses)

/* Zeroed items, to free(). `count` may be 0. NULL, with the error text set, if out of memory. */
void *dart_array_new(int64_t count, size_t item_size);
#define DART_NEW(type, count) ((type *)dart_array_new((count), sizeof(type)))

/* The same into the pointer `items`, for DART_TRY. */
dart_ret_t dart_array_alloc(void *items_at, int64_t count, size_t item_size);
#define DART_ALLOC(items, count) dart_array_alloc(&(items), (count), sizeof *(items))

/* A copy of just the right size, to free(). */
void *dart_array_copy(const void *items, int64_t count, size_t item_size);

/* Containers grow by half: with doubling, 10 times the items could take 16 times the memory. */
#define DART_GROWN(capacity) ((capacity) + (capacity) / 2)

/* Grows the array at `*items_at` to at least `needed` items. On failure it is unchanged. */
dart_ret_t dart_array_reserve(void *items_at, int32_t *capacity, int64_t needed, size_t item_size);
#define DART_RESERVE(items, capacity, needed)                                                      \
  dart_array_reserve(&(items), &(capacity), (needed), sizeof *(items))

/* Sorts non-negative ids in linear time. */
dart_ret_t dart_ids_sort(int32_t *ids, int32_t count);

typedef struct {
  int32_t key, index;
} dart_keyed_t;

/* Sorts by key, and then by index. */
void dart_keyed_sort(dart_keyed_t *items, int32_t count);

/* The first index in ascending `ids` that holds `id` or more; `count` if there is none. */
int32_t dart_ids_lower_bound(const int32_t *ids, int32_t count, int32_t id);

#endif
