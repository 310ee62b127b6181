/* What srun's flags mean together: which imply others, and which override others. */
#include <string.h>

#include "base/environment.h"
#include "launch/launchers/srun.h"

const dart_flag_t *dart_srun_find_flag(const dart_request_t *request, const char *names) {
  for (int32_t i = request->num_flags; i-- > 0;)
    if (dart_option_is(request->flags[i].name, names) &&
        request->flags[i].role == DART_FLAG_OF_PLAN)
      return &request->flags[i];
  return NULL;
}

static bool is_inherited(const dart_request_t *request, const char *names) {
  const dart_flag_t *flag = dart_srun_find_flag(request, names);
  return flag && flag->setting;
}

/* Until 23.02, an allocation names its cluster, with the version of its protocol: 22.05 has 9728.
 */
bool dart_srun_is_in_old_allocation(void) {
  const char *cluster = dart_getenv("SLURM_WORKING_CLUSTER");
  return cluster && strstr(cluster, ":9728:");
}

static void settle_hint(const dart_request_t *request, dart_slurm_step_t *step,
                        dart_buffer_t *warnings) {
  const dart_flag_t *rival =
      dart_srun_find_flag(request, "cpu-bind cpu_bind threads-per-core ntasks-per-core");
  if (step->hint && rival && !is_inherited(request, "hint"))
    dart_buffer_printf(warnings, "warning: srun ignores --hint=%s beside %s%s\n", step->hint,
                       rival->name,
                       strcmp(step->hint, "nomultithread") == 0 && step->threads_per_core == 0
                           ? ", so -c counts hardware threads; write --threads-per-core=1"
                           : "");
  if (!step->hint || rival)
    return;
  step->threads_per_core = strcmp(step->hint, "multithread") != 0;
  step->cpu_bind = strstr(step->hint, "_bound") ? DART_CPU_BIND_CORES : DART_CPU_BIND_THREADS;
}

static void imply_binding(dart_slurm_step_t *step) {
  if (step->gpu_bind == DART_GPU_BIND_DEFAULT && step->gpus_per_task + step->tasks_per_gpu > 0) {
    step->gpu_bind = step->gpus_per_task > 0 ? DART_GPU_BIND_PER_TASK : DART_GPU_BIND_SINGLE;
    step->gpu_bind_count = step->gpus_per_task > 0 ? step->gpus_per_task : step->tasks_per_gpu;
  }
  if (step->cpu_bind != DART_CPU_BIND_DEFAULT)
    return;
  if (step->threads_per_core > 0 || (step->tasks_per_core > 1 && !step->is_old))
    step->cpu_bind = DART_CPU_BIND_THREADS;
  else if (step->tasks_per_core > 0)
    step->cpu_bind = DART_CPU_BIND_CORES;
  else if (step->tasks_per_socket > 0)
    step->cpu_bind = DART_CPU_BIND_SOCKETS;
}

/* A step can use no more threads of a core than its job asked for. */
static dart_ret_t limit_threads(dart_slurm_step_t *step) {
  const char *hint = dart_getenv("SLURM_HINT");
  int32_t limit = hint && strcmp(hint, "nomultithread") == 0;
  if (dart_getenv("SLURM_JOB_ID"))
    DART_TRY(dart_getenv_count("SLURM_THREADS_PER_CORE", DART_LIMIT_CPUS, &limit));
  if (limit > 0 && step->threads_per_core > limit)
    return DART_FAIL(DART_ERR_INVAL,
                     "the allocation has %d thread a core; write "
                     "--threads-per-core=%d",
                     limit, limit);
  step->job_threads_per_core = limit;
  if (step->threads_per_core == 0)
    step->threads_per_core = limit;
  return DART_OK;
}

