/* Open MPI 4. */
#include "launch/launchers/openmpi.h"

#include <string.h>

#include "base/array.h"
#include "launch/launchers/mixed_flags.h"

/* Mapping or binding to hardware threads implies --use-hwthread-cpus. */
static void settle_rules(const dart_request_t *request, dart_rules_t *rules) {
  if (rules->rankfile || rules->cpu_list) { /* which override the binding */
    rules->binding = (dart_rule_t){0};
    if (!rules->is_ordered)
      rules->ranking = (dart_rule_t){0};
  } else if (request->threads > 0 && rules->cpus_per_rank == 0) {
    return;
  }
  rules->has_hwthread_slots =
      rules->counts_hwthreads || dart_rule_is(rules->binding, DART_OBJECT_HWTHREAD);
  rules->counts_hwthreads =
      rules->has_hwthread_slots || dart_rule_is(rules->mapping, DART_OBJECT_HWTHREAD);
}

static void show_defaults(const dart_plan_t *plan, dart_rules_t *rules) {
  if (!plan->packs_threads)
    dart_openmpi_fill_defaults(rules, plan->num_ranks, plan->is_oversubscribed);
  dart_openmpi_show_lists(plan, rules);
}

/* Without -n, Open MPI starts a rank for each slot, even for slots that the flags rule out. */
static dart_ret_t check_implied_size(const dart_placer_t *placer) {
  dart_plan_t *plan = placer->plan;
  if (plan->request.num_ranks > 0 || plan->packs_threads)
    return DART_OK;
  const int64_t slots = dart_plan_total_quota(plan);
  bool differs = placer->is_sized_by_slots && slots > 0 && slots != plan->num_ranks;
  for (int32_t entry = 0; entry < plan->file.num_entries; entry++)
    differs |= plan->host_of_entry[entry] < 0 && plan->file.entries[entry].slots != 0;
  for (int32_t host = 0; host < plan->num_hosts; host++)
    differs |= plan->rules.mapping.way == DART_WAY_PPR && dart_placer_skips(placer, host);
  if (!differs)
    return DART_OK;
  dart_error_set("Open MPI would try to start more ranks than these flags allow; give -n %d",
                 plan->num_ranks);
  return dart_plan_warn_unless_strict(plan);
}

/* Sets the error text if it would fail on the line, or misread it. */
static bool trips_over(const dart_plan_t *plan, const dart_rank_line_t *line) {
  const char *name = dart_intern_key(&plan->rankfile.texts, line->host);
  const char *slots = dart_intern_key(&plan->rankfile.texts, line->slots);
  if (*name == '+' && plan->file.origin != DART_HOSTS_FROM_SCHEDULER) {
    dart_error_set("Open MPI takes '%.80s' only in an allocation; write the host's name", name);
    return true;
  }
  for (const char *colon = strchr(slots, ':'); colon; colon = strchr(colon + 1, ':')) {
    if (colon[strcspn(colon, ",;")] == ',') {
      dart_error_set("Open MPI takes the number after the comma in '%.80s' for a socket; write "
                     "1:0;1:2 for 1:0,2",
                     slots);
      return true;
    }
  }
  return false;
}

/* Outside an allocation, the rankfile gives the slots. Other hosts only have to include its own. */
static dart_ret_t place_by_rankfile(dart_placer_t *placer) {
  dart_plan_t *plan = placer->plan;
  const dart_rankfile_t *file = &plan->rankfile;
  DART_TRY(dart_place_by_rankfile(placer));
  for (int32_t host = 0; host < plan->num_hosts && plan->file.origin != DART_HOSTS_FROM_SCHEDULER;
       host++)
    plan->hosts[host].slots = DART_MAX(plan->hosts[host].slots, placer->counts[host]);
  DART_TRY(dart_placer_check_counts(placer));
  DART_EACH(const dart_rank_line_t, line, file->lines, file->num_lines) {
    if (line->rank < plan->num_ranks && trips_over(plan, line)) {
      dart_error_prefix("%s:%d", dart_buffer_text(&file->path), line->line);
      return dart_plan_warn_of_flags(plan);
    }
  }
  return DART_OK;
}

static dart_ret_t place(dart_placer_t *placer) {
  const dart_plan_t *plan = placer->plan;
  if (plan->rules.rankfile)
    return place_by_rankfile(placer);
  if (plan->rules.cpu_list && !plan->rules.is_ordered && plan->num_hosts > 1 &&
      placer->may_oversubscribe && plan->request.num_ranks > dart_plan_total_quota(plan))
    return DART_FAIL(DART_ERR_INVAL,
                     "cannot plan --cpu-set past the slots of several hosts; raise those");
  const dart_rule_t mapping = plan->rules.mapping;
  placer->least_size = placer->may_oversubscribe; /* even on hosts that have no slot at all */
  placer->is_sized_by_slots = plan->request.num_ranks == 0 && !plan->packs_threads &&
                              (mapping.way != DART_WAY_PPR || mapping.object < DART_OBJECT_SOCKET);
  DART_TRY(dart_place_by_rules(placer));
  return check_implied_size(placer);
}

static dart_ret_t bind_ranks(dart_bind_order_t *order, dart_host_bindings_t *bindings) {
  /* Whatever its flags say, it binds ranks that it maps in sequence only on its own host. */
  if (order->is_remote)
    return dart_bind_none(order, bindings);
  order->unbinds_on_overload =
      dart_openmpi_fill_defaults(&order->rules, order->job_size, order->is_oversubscribed);
  return dart_bind_by_flags(order, dart_openmpi_bind, bindings);
}

const dart_launcher_t dart_openmpi_launcher = {
    .name = "openmpi",
    .title = "Open MPI",
    .commands = "orterun mpirun mpirun.openmpi mpiexec.openmpi mpiexec",
    .options = {dart_openmpi4_options, dart_openmpi_options, dart_openmpi1_options},
    .syntax = DART_SYNTAX_OPENMPI | DART_SYNTAX_OPENMPI4,
    .help = "--map-by slot|node|seq|OBJECT|ppr:N:OBJECT[:PE=N,SPAN]   --rank-by slot|node|OBJECT\n"
            "               --bind-to none|OBJECT   --npersocket N   --oversubscribe   "
            "--use-hwthread-cpus\n"
            "               --cpu-set LIST   --rankfile FILE   --host LIST   and those of openmpi1",
    .settings = dart_openmpi4_settings,
    .variable_prefix = dart_openmpi_variable_prefix,
    .settle_rules = settle_rules,
    .show_defaults = show_defaults,
    .quirks = DART_QUIRKS_OF_OPENMPI | DART_QUIRK(UNDERSCORE) | DART_QUIRK(MAXSLOTS) |
              DART_QUIRK(CEILING_IN_SEQUENCE),
    .shortens_names = true,
    .keeps_empty_hosts = true,
    .has_slot_per_core = true,
    .local_use = DART_LOCAL_FIRST,
    .place = place,
    .bind = bind_ranks,
    .write_command = dart_openmpi_write_command,
    .variable_flag = "-x",
    .forms = dart_openmpi_forms,
    .fix_key = "openmpi",
    .masks_need_shell = true,
    .propose_fixes = dart_openmpi_propose_fixes,
    .write_fix = dart_openmpi_write_fix,
};
