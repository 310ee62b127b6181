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
  dart_cpuset_t cpus, memories; /* the union of what the units are allowed */
  dart_intern_t groups;         /* that have a quota */
  int32_t *group_sizes;
  int32_t group_capacity;
  dart_process_t process; /* the one last read */
} survey_t;

static void restrict_to(dart_cpuset_t *set, const dart_cpuset_t *all, bool applies) {
  dart_cpuset_intersect(set, all);
  if (!applies || dart_cpuset_count(set) == 0)
    dart_cpuset_unite(set, all);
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
  return DART_OK;
}

static dart_ret_t count_process(survey_t *survey) {
  const dart_cgroup_limits_t *limits = &survey->process.limits;
  dart_cpuset_unite(&survey->cpus, &limits->cpuset);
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

static dart_ret_t add_binding(const survey_t *survey, dart_host_bindings_t *bindings) {
  const dart_cgroup_limits_t *limits = &survey->process.limits;
  dart_unit_settings_t settings = survey->process.settings;
  for (int32_t i = 0; i < limits->num_quotas && survey->group_sizes; i++) {
    const int32_t group =
        dart_intern_find(&survey->groups, &limits->quotas[i].group, sizeof(int64_t));
    const double part = limits->quotas[i].cpus / survey->group_sizes[group];
    settings.quota = i == 0 ? part : DART_MIN(settings.quota, part);
  }
  const bool has_all = dart_cpuset_is_equal(&limits->cpuset, &survey->cpus);
  return dart_host_bindings_add(bindings, &survey->process.mask, has_all ? NULL : &limits->cpuset,
                                settings);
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
  for (int32_t i = 0; i < count; i++) {
    DART_TRY(read_process(survey, i));
    DART_TRY(add_binding(survey, &report->bindings));
    report->unit_ids[i] = survey->process.unit;
  }
  const dart_topology_view_t view = {&survey->cpus, &survey->memories, 0,
                                     survey->obeys_cpusets && lacks_clock};
  DART_TRY(dart_layout_from_topology(topology, &view, &report->layout));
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
  hwloc_topology_destroy(topology);
  return result;
}
