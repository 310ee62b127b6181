/* What the files of Open MPI's launchers share. */
#ifndef DART_LAUNCH_LAUNCHERS_OPENMPI_H
#define DART_LAUNCH_LAUNCHERS_OPENMPI_H

#include "launch/launcher.h"

/* The flags and the host file's rules that versions 1 to 4 have in common. */
extern const dart_option_t dart_openmpi1_options[];
#define DART_QUIRKS_OF_OPENMPI                                                                     \
  (DART_QUIRKS_OF_ALL | DART_QUIRK(CARRIAGE_RETURN) | DART_QUIRK(COLON_COUNT) |                    \
   DART_QUIRK(HYDRA_FIELD) | DART_QUIRK(MPD_FIELD) | DART_QUIRK(SECOND_COUNT) |                    \
   DART_QUIRK(MERGED_NAMES))
dart_option_reader_t dart_openmpi_read_per_object;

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

/* These append the lines of a host file and of a rankfile. */
void dart_openmpi_slots_lines(const dart_emission_t *emission, dart_buffer_t *text);
dart_ret_t dart_openmpi_rank_lines(const dart_emission_t *emission, dart_buffer_t *text,
                                   bool *counts_hwthreads);

extern const dart_form_t dart_openmpi_forms[];
dart_emitter_t dart_openmpi_write_command;
dart_fix_proposer_t dart_openmpi_propose_fixes;
dart_fix_writer_t dart_openmpi_write_fix;

#endif
