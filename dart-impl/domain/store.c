#include "domain/store.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "base/array.h"

void dart_store_init(dart_store_t *store, const dart_job_t *job, dart_root_kind_t root_kind) {
  *store = (dart_store_t){.job = job ? dart_job_retain(job) : NULL,
                          .root_kind = root_kind,
                          .chunks = {&store->chunks, &store->chunks}};
}

void dart_store_release(dart_store_t *store) {
  for (dart_chunk_t *chunk = store->chunks.next; chunk != &store->chunks;) {
    dart_chunk_t *next = chunk->next;
    free(chunk);
    chunk = next;
  }
  dart_job_destroy(store->job);
}

dart_ret_t dart_store_new(const dart_job_t *job, dart_store_t **store) {
  dart_store_t *made = NULL;
  DART_TRY(DART_ALLOC(made, 1));
  dart_store_init(made, job, DART_ROOT_OWNED);
  made->root = dart_store_alloc(made, sizeof *made->root);
  if (!made->root) {
    dart_store_destroy(made);
    return DART_ERR_NOMEM;
  }
  *store = made;
  return DART_OK;
}

void dart_store_destroy(dart_store_t *store) {
  if (store)
    dart_store_release(store);
  free(store);
}

static void link_chunk(dart_store_t *store, dart_chunk_t *chunk) {
  *chunk = (dart_chunk_t){.next = store->chunks.next, .previous = &store->chunks};
  chunk->next->previous = chunk;
  store->chunks.next = chunk;
}

static dart_chunk_t *unlink_chunk(void *memory) {
  dart_chunk_t *chunk = (dart_chunk_t *)memory - 1;
  chunk->previous->next = chunk->next;
  chunk->next->previous = chunk->previous;
  return chunk;
}

/* Most of a large tree's time goes to page faults, and every page of it is written anyway. */
static void ask_for_huge_pages(char *memory, size_t bytes) {
  const size_t huge_page = 2 << 20;
  const size_t skipped = -(uintptr_t)memory % huge_page;
  if (bytes >= skipped + huge_page)
    madvise(memory + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
}

void *dart_store_alloc(dart_store_t *store, size_t bytes) {
  dart_chunk_t *chunk = dart_array_new(1, sizeof *chunk + bytes);
  if (!chunk)
    return NULL;
  ask_for_huge_pages((char *)chunk, bytes);
  link_chunk(store, chunk);
  return chunk + 1;
}

void dart_store_free(void *chunk) {
  if (chunk)
    free(unlink_chunk(chunk));
}

void dart_store_take(dart_store_t *store, void *chunk) {
  link_chunk(store, unlink_chunk(chunk));
}

void dart_store_take_all(dart_store_t *store, dart_store_t *from) {
  while (from->chunks.next != &from->chunks)
    dart_store_take(store, from->chunks.next + 1);
}

dart_ret_t dart_domain_check(const dart_domain_t *domain, const char *call) {
  if (!dart_domain_is_sealed(domain))
    return DART_FAIL(DART_ERR_INVAL,
                     "%s: the domain was not made by this library, or was destroyed", call);
  return DART_OK;
}

bool dart_domain_claim_root(dart_domain_t *domain) {
  dart_store_t *store = domain->private_store;
  if (!domain->parent && store->root_kind == DART_ROOT_CALLERS && store->root != domain) {
    store->root = domain;
    for (int i = 0; i < domain->num_domains; i++)
      domain->children[i]->parent = domain;
  }
  return store->root == domain;
}
