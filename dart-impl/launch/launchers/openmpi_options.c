/* The flags that Open MPI 4 and 5 share, and those and the settings of version 4. */
#include <string.h>

#include "launch/launchers/openmpi.h"

static dart_ret_t read_oversubscribe(dart_reading_t *reading) {
  reading->request->rules.may_oversubscribe = true;
  reading->request->rules.overloads_default_binding = true;
  return DART_OK;
}

static dart_ret_t read_rankfile(dart_reading_t *reading) {
  reading->request->rules.rankfile = reading->flag.value;
  reading->request->rules.rankfile_length = strlen(reading->flag.value);
  return DART_OK;
}

static dart_ret_t read_default_hostfile(dart_reading_t *reading) {
  reading->request->default_hostfile = reading->flag.value;
  return DART_OK;
}

/* --bind-to-core and --bind-to-socket */
static dart_ret_t read_old_binding(dart_reading_t *reading) {
  dart_reading_t spelt_out = *reading;
  spelt_out.flag.value = strrchr(reading->flag.name, '-') + 1;
  return dart_read_bind_to(&spelt_out);
}

const dart_option_t dart_openmpi_options[] = {
    {"npersocket", dart_openmpi_read_per_object, .has_value = true},
    {"cpus-per-proc cpus-per-rank", DART_NUMBER(rules.cpus_per_rank, DART_LIMIT_CPUS)},
    {"use-hwthread-cpus", DART_SWITCH(rules.counts_hwthreads), .cure = "leave it out"},
    {"oversubscribe", read_oversubscribe, .cure = "leave it out of the launch"},
    {"cpu-set cpu-list", dart_read_cpu_list, .has_value = true},
    {"rankfile", read_rankfile, .has_value = true},
    {"default-hostfile", read_default_hostfile, true, .cure = "give it as the host file"},
    {"bind-to-core", read_old_binding, .cure = "write --bind-to core"},
    {"allow-run-as-root report-bindings display-map display-devel-map display-allocation "
     "tag-output "
     "timestamp-output merge-stderr-to-stdout xml v verbose s preload-binary noprefix "
     "show-progress "
     "report-state-on-timeout get-stack-traces report-child-jobs-separately debug-daemons "
     "debug-daemons-file leave-session-attached enable-recovery disable-recovery continuous",
     dart_read_extra, .cure = "leave it out"},
    {"wdir wd path prefix output-filename stdin timeout tmpdir xterm preload-files launch-agent "
     "report-pid report-uri max-restarts",
     dart_read_extra, true, .cure = "leave it out"},
    {"bycore", dart_refuse_flag, .cure = "write --map-by core"},
    {"ppr", dart_refuse_flag, true, .cure = "write --map-by ppr:N:OBJECT"},
    {"app", dart_refuse_flag, true, .cure = "plan one program at a time"},
    {"am amca tune", dart_refuse_flag, true, .cure = "give the file's settings as --mca"},
    {"max-vm-size personality", dart_refuse_flag, .has_value = true},
    {0}};

const dart_option_t dart_openmpi4_options[] = {
    {"map-by", dart_read_map_by, .has_value = true},
    {"rank-by", dart_read_rank_by, .has_value = true},
    {"bind-to", dart_read_bind_to, .has_value = true},
    {"rf", read_rankfile, true, .cure = "write --rankfile"},
    {"bind-to-socket", read_old_binding, .cure = "write --bind-to socket"},
    {"q quiet d debug-devel display-topo display-devel-allocation index-argv-by-rank "
     "fwd-mpirun-port set-cwd-to-session-dir",
     dart_read_extra, .cure = "leave it out"},
    {"xml-file ompi-server", dart_read_extra, true, .cure = "leave it out"},
    {"novm do-not-resolve", .read = dart_refuse_flag},
    {"cf cartofile hnp", dart_refuse_flag, .has_value = true},
    {0}};

const dart_option_t dart_openmpi_keeps_names = {"", DART_SWITCH(rules.keeps_names)};

#define MCA(name) "OMPI_MCA_" name " "

const dart_setting_t dart_openmpi4_settings[] = {
    {MCA("hwloc_base_binding_policy"), "--bind-to", .unless = "bind-to-core bind-to-socket"},
    {MCA("hwloc_base_bind_to_core"), "--bind-to-core", .unless = "bind-to"},
    {MCA("hwloc_base_bind_to_socket"), "--bind-to-socket", .unless = "bind-to"},
    {MCA("hwloc_base_use_hwthreads_as_cpus"), .flag = "--use-hwthread-cpus"},
    {MCA("hwloc_base_cpu_list") MCA("hwloc_base_cpu_set") MCA("hwloc_base_slot_list"),
     .flag = "--cpu-set"},
    {MCA("rmaps_base_mapping_policy") MCA("rmaps_base_schedule_policy"), .flag = "--map-by"},
    {MCA("rmaps_base_ranking_policy"), .flag = "--rank-by"},
    {MCA("rmaps_base_oversubscribe"), .flag = "--oversubscribe"},
    {MCA("rmaps_base_no_oversubscribe"), .flag = "--nooversubscribe"},
    {MCA("rmaps_base_no_schedule_local"), .flag = "--nolocal"},
    {MCA("rmaps_base_n_pernode") MCA("rmaps_ppr_n_pernode"), .flag = "--npernode"},
    {MCA("rmaps_base_n_persocket") MCA("rmaps_ppr_n_persocket"), .flag = "--npersocket"},
    {MCA("rmaps_base_cpus_per_proc") MCA("rmaps_base_cpus_per_rank"), .flag = "--cpus-per-proc"},
    {MCA("rmaps_rank_file_path") MCA("orte_rankfile"), "--rankfile", .unless = "rf"},
    {MCA("orte_default_hostfile"), "--default-hostfile", DART_HOST_FLAGS, .may_stay = true},
    {MCA("orte_keep_fqdn_hostnames"), .option = &dart_openmpi_keeps_names, .may_stay = true},
    {MCA("hwloc_base_report_bindings") MCA("hwloc_base_mem_*") MCA("hwloc_base_verbose")
         MCA("rmaps_base_display_*") MCA("rmaps_base_verbose") MCA("rmaps_base_inherit")
             MCA("ras_base_verbose"),
     .flag = ""},
    {.variables = DART_OPENMPI_PLACING_VARIABLES},
    {0}};

void dart_openmpi_show_lists(const dart_plan_t *plan, dart_rules_t *rules) {
  const dart_rule_t rule = {.way = rules->rankfile ? DART_WAY_RANKFILE : DART_WAY_CPU_LIST};
  if (!rules->rankfile && !rules->cpu_list)
    return;
  rules->mapping = rules->rankfile ? rule : plan->rules.mapping;
  if (rules->rankfile)
    rules->ranking = (dart_rule_t){0};
  if (plan->is_bound)
    rules->binding = rule;
}
