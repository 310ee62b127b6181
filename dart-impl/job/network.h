/* Matching a network to the nodes of a job. */
#ifndef DART_JOB_NETWORK_H
#define DART_JOB_NETWORK_H

#include "network/network.h"

/* The node names. Free the array but not the names. NULL if out of memory. */
const char **dart_job_node_names(const dart_job_t *job);

/* dart_network_bind, to the nodes of a job. It does not change the job. */
dart_ret_t dart_network_bind_to_job(const dart_network_t *network, const dart_job_t *job,
                                    dart_network_t **bound);

#endif
