/*
 * The loads of a job's machines. A machine is a host, with any others that are the same computer,
 * and goes by the number of the first. Peers are machines with one layout.
 */
#ifndef DART_CHECK_NODE_LOADS_H
#define DART_CHECK_NODE_LOADS_H

#include "check/faults.h"
#include "job/job.h"

typedef struct {
  int32_t num_hosts, num_units; /* both 0 but for the first host of a machine; 0 for an idle card */
  int64_t load;                 /* in threads; a unit that states none has one */
} dart_machine_load_t;

typedef struct {
  int32_t num_machines, num_units;
  int64_t least_load, total_load;
  int32_t fullest;                      /* the first machine with the highest load */
  int32_t fewest_threads, most_threads; /* of a unit */
} dart_peers_t;

typedef struct {
  const dart_job_t *job;
  dart_circumstances_t circumstances;
  dart_machine_load_t *machines; /* by host */
  int32_t num_machines;
  bool has_split_host;
  dart_peers_t *peers;
  int32_t *peers_of_host_class;
} dart_node_loads_t;

/* A card without units is not judged, since its host may offload work to it. */
static inline bool dart_is_idle_card(const dart_job_t *job, int32_t host) {
  return job->hosts[host].card >= 0 && dart_job_host_class(job, host)->bindings.count == 0;
}

/* `threads` is as for dart_job_check. Release the loads after a failure too. */
dart_ret_t dart_node_loads_count(dart_node_loads_t *loads, const dart_job_t *job, int32_t threads);
void dart_node_loads_release(dart_node_loads_t *loads);

static inline const dart_peers_t *dart_node_loads_peers(const dart_node_loads_t *loads,
                                                        int32_t machine) {
  return &loads->peers[loads->peers_of_host_class[loads->job->hosts[machine].host_class]];
}

static inline bool dart_peers_are_even(const dart_peers_t *peers) {
  return peers->least_load * peers->num_machines == peers->total_load;
}

#endif
