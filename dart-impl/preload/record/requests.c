/* Any thread may start a persistent request, so all share one table, under a lock. */
#include "preload/record/record.h"

#include <sched.h>
#include <stdlib.h>

#include "base/array.h"

typedef struct {
  int partner;
  int64_t bytes;
} message_t;

typedef struct request {
  dart_handle_t handle;
  struct request *next; /* in its bucket */
  int64_t num_starts;
  int32_t num_messages, capacity;
  message_t *messages;
} request_t;

static atomic_flag is_locked = ATOMIC_FLAG_INIT;
static request_t *only_bucket;
static request_t **buckets = &only_bucket;
static uint32_t num_buckets = 1, num_requests;

/* It is held for a few instructions, and a mutex would cost more than all the rest. */
static inline void lock(void) {
  while (atomic_flag_test_and_set_explicit(&is_locked, memory_order_acquire))
    sched_yield();
}

static inline void unlock(void) {
  atomic_flag_clear_explicit(&is_locked, memory_order_release);
}

/* The link to that request, or to NULL. */
static inline request_t **find(dart_handle_t handle) {
  request_t **link = &buckets[handle * UINT64_C(0x9e3779b97f4a7c15) >> 32 & (num_buckets - 1)];
  while (*link && (*link)->handle != handle)
    link = &(*link)->next;
  return link;
}

/* Without the memory for it, the chains just get longer. */
static void grow(void) {
  request_t **former = buckets;
  request_t **larger = DART_NEW(request_t *, 4 * (int64_t)num_buckets);
  if (!larger)
    return;
  buckets = larger;
  num_buckets *= 4;
  for (uint32_t i = 0; i < num_buckets / 4; i++) {
    for (request_t *request; (request = former[i]);) {
      former[i] = request->next;
      request->next = NULL;
      *find(request->handle) = request;
    }
  }
  if (former != &only_bucket)
    free(former);
}

void dart_persistent_add(dart_handle_t handle, int partner, int64_t bytes) {
  lock();
  if (2 * num_requests >= num_buckets)
    grow();
  request_t **link = find(handle);
  if (!*link && (*link = DART_NEW(request_t, 1))) {
    (*link)->handle = handle;
    num_requests++;
  }
  request_t *request = *link;
  if (request &&
      DART_RESERVE(request->messages, request->capacity, request->num_messages + 1) == DART_OK)
    request->messages[request->num_messages++] = (message_t){partner, bytes};
  else
    dart_count_fail();
  unlock();
}

void dart_persistent_start(dart_handle_t handle) {
  lock();
  request_t *request = *find(handle);
  if (request)
    request->num_starts++;
  unlock();
}

static void hand_in(request_t **link) {
  request_t *request = *link;
  for (int32_t i = 0; i < request->num_messages; i++)
    dart_count_add((dart_count_t){request->messages[i].partner, false,
                                  request->messages[i].bytes * request->num_starts,
                                  request->num_starts});
  *link = request->next;
  num_requests--;
  free(request->messages);
  free(request);
}

void dart_persistent_free(dart_handle_t handle) {
  lock();
  request_t **link = find(handle);
  if (*link)
    hand_in(link);
  unlock();
}

void dart_persistent_free_all(void) {
  lock();
  for (uint32_t i = 0; i < num_buckets; i++)
    while (buckets[i])
      hand_in(&buckets[i]);
  unlock();
}
