/* MPICH 1's mpirun. */
#include "base/array.h"
#include "launch/launchers/hydra.h"
#include "launch/launchers/mixed_flags.h"

static const dart_option_t options[] = {
    {"nolocal", DART_SWITCH(rules.skips_local), .cure = "write -skip-launch-node"},
    {"ncpus", DART_NUMBER(local_slots, DART_LIMIT_HOST_UNITS),
     .cure = "give the count in the host file"},
    {0}};

static void show_defaults(const dart_plan_t *plan, dart_rules_t *rules) {
  if (plan->rules.mapping.way == DART_WAY_DEFAULT)
    rules->mapping.way = DART_WAY_NODE;
}

/* One round robin over the file's lines. `counts` holds what each host has left. */
static void deal_lines(dart_placer_t *placer) {
  const dart_plan_t *plan = placer->plan;
  const int32_t local = plan->local_host;
  for (int32_t host = 0; host < plan->num_hosts; host++)
    placer->counts[host] = plan->hosts[host].quota;
  if (placer->num_placed == 0 && local >= 0) {
    plan->host_of_rank[placer->num_placed++] = local;
    placer->counts[local] = DART_MAX(0, placer->counts[local] - 1);
  }
  if (local >= 0 && plan->hosts[local].entry < 0 && placer->num_placed == 1)
    dart_placer_add_turn(placer, local, 1, placer->counts[local]);
  for (int32_t entry = 0; entry < plan->file.num_entries; entry++) {
    const int32_t host = plan->host_of_entry[entry];
    if (host < 0)
      continue;
    const int32_t count = dart_host_entry_count(&plan->file.entries[entry], 1);
    const int32_t taken = DART_MIN(placer->counts[host], count);
    dart_placer_add_turn(placer, host, 1, taken);
    placer->counts[host] -= taken;
  }
  dart_placer_deal(placer);
  /* Slots that are on no line, as those from --ncpus, come last. */
  for (int32_t host = 0; host < plan->num_hosts; host++)
    if (plan->hosts[host].entry >= 0)
      dart_placer_add_turn(placer, host, 1, placer->counts[host]);
  dart_placer_deal(placer);
}

/* Rank 0 stays on the launching host. When all hosts are full, their slots are used again. */
static dart_ret_t place(dart_placer_t *placer) {
  if (!dart_rules_leave_order(&placer->plan->rules))
    return dart_place_by_rules(placer);
  DART_TRY(dart_placer_fill_slots(placer));
  for (int32_t before = -1; placer->num_placed < placer->plan->num_ranks;) {
    if (placer->num_placed == before)
      return DART_FAIL(DART_ERR_INVAL, "no listed host has a slot; raise a count, or lower -n");
    before = placer->num_placed;
    deal_lines(placer);
  }
  return DART_OK;
}

static dart_ret_t write_command(dart_emission_t *emission) {
  return dart_emit_only_as_typed(emission, "mpirun -machinefile");
}

const dart_launcher_t dart_mpich1_launcher = {
    .name = "mpich1",
    .title = "MPICH 1",
    .options = {options},
    .help = "-nolocal   -ncpus N",
    .oversubscribes = true,
    .show_defaults = show_defaults,
    .quirks = DART_QUIRKS_OF_MPICH,
    .local_use = DART_LOCAL_ALWAYS,
    .place = place,
    .bind = dart_bind_if_asked,
    .write_command = write_command,
    .variable_flag = "-genv",
    .forwards_environment = true,
    .wants_one_dash = true,
};
