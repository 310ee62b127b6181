/* What the library's allocations, and jansson's, amount to. It counts for one thread. */
#ifndef DART_TEST_HEAP_H
#define DART_TEST_HEAP_H

#include <stdint.h>

typedef struct {
  int64_t allocations;
  int64_t held_bytes, peak_bytes; /* over what was held at the start */
} heap_use_t;

void heap_start(void);
heap_use_t heap_use(void);

#endif
