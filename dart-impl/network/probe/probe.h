/* Recovering a network's shape from timed messages. The caller sends them, so there is no MPI. */
#ifndef DART_NETWORK_PROBE_PROBE_H
#define DART_NETWORK_PROBE_PROBE_H

#include "network/network.h"

/* The best of a few ping-pongs between two hosts. */
typedef struct {
  double latency;   /* seconds for a small message */
  double byte_time; /* seconds for each byte of a large one */
  double elapsed;   /* seconds that the measurement took */
  bool is_crowded;  /* the sender lost its CPU during each of the small messages */
} dart_timing_t;

typedef struct {
  int32_t num_hosts;
  const char *const *names; /* hosts with adjacent names are tried together first; may be NULL */
  double budget_seconds;
  dart_ret_t (*measure)(void *context, int32_t a, int32_t b, dart_timing_t *timing);
  void (*on_progress)(void *context, const dart_probe_report_t *so_far); /* may be NULL */
  void *context;
} dart_prober_t;

/* Returns a bound network, whose source is "probe". Running out of time is not an error. */
dart_ret_t dart_probe_network(const dart_prober_t *prober, dart_network_t **network,
                              dart_probe_report_t *report);

#endif
