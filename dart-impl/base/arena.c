#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

enum {
  BLOCK_WORDS = 128 /* few, since a job has three arenas for each kind of host */
};

struct dart_arena_block {
  struct dart_arena_block *older;
  size_t capacity, used; /* in words */
  uint64_t words[];
};

static struct dart_arena_block *add_block(dart_arena_t *arena, size_t words) {
  /* A large request gets a block of its own, behind the one that still has room. */
  const bool is_large = words > BLOCK_WORDS / 4;
  const size_t capacity = is_large ? words : BLOCK_WORDS;
  struct dart_arena_block *block = dart_array_new(1, sizeof *block + capacity * sizeof(uint64_t));
  if (!block)
    return NULL;
  block->capacity = capacity;
  struct dart_arena_block **link =
      is_large && arena->newest ? &arena->newest->older : &arena->newest;
  block->older = *link;
  *link = block;
  return block;
}

void *dart_arena_new(dart_arena_t *arena, int64_t count, size_t item_size) {
  if (count < 0 || (uint64_t)count > SIZE_MAX / 2 / item_size) {
    dart_error_set("out of memory");
    return NULL;
  }
  const size_t words = ((size_t)count * item_size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
  struct dart_arena_block *block = arena->newest;
  if (!block || block->capacity - block->used < words)
    block = add_block(arena, words);
  if (!block)
    return NULL;
  block->used += words;
  return block->words + block->used - words;
}

dart_ret_t dart_arena_alloc(dart_arena_t *arena, void *items_at, int64_t count, size_t item_size) {
  void *items = dart_arena_new(arena, count, item_size);
  memcpy(items_at, &items, sizeof items);
  return items ? DART_OK : DART_ERR_NOMEM;
}

void *dart_arena_copy(dart_arena_t *arena, const void *items, int64_t count, size_t item_size) {
  void *copy = dart_arena_new(arena, count, item_size);
  if (copy && count > 0)
    memcpy(copy, items, (size_t)count * item_size);
  return copy;
}

char *dart_arena_copy_text(dart_arena_t *arena, const char *text) {
  return dart_arena_copy(arena, text, (int64_t)strlen(text) + 1, 1);
}

void dart_arena_release(dart_arena_t *arena) {
  while (arena->newest) {
    struct dart_arena_block *block = arena->newest;
    arena->newest = block->older;
    free(block);
  }
}
