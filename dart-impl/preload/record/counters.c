/*
 * Each thread counts in a table of its own, without a lock, by the handle and the rank that the
 * program gave. Such a table is emptied into the process's totals when handles may have changed.
 */
#include "preload/record/record.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/array.h"

enum {
  FEWEST_ROUTES = 16,
  TYPE_BITS = 5,
  SHAPE_BITS = 3,
  IN_USE = 8 /* beside the bits of a kind */
};

typedef struct {
  dart_handle_t group;
  uint64_t key; /* the rank and the kind; 0 in an empty slot */
  dart_count_t count;
} route_t;

/* With open addressing, and at most a quarter full, so that most routes are in their first slot. */
typedef struct {
  route_t *slots;
  uint32_t mask, count;
} table_t;

typedef struct {
  dart_handle_t type;
  int64_t size;
  unsigned epoch;
} known_type_t;

typedef struct thread {
  table_t routes;
  unsigned epoch;                        /* of the routes; 0 while there are none */
  known_type_t types[2][1 << TYPE_BITS]; /* for C and for Fortran */
  dart_shape_t shapes[1 << SHAPE_BITS];
  struct thread *next;
} thread_t;

static thread_t no_thread; /* it knows nothing, which saves the fast path a test */
static _Thread_local thread_t *own = &no_thread;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for the next two */
static thread_t *threads;
static table_t totals; /* by world rank, and with no group */
static pthread_key_t exit_key;
static bool has_exit_key;
static atomic_bool has_failed;

static inline uint64_t mix(uint64_t key) {
  return key * UINT64_C(0x9e3779b97f4a7c15);
}

static inline uint64_t key_of(unsigned kind, int rank) {
  return (uint64_t)(uint32_t)rank << 4 | kind | IN_USE;
}

/* The route, or the empty slot where it belongs. */
static inline route_t *find(const table_t *table, dart_handle_t group, uint64_t key) {
  for (uint32_t at = (uint32_t)(mix(group * 65599 + key) >> 32);; at++) {
    route_t *route = &table->slots[at & table->mask];
    if (__builtin_expect(route->key == key && route->group == group, 1) || route->key == 0)
      return route;
  }
}

void dart_count_fail(void) {
  has_failed = true;
}

/* NULL for lack of memory. A new route has no key yet. */
static route_t *find_room(table_t *table, dart_handle_t group, uint64_t key) {
  if (4 * table->count >= table->mask) {
    const uint32_t size = table->slots ? 2 * (table->mask + 1) : FEWEST_ROUTES;
    const table_t larger = {DART_NEW(route_t, size), size - 1, table->count};
    if (!larger.slots) {
      dart_count_fail();
      return NULL;
    }
    for (uint32_t i = 0; table->slots && i <= table->mask; i++)
      if (table->slots[i].key != 0)
        *find(&larger, table->slots[i].group, table->slots[i].key) = table->slots[i];
    free(table->slots);
    *table = larger;
  }
  route_t *route = find(table, group, key);
  table->count += route->key == 0;
  return route;
}

static void add_to_totals(dart_count_t count) {
  const uint64_t key = key_of(count.is_inbound ? DART_INBOUND : 0, count.partner);
  route_t *total = count.partner >= 0 && count.messages > 0 ? find_room(&totals, 0, key) : NULL;
  if (!total)
    return;
  count.bytes += total->count.bytes;
  count.messages += total->count.messages;
  *total = (route_t){0, key, count};
}

void dart_count_add(dart_count_t count) {
  pthread_mutex_lock(&lock);
  add_to_totals(count);
  pthread_mutex_unlock(&lock);
}

/* Threads */

static void hand_in_routes(thread_t *thread) {
  for (uint32_t i = 0; thread->routes.slots && i <= thread->routes.mask; i++)
    add_to_totals(thread->routes.slots[i].count);
  free(thread->routes.slots);
  thread->routes = (table_t){0};
  thread->epoch = 0;
}

static void end_thread(void *state) {
  thread_t *thread = state;
  pthread_mutex_lock(&lock);
  hand_in_routes(thread);
  thread_t **link = &threads;
  while (*link != thread)
    link = &(*link)->next;
  *link = thread->next;
  pthread_mutex_unlock(&lock);
  for (size_t i = 0; i < DART_COUNT_OF(thread->shapes); i++)
    free(thread->shapes[i].neighbours);
  free(thread);
  own = &no_thread;
}

static bool start_thread(void) {
  if (own != &no_thread)
    return true;
  thread_t *thread = DART_NEW(thread_t, 1);
  if (!thread) {
    dart_count_fail();
    return false;
  }
  pthread_mutex_lock(&lock);
  thread->next = threads;
  threads = own = thread;
  has_exit_key = has_exit_key || pthread_key_create(&exit_key, end_thread) == 0;
  if (has_exit_key)
    pthread_setspecific(exit_key, thread);
  pthread_mutex_unlock(&lock);
  return true;
}

