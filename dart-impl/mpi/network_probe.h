/* Timing messages between the nodes of a live job. */
#ifndef DART_MPI_NETWORK_PROBE_H
#define DART_MPI_NETWORK_PROBE_H

#include <dash/dart/if/dart_mpi_nodemap.h>

#include "discover/transport.h"

/*
 * Collective over the job's units, whose transport must be MPI. Only rank 0 gets the network, which
 * is bound, and the report. `options` may be NULL.
 */
dart_ret_t dart_probe_job(dart_transport_t transport, const dart_job_t *job,
                          const dart_probe_options_t *options, dart_network_t **network,
                          dart_probe_report_t *report);

#endif
