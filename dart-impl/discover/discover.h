/* Finding the job that the units of a transport make up. It keeps no state. */
#ifndef DART_DISCOVER_DISCOVER_H
#define DART_DISCOVER_DISCOVER_H

#include "discover/transport.h"
#include "job/job.h"

/* Where the job's description of the calling unit's host comes from. */
typedef enum {
  DART_ORIGIN_MACHINE,  /* the real host */
  DART_ORIGIN_REPLACED, /* what hwloc's variables describe */
  DART_ORIGIN_JOB_FILE
} dart_origin_t;

/* Start it as {0}, and set the options. The results are set only on success. */
typedef struct {
  bool skips_network;
  bool keeps_host; /* needs a transport with split_by_host */

  dart_job_t *job; /* the caller destroys it */
  dart_origin_t origin;
  void *host; /* if kept, the context of the units that share memory; the caller destroys it */
} dart_discovery_t;

/* Collective. It starts with an agreement on `so_far`, and fails on all units or on none. */
dart_ret_t dart_discover(dart_transport_t transport, dart_ret_t so_far, dart_discovery_t *found);

#endif
