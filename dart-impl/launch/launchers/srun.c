/* Slurm's srun, as a step under select/cons_tres, CR_Core and task/affinity. */
#include "launch/launchers/srun.h"

#include "base/text.h"

/* Outside an allocation, the flags say which nodes the job would get, or at least how many. */
static void name_hosts(const dart_request_t *request, dart_buffer_t *list) {
  const dart_slurm_step_t *step = &request->rules.step;
  if (step->nodelist)
    dart_buffer_append_text(list, step->nodelist);
  else if (step->max_nodes > 1)
    dart_buffer_printf(list, "node[1-%d]", step->max_nodes);
}

static void write_policy(const dart_plan_t *plan, dart_buffer_t *text) {
  const dart_slurm_step_t *step = &plan->rules.step;
  const dart_distribution_t over_nodes = step->over_nodes;
  dart_buffer_printf(text, "distribution %s",
                     dart_distribution_names[over_nodes ? over_nodes : DART_DISTRIBUTION_BLOCK]);
  if (over_nodes == DART_DISTRIBUTION_PLANE)
    dart_buffer_printf(text, "=%d", step->plane_size);
  if (plan->packs_threads) {
    dart_buffer_printf(text, ", bind to %d core%s", plan->threads, dart_plural(plan->threads));
    return;
  }
  if (over_nodes < DART_DISTRIBUTION_PLANE)
    dart_buffer_printf(text, ":%s",
                       dart_distribution_names[step->over_sockets ? step->over_sockets
                                                                  : DART_DISTRIBUTION_CYCLIC]);
  if (step->cpus_per_task > 0)
    dart_buffer_printf(text, ", %d %s%s a task", step->cpus_per_task,
                       step->threads_per_core == 1 ? "core" : "CPU",
                       dart_plural(step->cpus_per_task));
  if (step->cpu_bind == DART_CPU_BIND_DEFAULT)
    dart_buffer_append_text(text, ", bind only where the tasks fit the sockets, cores or threads");
  else
    dart_buffer_printf(text, ", bind to %s", dart_cpu_bind_names[step->cpu_bind]);
}

/* Warns where the prediction rests on the version of Slurm, or on how it sees the node. */
static dart_ret_t review(dart_plan_t *plan) {
  if (plan->packs_threads)
    return DART_OK;
  dart_rules_t old = plan->rules;
  old.step.is_old = true;
  bool is_same = true;
  DART_TRY(dart_srun_binds_as_planned(plan, &old, &is_same));
  const dart_slurm_step_t *step = &plan->rules.step;
  if (step->cpus_per_task > 0 && step->tasks_per_node == 0 && plan->request.num_ranks == 0)
    is_same &= dart_srun_count_old_fill(plan) == plan->num_ranks;
  is_same &= step->is_old ||
             !(step->tasks_per_core > 1 || (step->packs_nodes && step->tasks_per_node > 0));
  if (!is_same)
    dart_buffer_append_text(&plan->warnings,
                            "warning: Slurm 22.05 places this step differently; state -n, a -c of "
                            "whole cores and --cpu-bind=cores to make all versions agree\n");
  if (step->gpu_bind == DART_GPU_BIND_SINGLE ||
      (step->gpu_bind == DART_GPU_BIND_PER_TASK && !step->is_old))
    dart_buffer_append_text(&plan->warnings,
                            "warning: Slurm 22.05 may give the tasks other GPUs; "
                            "--gpu-bind=map_gpu:LIST is the same in all versions\n");
  for (int32_t i = 0; i < plan->num_binding_sets; i++) {
    if (!dart_layout_has_equal_cores(plan->topologies[plan->binding_sets[i].topology].layout)) {
      dart_buffer_append_text(&plan->warnings, "warning: Slurm takes all cores of a node to be "
                                               "equal, and these are not; it may bind otherwise\n");
      break;
    }
  }
  return DART_OK;
}

static const dart_form_t forms[] = {{"slurm",
                                     "a batch script, with the plainest srun that gives the plan",
                                     .emit = dart_srun_write_script},
                                    {0}};

const dart_launcher_t dart_srun_launcher = {
    .name = "srun",
    .title = "Slurm",
    .commands = "srun",
    .allocation = "SLURM_JOB_ID SLURM_JOB_NODELIST SLURM_NODELIST",
    .options = {dart_srun_options},
    .uses_getopt = true,
    .help =
        "-N N   -n N   -c N   --ntasks-per-node|socket|core N   -m DISTRIBUTION\n"
        "               --cpu-bind TYPE   --hint HINT   --threads-per-core N   --exact   --whole\n"
        "               --overcommit   --nodelist LIST   --exclude LIST   "
        "--gpus[-per-node|-per-task] N\n"
        "               --gres gpu:N   --ntasks-per-gpu N   --gpu-bind TYPE",
    .settings = dart_srun_settings,
    .has_ranks_per_host = true,
    .settle_flags = dart_srun_settle,
    .write_policy = write_policy,
    .name_hosts = name_hosts,
    .has_slot_per_core = true,
    .place = dart_srun_place,
    .binds_hosts_alike = true,
    .bind = dart_srun_bind,
    .review = review,
    .write_command = dart_srun_write_command,
    .forms = forms,
    .fix_key = "slurm",
    .propose_fixes = dart_srun_propose_fixes,
    .write_fix = dart_srun_write_fix,
};
