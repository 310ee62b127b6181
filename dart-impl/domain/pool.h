/*
 * The trees that the processes of one host share, with no MPI. The first process to ask for a tree
 * builds it in a file in memory. All map it copy-on-write, at one address, so its pointers hold in
 * each of them and an edit stays with the one that made it.
 */
#ifndef DART_DOMAIN_POOL_H
#define DART_DOMAIN_POOL_H

#include "base/shared_segment.h"
#include "domain/locality.h"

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
  dart_tree_source_t source; /* for the locality of each team */
  dart_pool_offer_t terms;   /* with this process's hold on the file */
  uint64_t address;          /* of the file's first byte; 0 until it is settled */
  int32_t patience_ms;       /* with a process that is building; a large job adds to it */

  pthread_mutex_t lock; /* for what follows */
  dart_job_t *hashed_job;
  uint64_t job_hash;
} dart_pool_t;

/* One process creates the pool, and stays until the others have joined it with its `terms`. */
dart_ret_t dart_pool_create(size_t least_bytes, dart_pool_t **pool);
dart_ret_t dart_pool_join(const dart_pool_offer_t *offer, dart_pool_t **pool);

/*
 * Then each finds out which addresses are free for it, a bit for each, and all settle on those that
 * are free for all.
 */
unsigned dart_pool_free_addresses(const dart_pool_t *pool);
dart_ret_t dart_pool_settle(dart_pool_t *pool, unsigned free_for_all);

/* Once this process has closed its trees. Accepts NULL. */
void dart_pool_destroy(dart_pool_t *pool);

#endif
