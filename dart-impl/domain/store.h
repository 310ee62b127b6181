/* Who owns a tree's memory, and what the private_ fields of a domain mean. */
#ifndef DART_DOMAIN_STORE_H
#define DART_DOMAIN_STORE_H

#include <dash/dart/if/dart_locality.h>

#include "job/job.h"

typedef dart_domain_locality_t dart_domain_t;

/*
 * private_label is the last component of the tag, and private_next_label the next child's. Tags
 * are never reused, so a lookup with an old tag fails instead of finding another domain.
 * private_host and private_part identify the hardware: a part in that host's class, or one of the
 * values below. A NETWORK domain's private_host is DART_FIRST_SWITCH minus its group's number.
 */
enum {
  DART_PART_LEAF = UINT16_MAX,
  DART_PART_NONE = UINT16_MAX - 1,     /* it has no hardware but its children's */
  DART_PART_DECLARED = UINT16_MAX - 2, /* from dart_domain_create: the caller states its figures */
  DART_NO_HOST = -1,
  DART_FIRST_SWITCH = -2
};

/* The low bits of private_seal. The rest is a hash of the store, to detect invalid structs. */
enum {
  DART_IS_LEAF_PARENT = 1 << 0, /* it keeps its hardware even if its leaves are removed */
  DART_IS_INTACT = 1 << 1,      /* unedited, so it has all the hardware of its part or node */
  DART_IS_LEAFLESS = 1 << 2,    /* a leaf parent whose leaves were not built */
  DART_IS_SHUFFLED = 1 << 3,    /* `children` is unsorted, and followed by a copy sorted by label */
  DART_OWNS_CHILDREN = 1 << 4,  /* these three: the array is its own chunk, and can be freed */
  DART_OWNS_UNITS = 1 << 5,
  DART_OWNS_ALIASES = 1 << 6,
  DART_IS_SAVED = 1 << 7, /* these three are set only during an edit */
  DART_IS_DIRTY = 1 << 8,
  DART_IS_MOVED = 1 << 9,
  DART_ALL_MARKS = (1 << 10) - 1
};

/* The header of each allocation that a store owns. */
typedef struct dart_chunk {
  struct dart_chunk *next, *previous;
} dart_chunk_t;

/* Callbacks that tell a team when an edit changes the tags of its leaves. */
typedef struct {
  dart_ret_t (*prepare)(void *context);
  void (*retag)(void *context, const dart_domain_t *leaf);
  void *context;
} dart_tree_watcher_t;

typedef enum {
  DART_ROOT_OWNED,    /* the caller owns the tree, and the root is a chunk */
  DART_ROOT_CALLERS,  /* the same, but the root is the caller's struct, which C++ may move */
  DART_ROOT_BORROWED, /* a team owns the tree */
} dart_root_kind_t;

typedef struct dart_domain_store {
  dart_job_t *job; /* retained; NULL while no domain has hardware */
  dart_domain_t *root;
  dart_root_kind_t root_kind;
  dart_chunk_t chunks; /* the head of a ring, newest first */
  unsigned flags;      /* the DART_TREE_ flags that it was built with */
  bool may_have_aliases;
  int next_group_index;
  dart_tree_watcher_t watcher; /* all NULL if there is none */
} dart_store_t;

/* For a store that the caller allocated. `job` may be NULL. */
void dart_store_init(dart_store_t *store, const dart_job_t *job, dart_root_kind_t root_kind);
void dart_store_release(dart_store_t *store);

/* A store with a zeroed, owned root. */
dart_ret_t dart_store_new(const dart_job_t *job, dart_store_t **store);
void dart_store_destroy(dart_store_t *store);

/* A zeroed chunk, which is freed with the store at the latest. NULL if out of memory. */
void *dart_store_alloc(dart_store_t *store, size_t bytes);
void dart_store_free(void *chunk);

/* Transfers one chunk, or all of another store's, to `store`. */
void dart_store_take(dart_store_t *store, void *chunk);
void dart_store_take_all(dart_store_t *store, dart_store_t *from);

static inline uint32_t dart_seal_of(const dart_store_t *store) {
  return ((uint32_t)((uintptr_t)store >> 4) * UINT32_C(0x9e3779b1) | UINT32_C(1) << 31) &
         ~(uint32_t)DART_ALL_MARKS;
}

static inline bool dart_domain_is_sealed(const dart_domain_t *domain) {
  return domain->private_store &&
         (domain->private_seal & ~(uint32_t)DART_ALL_MARKS) == dart_seal_of(domain->private_store);
}

/* Assigns the domain to a store, and keeps its marks. */
static inline void dart_domain_seal(dart_domain_t *domain, dart_store_t *store) {
  domain->private_store = store;
  domain->private_seal = dart_seal_of(store) | (domain->private_seal & DART_ALL_MARKS);
}

static inline bool dart_domain_has(const dart_domain_t *domain, uint32_t marks) {
  return (domain->private_seal & marks) != 0;
}

static inline void dart_domain_mark(dart_domain_t *domain, uint32_t marks, bool is_set) {
  domain->private_seal = is_set ? domain->private_seal | marks : domain->private_seal & ~marks;
}

static inline bool dart_domain_is_leaf(const dart_domain_t *domain) {
  return domain->private_part == DART_PART_LEAF;
}

/* DART's lookups take a const domain, and return writable ones. */
static inline dart_domain_t *dart_domain_writable(const dart_domain_t *domain) {
  const union {
    const dart_domain_t *given;
    dart_domain_t *writable;
  } same = {domain};
  return same.writable;
}

/* A domain's units as plain ids. */
static inline int32_t *dart_domain_ids(const dart_domain_t *domain) {
  _Static_assert(sizeof(dart_global_unit_t) == sizeof(int32_t), "a unit is just its id");
  return (int32_t *)domain->unit_ids;
}

/* Refuses a struct that the library did not fill. The message names `call`. */
dart_ret_t dart_domain_check(const dart_domain_t *domain, const char *call);
#define DART_REQUIRE_DOMAIN(domain)                                                                \
  do {                                                                                             \
    DART_REQUIRE(domain);                                                                          \
    DART_TRY(dart_domain_check((domain), __func__));                                               \
  } while (0)

/* Whether the domain is its tree's root. Notes the new address of a root that the caller moved. */
bool dart_domain_claim_root(dart_domain_t *domain);

#endif
