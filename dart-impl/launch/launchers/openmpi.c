/* Open MPI 4. */
#include "launch/launchers/openmpi.h"

#include "launch/launchers/mixed_flags.h"

static dart_ret_t read_oversubscribe(dart_reading_t *reading) {
  reading->request->rules.may_oversubscribe = true;
  reading->request->rules.overloads_default_binding = true;
  return DART_OK;
}

static const dart_option_t options[] = {
    {"map-by", dart_read_map_by, .has_value = true},
    {"rank-by", dart_read_rank_by, .has_value = true},
    {"bind-to", dart_read_bind_to, .has_value = true},
    {"npersocket", dart_openmpi_read_per_object, .has_value = true},
    {"cpus-per-proc cpus-per-rank", DART_NUMBER(rules.cpus_per_rank, DART_LIMIT_CPUS)},
    {"use-hwthread-cpus", DART_SWITCH(rules.counts_hwthreads), .cure = "leave it out"},
    {"oversubscribe", read_oversubscribe, .cure = "leave it out of the launch"},
    {"report-bindings display-map display-allocation tag-output timestamp-output allow-run-as-root",
     dart_read_extra, .cure = "leave it out"},
    {"wdir", dart_read_extra, true, .cure = "leave it out"},
    {0}};

/* Mapping or binding to hardware threads implies --use-hwthread-cpus. */
static void settle_rules(const dart_request_t *request, dart_rules_t *rules) {
  if (request->threads > 0 && rules->cpus_per_rank == 0)
    return;
  rules->has_hwthread_slots =
      rules->counts_hwthreads || dart_rule_is(rules->binding, DART_OBJECT_HWTHREAD);
  rules->counts_hwthreads =
      rules->has_hwthread_slots || dart_rule_is(rules->mapping, DART_OBJECT_HWTHREAD);
}

static void show_defaults(const dart_plan_t *plan, dart_rules_t *rules) {
  if (!plan->packs_threads)
    dart_openmpi_fill_defaults(rules, plan->num_ranks, plan->is_oversubscribed);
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

static dart_ret_t place(dart_placer_t *placer) {
  const dart_plan_t *plan = placer->plan;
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
    .options = {options, dart_openmpi1_options},
    .syntax = DART_SYNTAX_OPENMPI,
    .help = "--map-by slot|node|seq|OBJECT|ppr:N:OBJECT[:PE=N]   --rank-by slot|node|OBJECT\n"
            "               --bind-to none|OBJECT   --npersocket N   --oversubscribe   "
            "--use-hwthread-cpus\n"
            "               and those of openmpi1",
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
