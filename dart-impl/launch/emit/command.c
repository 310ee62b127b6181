/* Launch lines. Each is one shell command, which first writes any file that it needs. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/hostlist.h"
#include "launch/binding.h"
#include "launch/emit/emit.h"

enum {
  MOST_INLINE_HOSTS = 64
};

/* Whether each rank has just a core for each thread. Pinning would otherwise pile ranks up. */
static bool can_pin_threads(const dart_plan_t *plan) {
  dart_cpuset_t cores = {0};
  for (int32_t i = 0; i < plan->num_binding_sets; i++) {
    const dart_plan_bindings_t *bindings = &plan->binding_sets[i];
    for (int32_t binding = 0; binding < bindings->bindings.count; binding++) {
      dart_objects_touched(plan->topologies[bindings->topology].layout, DART_OBJECT_CORE,
                           bindings->bindings.at[binding].mask, &cores);
      if (dart_cpuset_count(&cores) != plan->threads)
        return false;
    }
  }
  return true;
}

/* Appends each of OpenMP's variables as BEFORE NAME=VALUE AFTER. */
static void append_variables(dart_emission_t *emission, const char *before, const char *after) {
  const dart_plan_t *plan = emission->plan;
  if (plan->threads == 0)
    return;
  dart_buffer_printf(&emission->text, "%sOMP_NUM_THREADS=%d%s", before, plan->threads, after);
  if (!plan->user_pins_threads && can_pin_threads(plan))
    dart_buffer_printf(&emission->text, "%sOMP_PLACES=cores%s%sOMP_PROC_BIND=close%s", before,
                       after, before, after);
}

void dart_emit_program(dart_emission_t *emission) {
  for (const char *const *word = emission->program; word && *word; word++) {
    dart_buffer_append_text(&emission->text, " ");
    dart_append_shell(&emission->text, *word);
  }
}

