/* The host files and the launch line that make Hydra follow a plan. */
#include <stdlib.h>

#include "launch/launchers/hydra.h"

enum {
  HYDRA_LINE_BYTES = 16382
};

const dart_setting_t dart_hydra_settings[] = {
    {"HYDRA_HOST_FILE", "-f", DART_HOST_FLAGS, .may_stay = true},
    {"HYDRA_BINDING", .flag = "-bind-to"},
    {"HYDRA_MAPPING", .flag = "-map-by"},
    {.variables = "HYDRA_CONFIG_FILE HYDRA_RMK HYDRA_TOPOLIB"},
    {0}};

/* How many ranks the host takes in its first turn. */
static int32_t first_block(const dart_plan_t *plan, int32_t host) {
  const int32_t *ranks = dart_plan_ranks(plan, host);
  int32_t block = 1;
  while (block < plan->hosts[host].num_ranks && ranks[block] == ranks[0] + block)
    block++;
  return block;
}

/* Whether going round the hosts, with the same blocks each time, gives the plan. */
static dart_ret_t check_rounds(const dart_emission_t *emission, bool *wraps) {
  const dart_plan_t *plan = emission->plan;
  int32_t round = 0;
  for (int32_t i = 0; i < emission->num_used; i++)
    round += first_block(plan, emission->used_hosts[i]);
  *wraps = round < plan->num_ranks;
  const int32_t last = emission->used_hosts[emission->num_used - 1];
  bool is_regular = *dart_plan_ranks(plan, last) + first_block(plan, last) == round;
  for (int32_t rank = round; rank < plan->num_ranks; rank++)
    is_regular &= plan->host_of_rank[rank] == plan->host_of_rank[rank - round];
  if (!is_regular)
    return DART_FAIL(
        DART_ERR_INVAL,
        "Hydra cannot express this order of ranks: it would have to list a host twice, "
        "and then takes it for two nodes without shared memory; use --rank-by slot, or "
        "--emit rankfile with Open MPI");
  return DART_OK;
}

static dart_ret_t emit_hydra_binding(const dart_host_bindings_t *bindings, dart_buffer_t *text) {
  const size_t start = text->size;
  dart_buffer_append_text(text, "user:");
  dart_emit_mask_list(bindings, text);
  if (text->size - start > HYDRA_LINE_BYTES - 2 * DART_LIMIT_HOST_NAME_BYTES)
    return DART_FAIL(DART_ERR_INVAL,
                     "Hydra cannot read the masks of %d ranks on one line; use --emit rankfile",
                     bindings->count);
  return DART_OK;
}

/* MPICH 5's -rankmap gives any order. A plan uses it only if its own flags did, or for traffic. */
static bool needs_rank_map(const dart_emission_t *emission) {
  bool wraps = false;
  return emission->plan->rules.rank_map ||
         (emission->plan->order.binding_of_rank && check_rounds(emission, &wraps) != DART_OK);
}

static void append_rank_map(dart_emission_t *emission, dart_buffer_t *text) {
  const dart_plan_t *plan = emission->plan;
  int32_t *numbers = DART_NEW(int32_t, plan->num_hosts);
  text->failed |= !numbers;
  for (int32_t i = 0; numbers && i < emission->num_used; i++)
    numbers[emission->used_hosts[i]] = i;
  for (int32_t rank = 0; numbers && rank < plan->num_ranks; rank++)
    dart_buffer_printf(text, "%s%d", rank > 0 ? "," : " -rankmap ",
                       numbers[plan->host_of_rank[rank]]);
  free(numbers);
  if (!plan->rules.rank_map)
    dart_buffer_append_text(
        &emission->notes,
        "this order needs -rankmap, which MPICH 5's Hydra has. That of MPICH 4.0 "
        "cannot give it: a host that is listed twice would lose its shared memory\n");
}

