/* What the files of Open MPI's launchers share. */
#ifndef DART_LAUNCH_LAUNCHERS_OPENMPI_H
#define DART_LAUNCH_LAUNCHERS_OPENMPI_H

#include "launch/launcher.h"

/* The flags and the host file's rules that all versions have in common. */
extern const dart_option_t dart_openmpi1_options[];
#define DART_QUIRKS_OF_OPENMPI                                                                     \
  (DART_QUIRKS_OF_ALL | DART_QUIRK(CARRIAGE_RETURN) | DART_QUIRK(COLON_COUNT) |                    \
   DART_QUIRK(HYDRA_FIELD) | DART_QUIRK(MPD_FIELD) | DART_QUIRK(SECOND_COUNT) |                    \
   DART_QUIRK(MERGED_NAMES))
#define DART_OPENMPI_PLACING_VARIABLES                                                             \
  "OMPI_MCA_rmaps* OMPI_MCA_hwloc* OMPI_MCA_ras* OMPI_MCA_orte_default_* "                         \
  "OMPI_MCA_orte_keep_fqdn* OMPI_MCA_orte_rankfile OMPI_MCA_orte_set_default_slots "               \
  "OMPI_MCA_orte_soft_locations OMPI_MCA_orte_max_vm_size OMPI_MCA_orte_strip_prefix"
dart_option_reader_t dart_openmpi_read_per_object, dart_openmpi_read_mca;
const char *dart_openmpi_variable_prefix(const dart_flag_t *flag);

/* Those of versions 4 and 5, and of 4 alone. */
extern const dart_option_t dart_openmpi_options[], dart_openmpi_keeps_names,
    dart_openmpi4_options[];
extern const dart_setting_t dart_openmpi4_settings[];

static inline bool dart_openmpi_is_5(const dart_launcher_t *launcher) {
  return launcher->syntax & DART_SYNTAX_OPENMPI5;
}

static inline const char *dart_openmpi_object_name(dart_object_t object, bool is_5) {
  return is_5 && object == DART_OBJECT_SOCKET ? "package" : dart_object_names[object];
}

/* Names a rankfile or a list of CPUs as the policy, for the table. */
void dart_openmpi_show_lists(const dart_plan_t *plan, dart_rules_t *rules);

/* Fills in the default mapping and binding. Returns whether overloading may undo that binding. */
bool dart_openmpi_fill_defaults(dart_rules_t *rules, int32_t job_size, bool is_oversubscribed);

/* For rules that have no default left. */
dart_binder_t dart_openmpi_bind;

/* The order of the ranks, as Open MPI could follow it if each host had a slot for each rank. */
typedef enum {
  DART_ORDER_BY_SLOT,
  DART_ORDER_BY_NODE,
  DART_ORDER_OTHER
} dart_order_t;
dart_order_t dart_openmpi_order(const dart_emission_t *emission);

dart_ret_t dart_openmpi_check_names(const dart_emission_t *emission);

/* Appends the flag that keeps Open MPI from cutting host names, if the plan needs it. */
void dart_openmpi_keep_names(const dart_plan_t *plan, dart_buffer_t *text);

/* These append "a:2,b:1", and the lines of a host file and of a rankfile. */
void dart_openmpi_host_list(const dart_emission_t *emission, dart_buffer_t *text);
void dart_openmpi_slots_lines(const dart_emission_t *emission, dart_buffer_t *text);
dart_ret_t dart_openmpi_rank_lines(const dart_emission_t *emission, dart_buffer_t *text);

/* Appends the flags that such a rankfile needs beside it, but for its hosts. */
void dart_openmpi_rankfile_flags(const dart_plan_t *plan, dart_buffer_t *text);

extern const dart_form_t dart_openmpi_forms[];
dart_emitter_t dart_openmpi_write_command;
dart_fix_proposer_t dart_openmpi_propose_fixes;
dart_fix_writer_t dart_openmpi_write_fix;

#endif
