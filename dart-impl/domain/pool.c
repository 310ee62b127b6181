/*
 * The file starts with a directory, which is only used under its lock. Each slot has a lock too,
 * which every mapping of its tree holds. So the kernel counts a tree's users, through kills and
 * forks, and a slot whose lock nobody holds can be reused: its users left, or its builder died.
 */
#include "domain/pool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/array.h"
#include "base/log.h"
#include "domain/build.h"
#include "job/io/wire.h"

enum {
  DIRECTORY_LOCK = DART_POOL_SLOTS,
  TIMEOUT_MS = 10000,
  UNITS_PER_MS = 100 /* for the timeout; building is twenty times as fast */
};

/* What identifies a tree. Disjoint teams can have the same id, and a rebinding changes the job. */
typedef struct {
  uint64_t job_hash, ids_hash;
  int32_t count, first, stride, team;
  uint64_t flags;
} tree_key_t;

typedef struct {
  tree_key_t key;
  uint64_t offset, bytes; /* whole pages; no bytes in an empty slot */
} slot_t;

typedef struct {
  const dart_pool_t *pool;
  int fd;
  slot_t slots[DART_POOL_SLOTS];
} directory_t;

/* A mapped tree. Per-process data is in the first page, so only that page is copied on write. */
typedef struct {
  dart_store_t store;
  dart_domain_t root;
  int32_t slot;
  size_t bytes;
  dart_domain_t block[];
} view_t;

static uint64_t whole_pages(uint64_t bytes) {
  const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
  return (bytes + page - 1) / page * page;
}

