/* pmix_units [JOB-FILE]: processes that a PMIx launcher has started find their job, with no MPI. */
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): PMIx's headers need it
#include <dash/dart/if/dart.h>

#include <pmix.h>
#include <stdio.h>
#include <string.h>

static pmix_proc_t self;
static int num_units;

/* Each round has a key of its own, since PMIx caches what it has fetched. */
static int allgather(void *context, const void *mine, size_t bytes, void *all) {
  pmix_key_t key;
  char copy[4096];
  snprintf(key, sizeof key, "locality.%d", ++*(int *)context);
  pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = {memcpy(copy, mine, bytes), bytes}};
  const pmix_info_t collect = {PMIX_COLLECT_DATA, .value = {PMIX_BOOL, .data.flag = true}};
  pmix_status_t status = PMIx_Put(PMIX_GLOBAL, key, &value);
  if (status == PMIX_SUCCESS)
    status = PMIx_Commit();
  if (status == PMIX_SUCCESS)
    status = PMIx_Fence(NULL, 0, &collect, 1);
  pmix_proc_t peer = self;
  for (peer.rank = 0; peer.rank < (pmix_rank_t)num_units && status == PMIX_SUCCESS; peer.rank++) {
    pmix_value_t *theirs = NULL;
    status = PMIx_Get(&peer, key, NULL, 0, &theirs);
    if (status == PMIX_SUCCESS) {
      memcpy((char *)all + peer.rank * bytes, theirs->data.bo.bytes, bytes);
      PMIX_VALUE_RELEASE(theirs);
    }
  }
  return status;
}

int main(int argc, char **argv) {
  pmix_value_t *size = NULL;
  pmix_status_t status = PMIx_Init(&self, NULL, 0);
  pmix_proc_t everyone = self;
  everyone.rank = PMIX_RANK_WILDCARD;
  if (status == PMIX_SUCCESS)
    status = PMIx_Get(&everyone, PMIX_JOB_SIZE, NULL, 0, &size);
  if (status != PMIX_SUCCESS) {
    fprintf(stderr, "no PMIx launcher: %s\n", PMIx_Error_string(status));
    return 2;
  }
  num_units = (int)size->data.uint32;
  PMIX_VALUE_RELEASE(size);

  int rounds = 0;
  const dart_bootstrap_t bootstrap = {sizeof bootstrap, (int)self.rank, num_units, &rounds,
                                      allgather};
  dart_job_t *job = NULL;
  int local_rank = 0;
  int on_node = 0;
  dart_ret_t result = dart_job_discover(&bootstrap, &job);
  if (result == DART_OK)
    result = dart_job_unit_local_rank(job, DART_GLOBAL_UNIT_ID(self.rank), DART_LOCALITY_SCOPE_NODE,
                                      &local_rank, &on_node);
  if (result == DART_OK && self.rank == 0 && argc > 1)
    result = dart_job_save(job, argv[1]);
  if (result == DART_OK)
    printf("unit %u: %d of %d on its node\n", self.rank, local_rank, on_node);
  else
    fprintf(stderr, "unit %u: %s\n", self.rank, dart_last_error());
  dart_job_destroy(job);
  PMIx_Finalize(NULL, 0);
  return result != DART_OK;
}