static dart_ret_t emit_hydra_lines(const dart_emission_t *emission, bool with_bindings,
                                   dart_buffer_t *text, bool *wraps) {
  const dart_plan_t *plan = emission->plan;
  DART_TRY(dart_emit_check_names(emission));
  if (!needs_rank_map(emission))
    DART_TRY(check_rounds(emission, wraps));
  for (int32_t i = 0; i < emission->num_used; i++) {
    const int32_t number = emission->used_hosts[i];
    const dart_plan_host_t *host = &plan->hosts[number];
    const char *name = dart_plan_host_name(plan, number);
    if (host->entry >= 0 && plan->file.entries[host->entry].port >= 0)
      return DART_FAIL(DART_ERR_INVAL, "Hydra has no port=; set the port of %s in ~/.ssh/config",
                       name);
    if (with_bindings && i > 0 && plan->hosts[emission->used_hosts[i - 1]].name == host->name)
      return DART_FAIL(DART_ERR_INVAL, "Hydra would merge the two turns of %s; list it once", name);
    dart_buffer_printf(text, "%s:%d", name, first_block(plan, number));
    if (host->entry >= 0 && plan->file.entries[host->entry].user >= 0)
      dart_buffer_printf(text, " user=%s",
                         dart_intern_key(&plan->file.texts, plan->file.entries[host->entry].user));
    if (with_bindings && plan->binding_sets[host->bindings].is_bound) {
      dart_buffer_append_text(text, " binding=");
      DART_TRY(emit_hydra_binding(&plan->binding_sets[host->bindings].bindings, text));
    }
    dart_buffer_append_text(text, "\n");
  }
  return DART_OK;
}

static dart_ret_t emit_hydra_file(dart_emission_t *emission, bool with_bindings) {
  bool wraps = false;
  DART_TRY(emit_hydra_lines(emission, with_bindings, &emission->lines, &wraps));
  dart_buffer_t flags = {0};
  if (needs_rank_map(emission))
    append_rank_map(emission, &flags);
  if (wraps || flags.size > 0)
    dart_emit_needed_flags(emission, dart_buffer_text(&flags));
  emission->text.failed |= flags.failed;
  dart_buffer_release(&flags);
  dart_settings_note(dart_hydra_settings, &emission->notes);
  dart_buffer_append_text(&emission->text, dart_buffer_text(&emission->lines));
  return DART_OK;
}

static dart_ret_t emit_machinefile(dart_emission_t *emission) {
  dart_emit_note_lost_bindings(emission, "hydra");
  return emit_hydra_file(emission, false);
}

static dart_ret_t emit_hydra(dart_emission_t *emission) {
  return emit_hydra_file(emission, emission->plan->is_bound);
}

dart_ret_t dart_hydra_write_command(dart_emission_t *emission) {
  DART_TRY(dart_emit_check_names(emission));
  dart_settings_unset(dart_hydra_settings, &emission->text);
  if (dart_emit_as_typed(emission, "mpiexec.hydra -f", "-n"))
    return DART_OK;
  dart_buffer_truncate(&emission->text, 0);
  dart_buffer_t *lines = &emission->lines;
  const dart_plan_t *plan = emission->plan;
  dart_buffer_t *text = &emission->text;
  const bool is_bound = plan->is_bound;
  const dart_host_bindings_t *common = is_bound ? dart_emit_common_bindings(plan) : NULL;
  const bool binds_in_file = is_bound && (!common || plan->names.count < plan->num_hosts);
  bool wraps = false;
  DART_TRY(emit_hydra_lines(emission, binds_in_file, lines, &wraps));
  if (binds_in_file || !dart_emit_can_list_hosts(emission)) {
    DART_TRY(dart_emit_saving(emission, lines, "dart-plan.machinefile"));
    dart_settings_unset(dart_hydra_settings, text);
    dart_buffer_append_text(text, "mpiexec.hydra -f dart-plan.machinefile");
  } else {
    DART_TRY(dart_buffer_status(lines));
    dart_settings_unset(dart_hydra_settings, text);
    dart_buffer_append_text(text, "mpiexec.hydra -hosts ");
    for (size_t at = 0; at + 1 < lines->size; at++)
      dart_buffer_append(text, lines->data[at] == '\n' ? "," : &lines->data[at], 1);
  }
  dart_buffer_printf(text, " -n %d", plan->num_ranks);
  if (needs_rank_map(emission))
    append_rank_map(emission, text);
  if (!common || binds_in_file)
    return DART_OK;
  dart_buffer_append_text(text, " -bind-to ");
  return emit_hydra_binding(common, text);
}

const dart_form_t dart_hydra_forms[] = {
    {"machinefile", "a host file for Hydra, in lines of HOST:N", .emit = emit_machinefile},
    {"hydra", "a host file for Hydra, with bindings", .emit = emit_hydra},
    {0}};
