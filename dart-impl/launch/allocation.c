/* A Slurm allocation that has only a part of some nodes. */
#include <string.h>

#include "base/array.h"
#include "base/environment.h"
#include "base/escape.h"
#include "base/text.h"
#include "hardware/process.h"
#include "launch/launcher.h"

typedef struct {
  dart_plan_t *plan;
  dart_hostfile_t job;      /* its nodes, each with its CPUs as its slots */
  int32_t threads_per_core; /* by which it counts CPUs; 0 for all */
  dart_intern_t parts;      /* the topology for each whole one, count of cores and source */
  int32_t guessed, larger;  /* the first such host, or -1 */
} allocation_t;

static int32_t count_threads(const allocation_t *allocation, const dart_layout_t *layout) {
  const int32_t threads = layout->cores[0].num_cpus;
  return allocation->threads_per_core > 0 ? DART_MIN(allocation->threads_per_core, threads)
                                          : threads;
}

/* Slurm binds a batch script to the job's cores, which is all that tells them without asking it. */
static dart_ret_t read_own_cores(const dart_layout_t *layout, int32_t count, dart_cpuset_t *cpus) {
  dart_cpuset_t mask = {0};
  DART_TRY(dart_process_mask(&mask));
  DART_CPUSET_EACH(cpu, &mask) {
    if (dart_layout_cpu_index(layout, cpu) >= 0 && !dart_cpuset_has(cpus, cpu)) {
      dart_layout_core_cpus(layout, dart_layout_core_of(layout, cpu), cpus);
      count--;
    }
  }
  if (count != 0)
    dart_cpuset_clear(cpus);
  return DART_OK;
}

static dart_ret_t add_part(allocation_t *allocation, int32_t host, int32_t num_cores,
                           bool is_local) {
  dart_plan_t *plan = allocation->plan;
  const dart_plan_topology_t whole = plan->topologies[plan->hosts[host].topology];
  dart_cpuset_t cpus = {0};
  if (is_local)
    DART_TRY(read_own_cores(whole.layout, num_cores, &cpus));
  if (dart_cpuset_count(&cpus) == 0) {
    for (int32_t core = 0; core < num_cores; core++)
      dart_layout_core_cpus(whole.layout, core, &cpus);
    allocation->guessed = allocation->guessed < 0 ? host : allocation->guessed;
  }
  dart_plan_topology_t *part = &plan->topologies[plan->num_topologies++];
  part->source = whole.source;
  return dart_layout_restrict(whole.layout, &cpus, &part->layout);
}

static dart_ret_t confine_host(allocation_t *allocation, int32_t number, int32_t num_cpus) {
  dart_plan_t *plan = allocation->plan;
  dart_plan_host_t *host = &plan->hosts[number];
  const dart_layout_t *layout = dart_plan_layout(plan, number);
  const int32_t threads = count_threads(allocation, layout);
  const int32_t num_cores = (num_cpus + threads - 1) / threads;
  if (num_cpus > layout->num_cpus && allocation->larger < 0)
    allocation->larger = number;
  if (num_cores == 0 || num_cores >= layout->num_cores || layout->whole)
    return DART_OK;
  const char *own_name = dart_getenv("SLURMD_NODENAME");
  const bool is_local = own_name && strcmp(own_name, dart_plan_host_name(plan, number)) == 0;
  const int32_t key[] = {host->topology, num_cores, is_local};
  int32_t entry = 0;
  DART_TRY(dart_intern_add(&allocation->parts, key, sizeof key, &entry));
  int32_t *topology = dart_intern_value(&allocation->parts, entry);
  if (*topology < 0) {
    *topology = plan->num_topologies;
    DART_TRY(add_part(allocation, number, num_cores, is_local));
  }
  host->topology = *topology;
  return DART_OK;
}

static void warn(dart_plan_t *plan, int32_t host, const char *before, const char *after) {
  if (host < 0)
    return;
  dart_buffer_printf(&plan->warnings, "warning: the allocation has %s ", before);
  dart_append_printable(&plan->warnings, dart_plan_host_name(plan, host));
  dart_buffer_printf(&plan->warnings, "%s\n", after);
}

static dart_ret_t confine_hosts(allocation_t *allocation) {
  dart_plan_t *plan = allocation->plan;
  const dart_ret_t result = dart_hostfile_from_slurm_job(&allocation->job);
  if (result != DART_OK)
    return result == DART_ERR_NOTFOUND ? DART_OK : result;
  DART_TRY(
      dart_getenv_count("SLURM_THREADS_PER_CORE", DART_LIMIT_CPUS, &allocation->threads_per_core));
  dart_plan_topology_t *topologies = NULL;
  DART_TRY(DART_ARENA_ALLOC(&plan->arena, topologies,
                            (int64_t)plan->num_topologies + allocation->job.num_entries));
  memcpy(topologies, plan->topologies, (size_t)plan->num_topologies * sizeof *topologies);
  plan->topologies = topologies;
  for (int32_t host = 0; host < plan->num_hosts; host++) {
    const char *name = dart_plan_host_name(plan, host);
    const int32_t entry = dart_intern_find(&allocation->job.names, name, strlen(name));
    if (entry >= 0)
      DART_TRY(confine_host(allocation, host, allocation->job.entries[entry].slots));
  }
  warn(plan, allocation->guessed, "only a part of",
       "; the plan takes its first cores, and 'scontrol -d show job' tells the real ones");
  warn(plan, allocation->larger, "more CPUs than the topology of",
       "; give --topology the file that 'lstopo node.xml' writes there");
  return DART_OK;
}

dart_ret_t dart_plan_confine_hosts(dart_plan_t *plan) {
  if (!plan->launcher->allocation && !dart_getenv("SLURM_JOB_ID"))
    return DART_OK;
  allocation_t allocation = {plan, .guessed = -1, .larger = -1};
  const dart_ret_t result = confine_hosts(&allocation);
  dart_hostfile_release(&allocation.job);
  dart_intern_release(&allocation.parts);
  return result;
}
