#include "hardware/survey.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/intern.h"
#include "hardware/process.h"
#include "hardware/topology.h"
#include "job/io/wire.h"

typedef struct {
  dart_messages_t processes;
  bool is_real;
  bool obeys_cpusets; /* not with a described topology, which says itself what is allowed */
  dart_cpuset_t all_cpus, all_memories;
  dart_cpuset_t cpus, memories; /* the union of what the units' jobs are allowed */
  dart_gpu_files_t gpu_files;   /* the union of those that the units can open */
  bool has_tile_mask;           /* a unit hides some of Level Zero's devices from hwloc */
  dart_intern_t groups;         /* that have a quota */
  int32_t *group_sizes;
  int32_t group_capacity;
  dart_process_t process; /* the one last read */
  dart_arena_t arena;
} survey_t;

static void restrict_to(dart_cpuset_t *set, const dart_cpuset_t *all, bool applies) {
  dart_cpuset_intersect(set, all);
  if (!applies || dart_cpuset_count(set) == 0)
    dart_cpuset_unite(set, all);
}

/*
 * Makes `of_job` the CPUs among which the job's are. Slurm's count of them stays only if it says
 * more than that: without cgroups, or in a namespace that hides the job's group.
 */
static void settle_allocation(const survey_t *survey, dart_process_t *process) {
  dart_cgroup_limits_t *limits = &process->limits;
  int32_t *count = &process->settings.allocated_cpus;
  const int32_t num_cpus = dart_cpuset_count(&survey->all_cpus);
  const int32_t in_cpuset = dart_cpuset_count(&limits->cpuset);
  dart_cpuset_intersect(&limits->of_job, &survey->all_cpus);
  const bool sees_job = survey->obeys_cpusets && dart_cpuset_count(&limits->of_job) > 0;
  if (!sees_job)
    dart_cpuset_clear(&limits->of_job);
  dart_cpuset_unite(&limits->of_job, &limits->cpuset);
  process->gpus.has_whole_host = *count >= num_cpus;
  if (!survey->is_real || (in_cpuset < num_cpus && (sees_job || *count <= in_cpuset)))
    *count = 0;
  if (*count > 0)
    dart_cpuset_unite(&limits->of_job, &survey->all_cpus);
  if (*count >= num_cpus)
    *count = 0;
}

static dart_ret_t read_process(survey_t *survey, int32_t index) {
  dart_process_t *process = &survey->process;
  dart_unpacker_t in = dart_message_of(survey->processes, index);
  DART_TRY(dart_process_unpack(&in, process));
  restrict_to(&process->limits.cpuset, &survey->all_cpus, survey->obeys_cpusets);
  restrict_to(&process->memories, &survey->all_memories, survey->obeys_cpusets);
  restrict_to(&process->mask, &process->limits.cpuset, survey->is_real);
  if (!survey->is_real)
    process->limits.num_quotas = 0;
  if (!survey->obeys_cpusets)
    process->gpus.files.vendors = 0;
  settle_allocation(survey, process);
  if (!dart_cpuset_is_equal(&process->limits.of_job, &process->limits.cpuset))
    dart_cpuset_unite(&process->memories, &survey->all_memories);
  return DART_OK;
}

static dart_ret_t count_process(survey_t *survey) {
  const dart_cgroup_limits_t *limits = &survey->process.limits;
  const char *tile_mask = survey->process.gpus.variables[DART_ZE_AFFINITY_MASK];
  survey->has_tile_mask |= survey->obeys_cpusets && tile_mask && *tile_mask;
  dart_gpu_files_unite(&survey->gpu_files, &survey->process.gpus.files);
  dart_cpuset_unite(&survey->cpus, &limits->of_job);
  dart_cpuset_unite(&survey->memories, &survey->process.memories);
  for (int32_t i = 0; i < limits->num_quotas; i++) {
    const int32_t known = survey->groups.count;
    int32_t group = 0;
    DART_TRY(DART_RESERVE(survey->group_sizes, survey->group_capacity, known + 1));
    DART_TRY(dart_intern_add(&survey->groups, &limits->quotas[i].group, sizeof(int64_t), &group));
    survey->group_sizes[group] = group == known ? 1 : survey->group_sizes[group] + 1;
  }
  return DART_OK;
}

