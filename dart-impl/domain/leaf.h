/* What the outputs show of a leaf, beyond its struct. */
#ifndef DART_DOMAIN_LEAF_H
#define DART_DOMAIN_LEAF_H

#include "domain/store.h"

/* Whether CPU numbers mean something for the domain. */
static inline bool dart_domain_is_within_node(const dart_domain_t *domain) {
  return domain->num_nodes == 1 && domain->scope != DART_LOCALITY_SCOPE_GLOBAL &&
         domain->scope != DART_LOCALITY_SCOPE_NETWORK;
}

const dart_share_t *dart_leaf_share(const dart_domain_t *leaf);

/* Whether it is a unit that cannot tell which GPUs it has. */
bool dart_leaf_has_unknown_gpus(const dart_domain_t *domain);

/* A unit's capacity, divided by the mean of the whole job's units. */
double dart_leaf_weight(const dart_domain_t *leaf);
double dart_share_weight(const dart_job_t *job, const dart_share_t *share);

#endif
