#include "check/node_loads.h"

#include <stdlib.h>

#include "base/array.h"

/* Numbers the layouts, and fills in the load of each host class. */
static dart_ret_t weigh_host_classes(dart_node_loads_t *loads, dart_intern_t *layouts,
                                     int64_t *class_loads) {
  const dart_job_t *job = loads->job;
  for (int32_t number = 0; number < job->num_host_classes; number++) {
    const dart_host_class_t *host_class = &job->host_classes[number];
    const uintptr_t layout = (uintptr_t)host_class->layout;
    DART_TRY(dart_intern_add(layouts, &layout, sizeof layout, &loads->peers_of_host_class[number]));
    dart_peers_t *peers = &loads->peers[loads->peers_of_host_class[number]];
    for (int32_t binding = 0; binding < host_class->bindings.count; binding++) {
      const int32_t threads = DART_MAX(
          1, dart_stated_threads(&host_class->bindings.at[binding], loads->circumstances.threads));
      class_loads[number] += threads;
      peers->most_threads = DART_MAX(peers->most_threads, threads);
      if (peers->fewest_threads == 0 || threads < peers->fewest_threads)
        peers->fewest_threads = threads;
    }
  }
  return DART_OK;
}

static void weigh_machines(dart_node_loads_t *loads, const int64_t *host_class_loads) {
  const dart_job_t *job = loads->job;
  for (int32_t host = 0; host < job->num_hosts; host++) {
    if (dart_is_idle_card(job, host))
      continue;
    dart_machine_load_t *machine = &loads->machines[job->hosts[host].machine];
    loads->has_split_host |= ++machine->num_hosts > 1;
    machine->num_units += dart_job_host_class(job, host)->bindings.count;
    machine->load += host_class_loads[job->hosts[host].host_class];
  }
}

static void compare_machines(dart_node_loads_t *loads) {
  const dart_job_t *job = loads->job;
  int32_t num_busy = 0;
  for (int32_t host = 0; host < job->num_hosts; host++) {
    const dart_machine_load_t *machine = &loads->machines[host];
    if (machine->num_hosts == 0)
      continue;
    dart_peers_t *peers = &loads->peers[loads->peers_of_host_class[job->hosts[host].host_class]];
    const bool is_first = peers->num_machines++ == 0;
    if (is_first || machine->load > loads->machines[peers->fullest].load)
      peers->fullest = host;
    if (is_first || machine->load < peers->least_load)
      peers->least_load = machine->load;
    peers->total_load += machine->load;
    peers->num_units += machine->num_units;
    loads->num_machines++;
    num_busy += machine->num_units > 0 && job->hosts[host].card < 0;
  }
  loads->circumstances.uses_network = num_busy > 1;
}

dart_ret_t dart_node_loads_count(dart_node_loads_t *loads, const dart_job_t *job, int32_t threads) {
  *loads = (dart_node_loads_t){.job = job,
                               .circumstances.threads = threads,
                               .machines = DART_NEW(dart_machine_load_t, job->num_hosts),
                               .peers = DART_NEW(dart_peers_t, job->num_host_classes),
                               .peers_of_host_class = DART_NEW(int32_t, job->num_host_classes)};
  dart_intern_t layouts = {0};
  int64_t *class_loads = DART_NEW(int64_t, job->num_host_classes);
  const dart_ret_t result =
      loads->machines && loads->peers && loads->peers_of_host_class && class_loads
          ? weigh_host_classes(loads, &layouts, class_loads)
          : DART_ERR_NOMEM;
  if (result == DART_OK) {
    weigh_machines(loads, class_loads);
    compare_machines(loads);
  }
  free(class_loads);
  dart_intern_release(&layouts);
  return result;
}

void dart_node_loads_release(dart_node_loads_t *loads) {
  free(loads->machines);
  free(loads->peers);
  free(loads->peers_of_host_class);
  *loads = (dart_node_loads_t){0};
}
