#include "placement/check/census.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/intern.h"

/* Numbers the layouts, and fills in the load of each shape. */
static dart_ret_t weigh_shapes(dart_census_t *census, dart_intern_t *layouts, int64_t *loads) {
  const dart_job_t *job = census->job;
  for (int32_t number = 0; number < job->num_shapes; number++) {
    const dart_shape_t *shape = &job->shapes[number];
    const uintptr_t layout = (uintptr_t)shape->layout;
    DART_TRY(dart_intern_add(layouts, &layout, sizeof layout, &census->peers_of_shape[number]));
    dart_peers_t *peers = &census->peers[census->peers_of_shape[number]];
    for (int32_t seat = 0; seat < shape->seating.count; seat++) {
      const int32_t threads = DART_MAX(
          1, dart_stated_threads(&shape->seating.seats[seat], census->circumstances.threads));
      loads[number] += threads;
      peers->most_threads = DART_MAX(peers->most_threads, threads);
      if (peers->fewest_threads == 0 || threads < peers->fewest_threads)
        peers->fewest_threads = threads;
    }
  }
  return DART_OK;
}

static void weigh_machines(dart_census_t *census, const int64_t *shape_loads) {
  const dart_job_t *job = census->job;
  for (int32_t host = 0; host < job->num_hosts; host++) {
    if (dart_is_idle_card(job, host))
      continue;
    dart_machine_load_t *machine = &census->machines[job->hosts[host].machine];
    census->has_split_host |= ++machine->num_hosts > 1;
    machine->num_units += dart_job_shape(job, host)->seating.count;
    machine->load += shape_loads[job->hosts[host].shape];
  }
}

static void compare_machines(dart_census_t *census) {
  const dart_job_t *job = census->job;
  int32_t num_busy = 0;
  for (int32_t host = 0; host < job->num_hosts; host++) {
    const dart_machine_load_t *machine = &census->machines[host];
    if (machine->num_hosts == 0)
      continue;
    dart_peers_t *peers = &census->peers[census->peers_of_shape[job->hosts[host].shape]];
    const bool is_first = peers->num_machines++ == 0;
    if (is_first || machine->load > census->machines[peers->fullest].load)
      peers->fullest = host;
    if (is_first || machine->load < peers->least_load)
      peers->least_load = machine->load;
    peers->total_load += machine->load;
    peers->num_units += machine->num_units;
    census->num_machines++;
    num_busy += machine->num_units > 0 && job->hosts[host].card < 0;
  }
  census->circumstances.uses_network = num_busy > 1;
}

dart_ret_t dart_census_take(dart_census_t *census, const dart_job_t *job, int32_t threads) {
  *census = (dart_census_t){.job = job,
                            .circumstances.threads = threads,
                            .machines = DART_NEW(dart_machine_load_t, job->num_hosts),
                            .peers = DART_NEW(dart_peers_t, job->num_shapes),
                            .peers_of_shape = DART_NEW(int32_t, job->num_shapes)};
  dart_intern_t layouts = {0};
  int64_t *loads = DART_NEW(int64_t, job->num_shapes);
  const dart_ret_t result = census->machines && census->peers && census->peers_of_shape && loads
                                ? weigh_shapes(census, &layouts, loads)
                                : DART_ERR_NOMEM;
  if (result == DART_OK) {
    weigh_machines(census, loads);
    compare_machines(census);
  }
  free(loads);
  dart_intern_release(&layouts);
  return result;
}

void dart_census_release(dart_census_t *census) {
  free(census->machines);
  free(census->peers);
  free(census->peers_of_shape);
  *census = (dart_census_t){0};
}