/* Counting */

static inline unsigned present(const atomic_uint *epoch) {
  return atomic_load_explicit(epoch, memory_order_relaxed);
}

__attribute__((noinline)) static void count_on_new_route(dart_handle_t group, unsigned kind,
                                                         int rank, int64_t bytes) {
  const unsigned epoch = dart_group_epoch;
  if (!start_thread())
    return;
  if (own->epoch != epoch) {
    pthread_mutex_lock(&lock);
    hand_in_routes(own);
    pthread_mutex_unlock(&lock);
  }
  route_t *route = find_room(&own->routes, group, key_of(kind, rank));
  if (!route)
    return;
  own->epoch = epoch;
  *route = (route_t){group,
                     key_of(kind, rank),
                     {dart_handle_world_rank(group, kind, rank), kind & DART_INBOUND,
                      route->count.bytes + bytes, route->count.messages + 1}};
}

static inline void count_bytes(dart_handle_t group, unsigned kind, int rank, int64_t bytes) {
  const thread_t *thread = own;
  route_t *route = NULL;
  if (thread->epoch != present(&dart_group_epoch) ||
      (route = find(&thread->routes, group, key_of(kind, rank)))->key == 0) {
    count_on_new_route(group, kind, rank, bytes);
    return;
  }
  route->count.bytes += bytes;
  route->count.messages++;
}

void dart_count_bytes(dart_handle_t group, unsigned kind, int rank, int64_t bytes) {
  count_bytes(group, kind, rank, bytes);
}

static inline known_type_t *slot_of(dart_handle_t type, unsigned kind) {
  return &own->types[kind & DART_IN_FORTRAN][mix(type) >> (64 - TYPE_BITS)];
}

static inline bool is_known(const known_type_t *slot, dart_handle_t type) {
  return slot->type == type && slot->epoch == present(&dart_type_epoch);
}

int64_t dart_count_type_size(dart_handle_t type, unsigned kind) {
  if (is_known(slot_of(type, kind), type))
    return slot_of(type, kind)->size;
  const unsigned epoch = dart_type_epoch;
  const int64_t size = dart_handle_type_size(type, kind);
  if (start_thread())
    *slot_of(type, kind) = (known_type_t){type, size, epoch};
  return size;
}

__attribute__((noinline)) static void count_new_type(dart_handle_t group, unsigned kind, int rank,
                                                     int64_t count, dart_handle_t type) {
  dart_count_bytes(group, kind, rank, count > 0 ? count * dart_count_type_size(type, kind) : 0);
}

void dart_count_items(dart_handle_t group, unsigned kind, int rank, int64_t count,
                      dart_handle_t type) {
  const known_type_t *slot = slot_of(type, kind);
  if (is_known(slot, type))
    count_bytes(group, kind, rank, count * slot->size);
  else
    count_new_type(group, kind, rank, count, type);
}

dart_shape_t *dart_count_shape(dart_handle_t comm, unsigned kind) {
  if (!start_thread())
    return NULL;
  dart_shape_t *shape = &own->shapes[mix(comm) >> (64 - SHAPE_BITS)];
  if (shape->comm != comm || shape->kind != kind || shape->epoch != present(&dart_group_epoch)) {
    free(shape->neighbours);
    *shape = dart_handle_shape(comm, kind);
  }
  return shape;
}

static int compare_counts(const void *a, const void *b) {
  const dart_count_t *x = a;
  const dart_count_t *y = b;
  return x->is_inbound != y->is_inbound ? x->is_inbound - y->is_inbound
                                        : DART_COMPARE(x->partner, y->partner);
}

dart_ret_t dart_count_collect(dart_count_t **counts, int32_t *num_counts) {
  pthread_mutex_lock(&lock);
  for (thread_t *thread = threads; thread; thread = thread->next)
    hand_in_routes(thread);
  *counts = has_failed ? NULL : DART_NEW(dart_count_t, totals.count);
  *num_counts = 0;
  for (uint32_t i = 0; *counts && totals.slots && i <= totals.mask; i++)
    if (totals.slots[i].key != 0)
      (*counts)[(*num_counts)++] = totals.slots[i].count;
  free(totals.slots);
  totals = (table_t){0};
  pthread_mutex_unlock(&lock);
  if (!*counts)
    return DART_FAIL_NOMEM();
  qsort(*counts, (size_t)*num_counts, sizeof **counts, compare_counts);
  return DART_OK;
}
