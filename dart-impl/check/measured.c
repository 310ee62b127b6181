#include "check/measured.h"

#include <string.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/text.h"

/* The loss that each finding stands for, with the predicted ones last. */
static const struct {
  dart_fault_t fault;
  dart_loss_t loss;
} losses[] = {{DART_FAULT_THREADS_STACKED, DART_LOSS_STACKED},
              {DART_FAULT_CPU_CONTENTION, DART_LOSS_CONTENDED},
              {DART_FAULT_THROTTLED, DART_LOSS_THROTTLED},
              {DART_FAULT_REMOTE_MEMORY, DART_LOSS_REMOTE},
              {DART_FAULT_OVERSUBSCRIBED, DART_LOSS_CROWDED},
              {DART_FAULT_THREADS_EXCEED_CPUS, DART_LOSS_CROWDED},
              {DART_FAULT_QUOTA_BELOW_THREADS, DART_LOSS_THROTTLED}};

bool dart_fault_is_measured(dart_fault_t fault) {
  return fault <= DART_FAULT_REMOTE_MEMORY || fault == DART_FAULT_UNUSED_CPUS;
}

dart_fault_t dart_fault_cause(dart_fault_t fault) {
  return fault == DART_FAULT_THREADS_STACKED ? DART_FAULT_THREADS_EXCEED_CPUS
         : fault == DART_FAULT_THROTTLED     ? DART_FAULT_QUOTA_BELOW_THREADS
         : dart_fault_is_measured(fault)     ? DART_NUM_FAULTS
                                             : fault;
}

/* The cores of its share that a quota lets it use. */
static int32_t count_cores(const dart_job_t *job, int32_t unit) {
  const dart_place_t place = dart_job_locate(job, unit);
  const double quota = dart_job_binding(job, place)->settings.quota;
  const int32_t cores = dart_job_share(job, place)->figures.num_cores;
  return quota > 0 && quota < cores ? dart_whole_cpus(quota) : cores;
}

/* 0 if the unit has lost nothing that way, and negative if that is unknown. */
static double loss_of(const dart_job_t *job, dart_fault_t fault, int32_t unit) {
  const dart_unit_usage_t *usage = &job->usage->units[unit];
  if (usage->seconds < dart_shortest_watch)
    return DART_LOSS_UNKNOWN;
  if (fault == DART_FAULT_UNUSED_CPUS) {
    const int32_t cores = count_cores(job, unit);
    return cores > 1 && usage->busy_threads <= cores / 2 ? 1 - (double)usage->busy_threads / cores
                                                         : 0;
  }
  for (size_t i = 0; i < DART_COUNT_OF(losses); i++)
    if (losses[i].fault == fault)
      return usage->losses[losses[i].loss];
  return DART_LOSS_UNKNOWN;
}

dart_faults_t dart_measured_faults(const dart_job_t *job, int32_t unit) {
  dart_faults_t faults = 0;
  for (dart_fault_t fault = 0; job->usage && fault < DART_NUM_FAULTS; fault++)
    if (dart_fault_is_measured(fault) && loss_of(job, fault, unit) > 0)
      faults |= DART_FAULT_BIT(fault);
  return faults;
}

static void write_cause(const dart_job_t *job, dart_fault_t fault, int32_t unit, int percent,
                        dart_buffer_t *text) {
  const dart_unit_usage_t *usage = &job->usage->units[unit];
  const dart_binding_t *binding = dart_job_binding(job, dart_job_locate(job, unit));
  switch (fault) {
  case DART_FAULT_THREADS_STACKED:
    dart_buffer_printf(text, "waited for a CPU %d%% of the time, since its %d busy threads are ",
                       percent, usage->busy_threads);
    dart_buffer_printf(text, "%s CPU%s ",
                       binding->mask.count < usage->busy_threads ? "confined to" : "stacked within",
                       dart_plural(binding->mask.count));
    dart_cpulist_format(binding->mask, text);
    dart_buffer_append_text(text, " while other CPUs of the job are free");
    break;
  case DART_FAULT_CPU_CONTENTION:
    dart_buffer_printf(text, "waited for a CPU %d%% of the time, behind processes outside the job",
                       percent);
    dart_buffer_append_text(text, *usage->neighbours ? ": " : ", which could not be seen");
    dart_append_printable(text, usage->neighbours);
    break;
  case DART_FAULT_THROTTLED:
    dart_buffer_printf(text, "was stopped by a cgroup's CPU quota %d%% of the time", percent);
    break;
  case DART_FAULT_REMOTE_MEMORY:
    dart_buffer_printf(text,
                       "has %d%% of its memory in NUMA nodes far from its busy threads, on CPU%s ",
                       percent, dart_plural(binding->mask.count));
    dart_cpulist_format(binding->mask, text);
    break;
  case DART_FAULT_UNUSED_CPUS:
    dart_buffer_printf(text, "keeps %d thread%s busy on %d cores, and leaves %d%% of them idle",
                       usage->busy_threads, dart_plural(usage->busy_threads),
                       count_cores(job, unit), percent);
    break;
  default:
    dart_buffer_printf(text, "%s %d%% of the time",
                       fault == DART_FAULT_QUOTA_BELOW_THREADS ? "was stopped" : "waited for a CPU",
                       percent);
  }
}