static dart_ret_t add_binding(survey_t *survey, dart_host_report_t *report) {
  const dart_cgroup_limits_t *limits = &survey->process.limits;
  dart_binding_t binding = {.settings = survey->process.settings};
  for (int32_t i = 0; i < limits->num_quotas && survey->group_sizes; i++) {
    const int32_t group =
        dart_intern_find(&survey->groups, &limits->quotas[i].group, sizeof(int64_t));
    const double part = limits->quotas[i].cpus / survey->group_sizes[group];
    binding.settings.quota = i == 0 ? part : DART_MIN(binding.settings.quota, part);
  }
  if (!dart_cpuset_is_equal(&limits->cpuset, &survey->cpus))
    DART_TRY(dart_cpulist_from_set(&survey->arena, &limits->cpuset, &binding.cpuset));
  if (!dart_cpuset_is_equal(&limits->cpuset, &limits->of_job) && !binding.settings.allocated_cpus)
    DART_TRY(dart_cpulist_from_set(&survey->arena, &limits->of_job, &binding.allocation));
  dart_visible_gpus_t gpus;
  dart_visible_gpus_find(report->layout, &survey->process.gpus, &gpus);
  DART_TRY(dart_visible_gpus_state(report->layout, &gpus, &survey->arena, &binding));
  return dart_host_bindings_append_on(&report->bindings, &binding, &survey->process.mask);
}

dart_ret_t dart_host_report_finish(dart_host_report_t *report) {
  dart_layout_pack(report->layout, false, &report->packed[DART_DETAIL_LAYOUT]);
  dart_host_bindings_pack(&report->bindings, &report->packed[DART_DETAIL_BINDINGS]);
  DART_TRY(dart_buffer_status(&report->packed[DART_DETAIL_LAYOUT]));
  return dart_buffer_status(&report->packed[DART_DETAIL_BINDINGS]);
}

void dart_host_report_release(dart_host_report_t *report) {
  dart_layout_release(report->layout);
  dart_host_bindings_release(&report->bindings);
  free(report->unit_ids);
  for (int detail = 0; detail < DART_NUM_DETAILS; detail++)
    dart_buffer_release(&report->packed[detail]);
}

static dart_ret_t survey_with(survey_t *survey, hwloc_topology_t topology,
                              dart_host_report_t *report) {
  const int32_t count = survey->processes.count;
  survey->is_real = hwloc_topology_is_thissystem(topology);
  survey->obeys_cpusets = survey->is_real && !dart_topology_is_replaced();
  /* hwloc's allowed sets are the leader's own, and other units' may differ. */
  hwloc_const_cpuset_t cpus = hwloc_topology_get_allowed_cpuset(topology);
  hwloc_const_nodeset_t memories = hwloc_topology_get_allowed_nodeset(topology);
  const struct hwloc_obj *root = hwloc_get_root_obj(topology);
  DART_TRY(dart_cpuset_from_hwloc(survey->obeys_cpusets ? root->cpuset : cpus, &survey->all_cpus));
  DART_TRY(dart_cpuset_from_hwloc(survey->obeys_cpusets ? root->nodeset : memories,
                                  &survey->all_memories));
  DART_TRY(DART_ALLOC(report->unit_ids, count));
  bool lacks_clock = false;
  for (int32_t i = 0; i < count; i++) {
    DART_TRY(read_process(survey, i));
    DART_TRY(count_process(survey));
    lacks_clock |= survey->process.settings.mhz == 0;
  }
  const dart_topology_view_t view = {.cpus = &survey->cpus,
                                     .memories = &survey->memories,
                                     .may_ask_papi = survey->obeys_cpusets && lacks_clock &&
                                                     !report->skips_papi,
                                     .gpu_files = &survey->gpu_files,
                                     .has_tile_mask = survey->has_tile_mask};
  DART_TRY(dart_layout_from_topology(topology, &view, &report->layout));
  for (int32_t i = 0; i < count; i++) {
    DART_TRY(read_process(survey, i));
    DART_TRY(add_binding(survey, report));
    report->unit_ids[i] = survey->process.unit;
  }
  DART_TRY(dart_read_boot_id(&report->boot_id));
  return dart_host_report_finish(report);
}

dart_ret_t dart_survey_host(dart_messages_t processes, dart_host_report_t *report, bool *is_real) {
  hwloc_topology_t topology = NULL;
  DART_TRY(dart_topology_load(NULL, &topology));
  survey_t survey = {.processes = processes};
  const dart_ret_t result = survey_with(&survey, topology, report);
  *is_real = survey.is_real;
  dart_intern_release(&survey.groups);
  free(survey.group_sizes);
  dart_arena_release(&survey.arena);
  hwloc_topology_destroy(topology);
  return result;
}
