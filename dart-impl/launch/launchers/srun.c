/* Slurm's srun. It has a batch script and fixes, but its launch lines cannot be planned. */

#include "base/hostlist.h"
#include "launch/launcher.h"

static void append_hex_mask(dart_cpulist_t mask, dart_buffer_t *text) {
  dart_buffer_append_text(text, "0x");
  int32_t next = mask.count - 1;
  for (int32_t digit = mask.at[next] / 4; digit >= 0; digit--) {
    unsigned bits = 0;
    for (; next >= 0 && mask.at[next] / 4 == digit; next--)
      bits |= 1U << mask.at[next] % 4;
    dart_buffer_append(text, &"0123456789abcdef"[bits], 1);
  }
}

static void append_binding(const dart_host_bindings_t *bindings, dart_buffer_t *text) {
  dart_buffer_append_text(text, bindings ? " --cpu-bind=mask_cpu" : " --cpu-bind=none");
  for (int32_t rank = 0; bindings && rank < bindings->count; rank++) {
    dart_buffer_append_text(text, rank == 0 ? ":" : ",");
    append_hex_mask(bindings->at[rank].mask, text);
  }
}

static dart_ret_t emit_slurm(dart_emission_t *emission) {
  const dart_plan_t *plan = emission->plan;
  dart_buffer_t *text = &emission->text;
  DART_TRY(dart_emit_check_names(emission));
  const dart_host_bindings_t *bindings = plan->is_bound ? dart_emit_common_bindings(plan) : NULL;
  if (plan->is_bound && (!bindings || plan->names.count < plan->num_hosts))
    return DART_FAIL(
        DART_ERR_INVAL,
        "Slurm cannot express this plan: it applies one list of masks to every node, "
        "and these hosts differ; pass --bind-to none, or use --emit rankfile or hydra");
  if (plan->extra_flags.size > 0)
    dart_buffer_append_text(&emission->notes, "this script leaves out the launcher's other flags "
                                              "and variables; export those before sbatch\n");
  dart_buffer_printf(text, "#!/bin/sh\n#SBATCH --nodes=%d --nodelist=", emission->num_names);
  dart_hostlist_fold(emission->used_names, emission->num_names, text);
  dart_buffer_append_text(text, " --exclusive\n"
                                "SLURM_HOSTFILE=$(mktemp) || exit\n"
                                "export SLURM_HOSTFILE\n"
                                "trap 'rm -f \"$SLURM_HOSTFILE\"' EXIT\n"
                                "cat >\"$SLURM_HOSTFILE\" <<'END OF HOSTS'\n");
  for (int32_t rank = 0; rank < plan->num_ranks; rank++)
    dart_buffer_printf(text, "%s\n", dart_plan_host_name(plan, plan->host_of_rank[rank]));
  dart_buffer_append_text(text, "END OF HOSTS\n");
  dart_emit_variables(emission, "export ", "\n");
  dart_buffer_printf(text, "srun --ntasks=%d --distribution=arbitrary%s", plan->num_ranks,
                     plan->is_oversubscribed ? " --overcommit" : "");
  /* Without --whole, a count of CPUs would confine the step to cores of Slurm's choosing. */
  if (plan->threads > 0)
    dart_buffer_printf(text, " --cpus-per-task=%d --whole", plan->threads);
  append_binding(bindings, text);
  dart_emit_program(emission);
  dart_buffer_append_text(text, " \"$@\"\n");
  return DART_OK;
}

static const dart_form_t forms[] = {
    {"slurm", "a batch script with Slurm's host file and CPU masks", .emit = emit_slurm}, {0}};

/* The flags that a fix uses. */
static const dart_option_t options[] = {
    {"cpus-per-task", DART_NUMBER(rules.cpus_per_rank, DART_LIMIT_CPUS)},
    {"cpu-bind distribution", .has_value = true},
    {0}};

/* With those flags, tasks take runs of CPUs in order, and each is bound to the cores of its run. */
static dart_ret_t bind_ranks(dart_bind_order_t *order, dart_host_bindings_t *bindings) {
  const dart_layout_t *layout = order->layout;
  const int32_t width = order->rules.cpus_per_rank;
  if ((int64_t)order->num_ranks * width > layout->num_cpus)
    return DART_FAIL(DART_ERR_INVAL, "%d CPUs are too few for %d tasks of %d", layout->num_cpus,
                     order->num_ranks, width);
  dart_cpuset_t cpus = {0};
  for (int32_t rank = 0; rank < order->num_ranks; rank++) {
    dart_cpuset_clear(&cpus);
    for (int32_t cpu = rank * width; cpu < (rank + 1) * width; cpu++)
      dart_layout_core_cpus(layout, layout->cpus[cpu].core, &cpus);
    DART_TRY(dart_order_add(order, &cpus, bindings));
  }
  return DART_OK;
}

static dart_ret_t propose_fixes(dart_fix_search_t *search) {
  const dart_layout_t *layout = search->target->layout;
  const int32_t cores = layout->num_cores / search->target->ranks_per_host;
  if (cores == 0 || !dart_layout_has_equal_cores(layout))
    return DART_OK;
  dart_buffer_printf(&search->flags, "--cpus-per-task=%d %s--cpu-bind=cores",
                     cores * layout->cores[0].num_cpus,
                     search->target->is_uniform ? "--distribution=block:block " : "");
  return search->try_flags(search);
}

static void write_fix(const dart_fix_target_t *target, const dart_fix_choice_t *choice,
                      dart_buffer_t *text) {
  if (target->new_size > 0)
    dart_buffer_printf(text, "--ntasks=%d ", target->new_size);
  if (target->is_uniform)
    dart_buffer_printf(text, "--ntasks-per-node=%d ", target->ranks_per_host);
  else
    dart_buffer_append_text(text, "--distribution=arbitrary ");
  dart_buffer_append_text(text, choice->flags ? choice->flags : "--whole");
  if (!choice->flags)
    append_binding(target->masks, text);
  if (choice->threads > 0)
    dart_buffer_printf(text, " --export=ALL,OMP_NUM_THREADS=%d", choice->threads);
}

const dart_launcher_t dart_srun_launcher = {
    .name = "srun",
    .title = "Slurm",
    .options = {options},
    .bind = bind_ranks,
    .forms = forms,
    .fix_key = "slurm",
    .propose_fixes = propose_fixes,
    .write_fix = write_fix,
};
