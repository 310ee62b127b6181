#include "support/faults.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>

static int64_t allocations;
static int64_t doomed = -1;
static size_t largest = SIZE_MAX;

static bool may_allocate(size_t count, size_t size) {
  if (allocations++ != doomed && (size == 0 || count <= largest / size))
    return true;
  errno = ENOMEM;
  return false;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap fixes these names
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);

void *__wrap_malloc(size_t size) {
  return may_allocate(1, size) ? __real_malloc(size) : NULL;
}

void *__wrap_calloc(size_t count, size_t size) {
  return may_allocate(count, size) ? __real_calloc(count, size) : NULL;
}

void *__wrap_realloc(void *memory, size_t size) {
  return may_allocate(1, size) ? __real_realloc(memory, size) : NULL;
}
// NOLINTEND(bugprone-reserved-identifier)

void faults_arm(int64_t count) {
  json_set_alloc_funcs(__wrap_malloc, free);
  doomed = allocations + count;
}

bool faults_disarm(void) {
  const bool has_failed = doomed >= 0 && allocations > doomed;
  doomed = -1;
  return has_failed;
}

void faults_cap(size_t bytes) {
  largest = bytes;
}

int64_t faults_count_allocations(void) {
  return allocations;
}
