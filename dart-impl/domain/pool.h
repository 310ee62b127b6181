/*
 * The trees that the processes of one host share, with no MPI. The first process to ask for a tree
 * builds it in a file in memory. All map it copy-on-write, at one address, so its pointers are
 * valid in each of them, and an edit is seen only by the process that made it.
 */
#ifndef DART_DOMAIN_POOL_H
#define DART_DOMAIN_POOL_H

#include <pthread.h>

#include "base/shared_segment.h"
#include "domain/outline.h"

enum {
  DART_POOL_SLOTS = 256,       /* trees at one time; more are private */
  DART_POOL_ADDRESSES = 4,     /* to choose from */
  DART_POOL_GAIN_BYTES = 16384 /* a smaller tree costs more to share than to copy */
};

/* What the process that makes a pool sends to the others. */
typedef struct {
  dart_segment_t file;
  uint64_t addresses[DART_POOL_ADDRESSES]; /* where the file might appear, best first */
  uint64_t least_bytes;                    /* of a tree that is shared */
} dart_pool_offer_t;

typedef struct {
  dart_pool_offer_t offer; /* with this process's own handle for the file */
  uint64_t address;        /* of the file's first byte; 0 until it is chosen */
  int32_t timeout_ms;      /* the wait for a process that is building; longer in a large job */

  pthread_mutex_t lock; /* guards the fields below */
  dart_job_t *hashed_job;
  uint64_t job_hash;
} dart_pool_t;

/* One process creates the pool, and must keep it until the others have joined with its `offer`. */
dart_ret_t dart_pool_create(size_t least_bytes, dart_pool_t **pool);
dart_ret_t dart_pool_join(const dart_pool_offer_t *offer, dart_pool_t **pool);

/*
 * Each process then gets a bit mask of the proposed addresses that are free in it. All pass the
 * AND of those masks to dart_pool_choose_address.
 */
unsigned dart_pool_free_addresses(const dart_pool_t *pool);
dart_ret_t dart_pool_choose_address(dart_pool_t *pool, unsigned free_for_all);

/* A store with a root that is DART_ROOT_BORROWED, or NULL if the tree must be private. */
dart_store_t *dart_pool_open_tree(dart_pool_t *pool, const dart_outline_t *outline,
                                  dart_team_t team);
void dart_pool_close_tree(const dart_pool_t *pool, dart_store_t *store);

/* Call it after this process has closed its trees. Accepts NULL. */
void dart_pool_destroy(dart_pool_t *pool);

#endif
