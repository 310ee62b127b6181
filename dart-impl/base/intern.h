/* A hash table that numbers distinct keys 0, 1, 2 in the order of insertion. */
#ifndef DART_BASE_INTERN_H
#define DART_BASE_INTERN_H

#include "base/buffer.h"

/* Start it as {0}. */
typedef struct {
  int32_t count;
  dart_buffer_t keys;
  struct dart_intern_entry *entries;
  int32_t entry_capacity;
  int32_t *buckets; /* an entry's number plus 1, or 0 */
  int32_t num_buckets;
} dart_intern_t;

uint64_t dart_hash(const void *bytes, size_t size);

/* Copies the key if it is new, in which case its number is the table's former count. */
dart_ret_t dart_intern_add(dart_intern_t *table, const void *key, size_t size, int32_t *number);

/* The key's number, or -1. */
int32_t dart_intern_find(const dart_intern_t *table, const void *key, size_t size);

/* The key, followed by a NUL. Valid until the next add. */
const char *dart_intern_key(const dart_intern_t *table, int32_t number);

/* A number that the caller may keep with the key, at first -1. Valid until the next add. */
int32_t *dart_intern_value(const dart_intern_t *table, int32_t number);

void dart_intern_release(dart_intern_t *table);

#endif
