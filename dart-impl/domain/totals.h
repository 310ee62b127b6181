/* Adding up a domain's hardware, each piece once, and writing the figures into the domain. */
#ifndef DART_DOMAIN_TOTALS_H
#define DART_DOMAIN_TOTALS_H

#include "domain/store.h"

/* {0} is the empty sum. */
typedef struct {
  dart_figures_t figures;
  int64_t memory_bytes; /* of the memories whose size is known */
  bool knows_memory;
  int32_t num_nodes, node; /* the last node counted */
} dart_totals_t;

/* `more` must share no node with `sum`, or else consist of only the last node of `sum`. */
void dart_totals_add(dart_totals_t *sum, const dart_totals_t *more);

dart_totals_t dart_totals_of_part(const dart_job_t *job, int32_t host, int32_t part);

/* Descends only into edited domains. A leaf counts as the CPUs of its mask. */
dart_ret_t dart_totals_of_domain(const dart_job_t *job, const dart_domain_t *domain,
                                 dart_totals_t *totals);

/* The hardware at or below `domain`, or a leaf's share. */
dart_ret_t dart_domain_capacity(const dart_domain_t *domain, dart_capacity_t *capacity);

/* Replaces the set by the domain's CPUs on its first host: for a node, not those of its cards. */
dart_ret_t dart_domain_cpus(const dart_domain_t *domain, dart_cpuset_t *cpus);

/* Gets the domain's CPUs on one host: NULL if it has all of the host, with every memory. */
typedef dart_ret_t dart_host_visitor_t(void *context, int32_t host, const dart_cpuset_t *cpus);

/* Visits the domain's hosts in order, up to the first failure. */
dart_ret_t dart_domain_visit_hosts(const dart_domain_t *domain, dart_host_visitor_t *visit,
                                   void *context);

void dart_domain_set_figures(dart_domain_t *domain, const dart_figures_t *figures);
void dart_domain_set_totals(dart_domain_t *domain, const dart_totals_t *totals);

/*
 * Sets `host` of the root or a GROUP domain: the job's name for the root if there is one, or else
 * the name of the single card or node that the domain lies in, or else "".
 */
void dart_domain_update_host(dart_domain_t *domain, const dart_job_t *job);

/* Whether two siblings agree, as is_symmetric asks. */
bool dart_domains_agree(const dart_domain_t *a, const dart_domain_t *b);
bool dart_children_agree(const dart_domain_t *domain);

#endif
