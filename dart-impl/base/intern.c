#include "base/intern.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

struct dart_intern_entry {
  uint64_t hash;
  size_t offset;
  uint32_t size;
  int32_t value;
};

static uint64_t mix(uint64_t bits) {
  bits = (bits ^ (bits >> 32)) * UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ (bits >> 29)) * UINT64_C(0xbf58476d1ce4e5b9);
  return bits ^ (bits >> 32);
}

uint64_t dart_hash(const void *bytes, size_t size) {
  const char *next = bytes;
  uint64_t hash = mix(size + 1);
  uint64_t word = 0;
  for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
    memcpy(&word, next, sizeof word);
    hash = mix(hash ^ word);
  }
  word = 0;
  for (size_t i = 0; i < size; i++)
    word = word << 8 | (uint8_t)next[i];
  return mix(hash ^ word);
}

/* The bucket that holds the key, or the empty one where it belongs. */
static int32_t *find_bucket(const dart_intern_t *table, uint64_t hash, const void *key,
                            size_t size) {
  const uint64_t count = (uint64_t)table->num_buckets;
  for (uint64_t place = (uint32_t)hash * count >> 32;; place = place + 1 < count ? place + 1 : 0) {
    int32_t *bucket = &table->buckets[place];
    if (*bucket == 0)
      return bucket;
    const struct dart_intern_entry *entry = &table->entries[*bucket - 1];
    if (entry->hash == hash && entry->size == size &&
        (size == 0 || memcmp(table->keys.data + entry->offset, key, size) == 0))
      return bucket;
  }
}

static dart_ret_t grow_buckets(dart_intern_t *table) {
  if (table->num_buckets > INT32_MAX / 2)
    return DART_FAIL_NOMEM();
  const int32_t num_buckets = DART_MAX(DART_GROWN(table->num_buckets), 16);
  int32_t *buckets = NULL;
  DART_TRY(DART_ALLOC(buckets, num_buckets));
  free(table->buckets);
  table->buckets = buckets;
  table->num_buckets = num_buckets;
  for (int32_t number = 0; number < table->count; number++) {
    const struct dart_intern_entry *entry = &table->entries[number];
    *find_bucket(table, entry->hash, table->keys.data + entry->offset, entry->size) = number + 1;
  }
  return DART_OK;
}

dart_ret_t dart_intern_add(dart_intern_t *table, const void *key, size_t size, int32_t *number) {
  if (table->count >= table->num_buckets / 2)
    DART_TRY(grow_buckets(table));
  const uint64_t hash = dart_hash(key, size);
  int32_t *bucket = find_bucket(table, hash, key, size);
  if (*bucket == 0) {
    DART_TRY(DART_RESERVE(table->entries, table->entry_capacity, table->count + 1));
    table->entries[table->count] =
        (struct dart_intern_entry){hash, table->keys.size, (uint32_t)size, -1};
    dart_buffer_append(&table->keys, key, size);
    dart_buffer_append(&table->keys, "", 1);
    DART_TRY(dart_buffer_status(&table->keys));
    *bucket = ++table->count;
  }
  *number = *bucket - 1;
  return DART_OK;
}

int32_t dart_intern_find(const dart_intern_t *table, const void *key, size_t size) {
  return table->count == 0 ? -1 : *find_bucket(table, dart_hash(key, size), key, size) - 1;
}

const char *dart_intern_key(const dart_intern_t *table, int32_t number) {
  return table->keys.data + table->entries[number].offset;
}

int32_t *dart_intern_value(const dart_intern_t *table, int32_t number) {
  return &table->entries[number].value;
}

void dart_intern_release(dart_intern_t *table) {
  dart_buffer_release(&table->keys);
  free(table->entries);
  free(table->buckets);
  *table = (dart_intern_t){0};
}
