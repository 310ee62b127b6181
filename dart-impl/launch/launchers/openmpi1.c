/* Open MPI 1, with the flags that later versions still have. */
#include "base/number.h"
#include "launch/launchers/mixed_flags.h"
#include "launch/launchers/openmpi.h"

/* The settings look at the key. */
dart_ret_t dart_openmpi_read_mca(dart_reading_t *reading) {
  DART_TRY(dart_reading_take_second_value(reading));
  return dart_read_extra(reading);
}

const char *dart_openmpi_variable_prefix(const dart_flag_t *flag) {
  return dart_option_is(flag->name, "mca gmca") ? "OMPI_MCA_" : NULL;
}

static dart_ret_t read_way(dart_reading_t *reading) {
  const dart_way_t way =
      dart_option_is(reading->flag.name, "bynode") ? DART_WAY_NODE : DART_WAY_SLOT;
  const dart_way_t earlier = reading->request->old_way;
  if (earlier != DART_WAY_DEFAULT && earlier != way)
    return DART_FAIL(DART_ERR_INVAL, "%s contradicts an earlier mapping; give one --map-by",
                     reading->flag.name);
  reading->request->old_way = way;
  return DART_OK;
}

dart_ret_t dart_openmpi_read_per_object(dart_reading_t *reading) {
  dart_rule_t *rule = &reading->request->shorthand;
  const bool is_socket = dart_option_is(reading->flag.name, "npersocket");
  *rule = (dart_rule_t){DART_WAY_PPR, is_socket ? DART_OBJECT_SOCKET : DART_OBJECT_NODE, 1, NULL};
  const char *count = reading->flag.value ? reading->flag.value : "1";
  return dart_parse_int(count, reading->flag.name, 1, DART_LIMIT_HOST_UNITS, &rule->count);
}

const dart_option_t dart_openmpi1_options[] = {
    {"byslot", read_way, .cure = "leave it out"},
    {"bynode", read_way, .cure = "Hydra has -ppn 1"},
    {"npernode N", dart_openmpi_read_per_object, true, .cure = "Hydra has -ppn"},
    {"pernode", dart_openmpi_read_per_object, .cure = "Hydra has -ppn 1"},
    {"nooversubscribe", DART_SWITCH(rules.may_not_oversubscribe), .cure = "leave it out"},
    {"nolocal", DART_SWITCH(rules.skips_local), .cure = "write -skip-launch-node"},
    {"mca gmca", dart_openmpi_read_mca, true, .cure = "leave it out"},
    {0}};

static const dart_setting_t settings[] = {{.variables = DART_OPENMPI_PLACING_VARIABLES}, {0}};

static dart_ret_t place(dart_placer_t *placer) {
  return dart_rules_leave_order(&placer->plan->rules) ? dart_place_in_rounds(placer, true)
                                                      : dart_place_by_rules(placer);
}

static dart_ret_t write_command(dart_emission_t *emission) {
  return dart_emit_only_as_typed(emission, "mpirun --hostfile");
}

const dart_launcher_t dart_openmpi1_launcher = {
    .name = "openmpi1",
    .title = "Open MPI 1",
    .options = {dart_openmpi1_options},
    .help = "--byslot   --bynode   --npernode N   --nolocal",
    .settings = settings,
    .variable_prefix = dart_openmpi_variable_prefix,
    .oversubscribes = true,
    .quirks = DART_QUIRKS_OF_OPENMPI,
    .shortens_names = true,
    .keeps_empty_hosts = true,
    .place = place,
    .bind = dart_bind_if_asked,
    .write_command = write_command,
    .variable_flag = "-x",
};
