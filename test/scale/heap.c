#include "scale/heap.h"

#include <jansson.h>
#include <malloc.h>

#include "base/array.h"

static heap_use_t use;

static void *count(void *memory, size_t replaced_bytes) {
  if (memory) {
    use.allocations++;
    use.held_bytes += (int64_t)malloc_usable_size(memory) - (int64_t)replaced_bytes;
    use.peak_bytes = DART_MAX(use.peak_bytes, use.held_bytes);
  }
  return memory;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap fixes these names
void *__real_malloc(size_t size);
void *__real_calloc(size_t items, size_t size);
void *__real_realloc(void *memory, size_t size);
void __real_free(void *memory);

void *__wrap_malloc(size_t size) {
  return count(__real_malloc(size), 0);
}

void *__wrap_calloc(size_t items, size_t size) {
  return count(__real_calloc(items, size), 0);
}

void *__wrap_realloc(void *memory, size_t size) {
  const size_t replaced_bytes = malloc_usable_size(memory);
  return count(__real_realloc(memory, size), replaced_bytes);
}

void __wrap_free(void *memory) {
  use.held_bytes -= (int64_t)malloc_usable_size(memory);
  __real_free(memory);
}
// NOLINTEND(bugprone-reserved-identifier)

void heap_start(void) {
  json_set_alloc_funcs(__wrap_malloc, __wrap_free);
  use = (heap_use_t){0};
}

heap_use_t heap_use(void) {
  return use;
}
