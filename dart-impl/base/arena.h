/* An arena: many small allocations that are freed together. */
#ifndef DART_BASE_ARENA_H
#define DART_BASE_ARENA_H

#include "base/error.h"

/* Start it as {0}. */
typedef struct {
  struct dart_arena_block *newest;
} dart_arena_t;

/* Zeroed items, aligned to 8 bytes. NULL, with the error text set, only for lack of memory. */
void *dart_arena_new(dart_arena_t *arena, int64_t count, size_t item_size);
#define DART_ARENA_NEW(arena, type, count) ((type *)dart_arena_new((arena), (count), sizeof(type)))

/* The same into the pointer `items`, for DART_TRY. */
dart_ret_t dart_arena_alloc(dart_arena_t *arena, void *items_at, int64_t count, size_t item_size);
#define DART_ARENA_ALLOC(arena, items, count)                                                      \
  dart_arena_alloc((arena), &(items), (count), sizeof *(items))

void *dart_arena_copy(dart_arena_t *arena, const void *items, int64_t count, size_t item_size);
char *dart_arena_copy_text(dart_arena_t *arena, const char *text);

/* Frees everything, and leaves the arena empty and usable. */
void dart_arena_release(dart_arena_t *arena);

#endif
