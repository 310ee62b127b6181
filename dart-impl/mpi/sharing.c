/* Setting up the pool in which the units of a host share their trees. */
#include "base/log.h"
#include "domain/build.h"
#include "mpi/runtime.h"

/* No team has a larger tree than that of all units. */
static dart_ret_t create_if_useful(size_t least_bytes, const dart_job_t *job, unsigned flags,
                                   dart_pool_t **pool) {
  const dart_members_t all = dart_members_all(job->num_units);
  dart_outline_t outline;
  dart_ret_t result = dart_outline_init(&outline, job, &all, flags);
  if (result == DART_OK && dart_tree_bytes(&outline) >= least_bytes)
    result = dart_pool_create(least_bytes, pool);
  dart_outline_release(&outline);
  return result;
}

/* Collective. It also keeps the leader waiting until the others have opened its segment. */
static dart_ret_t agree_on_address(MPI_Comm host, dart_pool_t *pool) {
  const unsigned only_leader = 1U << DART_POOL_ADDRESSES;
  const bool leads = dart_rank_in(host) == 0;
  const unsigned mine = pool ? dart_pool_free_addresses(pool) | (leads ? only_leader : 0) : ~0U;
  unsigned common = 0;
  DART_TRY(DART_MPI(MPI_Allreduce, &mine, &common, 1, MPI_UNSIGNED, MPI_BAND, host));
  if (pool && common & only_leader)
    return DART_FAIL(DART_ERR_OTHER, "no other unit of the host can reach its shared memory");
  return pool ? dart_pool_choose_address(pool, common) : DART_OK;
}

dart_pool_t *dart_share_pool(MPI_Comm host, dart_sharing_t sharing, const dart_job_t *job,
                             unsigned flags) {
  if (sharing == DART_SHARE_NEVER || dart_size_of(host) == 1)
    return NULL;
  dart_pool_t *pool = NULL;
  dart_ret_t result = DART_OK;
  if (dart_rank_in(host) == 0)
    result = create_if_useful(sharing == DART_SHARE_ALWAYS ? 0 : DART_POOL_GAIN_BYTES, job, flags,
                              &pool);
  dart_pool_offer_t offer = pool ? pool->offer : (dart_pool_offer_t){.file.fd = -1};
  if (DART_MPI(MPI_Bcast, &offer, sizeof offer, MPI_BYTE, 0, host) != DART_OK)
    result = DART_ERR_OTHER;
  if (offer.file.fd >= 0) {
    if (result == DART_OK && !pool)
      result = dart_pool_join(&offer, &pool);
    if (agree_on_address(host, pool) != DART_OK)
      result = DART_ERR_OTHER;
  }
  if (result == DART_OK)
    return pool;
  dart_log(DART_LOG_INFO, "trees will be private copies: %s", dart_last_error());
  dart_pool_destroy(pool);
  return NULL;
}
