/* Finding the job that the units of a transport make up. It keeps no state. */
#ifndef DART_DISCOVER_DISCOVER_H
#define DART_DISCOVER_DISCOVER_H

#include "discover/choices.h"
#include "discover/peers.h"
#include "job/job.h"

/* Start it as {0}, and set the options. The results are set only on success. */
typedef struct {
  bool skips_network;
  bool keeps_host; /* needs a transport with every collective */
  bool reads_choices;

  dart_job_t *job; /* the caller destroys it */
  void *host;      /* if kept, the context of the units that share memory; the caller destroys it */
  dart_choices_t choices;
  bool is_all_real; /* no unit's host is only described */
} dart_discovery_t;

/* Collective. It starts with an agreement on `so_far`, and fails on all units or on none. */
dart_ret_t dart_discover(dart_transport_t transport, dart_ret_t so_far, dart_discovery_t *found);

/* The same for a caller that has called dart_fallback_start. */
dart_ret_t dart_discover_among(const dart_peer_set_t *all, dart_ret_t so_far,
                               dart_discovery_t *found);

#endif
