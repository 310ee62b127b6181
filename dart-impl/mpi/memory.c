/* Allocating in the memories of the job that dart_init found. */
#include "mpi/runtime.h"

dart_ret_t dart_memory_alloc(const dart_domain_t *domain, dart_alloc_policy_t policy, size_t bytes,
                             void **memory_out, dart_placed_t *placed_out) {
  DART_REQUIRE(memory_out);
  *memory_out = NULL;
  DART_TRY(dart_runtime_check());
  return dart_job_memory_alloc(dart_runtime.job, domain, policy, bytes, memory_out, placed_out);
}

dart_ret_t dart_replica_create(const void *data, size_t bytes, dart_replica_t **replica_out) {
  DART_REQUIRE(replica_out);
  *replica_out = NULL;
  DART_TRY(dart_runtime_check());
  return dart_job_replica_create(dart_runtime.job, data, bytes, replica_out);
}
