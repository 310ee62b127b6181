
#include <stdlib.h>

#include "base/array.h"
#include "job/job.h"

const char **dart_job_node_names(const dart_job_t *job) {
  const char **names = DART_NEW(const char *, job->num_nodes);
  for (int32_t node = 0; names && node < job->num_nodes; node++)
    names[node] = dart_job_node_name(job, node);
  return names;
}

dart_ret_t dart_network_bind_to_job(const dart_network_t *network, const dart_job_t *job,
                                    dart_network_t **bound) {
  *bound = NULL;
  const char **names = dart_job_node_names(job);
  const dart_ret_t result =
      names ? dart_network_bind(network, names, job->num_nodes, bound) : DART_ERR_NOMEM;
  free(names);
  return result;
}

dart_ret_t dart_job_network(const dart_job_t *job, const dart_network_t **network_out) {
  DART_REQUIRE(job);
  DART_REQUIRE(network_out);
  *network_out = job->network;
  return DART_OK;
}

dart_ret_t dart_job_hops(const dart_job_t *job, dart_global_unit_t a, dart_global_unit_t b,
                         int *hops_out) {
  DART_REQUIRE(job);
  DART_REQUIRE(hops_out);
  DART_TRY(dart_job_check_unit(job, a.id));
  DART_TRY(dart_job_check_unit(job, b.id));
  const int32_t node_a = dart_job_node_of(job, a.id);
  const int32_t node_b = dart_job_node_of(job, b.id);
  if (job->network)
    *hops_out = dart_network_hops_between(job->network, node_a, node_b);
  else
    *hops_out = node_a == node_b ? 0 : DART_NO_PATH;
  return DART_OK;
}
