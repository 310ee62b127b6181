/* Writing a plan out. A new form is a dart_emitter_t and a row in `dart_forms`. */
#ifndef DART_LAUNCH_EMIT_EMIT_H
#define DART_LAUNCH_EMIT_EMIT_H

#include "launch/plan.h"

/* Fill in the first three, and start the rest as {0}. */
typedef struct {
  const dart_plan_t *plan;
  const char *const *program; /* the words that end a command, up to NULL; may be NULL */
  const char *findings;       /* for the JSON, and already in that form; may be NULL */
  dart_buffer_t text;
  dart_buffer_t notes; /* lines on how the text must be used */

  /* For the emitters: the hosts that have ranks, by their first rank. */
  int32_t *used_hosts, num_used;
} dart_emission_t;

/* Appends to `text`, or fails if the form cannot express the plan. */
typedef dart_ret_t dart_emitter_t(dart_emission_t *emission);

typedef struct {
  const char *name, *summary;
  dart_emitter_t *emit;
} dart_form_t;

/* Ends with a row of NULL. */
extern const dart_form_t dart_forms[];

dart_ret_t dart_form_find(const char *name, const dart_form_t **form);

/* Release the emission after a failure too. */
dart_ret_t dart_emission_run(dart_emission_t *emission, dart_emitter_t *emit);
void dart_emission_release(dart_emission_t *emission);

dart_emitter_t dart_emit_table, dart_emit_json, dart_emit_command, dart_emit_slurm;
dart_emitter_t dart_emit_hostfile, dart_emit_rankfile, dart_emit_machinefile, dart_emit_hydra;
dart_emitter_t dart_emit_gpu_wrapper;

/* The advice of --suggest, which needs only the plan's host list. */
dart_ret_t dart_suggestion_find(const char *form, dart_emitter_t **emit);

/* ---- What the emitters share ---- */

/* Appends a mask as "0-3,8", with `separator` for the comma. */
void dart_emit_mask(dart_cpulist_t mask, char separator, dart_buffer_t *text);

/* Appends a mask as Slurm reads it, such as "0x10f". */
void dart_emit_hex_mask(dart_cpulist_t mask, dart_buffer_t *text);

/* Appends the program's words, each after a space, for a shell. */
void dart_emit_program(dart_emission_t *emission);

/* Appends where a topology came from, and its size. */
void dart_emit_topology(const dart_plan_topology_t *topology, dart_buffer_t *text);

/* Refuses host names that the launcher would misread, or that could be taken for anything else. */
dart_ret_t dart_emit_check_names(const dart_emission_t *emission, dart_launcher_t launcher);

/* Appends "NAME", or "USER@NAME" if the host file gave a user. */
void dart_emit_login(const dart_plan_t *plan, int32_t host, dart_buffer_t *text);

/* A host bindings that each other one is the start of, or NULL. One list of masks then serves all
 * hosts.
 */
const dart_host_bindings_t *dart_emit_common_bindings(const dart_plan_t *plan);

/* The order of the ranks, as Open MPI could follow it if each host had a slot for each rank. */
typedef enum {
  DART_ORDER_BY_SLOT,
  DART_ORDER_BY_NODE,
  DART_ORDER_OTHER
} dart_order_t;
dart_order_t dart_emit_openmpi_order(const dart_emission_t *emission);

/* These append the lines of a file. */
void dart_emit_slots_lines(const dart_emission_t *emission, dart_buffer_t *text);
dart_ret_t dart_emit_rank_lines(const dart_emission_t *emission, dart_buffer_t *text,
                                bool *counts_hwthreads);
dart_ret_t dart_emit_hydra_lines(const dart_emission_t *emission, bool with_bindings,
                                 dart_buffer_t *text, bool *wraps);

/* Appends "user:" and the masks, as Hydra reads them. */
dart_ret_t dart_emit_hydra_binding(const dart_host_bindings_t *bindings, dart_buffer_t *text);

#endif