static dart_ret_t check_conflicts(const dart_request_t *request, const dart_slurm_step_t *step) {
  if (step->is_exact && step->is_whole)
    return DART_FAIL(DART_ERR_INVAL,
                     "srun refuses --whole beside --exact or --exclusive; keep one of them");
  if (step->over_nodes == DART_DISTRIBUTION_ARBITRARY && step->min_nodes > 0)
    return DART_FAIL(DART_ERR_INVAL, "srun refuses -N beside an arbitrary distribution; leave out "
                                     "-N, since the list gives the nodes");
  if (dart_srun_find_flag(request, "r relative") &&
      (step->nodelist || step->nodefile || step->excluded))
    return DART_FAIL(DART_ERR_INVAL, "srun refuses --relative beside --nodelist or --exclude; "
                                     "keep one of them");
  if (step->threads_per_core > 0 && step->tasks_per_core > step->threads_per_core && !step->is_old)
    return DART_FAIL(DART_ERR_INVAL,
                     "srun refuses more --ntasks-per-core than --threads-per-core; lower it");
  if (step->tasks_per_gpu > 0 && (step->tasks_per_node > 0 || step->gpus_per_task > 0))
    return DART_FAIL(DART_ERR_INVAL, "srun refuses --ntasks-per-gpu beside --ntasks-per-node or "
                                     "--gpus-per-task; keep one of them");
  return DART_OK;
}

/* Says what the step does in the terms that --threads and the table use. */
static void share_rules(const dart_request_t *request, dart_rules_t *rules) {
  const dart_slurm_step_t *step = &rules->step;
  rules->ranks_per_host = step->tasks_per_node;
  rules->may_oversubscribe = step->overcommits;
  /* --threads gives way to what was typed, but not to the allocation's flags. */
  if (!is_inherited(request, "c cpus-per-task"))
    rules->cpus_per_rank = step->cpus_per_task;
  if (!dart_srun_find_flag(request, "cpu-bind cpu_bind") || is_inherited(request, "cpu-bind"))
    return;
  static const dart_rule_t bindings[] = {
      [DART_CPU_BIND_NONE] = {DART_WAY_NONE},
      [DART_CPU_BIND_THREADS] = {DART_WAY_OBJECT, DART_OBJECT_HWTHREAD, 1},
      [DART_CPU_BIND_CORES] = {DART_WAY_OBJECT, DART_OBJECT_CORE, 1},
      [DART_CPU_BIND_SOCKETS] = {DART_WAY_OBJECT, DART_OBJECT_SOCKET, 1},
      [DART_CPU_BIND_LDOMS] = {DART_WAY_OBJECT, DART_OBJECT_NUMA, 1}};
  if (step->cpu_bind >= DART_CPU_BIND_MAP_CPU)
    rules->binding.way = DART_WAY_LIST;
  else if (rules->cpus_per_rank == 0)
    rules->binding = bindings[step->cpu_bind];
}

dart_ret_t dart_srun_settle(const dart_request_t *request, dart_rules_t *rules,
                            dart_buffer_t *warnings) {
  dart_slurm_step_t *step = &rules->step;
  step->is_old = request->reads_environment && dart_srun_is_in_old_allocation();
  const dart_flag_t *width = dart_srun_find_flag(request, "c cpus-per-task");
  if (width && width->setting && strncmp(width->setting, "SLURM_", strlen("SLURM_")) == 0) {
    dart_buffer_printf(warnings, "warning: %s the allocation's -c; give srun -c %d itself\n",
                       step->is_old ? "this Slurm does not hand a step"
                                    : "Slurm 22.05 and 23.02 do not hand a step",
                       step->cpus_per_task);
    step->cpus_per_task *= !step->is_old;
  }
  if (is_inherited(request, "nodefile")) {
    step->over_nodes = DART_DISTRIBUTION_ARBITRARY;
    step->over_sockets = DART_DISTRIBUTION_DEFAULT;
  }
  if (step->is_whole && step->cpus_per_task > 0 && !step->overcommits)
    dart_buffer_append_text(warnings, "warning: srun ignores --whole beside -c\n");
  settle_hint(request, step, warnings);
  imply_binding(step);
  if (request->reads_environment)
    DART_TRY(limit_threads(step));
  share_rules(request, rules);
  return check_conflicts(request, step);
}
