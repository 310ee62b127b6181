/* Hydra, the launcher of MPICH and its derivatives. */
#include "launch/launchers/hydra.h"

#include <string.h>

#include "launch/launchers/mixed_flags.h"

static dart_ret_t read_rank_map(dart_reading_t *reading) {
  const char *list = reading->flag.value;
  reading->request->rules.rank_map = list;
  if (list[strspn(list, "0123456789,")] != '\0')
    return dart_reading_refuse(reading, "the number of each rank's host, as in 0,1,1,0");
  return DART_OK;
}

/* In a pasted line it is Hydra's way to start its proxies. Elsewhere it is dart-plan's option. */
static dart_ret_t read_launcher(dart_reading_t *reading) {
  reading->flag.is_common = !reading->request->is_pasted;
  return dart_read_extra(reading);
}

static const dart_option_t options[] = {
    {"launcher", read_launcher, .has_value = true},
    {"map-by", dart_read_map_by, .has_value = true},
    {"bind-to", dart_read_bind_to, .has_value = true},
    {"ppn", DART_NUMBER(rules.ranks_per_host, DART_LIMIT_HOST_UNITS),
     .cure = "Open MPI has --npernode"},
    {"rankmap", read_rank_map, .has_value = true},
    {"skip-launch-node", DART_SWITCH(rules.skips_local), .cure = "write -nolocal"},
    {"prepend-rank l genvall envall genvnone envnone print-all-exitcodes v verbose enable-x "
     "disable-x "
     "disable-auto-cleanup disable-hostname-propagation pmi-port profile",
     dart_read_extra, .cure = "leave it out"},
    {"wdir genvlist envlist prepend-pattern outfile-pattern errfile-pattern iface localhost "
     "bootstrap "
     "bootstrap-exec launcher-exec demux nameserver usize membind gpus-per-proc memory-alloc-kinds",
     dart_read_extra, true, .cure = "leave it out"},
    {"configfile", dart_refuse_flag, true, .cure = "plan one program at a time"},
    {"order-nodes rmk topolib", dart_refuse_flag, .has_value = true},
    {"hybrid-hosts", .read = dart_refuse_flag},
    {0}};

static dart_ret_t place(dart_placer_t *placer) {
  const dart_rules_t *rules = &placer->plan->rules;
  return dart_rules_leave_order(rules) && rules->mapping.way != DART_WAY_NODE
             ? dart_place_in_rounds(placer, false)
             : dart_place_by_rules(placer);
}

static dart_ret_t bind_ranks(dart_bind_order_t *order, dart_host_bindings_t *bindings) {
  return dart_bind_by_flags(order, dart_hydra_bind, bindings);
}

static dart_ret_t try_binding(dart_fix_search_t *search, dart_object_t object, int32_t count) {
  dart_buffer_append_text(&search->flags, "-bind-to ");
  dart_rule_format((dart_rule_t){DART_WAY_OBJECT, object, count, NULL}, &search->flags);
  return search->try_flags(search);
}

static dart_ret_t propose_fixes(dart_fix_search_t *search) {
  const dart_layout_t *layout = search->target->layout;
  const int32_t num_ranks = search->target->ranks_per_host;
  if (!dart_layout_has_equal_cores(layout))
    return DART_OK; /* Hydra counts objects as if all had one size */
  if (num_ranks <= layout->num_cores)
    DART_TRY(try_binding(search, DART_OBJECT_CORE, layout->num_cores / num_ranks));
  DART_TRY(try_binding(search, DART_OBJECT_HWTHREAD, layout->num_cpus / num_ranks));
  if (dart_layout_has_plain_memories(layout))
    DART_TRY(try_binding(search, DART_OBJECT_NUMA, 1));
  return try_binding(search, DART_OBJECT_SOCKET, 1);
}

static void write_fix(const dart_fix_target_t *target, const dart_fix_choice_t *choice,
                      dart_buffer_t *text) {
  if ((!target->is_uniform || target->has_split_host) && target->hosts)
    dart_buffer_printf(text, "-hosts %s ", target->hosts);
  if (target->new_size > 0)
    dart_buffer_printf(text, "-n %d ", target->new_size);
  if (target->is_uniform && target->has_several_hosts)
    dart_buffer_printf(text, "-ppn %d ", target->ranks_per_host);
  dart_buffer_append_text(text, choice->flags ? choice->flags : "-bind-to user:");
  if (!choice->flags)
    dart_emit_mask_list(target->masks, text);
  if (choice->threads > 0)
    dart_buffer_printf(text, " -genv OMP_NUM_THREADS=%d", choice->threads);
}

const dart_launcher_t dart_hydra_launcher = {
    .name = "hydra",
    .title = "Hydra",
    .commands = "mpiexec.hydra mpiexec mpiexec.mpich mpirun.mpich mpirun",
    .options = {options},
    .syntax = DART_SYNTAX_HYDRA | DART_SYNTAX_PACKAGE,
    .help = "-map-by OBJECT[:N]   -bind-to none|OBJECT[:N]|user:LIST   -ppn N\n"
            "               -skip-launch-node   -rankmap LIST",
    .settings = dart_hydra_settings,
    .oversubscribes = true,
    .has_ranks_per_host = true,
    .dialects = 1U << DART_DIALECT_COLON,
    .quirks = DART_QUIRKS_OF_MPICH | DART_QUIRK(MPD_FIELD) | DART_QUIRK(SECOND_BINDING),
    .splits_repeated_hosts = true,
    .place = place,
    .bind = bind_ranks,
    .write_command = dart_hydra_write_command,
    .variable_flag = "-genv",
    .forwards_environment = true,
    .wants_one_dash = true,
    .forms = dart_hydra_forms,
    .fix_key = "hydra",
    .propose_fixes = propose_fixes,
    .write_fix = write_fix,
};
