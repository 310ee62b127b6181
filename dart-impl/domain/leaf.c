#include "domain/leaf.h"

const dart_share_t *dart_leaf_share(const dart_domain_t *leaf) {
  const dart_job_t *job = leaf->private_store->job;
  return dart_job_share(job, dart_job_locate(job, leaf->unit_ids[0].id));
}

bool dart_leaf_has_unknown_gpus(const dart_domain_t *domain) {
  const dart_job_t *job = domain->private_store->job;
  return dart_domain_is_leaf(domain) &&
         dart_job_binding(job, dart_job_locate(job, domain->unit_ids[0].id))->gpu_access ==
             DART_GPUS_UNKNOWN;
}

double dart_share_weight(const dart_job_t *job, const dart_share_t *share) {
  const dart_basis_t basis = dart_capacity_basis(&job->capacity);
  return share->figures.capacity.by[basis] / (job->capacity.by[basis] / job->num_units);
}

double dart_leaf_weight(const dart_domain_t *leaf) {
  return dart_share_weight(leaf->private_store->job, dart_leaf_share(leaf));
}