/* An address is a hint and never MAP_FIXED, so that no existing mapping is replaced. */
static void *map_at(uint64_t address, size_t bytes, int protection, int flags, int fd,
                    uint64_t offset) {
  void *const wanted = (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
  void *const got = mmap(wanted, bytes, protection, flags, fd, (off_t)offset);
  if (got == wanted)
    return got;
  if (got == MAP_FAILED) {
    dart_error_set("mmap: %s", strerror(errno));
  } else {
    munmap(got, bytes);
    dart_error_set("the address %p is in use", wanted);
  }
  return NULL;
}

/* Maps a slot's tree, and starts this process's store for it. */
static dart_ret_t map_slot(const directory_t *directory, int32_t number, int flags,
                           const dart_outline_t *outline, view_t **mapped) {
  const slot_t *slot = &directory->slots[number];
  view_t *view = *mapped = map_at(directory->pool->address + slot->offset, slot->bytes,
                                  PROT_READ | PROT_WRITE, flags, directory->fd, slot->offset);
  if (!view)
    return DART_ERR_OTHER;
  dart_store_init(&view->store, outline->job, DART_ROOT_BORROWED);
  view->store.root = &view->root;
  view->store.flags = outline->flags;
  view->slot = number;
  view->bytes = slot->bytes;
  return DART_OK;
}

static void close_directory(const directory_t *directory) {
  dart_segment_unlock(directory->fd, DIRECTORY_LOCK);
  close(directory->fd);
}

static dart_ret_t open_directory(const dart_pool_t *pool, int32_t num_units,
                                 directory_t *directory) {
  /* Wait longer for a large tree: if all timed out, their private copies would fill the host. */
  const int32_t timeout_ms = pool->timeout_ms + num_units / UNITS_PER_MS;
  directory->pool = pool;
  DART_TRY(dart_segment_open(&pool->offer.file, &directory->fd));
  dart_ret_t result =
      dart_segment_lock(directory->fd, DIRECTORY_LOCK, DART_LOCK_EXCLUSIVE, timeout_ms);
  if (result == DART_OK)
    result = dart_segment_read(directory->fd, 0, directory->slots, sizeof directory->slots);
  if (result != DART_OK)
    close_directory(directory);
  return result;
}

static dart_ret_t write_slot(directory_t *directory, int32_t number, const slot_t *slot) {
  DART_TRY(dart_segment_write(directory->fd, (size_t)number * sizeof *slot, slot, sizeof *slot));
  directory->slots[number] = *slot;
  return DART_OK;
}

/* If this fails, the next builder clears the slot. */
static void clear_if_unused(directory_t *directory, int32_t number) {
  const slot_t *slot = &directory->slots[number];
  if (slot->bytes > 0 && !dart_segment_is_locked(directory->fd, number) &&
      dart_segment_discard(directory->fd, slot->offset, slot->bytes) == DART_OK)
    (void)write_slot(directory, number, &(slot_t){0});
}

static int32_t find_tree(const directory_t *directory, const slot_t *wanted) {
  for (int32_t number = 0; number < DART_POOL_SLOTS; number++) {
    const slot_t *slot = &directory->slots[number];
    if (slot->bytes == wanted->bytes && memcmp(&slot->key, &wanted->key, sizeof slot->key) == 0 &&
        dart_segment_is_locked(directory->fd, number))
      return number;
  }
  return -1;
}

/* The lowest offset with that many free bytes. */
static uint64_t find_free_offset(const directory_t *directory, uint64_t bytes) {
  uint64_t offset = whole_pages(sizeof directory->slots);
  for (uint64_t tried = 0; tried != offset;) {
    tried = offset;
    for (const slot_t *slot = directory->slots; slot < directory->slots + DART_POOL_SLOTS; slot++)
      if (slot->offset < offset + bytes && offset < slot->offset + slot->bytes)
        offset = slot->offset + slot->bytes;
  }
  return offset;
}

/* The slot is written before its memory is allocated, so a killed builder leaks nothing. */
static dart_ret_t claim_slot(directory_t *directory, slot_t slot, int32_t *claimed) {
  *claimed = -1;
  for (int32_t number = DART_POOL_SLOTS - 1; number >= 0; number--) {
    clear_if_unused(directory, number);
    if (directory->slots[number].bytes == 0)
      *claimed = number;
  }
  if (*claimed < 0)
    return DART_FAIL(DART_ERR_OTHER, "the host shares %d trees already", DART_POOL_SLOTS);
  slot.offset = find_free_offset(directory, slot.bytes);
  return write_slot(directory, *claimed, &slot);
}

static dart_ret_t build_tree(const directory_t *directory, int32_t number,
                             const dart_outline_t *outline, dart_team_t team) {
  const slot_t *slot = &directory->slots[number];
  view_t *view = NULL;
  DART_TRY(dart_segment_allocate(directory->fd, slot->offset, slot->bytes));
  DART_TRY(map_slot(directory, number, MAP_SHARED | MAP_POPULATE, outline, &view));
  const dart_ret_t result = dart_tree_build_in(outline, team, &view->store, view->block);
  dart_store_release(&view->store);
  munmap(view, slot->bytes);
  return result;
}

static dart_ret_t hash_job(dart_pool_t *pool, const dart_job_t *job, uint64_t *hash) {
  pthread_mutex_lock(&pool->lock);
  const dart_ret_t result = pool->hashed_job == job ? DART_OK : dart_job_hash(job, &pool->job_hash);
  if (pool->hashed_job != job && result == DART_OK) {
    dart_job_destroy(pool->hashed_job);
    pool->hashed_job = dart_job_retain(job);
  }
  *hash = pool->job_hash;
  pthread_mutex_unlock(&pool->lock);
  return result;
}

static dart_ret_t map_tree(directory_t *directory, const slot_t *wanted,
                           const dart_outline_t *outline, dart_team_t team, view_t **view) {
  int32_t number = find_tree(directory, wanted);
  dart_ret_t result = DART_OK;
  if (number < 0) {
    DART_TRY(claim_slot(directory, *wanted, &number));
    result = build_tree(directory, number, outline, team);
  }
  if (result == DART_OK)
    result = dart_segment_lock(directory->fd, number, DART_LOCK_SHARED, 0);
  if (result == DART_OK)
    result = map_slot(directory, number, MAP_PRIVATE | MAP_NORESERVE, outline, view);
  if (result != DART_OK) {
    dart_segment_unlock(directory->fd, number);
    clear_if_unused(directory, number);
  }
  return result;
}

static dart_ret_t share_tree(dart_pool_t *pool, const dart_outline_t *outline, dart_team_t team,
                             size_t bytes, view_t **view) {
  const dart_members_t *members = outline->members;
  slot_t wanted = {.key = {.count = members->count,
                           .first = members->first,
                           .stride = members->stride,
                           .team = team,
                           .flags = outline->flags},
                   .bytes = whole_pages(sizeof(view_t) + bytes)};
  if (members->ids)
    wanted.key.ids_hash = dart_hash(members->ids, (size_t)members->count * sizeof *members->ids);
  DART_TRY(hash_job(pool, outline->job, &wanted.key.job_hash));
  directory_t directory;
  DART_TRY(open_directory(pool, outline->job->num_units, &directory));
  const dart_ret_t result = map_tree(&directory, &wanted, outline, team, view);
  close_directory(&directory);
  return result;
}

dart_store_t *dart_pool_open_tree(dart_pool_t *pool, const dart_outline_t *outline,
                                  dart_team_t team) {
  const size_t bytes = dart_tree_bytes(outline);
  view_t *view = NULL;
  if (bytes < pool->offer.least_bytes)
    return NULL;
  if (share_tree(pool, outline, team, bytes, &view) != DART_OK) {
    dart_log(DART_LOG_INFO, "the tree of team %d is a private copy: %s", team, dart_last_error());
    return NULL;
  }
  dart_log(DART_LOG_DEBUG, "the tree of team %d is shared: %zu bytes", team, view->bytes);
  return &view->store;
}

void dart_pool_close_tree(const dart_pool_t *pool, dart_store_t *store) {
  view_t *view = (view_t *)store;
  const int32_t number = view->slot;
  dart_store_release(store);
  munmap(view, view->bytes);
  directory_t directory;
  if (open_directory(pool, 0, &directory) == DART_OK) {
    clear_if_unused(&directory, number);
    close_directory(&directory);
  }
}

static dart_ret_t new_pool(dart_pool_offer_t offer, dart_pool_t **pool) {
  *pool = DART_NEW(dart_pool_t, 1);
  if (!*pool) {
    dart_segment_release(&offer.file);
    return DART_ERR_NOMEM;
  }
  **pool =
      (dart_pool_t){.offer = offer, .timeout_ms = TIMEOUT_MS, .lock = PTHREAD_MUTEX_INITIALIZER};
  return DART_OK;
}

/*
 * Linux puts the program at two thirds of the address space, and other mappings at its top, at a
 * third or at a sixth. In between are terabytes that it never hands out by itself, so nothing needs
 * to be reserved, and a limit on address space is charged only for trees in use. The later choices
 * are for sanitizers and valgrind.
 */
static void propose_addresses(uint64_t addresses[DART_POOL_ADDRESSES]) {
  const uint64_t on_first_stack = getauxval(AT_RANDOM);
  uint64_t top = UINT64_C(1) << 30;
  while (top < on_first_stack)
    top *= 2;
  addresses[0] = top / 16 * 7;
  addresses[1] = top / 16 * 9;
  addresses[2] = top / 4;
  addresses[3] = top / 512;
}

dart_ret_t dart_pool_create(size_t least_bytes, dart_pool_t **pool) {
  dart_pool_offer_t offer = {.least_bytes = least_bytes};
  propose_addresses(offer.addresses);
  DART_TRY(dart_segment_create(&offer.file));
  return new_pool(offer, pool);
}

dart_ret_t dart_pool_join(const dart_pool_offer_t *offer, dart_pool_t **pool) {
  dart_pool_offer_t own = *offer;
  /* A simulator runs all its ranks in one process, where they cannot all map one address. */
  if (offer->file.pid == getpid())
    return DART_FAIL(DART_ERR_OTHER, "the units have one process id");
  DART_TRY(dart_segment_join(&offer->file, &own.file));
  return new_pool(own, pool);
}

unsigned dart_pool_free_addresses(const dart_pool_t *pool) {
  const size_t probed = 1 << 20;
  unsigned free_here = 0;
  for (int i = 0; i < DART_POOL_ADDRESSES; i++) {
    void *mapped = map_at(pool->offer.addresses[i], probed, PROT_NONE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (!mapped)
      continue;
    munmap(mapped, probed);
    free_here |= 1U << i;
  }
  return free_here;
}

dart_ret_t dart_pool_choose_address(dart_pool_t *pool, unsigned free_for_all) {
  for (int i = 0; i < DART_POOL_ADDRESSES; i++)
    if (free_for_all >> i & 1) {
      pool->address = pool->offer.addresses[i];
      return DART_OK;
    }
  return DART_FAIL(DART_ERR_OTHER, "no address is free in all processes of the host");
}

void dart_pool_destroy(dart_pool_t *pool) {
  if (!pool)
    return;
  dart_segment_release(&pool->offer.file);
  dart_job_destroy(pool->hashed_job);
  pthread_mutex_destroy(&pool->lock);
  free(pool);
}
