/*
 * The loads of a job's machines. A machine is a host, with any others that are the same computer,
 * and goes by the number of the first. Peers are machines with one layout.
 */
#ifndef DART_PLACEMENT_CHECK_CENSUS_H
#define DART_PLACEMENT_CHECK_CENSUS_H

#include "job/job.h"
#include "placement/check/faults.h"

typedef struct {
  int32_t num_hosts, num_units; /* both 0 for a host that is no machine, or an idle card */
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
  int32_t *peers_of_shape;
} dart_census_t;

/* An idle card is none of the job's: its host may well offload work to it. */
static inline bool dart_is_idle_card(const dart_job_t *job, int32_t host) {
  return job->hosts[host].card >= 0 && dart_job_shape(job, host)->seating.count == 0;
}

/* `threads` is as for dart_job_check. Release the census after a failure too. */
dart_ret_t dart_census_take(dart_census_t *census, const dart_job_t *job, int32_t threads);
void dart_census_release(dart_census_t *census);

static inline const dart_peers_t *dart_census_peers(const dart_census_t *census, int32_t machine) {
  return &census->peers[census->peers_of_shape[census->job->hosts[machine].shape]];
}

static inline bool dart_peers_are_even(const dart_peers_t *peers) {
  return peers->least_load * peers->num_machines == peers->total_load;
}

#endif