/* Appends a command that saves the lines as `path`. It cuts them up. */
static dart_ret_t append_saving(dart_emission_t *emission, dart_buffer_t *lines, const char *path) {
  DART_TRY(dart_buffer_status(lines));
  dart_buffer_append_text(&emission->text, "printf '%s\\n'");
  char *rest = NULL;
  for (char *line = strtok_r(lines->data, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    dart_buffer_append_text(&emission->text, " ");
    dart_append_shell(&emission->text, line);
  }
  dart_buffer_printf(&emission->text, " >%s && ", path);
  dart_buffer_truncate(lines, 0);
  return DART_OK;
}

/* ---- Open MPI ---- */

static dart_rule_t rule_of(dart_way_t way, dart_object_t object, int32_t count) {
  return (dart_rule_t){way, object, count, NULL};
}

/* Whether the flags would binding the ranks of each host as planned. */
static dart_ret_t try_rules(const dart_plan_t *plan, const dart_rules_t *rules, bool *fits) {
  *fits = true;
  for (int32_t i = 0; i < plan->num_binding_sets && *fits; i++) {
    const dart_host_bindings_t *planned = &plan->binding_sets[i].bindings;
    const dart_bind_order_t order = {plan->topologies[plan->binding_sets[i].topology].layout, rules,
                                     .num_ranks = planned->count};
    dart_host_bindings_t tried = {0};
    const dart_ret_t result = dart_order_bind_like_openmpi(&order, &tried);
    *fits = result == DART_OK;
    for (int32_t binding = 0; binding < planned->count && *fits; binding++)
      *fits = dart_cpulist_is_equal(tried.at[binding].mask, planned->at[binding].mask);
    dart_host_bindings_release(&tried);
    if (result == DART_ERR_NOMEM)
      return result;
  }
  return DART_OK;
}

/* ppr:N:OBJECT with the N that fills every host but the last, or no rule if there is none. */
static dart_ret_t find_ppr(const dart_emission_t *emission, dart_object_t object,
                           dart_rule_t *rule) {
  const dart_plan_t *plan = emission->plan;
  const int32_t first = emission->used_hosts[0];
  *rule = (dart_rule_t){0};
  dart_objects_t objects;
  DART_TRY(dart_objects_list(dart_plan_layout(plan, first), object, &objects));
  free(objects.at);
  const int32_t num_ranks = plan->hosts[first].num_ranks;
  if (objects.count == 0 || num_ranks % objects.count != 0)
    return DART_OK;
  for (int32_t i = 1; i < emission->num_used; i++) {
    const dart_plan_host_t *host = &plan->hosts[emission->used_hosts[i]];
    if (host->topology != plan->hosts[first].topology || host->num_ranks > num_ranks ||
        (host->num_ranks < num_ranks && i < emission->num_used - 1))
      return DART_OK;
  }
  *rule = rule_of(DART_WAY_PPR, object, num_ranks / objects.count);
  return DART_OK;
}

/* Looks for flags that give the plan's masks, given a slot for each rank. */
static dart_ret_t find_rules(const dart_emission_t *emission, dart_order_t order,
                             dart_rules_t *rules, bool *fits) {
  const dart_plan_t *plan = emission->plan;
  *rules = (dart_rules_t){.mapping.way = DART_WAY_SLOT, .binding.way = DART_WAY_NONE};
  *fits = order != DART_ORDER_OTHER;
  if (!*fits || !dart_plan_is_bound(plan))
    return DART_OK;
  if (plan->packs_threads) {
    rules->binding = rule_of(DART_WAY_OBJECT, DART_OBJECT_CORE, 1);
    rules->cpus_per_rank = plan->threads;
  } else if (plan->has_native_flags) {
    *rules = plan->rules;
    dart_rules_settle_openmpi(rules, plan->num_ranks, false);
    if (order == DART_ORDER_BY_NODE || rules->ranking.way != DART_WAY_OBJECT)
      rules->ranking = (dart_rule_t){0};
    if (rules->mapping.way == DART_WAY_PPR)
      DART_TRY(find_ppr(emission, rules->mapping.object, &rules->mapping));
    if (rules->mapping.way < DART_WAY_OBJECT)
      rules->mapping.way = DART_WAY_SLOT;
  }
  if (rules->binding.way != DART_WAY_OBJECT || rules->binding.count > 1) {
    *fits = false;
    return DART_OK;
  }
  DART_TRY(try_rules(plan, rules, fits));

  static const dart_object_t objects[] = {DART_OBJECT_SOCKET, DART_OBJECT_NUMA,
                                          DART_OBJECT_L3CACHE};
  for (size_t i = 0; i < DART_COUNT_OF(objects) && !*fits; i++) {
    DART_TRY(find_ppr(emission, objects[i], &rules->mapping));
    if (rules->mapping.way == DART_WAY_PPR)
      DART_TRY(try_rules(plan, rules, fits));
    if (!*fits) {
      rules->mapping = rule_of(DART_WAY_OBJECT, objects[i], 1);
      DART_TRY(try_rules(plan, rules, fits));
    }
  }
  return DART_OK;
}

static void append_rules(const dart_rules_t *rules, dart_order_t order, dart_buffer_t *text) {
  dart_buffer_append_text(text, " --map-by ");
  dart_rule_format(rules->mapping, text);
  if (rules->cpus_per_rank > 0)
    dart_buffer_printf(text, ":PE=%d", rules->cpus_per_rank);
  if (order == DART_ORDER_BY_NODE)
    dart_buffer_append_text(text, " --rank-by node");
  else if (rules->ranking.way == DART_WAY_OBJECT)
    dart_buffer_printf(text, " --rank-by %s", dart_object_names[rules->ranking.object]);
  dart_buffer_append_text(text, " --bind-to ");
  dart_rule_format(rules->binding, text);
  if (rules->may_overload)
    dart_buffer_append_text(text, ":overload-allowed");
}

/* Whether the hosts are few, and have nothing that only a file can say. */
static bool can_list_hosts(const dart_emission_t *emission) {
  return emission->num_used <= MOST_INLINE_HOSTS &&
         !dart_hostfile_has_logins(&emission->plan->file);
}

static dart_ret_t write_openmpi(dart_emission_t *emission, dart_buffer_t *lines) {
  const dart_plan_t *plan = emission->plan;
  dart_buffer_t *text = &emission->text;
  const dart_order_t order = dart_emit_openmpi_order(emission);
  dart_rules_t rules;
  bool has_flags = false;
  DART_TRY(find_rules(emission, order, &rules, &has_flags));
  if (!has_flags) {
    DART_TRY(dart_emit_rank_lines(emission, lines, &rules.counts_hwthreads));
    DART_TRY(append_saving(emission, lines, "dart-plan.rankfile"));
  }
  if (can_list_hosts(emission)) {
    for (int32_t i = 0; i < emission->num_used; i++)
      dart_buffer_printf(text, "%s%s:%d", i == 0 ? "mpirun --host " : ",",
                         dart_plan_host_name(plan, emission->used_hosts[i]),
                         plan->hosts[emission->used_hosts[i]].num_ranks);
  } else {
    dart_emit_slots_lines(emission, lines);
    DART_TRY(append_saving(emission, lines, "dart-plan.hostfile"));
    dart_buffer_append_text(text, "mpirun --hostfile dart-plan.hostfile");
  }
  dart_buffer_printf(text, " -n %d", plan->num_ranks);
  if (has_flags)
    append_rules(&rules, order, text);
  else
    dart_buffer_append_text(text, " --rankfile dart-plan.rankfile");
  if (rules.counts_hwthreads)
    dart_buffer_append_text(text, " --use-hwthread-cpus");
  /* The slots above hide the crowding from Open MPI, whose ranks would then spin. */
  if (dart_plan_is_oversubscribed(plan) &&
      !strstr(dart_buffer_text(&plan->extra_flags), "mca mpi_yield_when_idle "))
    dart_buffer_append_text(text, " --mca mpi_yield_when_idle 1");
  return DART_OK;
}

/* ---- Hydra ---- */

static dart_ret_t write_hydra(dart_emission_t *emission, dart_buffer_t *lines) {
  const dart_plan_t *plan = emission->plan;
  dart_buffer_t *text = &emission->text;
  const bool is_bound = dart_plan_is_bound(plan);
  const dart_host_bindings_t *common = is_bound ? dart_emit_common_bindings(plan) : NULL;
  const bool binds_in_file = is_bound && (!common || plan->names.count < plan->num_hosts);
  bool wraps = false;
  DART_TRY(dart_emit_hydra_lines(emission, binds_in_file, lines, &wraps));
  if (binds_in_file || !can_list_hosts(emission)) {
    DART_TRY(append_saving(emission, lines, "dart-plan.machinefile"));
    dart_buffer_append_text(text, "mpiexec.hydra -f dart-plan.machinefile");
  } else {
    DART_TRY(dart_buffer_status(lines));
    dart_buffer_append_text(text, "mpiexec.hydra -hosts ");
    for (size_t at = 0; at + 1 < lines->size; at++)
      dart_buffer_append(text, lines->data[at] == '\n' ? "," : &lines->data[at], 1);
  }
  dart_buffer_printf(text, " -n %d", plan->num_ranks);
  if (!common || binds_in_file)
    return DART_OK;
  dart_buffer_append_text(text, " -bind-to ");
  return dart_emit_hydra_binding(common, text);
}

/* ---- The choice among them ---- */

/* Whether the launcher would do as planned with the user's own file and flags. */
static bool can_pass_on(const dart_plan_t *plan) {
  struct stat status;
  return plan->has_native_flags && plan->file.origin == DART_HOSTS_FROM_FILE &&
         !plan->packs_threads && !dart_quirks_defeat(&plan->file.quirks, plan->launcher) &&
         strncmp(dart_buffer_text(&plan->file.source), "/dev/", strlen("/dev/")) != 0 &&
         stat(dart_buffer_text(&plan->file.source), &status) == 0 && S_ISREG(status.st_mode);
}

static void write_as_typed(dart_emission_t *emission) {
  static const char *const starts[DART_NUM_LAUNCHERS] = {
      "mpirun --hostfile", "mpiexec.hydra -f", "mpirun --hostfile", "mpirun -machinefile"};
  const dart_plan_t *plan = emission->plan;
  const char *path = dart_buffer_text(&plan->file.source);
  const bool is_classic = plan->launcher >= DART_LAUNCHER_OPENMPI1;
  dart_buffer_printf(&emission->text, "%s %s", starts[plan->launcher], *path == '-' ? "./" : "");
  dart_append_shell(&emission->text, path);
  dart_buffer_printf(&emission->text, " %s %d%s", is_classic ? "-np" : "-n", plan->num_ranks,
                     dart_buffer_text(&plan->flags));
}

dart_ret_t dart_emit_command(dart_emission_t *emission) {
  const dart_plan_t *plan = emission->plan;
  DART_TRY(dart_emit_check_names(emission, plan->launcher));
  dart_buffer_t lines = {0};
  dart_ret_t result = DART_OK;
  if (can_pass_on(plan))
    write_as_typed(emission);
  else if (plan->launcher == DART_LAUNCHER_OPENMPI)
    result = write_openmpi(emission, &lines);
  else if (plan->launcher == DART_LAUNCHER_HYDRA)
    result = write_hydra(emission, &lines);
  else
    result = DART_FAIL(DART_ERR_INVAL,
                       "%s can only be launched with a clean --hostfile, its own flags and no "
                       "--threads; for today's launchers, use --emit rankfile or --emit hydra",
                       dart_launcher_titles[plan->launcher]);
  dart_buffer_release(&lines);
  DART_TRY(result);
  dart_buffer_append_text(&emission->text, dart_buffer_text(&plan->extra_flags));
  append_variables(emission, plan->launcher == DART_LAUNCHER_HYDRA ? " -genv " : " -x ", "");
  dart_emit_program(emission);
  dart_buffer_append_text(&emission->text, "\n");
  return DART_OK;
}

/* ---- Slurm ---- */

void dart_emit_hex_mask(dart_cpulist_t mask, dart_buffer_t *text) {
  dart_buffer_append_text(text, "0x");
  int32_t next = mask.count - 1;
  for (int32_t digit = mask.at[next] / 4; digit >= 0; digit--) {
    unsigned bits = 0;
    for (; next >= 0 && mask.at[next] / 4 == digit; next--)
      bits |= 1U << mask.at[next] % 4;
    dart_buffer_append(text, &"0123456789abcdef"[bits], 1);
  }
}

static dart_ret_t append_node_list(dart_emission_t *emission) {
  const dart_plan_t *plan = emission->plan;
  const char **names = DART_NEW(const char *, emission->num_used);
  bool *is_listed = DART_NEW(bool, plan->names.count);
  int32_t count = 0;
  for (int32_t i = 0; i < emission->num_used && names && is_listed; i++) {
    const int32_t name = plan->hosts[emission->used_hosts[i]].name;
    if (!is_listed[name])
      names[count++] = dart_intern_key(&plan->names, name);
    is_listed[name] = true;
  }
  dart_buffer_printf(&emission->text, "#SBATCH --nodes=%d --nodelist=", count);
  dart_hostlist_fold(names, count, &emission->text);
  free(is_listed);
  free(names);
  return count > 0 ? DART_OK : DART_ERR_NOMEM;
}

static void append_slurm_masks(dart_emission_t *emission, const dart_host_bindings_t *bindings) {
  /* Without --whole, a count of CPUs would confine the step to cores of Slurm's choosing. */
  if (emission->plan->threads > 0)
    dart_buffer_printf(&emission->text, " --cpus-per-task=%d --whole", emission->plan->threads);
  dart_buffer_append_text(&emission->text, bindings ? " --cpu-bind=mask_cpu" : " --cpu-bind=none");
  for (int32_t binding = 0; bindings && binding < bindings->count; binding++) {
    dart_buffer_append_text(&emission->text, binding == 0 ? ":" : ",");
    dart_emit_hex_mask(bindings->at[binding].mask, &emission->text);
  }
}

dart_ret_t dart_emit_slurm(dart_emission_t *emission) {
  const dart_plan_t *plan = emission->plan;
  dart_buffer_t *text = &emission->text;
  DART_TRY(dart_emit_check_names(emission, DART_LAUNCHER_HYDRA));
  const dart_host_bindings_t *bindings =
      dart_plan_is_bound(plan) ? dart_emit_common_bindings(plan) : NULL;
  if (dart_plan_is_bound(plan) && (!bindings || plan->names.count < plan->num_hosts))
    return DART_FAIL(
        DART_ERR_INVAL,
        "Slurm cannot express this plan: it applies one list of masks to every node, "
        "and these hosts differ; pass --bind-to none, or use --emit rankfile or hydra");
  if (plan->extra_flags.size > 0)
    dart_buffer_append_text(&emission->notes, "this script leaves out the launcher's other flags "
                                              "and variables; export those before sbatch\n");
  dart_buffer_append_text(text, "#!/bin/sh\n");
  DART_TRY(append_node_list(emission));
  dart_buffer_append_text(text, " --exclusive\n"
                                "SLURM_HOSTFILE=$(mktemp) || exit\n"
                                "export SLURM_HOSTFILE\n"
                                "trap 'rm -f \"$SLURM_HOSTFILE\"' EXIT\n"
                                "cat >\"$SLURM_HOSTFILE\" <<'END OF HOSTS'\n");
  for (int32_t rank = 0; rank < plan->num_ranks; rank++)
    dart_buffer_printf(text, "%s\n", dart_plan_host_name(plan, plan->host_of_rank[rank]));
  dart_buffer_append_text(text, "END OF HOSTS\n");
  append_variables(emission, "export ", "\n");
  dart_buffer_printf(text, "srun --ntasks=%d --distribution=arbitrary%s", plan->num_ranks,
                     dart_plan_is_oversubscribed(plan) ? " --overcommit" : "");
  append_slurm_masks(emission, bindings);
  dart_emit_program(emission);
  dart_buffer_append_text(text, " \"$@\"\n");
  return DART_OK;
}
