/* What the examples do when a call fails. */
#ifndef EXAMPLES_CHECK_H
#define EXAMPLES_CHECK_H

#include <dash/dart/if/dart.h>
#include <stdio.h>
#include <stdlib.h>

static inline _Noreturn void give_up(const char *reason) {
  fprintf(stderr, "%s\n", reason);
  dart_abort(EXIT_FAILURE);
  abort();
}

static inline void check(dart_ret_t result) {
  if (result != DART_OK)
    give_up(dart_last_error());
}

static inline void *allocate(size_t count, size_t size) {
  void *memory = calloc(count > 0 ? count : 1, size);
  if (!memory)
    give_up("out of memory");
  return memory;
}

#endif
