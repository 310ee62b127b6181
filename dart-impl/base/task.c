#include "base/task.h"

#include <string.h>

#include "base/limits.h"
#include "base/number.h"
#include "base/text.h"

const dart_task_launcher_t dart_task_launchers[] = {
    {.name = "torchrun",
     .mark = "LOCAL_WORLD_SIZE",
     .rank = "RANK",
     .size = "WORLD_SIZE",
     .local_rank = "LOCAL_RANK",
     .local_size = "LOCAL_WORLD_SIZE",
     .sets_one_thread = "TORCHELASTIC_RUN_ID",
     .picks_gpu_by_local_rank = true},
    {.name = "openmpi",
     .mark = "OMPI_COMM_WORLD_LOCAL_SIZE",
     .rank = "OMPI_COMM_WORLD_RANK",
     .size = "OMPI_COMM_WORLD_SIZE",
     .local_rank = "OMPI_COMM_WORLD_LOCAL_RANK",
     .local_size = "OMPI_COMM_WORLD_LOCAL_SIZE",
     /* Version 4's namespace has just 16 bits of chance. */
     .launch = "PMIX_NAMESPACE OMPI_MCA_orte_hnp_uri",
     .cpu_list = "OMPI_MCA_hwloc_base_cpu_list OMPI_MCA_hwloc_base_cpu_set OMPI_MCA_orte_rankfile "
                 "OMPI_MCA_rmaps_rank_file_path PRTE_MCA_hwloc_default_cpu_list",
     .binding_policy = "OMPI_MCA_hwloc_base_binding_policy PRTE_MCA_hwloc_default_binding_policy",
     .default_binding = DART_DEFAULT_BOUND},
    /* Also Intel MPI's. With -pmi-port, the rank is PMI_ID. */
    {.name = "hydra",
     .mark = "MPI_LOCALNRANKS",
     .rank = "PMI_ID PMI_RANK PMIX_RANK",
     .size = "PMI_SIZE",
     .local_rank = "MPI_LOCALRANKID",
     .local_size = "MPI_LOCALNRANKS"},
    {.name = "pals",
     .mark = "PALS_RANKID",
     .rank = "PALS_RANKID",
     .size = "PMI_SIZE",
     .local_rank = "PALS_LOCAL_RANKID",
     .local_size = "PALS_LOCAL_SIZE PMI_LOCAL_SIZE",
     .launch = "PALS_APID",
     .daemon = "palsd",
     .default_binding = DART_DEFAULT_BOUND},
    {.name = "flux",
     .mark = "FLUX_TASK_RANK",
     .rank = "FLUX_TASK_RANK",
     .size = "FLUX_JOB_SIZE",
     .local_rank = "FLUX_TASK_LOCAL_ID",
     .num_hosts = "FLUX_JOB_NNODES",
     .launch = "FLUX_JOB_ID_PATH FLUX_JOB_ID",
     .default_binding = DART_DEFAULT_GRANTED},
    /* A batch script has SLURM_PROCID and SLURM_NTASKS too, but is no step. */
    {.name = "srun",
     .mark = "SLURM_STEP_NUM_TASKS SLURM_STEP_ID",
     .rank = "SLURM_PROCID",
     .size = "SLURM_STEP_NUM_TASKS SLURM_NTASKS",
     .local_rank = "SLURM_LOCALID",
     .local_size = "SLURM_STEP_TASKS_PER_NODE SLURM_TASKS_PER_NODE",
     .host_index = "SLURM_NODEID",
     .num_hosts = "SLURM_STEP_NUM_NODES",
     .hosts = "SLURM_STEP_NODELIST",
     .launch = "SLURM_JOB_ID SLURM_STEP_ID",
     .num_granted = "SLURM_CPUS_ON_NODE",
     .daemon = "slurmstepd",
     .default_binding = DART_DEFAULT_GRANTED},
    {0}};

/* The value of the list's first name. It moves past that name. */
static const char *take_value(char *const *variables, const char **names) {
  const char *name = *names;
  const size_t length = strcspn(name, " ");
  *names = dart_skip_spaces(name + length);
  for (; variables && *variables; variables++)
    if (**variables == *name && strncmp(*variables, name, length) == 0 &&
        (*variables)[length] == '=') {
      const char *value = dart_skip_spaces(*variables + length + 1);
      return *value ? value : NULL;
    }
  return NULL;
}

const char *dart_variable_in(char *const *variables, const char *names) {
  const char *value = NULL;
  while (!value && names && *names)
    value = take_value(variables, &names);
  return value;
}

static int32_t number_in(char *const *variables, const char *names, int32_t highest) {
  const char *text = dart_variable_in(variables, names);
  int64_t number = 0;
  return text && dart_scan_digits(&text, &number) && !*dart_skip_spaces(text) && number <= highest
             ? (int32_t)number
             : -1;
}

int32_t dart_slurm_count_at(const char *list, int64_t index) {
  for (int64_t count = 0; list && index >= 0 && dart_scan_digits(&list, &count);) {
    int64_t repeats = 1;
    const char *rest = dart_skip_word(list, "(x");
    if (rest && dart_scan_digits(&rest, &repeats))
      list = rest + (*rest == ')');
    if (index < repeats)
      return count <= DART_LIMIT_HOST_UNITS ? (int32_t)count : -1;
    index -= repeats;
    list += *list == ',';
  }
  return -1;
}

bool dart_task_read_as(const dart_task_launcher_t *launcher, char *const *variables,
                       dart_task_t *task) {
  const int32_t local_rank = number_in(variables, launcher->local_rank, DART_LIMIT_HOST_UNITS - 1);
  if (local_rank < 0 || !dart_variable_in(variables, launcher->mark))
    return false;
  const int32_t size = number_in(variables, launcher->size, DART_LIMIT_UNITS);
  int32_t local_size =
      launcher->host_index
          ? dart_slurm_count_at(dart_variable_in(variables, launcher->local_size),
                                number_in(variables, launcher->host_index, DART_LIMIT_HOSTS))
          : number_in(variables, launcher->local_size, DART_LIMIT_HOST_UNITS);
  if (local_size < 0 && size <= DART_LIMIT_HOST_UNITS &&
      number_in(variables, launcher->num_hosts, 1) == 1)
    local_size = size;
  const int32_t rank = number_in(variables, launcher->rank, DART_LIMIT_UNITS - 1);
  *task = (dart_task_t){.launcher = launcher,
                        .rank = rank,
                        .size = size > rank && size > 0 ? size : -1,
                        .local_rank = local_rank,
                        .local_size = local_size > local_rank ? local_size : -1,
                        .num_granted = number_in(variables, launcher->num_granted, DART_LIMIT_CPUS),
                        .hosts = dart_variable_in(variables, launcher->hosts)};
  return true;
}

dart_task_t dart_task_read(char *const *variables) {
  dart_task_t task = {.size = 1, .local_size = 1, .num_granted = -1};
  const dart_task_launcher_t *launcher = dart_task_launchers;
  while (launcher->name && !dart_task_read_as(launcher, variables, &task))
    launcher++;
  return task;
}

void dart_task_name_launch(const dart_task_t *task, char *const *variables, dart_buffer_t *text) {
  const size_t start = text->size;
  for (const char *names = task->launcher ? task->launcher->launch : NULL; names && *names;) {
    const char *value = take_value(variables, &names);
    if (value)
      dart_buffer_printf(text, "%s %s", text->size == start ? task->launcher->name : "", value);
  }
}