/* The job waits for its slowest unit. What remote memory costs depends on how it is used. */
double dart_measured_write_harm(const dart_job_t *job, dart_fault_t fault,
                                const dart_finding_t *finding, dart_buffer_t *harm) {
  int32_t worst = -1;
  double most = 0;
  for (size_t i = 0; job->usage && i < finding->num_units; i++) {
    const double loss = loss_of(job, fault, finding->unit_ids[i].id);
    worst = loss > most ? finding->unit_ids[i].id : worst;
    most = DART_MAX(most, loss);
  }
  if (worst < 0)
    return -1;
  const dart_unit_usage_t *usage = &job->usage->units[worst];
  dart_buffer_printf(harm, "%sUnit %d (", harm->size > 0 ? " " : "", worst);
  dart_append_printable(harm, usage->name);
  dart_buffer_printf(harm, "%spid %d) ", *usage->name ? ", " : "", usage->pid);
  write_cause(job, fault, worst, (int)(100 * most + 0.5), harm);
  dart_buffer_append_text(harm, ".");
  if (*usage->variables &&
      (fault == DART_FAULT_THREADS_STACKED || fault == DART_FAULT_UNUSED_CPUS)) {
    dart_buffer_append_text(harm, " It has ");
    dart_append_printable(harm, usage->variables);
    dart_buffer_append_text(harm, ".");
  }
  return fault == DART_FAULT_REMOTE_MEMORY ? -1 : most;
}

void dart_measured_write_advice(dart_fault_t fault, dart_buffer_t *text) {
  dart_buffer_append_text(
      text, fault == DART_FAULT_CPU_CONTENTION
                ? "End those processes, move them to other CPUs with taskset -p, or ask the "
                  "scheduler for whole nodes. Two jobs that each bind from CPU 0 on collide so."
            : fault == DART_FAULT_REMOTE_MEMORY
                ? "A page lies where it is first touched. Bind before the program allocates, let "
                  "each thread initialise its own data, and drop a numactl --membind to elsewhere."
                : "Run more threads or more units, or ask for fewer cores.");
}

/* The OS number of the one NUMA node that all units run in, or -1. */
static int32_t find_common_node(const dart_job_t *job) {
  int32_t node = -1;
  for (int32_t number = 0; number < job->num_host_classes; number++) {
    const dart_host_bindings_t *bindings = &job->host_classes[number].bindings;
    const dart_layout_t *layout = job->host_classes[number].layout;
    DART_EACH(const dart_binding_t, it, bindings->at, bindings->count)
      for (int32_t i = 0; i < it->mask.count; i++) {
        const int32_t memory = layout->cores[dart_layout_core_of(layout, it->mask.at[i])].numa;
        if (memory < 0 || (node >= 0 && node != layout->memories[memory].os_index))
          return -1;
        node = layout->memories[memory].os_index;
      }
  }
  return node;
}

void dart_measured_write_flags(const dart_job_t *job, dart_fault_t fault,
                               const dart_finding_t *finding, const char *fix_key,
                               dart_buffer_t *text) {
  const int32_t node = fault == DART_FAULT_REMOTE_MEMORY ? find_common_node(job) : -1;
  int32_t cores = fault == DART_FAULT_UNUSED_CPUS ? INT32_MAX : 0;
  for (size_t i = 0; cores > 0 && i < finding->num_units; i++) {
    const dart_unit_usage_t *usage = &job->usage->units[finding->unit_ids[i].id];
    const bool is_held_back = dart_usage_stated_threads(usage) == DART_MAX(1, usage->busy_threads);
    cores = is_held_back ? DART_MIN(cores, count_cores(job, finding->unit_ids[i].id)) : 0;
  }
  if (node >= 0)
    dart_buffer_printf(text, "numactl --preferred=%d", node);
  else if (cores > 0)
    dart_buffer_printf(text, "env OMP_NUM_THREADS=%d", cores);
  else if (fault == DART_FAULT_CPU_CONTENTION && strcmp(fix_key, "slurm") == 0)
    dart_buffer_append_text(text, "--exclusive");
}

void dart_measured_write_gaps(const dart_job_t *job, dart_buffer_t *text) {
  if (!job->usage)
    return;
  dart_append_printable(text, job->usage->scope.gaps);
  dart_buffer_append_text(text, *job->usage->scope.gaps ? "\n" : "");
  int32_t num_brief = 0;
  dart_faults_t unknown = 0;
  for (int32_t unit = 0; unit < job->num_units; unit++) {
    const bool is_brief = job->usage->units[unit].seconds < dart_shortest_watch;
    num_brief += is_brief;
    for (dart_fault_t fault = 0; !is_brief && dart_fault_is_measured(fault); fault++)
      unknown |= loss_of(job, fault, unit) < 0 ? DART_FAULT_BIT(fault) : 0;
  }
  if (num_brief > 0)
    dart_buffer_printf(text, "%d unit%s watched for less than a second, too short to measure.\n",
                       num_brief, num_brief > 1 ? "s were" : " was");
  for (dart_fault_t fault = 0; unknown >> fault != 0; fault++)
    if (unknown & DART_FAULT_BIT(fault))
      dart_buffer_printf(text, "%s could not be judged, for lack of %s.\n", dart_fault_ids[fault],
                         fault == DART_FAULT_THROTTLED       ? "the cgroup's cpu.stat"
                         : fault == DART_FAULT_REMOTE_MEMORY ? "numa_maps"
                         : fault == DART_FAULT_CPU_CONTENTION &&
                                 !(unknown & DART_FAULT_BIT(DART_FAULT_THREADS_STACKED))
                             ? "the times of the CPUs"
                             : "the kernel's schedstat");
}
